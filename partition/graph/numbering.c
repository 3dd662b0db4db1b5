/* A counting sort over all ranks: each sorts its slab by class of degree, and the classes' sizes
 * tell it where its vertices come in the whole order. */
#include "partition/graph/numbering.h"

#include "partition/ranks/device_arrays.h"

/* A graph is skewed if its heaviest vertex passes both of these; the second is times the mean. */
enum { SKEWED_DEGREE = 256, SKEWED_RATIO = 16 };

/* Slices come in multiples of this, which is 128 bytes of a bitset. */
enum { SLICE_VERTICES = 1024 };

struct numberer {
  spate_context *context;
  struct team *team;
  struct device *device;
  struct pool *scratch;
  struct degrees degrees; /* of the slab */
  struct numbering *numbering;
  uint32_t top_class;
  struct vertex_order order;
};

bool is_skewed(uint64_t heaviest, uint64_t total, uint64_t connected) {
  return heaviest > SKEWED_DEGREE && heaviest * connected / SKEWED_RATIO > total;
}

struct layout layout_for(uint64_t connected, uint32_t ranks, bool dealt) {
  uint32_t slice_words =
      (uint32_t)(round_up(max_u64(divide_up(connected, ranks), 1), SLICE_VERTICES) / 32);
  return (struct layout){.ranks = ranks,
                         .slice_words = slice_words,
                         .words = slice_words * ranks,
                         .rank_step = dealt ? 1 : slice_words,
                         .word_step = dealt ? ranks : 1};
}

static spate_status summarise_degrees(struct numberer *work) {
  struct device *device = work->device;
  uint64_t *slots;
  uint32_t *on_device;
  TRY(DEVICE_ZEROS(device, work->scratch, slots, 2 * SUM_SLOTS));
  TRY(DEVICE_ZEROS(device, work->scratch, on_device, 1));
  FOR_EACH(device, sum_degrees, divide_up(work->degrees.vertices, ENTRIES_PER_RUN),
           .degrees = work->degrees, .connected = slots, .total_weight = slots + SUM_SLOTS,
           .heaviest = on_device);
  uint64_t sums[2];
  uint32_t heaviest;
  TRY(device_read_sum(device, slots, &sums[0]));
  TRY(device_read_sum(device, slots + SUM_SLOTS, &sums[1]));
  TRY(device_download(device, &heaviest, on_device, sizeof heaviest));
  work->order.count = sums[0];
  TRY(team_reduce(work->team, sums, COUNT_OF(sums), MPI_UINT64_T, MPI_SUM));
  TRY(team_reduce(work->team, &heaviest, 1, MPI_UINT32_T, MPI_MAX));
  work->order.connected = sums[0];
  work->numbering->facts.vertices = (uint32_t)sums[0];
  work->numbering->skewed = is_skewed(heaviest, sums[1], sums[0]);
  work->top_class = work->numbering->skewed ? weight_class(heaviest) : 1;
  return SPATE_OK;
}

static spate_status sort_slab(struct numberer *work) {
  struct device *device = work->device;
  uint64_t vertices = work->degrees.vertices;
  struct sort_arrays arrays = {0};
  TRY(DEVICE_ARRAY(device, work->scratch, arrays.keys, vertices));
  FOR_EACH(device, make_order_keys, vertices, .degrees = work->degrees, .top = work->top_class,
           .keys = arrays.keys);
  if (work->numbering->skewed || work->order.count < vertices) {
    TRY(DEVICE_ARRAY(device, work->scratch, arrays.spare_keys, vertices));
    TRY(device->sort->sort(device, &arrays, vertices, bit_width(work->top_class)));
    pool_free(work->scratch, arrays.spare_keys);
  }
  work->order.keys = arrays.keys;
  return SPATE_OK;
}

/* A vertex follows all of earlier classes, and those of its class in earlier slabs. */
static spate_status place_classes(struct numberer *work) {
  SCOPED_POOL(scratch);
  struct team *team = work->team;
  uint32_t classes = work->top_class;
  uint32_t *on_device;
  uint32_t *starts;
  uint32_t *sizes;
  uint32_t *shifts;
  TRY(DEVICE_ARRAY(work->device, work->scratch, on_device, classes + 1));
  TRY(HOST_ARRAY(&scratch, starts, classes + 1));
  TRY(HOST_ARRAY(&scratch, sizes, classes));
  TRY(HOST_ARRAY(&scratch, shifts, classes));
  FOR_EACH(work->device, find_classes, classes + 1, .keys = work->order.keys,
           .count = work->degrees.vertices, .starts = on_device);
  TRY(device_download(work->device, starts, on_device, (classes + 1) * sizeof *starts));
  for (uint32_t i = 0; i < classes; i++)
    shifts[i] = sizes[i] = starts[i + 1] - starts[i];
  TRY(team_scan(team, shifts, classes));
  TRY(team_reduce(team, sizes, classes, MPI_UINT32_T, MPI_SUM));
  for (uint32_t i = 0, earlier = 0; i < classes; earlier += sizes[i++])
    shifts[i] += earlier - starts[i + 1];
  device_copy(work->device, on_device, shifts, classes * sizeof *shifts);
  work->order.shifts = on_device;
  return device_wait(work->device);
}

/* Runs of the stored order keep neighbours on one rank. But the arcs may end too unevenly for that,
 * as when users point at a few items. */
static spate_status are_runs_even(struct numberer *work, uint32_t ranks, bool *even) {
  SCOPED_POOL(scratch);
  uint64_t *arcs;
  TRY(DEVICE_ZEROS(work->device, &scratch, arcs, ranks));
  FOR_EACH(work->device, weigh_runs, divide_up(work->order.count, ENTRIES_PER_RUN),
           .order = work->order, .in_degrees = work->degrees.in, .ranks = ranks, .arcs = arcs);
  TRY(device_bring_to_host(work->device, &scratch, &arcs, ranks * sizeof *arcs));
  TRY(team_reduce(work->team, arcs, ranks, MPI_UINT64_T, MPI_SUM));
  uint64_t total = 0;
  uint64_t most = 0;
  for (uint32_t rank = 0; rank < ranks; rank++) {
    total += arcs[rank];
    most = max_u64(most, arcs[rank]);
  }
  *even = most * ranks * 100 <= total * (100 + RUN_EXCESS_PERCENT);
  return SPATE_OK;
}

static spate_status assign_ids(struct numberer *work, uint32_t ranks, struct pool *pool) {
  struct numbering *numbering = work->numbering;
  TRY(summarise_degrees(work));
  TRY(sort_slab(work));
  TRY(place_classes(work));
  bool in_runs = ranks == 1;
  if (!in_runs && !numbering->skewed)
    TRY(are_runs_even(work, ranks, &in_runs));
  numbering->layout = layout_for(work->order.connected, ranks, !in_runs);
  numbering->facts.words = numbering->layout.words;
  if (numbering_ids(numbering) > MOST_VERTICES)
    return FAIL(SPATE_ERROR_INPUT, "%u slices of %u vertices are more than 32-bit ids can number",
                ranks, numbering->layout.slice_words * 32);
  numbering->by_id = spread_evenly(work->team, numbering_ids(numbering));
  numbering->by_id.hands = numbering->layout.word_step;
  TRY(DEVICE_ARRAY(work->device, pool, numbering->id_of, work->degrees.vertices));
  device_fill(work->device, numbering->id_of, 0xff, work->degrees.vertices * sizeof(bit_id));
  FOR_EACH(work->device, assign_ids, work->order.count, .order = work->order,
           .layout = numbering->layout, .id_of = numbering->id_of);
  return SPATE_OK;
}

/* Sends each vertex's stored index and degrees to the rank that owns its id. */
static spate_status tell_owners(const struct numberer *work, const struct degrees *owned) {
  SCOPED_POOL(scratch);
  const struct numbering *numbering = work->numbering;
  struct router router = router_for(work->context, &scratch, numbering->vertices);
  uint64_t count = work->degrees.vertices;
  stored_index *vertices;
  TRY(DEVICE_ARRAY(work->device, &scratch, vertices, count));
  FOR_EACH(work->device, count_from, count, .first = (uint32_t)numbering->by_stored.first,
           .numbers = vertices);
  device_fill(work->device, numbering->stored_of, 0xff,
              numbering->by_id.count * sizeof(stored_index));
  struct words ids = plain_words(numbering->id_of);
  TRY(spread_store(&router, &numbering->by_id,
                   (struct message){count, ids, {plain_words(vertices), HALVES(work->degrees.in)}},
                   TABLES(plain_words(numbering->stored_of), HALVES(owned->in))));
  if (owned->out == owned->in)
    return SPATE_OK;
  return spread_store(&router, &numbering->by_id,
                      (struct message){count, ids, {HALVES(work->degrees.out)}},
                      TABLES(HALVES(owned->out)));
}

spate_status numbering_make(spate_context *context, struct census *census, struct pool *census_pool,
                            uint32_t ranks, struct pool *pool, struct numbering *numbering,
                            bool of_sources, uint64_t **lengths) {
  SCOPED_POOL(scratch);
  struct device *device = &context->device;
  *numbering =
      (struct numbering){.vertices = (uint32_t)census->slabs.total, .by_stored = census->slabs};
  struct numberer work = {
      context,
      &context->team,
      device,
      &scratch,
      .degrees = {census->row_degrees, census->column_degrees, census->slabs.count},
      .numbering = numbering};
  TRY(assign_ids(&work, ranks, pool));
  pool_release(&scratch);
  uint64_t places = numbering->by_id.count;
  TRY(DEVICE_ARRAY(device, pool, numbering->stored_of, places));
  TRY(DEVICE_ZEROS(device, pool, *lengths, places + 2));
  struct degrees owned = {*lengths + 1, *lengths + 1, numbering->vertices};
  if (census->column_degrees != census->row_degrees)
    TRY(DEVICE_ARRAY(device, &scratch, owned.out, places));
  if (of_sources)
    owned = (struct degrees){owned.out, owned.in, owned.vertices};
  TRY(tell_owners(&work, &owned));
  pool_release(census_pool);
  return learn_degree_facts(context, owned, pool, numbering);
}
