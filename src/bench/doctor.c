#include "src/bench/doctor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/host.h"
#include "io/hdf5/dataset.h"
#include "partition/ranks/all_to_all.h"
#include "src/bench/bfs.h"

enum { SMALL_SLOT_BYTES = 128, TIMED_GATHERS = 8, FILE_VALUES = 4096 };

#define SET_TEXT(text, ...) (void)snprintf(text, sizeof(text), __VA_ARGS__)

/* As nvidia-smi -L writes it. */
static void format_uuid(const unsigned char *uuid, char *text) {
  text = stpcpy(text, "GPU");
  for (int i = 0; i < DEVICE_UUID_BYTES; i++) {
    bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
    text += snprintf(text, 4, "%s%02x", starts_group ? "-" : "", uuid[i]);
  }
}

spate_status doctor_places(spate_context *context, struct rank_place *places) {
  struct device *device = &context->device;
  struct rank_place *place = &places[context->team.rank];
  const char *gpu_list = getenv("CUDA_VISIBLE_DEVICES");
  *place = (struct rank_place){.gpu = device->is_gpu ? device->ordinal : -1,
                               .visible_gpus = context->visible_gpus,
                               .threads = context->info.threads};
  host_name(place->host);
  SET_TEXT(place->device, "%s", device->name);
  SET_TEXT(place->gpu_list, "%s", gpu_list ? gpu_list : "");
  if (device->is_gpu)
    format_uuid(device->uuid, place->gpu_uuid);
  TRY(device_room(device, &place->free_bytes));
  return team_gather(&context->team, places, sizeof *places);
}

static uint64_t *fill_pattern(uint64_t *values, uint64_t first, uint64_t count) {
  for (uint64_t i = 0; i < count; i++)
    values[i] = random_u64(0, first + i);
  return values;
}

static spate_status check_pattern(const char *what, const uint64_t *values, uint64_t first,
                                  uint64_t count) {
  for (uint64_t i = 0; i < count; i++)
    if (values[i] != random_u64(0, first + i))
      return FAIL(SPATE_ERROR_VALIDATION, "%s gave a wrong value at place %" PRIu64, what, i);
  return SPATE_OK;
}

spate_status doctor_check_kernel(struct device *device) {
  SCOPED_POOL(scratch);
  uint64_t values[] = {3, 4, 5};
  uint64_t *sums;
  TRY(DEVICE_ARRAY(device, &scratch, sums, COUNT_OF(values)));
  device_copy(device, sums, values, sizeof values);
  TRY(device->sort->scan(device, sums, COUNT_OF(values)));
  TRY(device_download(device, values, sums, sizeof values));
  if (values[0] != 0 || values[1] != 3 || values[2] != 7)
    return FAIL(SPATE_ERROR_VALIDATION, "a kernel gave a wrong sum on %s", device->name);
  return SPATE_OK;
}

static spate_status time_gathers(struct exchange *exchange, void *slots, uint64_t slot_bytes,
                                 double *seconds) {
  TRY(team_agree(exchange->team, SPATE_OK));
  double start = 0;
  for (int round = 0; round <= TIMED_GATHERS; round++) {
    TRY(exchange_gather(exchange, slots, slot_bytes));
    TRY(exchange_wait(exchange));
    if (round == 0) /* it made the connections */
      start = clock_seconds();
  }
  *seconds = (clock_seconds() - start) / TIMED_GATHERS;
  return team_reduce(exchange->team, seconds, 1, MPI_DOUBLE, MPI_MAX);
}

spate_status doctor_check_gather(spate_context *context, struct link_speed *speed) {
  SCOPED_POOL(scratch);
  struct device *device = &context->device;
  uint64_t ranks = (uint64_t)context->team.size;
  uint64_t gathered_bytes = device->is_gpu ? 64 << 20 : 8 << 20; /* enough to hide the latency */
  speed->slot_bytes = round_up(ranks > 1 ? gathered_bytes / ranks : 1, SMALL_SLOT_BYTES);
  uint64_t count = speed->slot_bytes / sizeof(uint64_t);
  uint64_t first = count * (uint64_t)context->team.rank;
  struct exchange *exchange;
  uint64_t *slots;
  uint64_t *values;
  TRY(context_exchange(context, &exchange));
  TRY(DEVICE_ZEROS(device, &scratch, slots, count * ranks));
  TRY(HOST_ARRAY(&scratch, values, count * ranks));
  TRY(time_gathers(exchange, slots, SMALL_SLOT_BYTES, &speed->latency_seconds));

  double seconds;
  device_copy(device, slots + first, fill_pattern(values, first, count), speed->slot_bytes);
  TRY(time_gathers(exchange, slots, speed->slot_bytes, &seconds));
  speed->bytes_per_second = (double)(speed->slot_bytes * (ranks - 1)) / seconds;
  TRY(device_download(device, values, slots, speed->slot_bytes * ranks));
  return check_pattern("the all-gather", values, 0, count * ranks);
}

/* Rank r sends rank s the value at place s * ranks + r. A small case would not get to NCCL's
 * all-to-all, so this one claims to be large. */
spate_status doctor_check_all_to_all(spate_context *context) {
  SCOPED_POOL(scratch);
  struct device *device = &context->device;
  uint64_t ranks = (uint64_t)context->team.size;
  uint64_t own = (uint64_t)context->team.rank;
  struct share *runs;
  uint64_t *values, *words;
  TRY(HOST_ARRAY(&scratch, runs, ranks));
  TRY(HOST_ARRAY(&scratch, values, ranks));
  TRY(DEVICE_ARRAY(device, &scratch, words, 2 * ranks));
  for (uint64_t rank = 0; rank < ranks; rank++) {
    runs[rank] = (struct share){rank, 1};
    fill_pattern(&values[rank], rank * ranks + own, 1);
  }
  device_copy(device, words, values, ranks * sizeof *words);
  TRY(all_to_all(context, (uint32_t *)words, runs, (uint32_t *)(words + ranks), runs, 2,
                 UINT64_MAX));
  TRY(device_download(device, values, words + ranks, ranks * sizeof *words));
  return check_pattern("the all-to-all", values, own * ranks, ranks);
}

static spate_status time_searches(spate_context *context, spate_generator generator,
                                  uint32_t max_depth, bool between_peers, double *seconds) {
  struct root_timing timing;
  struct bfs_bench bench = {.timings = &timing};
  struct bfs_bench_options options = {
      .query = {.size = sizeof options.query, .max_depth = max_depth},
      .roots = 1,
      .between_peers = between_peers};
  spate_generate_options generating = {
      .size = sizeof generating, .generator = generator, .scale = DOCTOR_SCALE};
  spate_graph *graph;
  TRY(spate_graph_generate(context, &generating, &graph));
  spate_status status = bench_bfs(graph, &options, &bench);
  spate_graph_free(graph);
  TRY(status);
  *seconds = timing.seconds;
  return SPATE_OK;
}

spate_status doctor_check_searches(spate_context *context, bool between_peers,
                                   struct search_speed *speed) {
  enum { NARROW_LEVELS = 64 };
  speed->exchange = between_peers                             ? "peer"
                    : context->carrier == SPATE_EXCHANGE_NCCL ? "nccl"
                                                              : "mpi";
  TRY(time_searches(context, SPATE_GENERATOR_GRID, NARROW_LEVELS, between_peers,
                    &speed->narrow_level_seconds));
  speed->narrow_level_seconds /= NARROW_LEVELS;
  return time_searches(context, SPATE_GENERATOR_KRON, 0, between_peers,
                       &speed->wide_search_seconds);
}

static spate_status write_pattern(struct hdf5_file *file, void *user) {
  (void)user;
  uint64_t values[FILE_VALUES];
  fill_pattern(values, FILE_VALUES * (uint64_t)file->team->rank, FILE_VALUES);
  return hdf5_write_array(file, "/values", HDF5_U64, values, FILE_VALUES);
}

static spate_status read_pattern(struct hdf5_file *file, void *user) {
  (void)user;
  uint64_t count = FILE_VALUES * (uint64_t)file->team->size;
  uint64_t *values;
  TRY(hdf5_read_array(file, "/values", HDF5_U64, count, &file->pool, (void *)&values));
  return check_pattern("the parallel HDF5 file", values, 0, count);
}

spate_status doctor_check_hdf5(struct team *team, const char *folder) {
  char path[PATH_MAX];
  uint64_t tag = random_u64((uint64_t)getpid(), (uint64_t)(clock_seconds() * 1e9));
  TRY(team_max(team, &tag));
  SET_TEXT(path, "%s/spate-doctor-%016" PRIx64 ".h5", folder, tag);
  TRY(hdf5_write_file(team, path, write_pattern, NULL));
  spate_status status = hdf5_read_file(team, path, read_pattern, NULL);
  if (team->rank == 0)
    unlink(path);
  return status;
}
