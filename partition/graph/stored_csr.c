#include "partition/graph/stored_csr.h"

#include <stdlib.h>

#include "kernels/shard/heavier.h"
#include "partition/graph/bundles.h"
#include "partition/ranks/device_arrays.h"

/* Runs of rows that weigh alike. Each rank finds the cuts that fall in its slab. */
static spate_status cut_rows(spate_context *context, const struct census *census,
                             uint64_t vertices_per_row, struct pool *pool, struct spread *rows) {
  SCOPED_POOL(scratch);
  struct team *team = &context->team;
  struct device *device = &context->device;
  uint64_t ranks = (uint64_t)team->size;
  uint64_t count = census->slabs.count;
  uint64_t *weights;
  uint64_t *cuts;
  uint64_t mine;
  uint64_t before;
  uint64_t total;
  TRY(DEVICE_ARRAY(device, &scratch, weights, count + 1));
  TRY(HOST_ARRAY(&scratch, cuts, ranks + 1));
  FOR_EACH(device, weigh_rows, count + 1, .degrees = census->row_degrees,
           .vertices_per_row = vertices_per_row, .weights = weights);
  TRY(device_scan(device, weights, count, &mine));
  TRY(team_prefix(team, mine, &before, &total));
  for (uint64_t rank = 1; rank <= ranks; rank++) {
    uint64_t start = share_start(total, rank, ranks);
    cuts[rank] = start > before ? count : 0;
    if (start > before && start < before + mine)
      TRY(device_lower_bound(device, weights, count, start - before, &cuts[rank]));
  }
  TRY(team_reduce(team, cuts, ranks + 1, MPI_UINT64_T, MPI_SUM));
  uint64_t *on_device;
  TRY(DEVICE_ARRAY(device, pool, on_device, ranks));
  device_copy(device, on_device, cuts, ranks * sizeof *cuts);
  *rows =
      (struct spread){census->slabs.total, cuts[team->rank],
                      cuts[team->rank + 1] - cuts[team->rank], (uint32_t)ranks, .cuts = on_device};
  return device_wait(device);
}

static spate_status measure_rows(spate_context *context, const struct csr_input *input,
                                 uint64_t vertices_per_row, struct pool *pool, struct csr *csr) {
  SCOPED_POOL(scratch);
  struct census census;
  stored_index *vertices;
  TRY(census_take(context, input->source, input->form, false, &scratch, &census));
  if (context->team.size == 1) {
    csr->rows = census.slabs;
    TRY(csr_allocate_lengths(csr));
    device_copy(csr->device, csr_lengths(csr), census.row_degrees,
                csr->rows.count * sizeof(uint64_t));
    return SPATE_OK;
  }
  TRY(cut_rows(context, &census, vertices_per_row, pool, &csr->rows));
  TRY(csr_allocate_lengths(csr));
  TRY(DEVICE_ARRAY(csr->device, &scratch, vertices, census.slabs.count));
  FOR_EACH(csr->device, count_from, census.slabs.count, .first = (uint32_t)census.slabs.first,
           .numbers = vertices);
  struct router router = router_for(context, &scratch, census.slabs.total);
  struct message degrees = {
      census.slabs.count, plain_words(vertices), {HALVES(census.row_degrees)}};
  return spread_store(&router, &csr->rows, degrees, TABLES(HALVES(csr_lengths(csr))));
}

/* Leaves the csr without offsets if the bundles do not suit. */
static spate_status build_in_bundles(spate_context *context, const struct edge_source *source,
                                     struct csr *csr) {
  SCOPED_POOL(scratch);
  struct bundles bundles;
  const struct csr_input input = {&bundles.arcs, ROW_IS_SOURCE};
  uint64_t longest = 0;
  TRY(bundles_open(&bundles, context, source));
  if (bundles.row_bits == 0)
    return SPATE_OK;
  TRY(measure_rows(context, &input, 1ULL << bundles.row_bits, &scratch, csr));
  for (uint64_t i = 0; i < csr->rows.count; i++)
    longest = max_u64(longest, csr_lengths(csr)[i]);
  TRY(team_max(&context->team, &longest));
  if (longest > MOST_BUNDLE_ARCS) {
    pool_free(csr->pool, csr->arcs.offsets);
    csr->arcs.offsets = NULL;
    return SPATE_OK;
  }
  csr->columns = bundles.columns;
  TRY(csr_build(context, &input, csr));
  return bundles_take_apart(&bundles, csr);
}

static int compare_heavier(const void *a, const void *b) {
  const struct heavier_kinds *left = a;
  const struct heavier_kinds *right = b;
  if (left->arc != right->arc)
    return left->arc < right->arc ? -1 : 1;
  return (left->kinds > right->kinds) - (left->kinds < right->kinds);
}

/* Leaves each arc the number of its lightest edge, the lowest among equals. */
static spate_status take_lists_apart(const struct csr *csr, struct stored_csr *stored) {
  const uint32_t *lists = csr->kind_lists;
  const double *weights = csr->listed_weights;
  TRY(HOST_ARRAY(&stored->pool, stored->heavier, csr->listed));
  for (uint64_t arc = 0; arc < stored->arcs; arc++) {
    if (!(stored->kinds[arc] & MORE_KINDS))
      continue;
    uint32_t first = stored->kinds[arc] & ~MORE_KINDS;
    uint32_t last = first;
    uint32_t lightest = first;
    while (lists[last] & MORE_KINDS) {
      last++;
      if (weights && weight_rank(bits_of_double(weights[last]), true) <
                         weight_rank(bits_of_double(weights[lightest]), true))
        lightest = last;
    }
    stored->kinds[arc] = lists[lightest] & ~MORE_KINDS;
    for (uint32_t i = first; i <= last; i++)
      if (i != lightest)
        stored->heavier[stored->heavier_count++] =
            (struct heavier_kinds){arc, lists[i] & ~MORE_KINDS, weights ? weights[i] : 0};
  }
  return SPATE_OK;
}

spate_status stored_csr_build(spate_context *context, const struct edge_source *source,
                              struct stored_csr *stored) {
  SCOPED_POOL(scratch);
  struct team *team = &context->team;
  struct device *device = &context->device;
  *stored = (struct stored_csr){.numbers_kinds = source->numbers_kinds};
  struct csr_input input = {source, form_for(source->symmetry, ROW_IS_SOURCE)};
  struct csr csr = {team,
                    device,
                    &stored->pool,
                    source->name,
                    .columns = source->vertex_count,
                    .has_kinds = source->has_kinds,
                    .kind_bits = kind_bits_of(source),
                    .has_weights = source->has_weights,
                    .has_wide_weights = gives_wide_weights(source)};
  TRY(build_in_bundles(context, source, &csr));
  if (!csr.arcs.offsets) {
    TRY(measure_rows(context, &input, 1, &scratch, &csr));
    TRY(csr_build(context, &input, &csr));
  }
  stored->first_row = (stored_index)csr.rows.first;
  stored->rows = (uint32_t)csr.rows.count;
  stored->arcs = csr.arcs.count;
  stored->offsets = csr.arcs.offsets;
  stored->targets = csr.arcs.columns;
  stored->kinds = csr.arcs.kinds;
  stored->weights = csr.arcs.weights;
  stored->heavier = csr.heavier;
  stored->heavier_count = csr.heavier_count;
  if (csr.heavier)
    qsort(csr.heavier, csr.heavier_count, sizeof *csr.heavier, compare_heavier);
  uint64_t arc_bytes = stored->arcs * sizeof *stored->targets;
  TRY(device_bring_to_host(device, &stored->pool, &stored->offsets,
                           (stored->rows + 1ULL) * sizeof(uint64_t)));
  TRY(device_bring_to_host(device, &stored->pool, &stored->targets, arc_bytes));
  TRY(device_bring_to_host(device, &stored->pool, &stored->kinds, arc_bytes));
  TRY(device_bring_to_host(device, &stored->pool, &stored->weights.upper, arc_bytes));
  TRY(device_bring_to_host(device, &stored->pool, &stored->weights.lower, arc_bytes));
  if (csr.listed)
    TRY(take_lists_apart(&csr, stored));
  int64_t sums[] = {(int64_t)csr.loops, (int64_t)csr.repeats};
  TRY(team_reduce(team, sums, COUNT_OF(sums), MPI_INT64_T, MPI_SUM));
  stored->total_loops = (uint64_t)sums[0];
  stored->total_repeats = (uint64_t)sums[1];
  return team_prefix(team, stored->arcs, &stored->first_arc, &stored->total_arcs);
}
