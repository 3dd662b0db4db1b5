/* Memory for the caller's arrays is used again, but never while a kernel may still need it. */
#include <pthread.h>

#include "kernels/device/gpu.h"
#include "kernels/device/loans.h"
#include "spate/columns.h"
#include "tests/harness/ranks.h"

DEVICE_SUITE(loans)

enum { BYTES = 1 << 20, MANY = 200 };

struct loan {
  int device;
  void *data;
};

static void *free_loan(void *argument) {
  const struct loan *loan = argument;
  spate_device_free(loan->device, loan->data);
  CHECK(loan->device < 0 || cuda_swap_context(NULL) == NULL);
  return NULL;
}

RANK_TEST(loans, outlive_their_context_and_come_back_from_any_thread) {
  spate_context_options options = {.size = sizeof options, context->info.backend};
  spate_context *brief;
  options.picks_device = context->device.is_gpu;
  options.device = 99;
  if (options.picks_device)
    CHECK_REFUSED(spate_context_create_alone(&options, &brief), "there is no GPU 99");
  options.device = context->info.device;
  CHECK_OK(spate_context_create_alone(&options, &brief));
  struct loan loan = {spate_context_get_info(brief)->device};
  CHECK_OK(spate_device_allocate(brief, BYTES, &loan.data));
  spate_context_free(brief);
  char last = 0;
  device_fill(&context->device, loan.data, 7, BYTES);
  CHECK_OK(device_download(&context->device, &last, (char *)loan.data + BYTES - 1, 1));
  CHECK_EQUAL(last, 7);
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, free_loan, &loan) == 0);
  pthread_join(thread, NULL);
  void *again;
  CHECK_OK(spate_device_allocate(context, BYTES - 100, &again));
  CHECK(again == loan.data);
  spate_device_free(loan.device, again);
  spate_device_free(loan.device, NULL);
}

RANK_TEST(loans, are_kept_within_bounds_and_give_way) {
  void *blocks[MANY];
  for (int i = 0; i < MANY; i++)
    CHECK_OK(spate_device_allocate(context, BYTES / 16, &blocks[i]));
  for (int i = 0; i < MANY; i++)
    spate_device_free(context->info.device, blocks[i]);
  CHECK_EQUAL(loans_spare_bytes(&context->device), MOST_SPARE_BLOCKS * (BYTES / 16));
  CHECK_OK(device_room(&context->device, &(uint64_t){0}));
  CHECK_EQUAL(loans_spare_bytes(&context->device), 0);

  CHECK_OK(spate_device_allocate(context, 0, blocks));
  spate_device_free(context->info.device, blocks[0]);
  CHECK_FAILS(spate_device_allocate(context, UINT64_MAX, blocks), SPATE_ERROR_MEMORY, "a result");
  CHECK(!blocks[0]);
  /* Sanitizers end a process that asks the host for this much. */
  SKIP_IF(!context->device.is_gpu, "a GPU is needed");
  CHECK_FAILS(spate_device_allocate(context, 1ULL << 50, blocks), SPATE_ERROR_MEMORY, "a result");
  CHECK_EQUAL(loans_spare_bytes(&context->device), 0);
}

/* Another stream stands for a consumer that is still writing the block when it is freed. */
RANK_TEST(loans, wait_for_other_streams) {
  SCOPED_POOL(scratch);
  enum { LARGE = 256 << 20 };
  struct device consumer = context->device;
  SKIP_IF(!consumer.is_gpu, "a GPU is needed");
  void *block;
  void *again;
  bool is_idle;
  CHECK_OK(consumer.gpu->create_stream(&scratch, &consumer.stream));
  CHECK_OK(spate_device_allocate(context, LARGE, &block));
  for (int i = 0; i < MANY; i++)
    device_fill(&consumer, block, i, LARGE);
  spate_device_free(context->info.device, block);
  CHECK_OK(spate_device_allocate(context, LARGE, &again));
  CHECK_OK(consumer.memory->poll(&consumer, &is_idle));
  CHECK(again == block && is_idle);
  spate_device_free(context->info.device, again);
}
