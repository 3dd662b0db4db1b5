#include "partition/graph/csr_build.h"

#include <inttypes.h>

#include "base/bitset.h"
#include "base/tuning.h"
#include "partition/ranks/device_arrays.h"

enum { MOST_PASS_ARCS = 1 << 30, LEAST_PASS_ARCS = 1 << 16, TARGET_PADDING = 4 };

struct pass {
  uint64_t end_row;
  uint64_t arcs;
};

struct builder {
  const struct csr_job *job;
  struct team *team;
  struct device *device;
  struct pool *scratch;
  uint32_t column_bits;
  bool has_payloads;
  struct pass *passes;
  uint64_t pass_count;
  uint64_t *windows; /* every rank's first and end row of this pass */
  uint64_t *device_windows;
  uint64_t *key_count; /* on the device */
  uint64_t *loops;
  struct sort_arrays sorting;
  struct sort_arrays outgoing; /* one round's arcs, when there are other ranks */
  uint64_t *group_places;
  uint64_t *staging; /* for a GPU's */
};

static spate_status plan_passes(struct builder *builder, uint64_t *largest) {
  const struct csr_job *job = builder->job;
  uint64_t room;
  TRY(device_room(builder->device, &room));
  uint64_t bytes_per_arc = builder->has_payloads ? 32 : 16;
  uint64_t most = max_u64(LEAST_PASS_ARCS, min_u64(MOST_PASS_ARCS, room / 2 / bytes_per_arc));
  if (job->most_pass_arcs)
    most = min_u64(most, job->most_pass_arcs);
  TRY(tuning_read("SPATE_PASS_ARCS", 1, UINT32_MAX, &most));

  *largest = 0;
  uint64_t end = job->first_row + job->rows;
  for (uint64_t row = job->first_row; row < end;) {
    uint64_t before;
    uint64_t after;
    uint64_t fitting;
    TRY(device_read_u64(builder->device, job->arcs_before + row, &before));
    TRY(device_lower_bound(builder->device, job->arcs_before + row + 1, end - row,
                           before + most + 1, &fitting));
    row += max_u64(fitting, 1);
    TRY(device_read_u64(builder->device, job->arcs_before + row, &after));
    TRY(HOST_RESIZE(builder->scratch, builder->passes, builder->pass_count + 1));
    builder->passes[builder->pass_count++] = (struct pass){row, after - before};
    *largest = max_u64(*largest, after - before);
  }
  return SPATE_OK;
}

static spate_status allocate_keys(struct builder *builder, uint64_t count,
                                  struct sort_arrays *arrays) {
  struct device *device = builder->device;
  TRY(DEVICE_ARRAY(device, builder->scratch, arrays->keys, count));
  TRY(DEVICE_ARRAY(device, builder->scratch, arrays->spare_keys, count));
  if (!builder->has_payloads)
    return SPATE_OK;
  TRY(DEVICE_ARRAY(device, builder->scratch, arrays->values, count));
  return DEVICE_ARRAY(device, builder->scratch, arrays->spare_values, count);
}

static spate_status allocate_workspace(struct builder *builder) {
  struct device *device = builder->device;
  uint64_t window_edges = 2 * (uint64_t)builder->team->size;
  uint64_t largest;
  TRY(plan_passes(builder, &largest));
  TRY(HOST_ARRAY(builder->scratch, builder->windows, window_edges));
  TRY(DEVICE_ARRAY(device, builder->scratch, builder->device_windows, window_edges));
  TRY(DEVICE_ARRAY(device, builder->scratch, builder->key_count, 1));
  if (builder->job->counts_loops)
    TRY(DEVICE_ZEROS(device, builder->scratch, builder->loops, SUM_SLOTS));
  TRY(allocate_keys(builder, largest + 1, &builder->sorting));
  if (builder->team->size == 1)
    return SPATE_OK;
  const struct edge_reader *reader = builder->job->reader;
  uint64_t most = 2 * min_u64(reader->round_entries, reader->source->local_count);
  uint32_t ranks = (uint32_t)builder->team->size;
  TRY(DEVICE_ARRAY(device, builder->scratch, builder->group_places,
                   owner_chunks(most, ranks) * ranks + 1));
  if (device->is_gpu)
    TRY(STAGING_ARRAY(device, builder->scratch, builder->staging, most));
  return allocate_keys(builder, most, &builder->outgoing);
}

static spate_status fail_as_changed(const struct builder *builder) {
  return FAIL(SPATE_ERROR_INPUT, "%s changed while it was being read",
              builder->job->reader->source->name);
}

/* Sorts a round's arcs by owner into the spare arrays, and counts each rank's. */
static spate_status group_by_owner(struct builder *builder, uint64_t count, uint64_t *counts) {
  struct device *device = builder->device;
  const struct sort_arrays *outgoing = &builder->outgoing;
  uint32_t ranks = (uint32_t)builder->team->size;
  struct window_groups groups = {.keys = outgoing->keys,
                                 .count = count,
                                 .column_bits = builder->column_bits,
                                 .windows = builder->device_windows,
                                 .ranks = ranks,
                                 .chunks = owner_chunks(count, ranks),
                                 .places = builder->group_places};
  uint64_t cells = groups.chunks * ranks + 1;
  device_fill(device, groups.places, 0, cells * sizeof *groups.places);
  FOR_EACH(device, count_windows, groups.chunks, groups);
  TRY(device->sort->scan(device, groups.places, cells));
  for (uint64_t rank = 0, before = 0; rank < ranks; before += counts[rank++]) {
    TRY(device_read_u64(device, groups.places + (rank + 1) * groups.chunks, &counts[rank]));
    counts[rank] -= before;
  }
  FOR_EACH(device, group_keys, groups.chunks, groups, outgoing->values, outgoing->spare_keys,
           outgoing->spare_values);
  return SPATE_OK;
}

/* Moves one grouped array to its owners, each of which has `room` at `to`. */
static spate_status deliver(struct builder *builder, const uint64_t *grouped, uint64_t count,
                            const uint64_t *counts, uint64_t *to, uint64_t room,
                            uint64_t *arrived) {
  SCOPED_POOL(scratch);
  uint64_t ranks = (uint64_t)builder->team->size;
  uint64_t *traffic;
  TRY(HOST_ARRAY(&scratch, traffic, ranks));
  memcpy(traffic, counts, ranks * sizeof *counts);
  if (builder->staging)
    TRY(device_download(builder->device, builder->staging, grouped, count * sizeof *grouped));
  void *received;
  TRY(team_route(builder->team, builder->staging ? builder->staging : grouped, sizeof *grouped,
                 traffic, &scratch, &received, arrived));
  if (*arrived > room)
    return fail_as_changed(builder);
  device_copy(builder->device, to, received, *arrived * sizeof *to);
  return device_wait(builder->device);
}

static spate_status send_to_owners(struct builder *builder, uint64_t expected, uint64_t *held) {
  SCOPED_POOL(scratch);
  uint64_t count;
  uint64_t *counts;
  uint64_t arrived;
  TRY(device_read_u64(builder->device, builder->key_count, &count));
  device_fill(builder->device, builder->key_count, 0, sizeof *builder->key_count);
  TRY(HOST_ARRAY(&scratch, counts, (uint64_t)builder->team->size));
  TRY(group_by_owner(builder, count, counts));
  TRY(deliver(builder, builder->outgoing.spare_keys, count, counts, builder->sorting.keys + *held,
              expected - *held, &arrived));
  if (builder->has_payloads)
    TRY(deliver(builder, builder->outgoing.spare_values, count, counts,
                builder->sorting.values + *held, expected - *held, &arrived));
  *held += arrived;
  return SPATE_OK;
}

static spate_status collect_keys(struct builder *builder, uint64_t expected, uint64_t pass,
                                 uint64_t passes) {
  const struct csr_job *job = builder->job;
  struct device *device = builder->device;
  bool alone = builder->team->size == 1;
  const struct sort_arrays *into = alone ? &builder->sorting : &builder->outgoing;
  uint64_t held = 0;
  device_fill(device, builder->key_count, 0, sizeof *builder->key_count);
  for (uint64_t round = 0; round < job->reader->rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(job->reader, round, &batch));
    FOR_EACH(device, make_keys, divide_up(batch.count, ENTRIES_PER_RUN), .batch = batch,
             .form = job->form, .row_of = job->row_of, .column_of = job->column_of,
             .column_bits = builder->column_bits, .windows = builder->device_windows,
             .window_count = (uint32_t)builder->team->size, .keys = into->keys,
             .payloads = into->values, .capacity = alone ? expected : 2 * batch.count,
             .count = builder->key_count);
    if (!alone)
      TRY(send_to_owners(builder, expected, &held));
    team_progress(builder->team, "sorting edges: pass %" PRIu64 " of %" PRIu64 ", %d%%", pass + 1,
                  passes, (int)(100 * round / job->reader->rounds));
  }
  if (alone)
    TRY(device_read_u64(device, builder->key_count, &held));
  return held == expected ? SPATE_OK : fail_as_changed(builder);
}

static spate_status append_rows(struct builder *builder, uint64_t first_row, struct pass pass,
                                struct csr *csr) {
  struct device *device = builder->device;
  struct sort_arrays *sorting = &builder->sorting;
  uint32_t row_bits = bit_width(first_row ^ (pass.end_row - 1));
  TRY(device->sort->sort(device, sorting, pass.arcs, builder->column_bits + row_bits));
  FOR_EACH(device, mark_distinct, pass.arcs + 1, .keys = sorting->keys, .count = pass.arcs,
           .marks = sorting->spare_keys);
  TRY(device->sort->scan(device, sorting->spare_keys, pass.arcs + 1));
  struct sorted_pass sorted = {
      .keys = sorting->keys,
      .payloads = sorting->values,
      .places = sorting->spare_keys,
      .count = pass.arcs,
      .column_bits = builder->column_bits,
      .first_row = first_row,
      .arcs_before = csr->arcs,
      .offsets = csr->offsets + (first_row - builder->job->first_row),
      .targets = csr->targets,
      .kinds = csr->kinds,
      .weights = csr->weights,
      .loops = builder->loops,
  };
  FOR_EACH(device, write_arcs, pass.arcs, sorted);
  FOR_EACH(device, write_offsets, pass.end_row - first_row + 1, sorted);
  uint64_t distinct;
  TRY(device_read_u64(device, sorted.places + pass.arcs, &distinct));
  csr->arcs += distinct;
  csr->repeats += pass.arcs - distinct;
  return SPATE_OK;
}

static spate_status run_passes(const struct csr_job *job, struct csr *csr) {
  SCOPED_POOL(scratch);
  struct builder builder = {
      .job = job,
      .team = job->reader->team,
      .device = job->reader->device,
      .scratch = &scratch,
      .column_bits = bit_width(job->columns ? job->columns - 1 : 0),
      .has_payloads = csr->kinds || csr->weights,
  };
  struct team *team = builder.team;
  TRY(allocate_workspace(&builder));
  uint64_t passes = builder.pass_count;
  TRY(team_max(team, &passes));
  uint64_t row = job->first_row;
  for (uint64_t index = 0; index < passes; index++) {
    struct pass pass = index < builder.pass_count ? builder.passes[index] : (struct pass){row, 0};
    uint64_t window[] = {row, pass.end_row};
    memcpy(builder.windows + 2 * (size_t)team->rank, window, sizeof window);
    TRY(team_gather(team, builder.windows, sizeof window));
    device_copy(builder.device, builder.device_windows, builder.windows,
                (uint64_t)team->size * sizeof window);
    TRY(collect_keys(&builder, pass.arcs, index, passes));
    if (pass.end_row > row)
      TRY(append_rows(&builder, row, pass, csr));
    row = pass.end_row;
  }
  return builder.loops ? device_read_sum(builder.device, builder.loops, &csr->loops) : SPATE_OK;
}

/* Gives the per-arc arrays room for `arcs`, keeping what they hold. */
static spate_status size_arcs(const struct csr_job *job, struct pool *pool, uint64_t arcs,
                              struct csr *csr) {
  struct device *device = job->reader->device;
  const struct edge_batch *input = &job->reader->loaded;
  void *arrays[] = {&csr->targets, input->kinds ? &csr->kinds : NULL,
                    input->weights ? &csr->weights : NULL};
  for (size_t i = 0; i < COUNT_OF(arrays); i++) {
    if (!arrays[i])
      continue;
    void *old;
    uint32_t *sized;
    memcpy(&old, arrays[i], sizeof old);
    TRY(device_allocate(device, pool, &sized, arcs + TARGET_PADDING, sizeof *sized, false,
                        "the graph's arcs"));
    device_copy(device, sized, old, csr->arcs * sizeof *sized);
    pool_free(pool, old);
    memcpy(arrays[i], &sized, sizeof sized);
  }
  return SPATE_OK;
}

spate_status csr_build(const struct csr_job *job, struct pool *pool, struct csr *csr) {
  struct device *device = job->reader->device;
  uint64_t before;
  uint64_t after;
  *csr = (struct csr){0};
  TRY(device_read_u64(device, job->arcs_before + job->first_row, &before));
  TRY(device_read_u64(device, job->arcs_before + job->first_row + job->rows, &after));
  TRY(DEVICE_ZEROS(device, pool, csr->offsets, job->rows + 1));
  TRY(size_arcs(job, pool, after - before, csr));
  TRY(run_passes(job, csr));
  /* Repeats leave room unused. A little is cheaper than a second copy of a huge graph. */
  uint64_t room;
  TRY(device_room(device, &room));
  if (csr->repeats > csr->arcs / 16 && csr->arcs * sizeof *csr->targets < room / 2)
    TRY(size_arcs(job, pool, csr->arcs, csr));
  return SPATE_OK;
}
