/* A context serves any one thread at a time, and leaves that thread as it found it. */
#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>

#include "tests/algorithms/oracle.h"

DEVICE_SUITE(threads)

enum { CALLERS_THREADS = 37 };

/* A second context on the card stands in for a second card: the first one's stream is no good in
 * it either. */
static void *make_other_driver_context(const struct device *device) {
  int (*create)(void **, unsigned, int);
  *(void **)&create = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxCreate_v2");
  void *other = NULL;
  CHECK(create && create(&other, 0, device->ordinal) == 0);
  return other;
}

static void search_a_grid(spate_context *context) {
  SCOPED_LOADED grid = load_generated(
      context, (spate_generate_options){.generator = SPATE_GENERATOR_GRID, .scale = 8});
  spate_query query = {.size = sizeof query, &(spate_vertex){0}, 1, .validates = true};
  const spate_bfs_result *result;
  CHECK_OK(spate_bfs(grid.searcher, &query, &result));
  CHECK_EQUAL(result->reached, 256);
  CHECK_OK(spate_searcher_write(grid.searcher, "depths.tsv", NULL));
}

static void *search_as_a_stranger(void *argument) {
  spate_context *context = argument;
  omp_set_num_threads(CALLERS_THREADS);
  search_a_grid(context);
  CHECK_EQUAL(omp_get_max_threads(), CALLERS_THREADS);
  if (!context->device.is_gpu)
    return NULL;
  CHECK(cuda_swap_context(NULL) == NULL);
  void *other = make_other_driver_context(&context->device);
  search_a_grid(context);
  spate_context *second;
  CHECK_OK(spate_context_create(MPI_COMM_WORLD, NULL, &second));
  spate_context_free(second);
  CHECK(cuda_swap_context(NULL) == other);
  return NULL;
}

RANK_TEST(threads, another_thread_keeps_its_own_device_and_thread_count) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, search_as_a_stranger, context) == 0);
  pthread_join(thread, NULL);
  search_a_grid(context);
}
