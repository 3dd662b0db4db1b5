#include "partition/graph/stored_csr.h"

#include "partition/graph/bucketed_rows.h"
#include "partition/graph/census.h"
#include "partition/graph/csr_build.h"
#include "partition/ranks/device_arrays.h"

/* An input in memory is cheap to sweep, so its sort may take only this much for each entry. */
enum { SORT_BYTES_PER_ENTRY = 4, LEAST_PASS_ARCS = 1 << 20 };

static spate_status sort_rows(spate_context *context, const struct edge_source *source,
                              struct stored_csr *stored, struct csr *csr) {
  SCOPED_POOL(scratch);
  struct team *team = &context->team;
  struct device *device = &context->device;
  struct edge_reader reader;
  struct census census;
  enum arc_form form = source->symmetry == EDGES_MIRRORED ? ROW_IS_EITHER : ROW_IS_SOURCE;
  uint64_t vertices = source->vertex_count;
  TRY(edge_reader_open(&reader, &scratch, team, device, source, READ_WEIGHTS | READ_OFTEN));
  TRY(census_take(&reader, form, false, &scratch, &census));
  TRY(device->sort->scan(device, census.row_degrees, vertices + 1));

  uint64_t cuts[2];
  for (uint32_t side = 0; side < 2; side++)
    TRY(device_balanced_cut(device, census.row_degrees, vertices, (uint32_t)team->rank + side,
                            (uint32_t)team->size, &cuts[side]));
  stored->first_row = (uint32_t)cuts[0];
  stored->rows = (uint32_t)(cuts[1] - cuts[0]);
  uint64_t share = reader.total_entries / (uint64_t)team->size;
  uint64_t bytes_per_arc = source->has_kinds || source->has_weights ? 32 : 16;
  /* Weights in both directions leave little of an import's 32 bytes for an edge. */
  if (source->has_weights && form == ROW_IS_EITHER)
    share = share * 5 / 8;
  struct csr_job job = {
      .reader = &reader,
      .form = form,
      .columns = vertices,
      .first_row = stored->first_row,
      .rows = stored->rows,
      .arcs_before = census.row_degrees,
      .most_pass_arcs = source->in_memory && !device->is_gpu
                            ? max_u64(LEAST_PASS_ARCS, share * SORT_BYTES_PER_ENTRY / bytes_per_arc)
                            : 0,
      .counts_loops = true,
  };
  return csr_build(&job, &stored->pool, csr);
}

spate_status stored_csr_build(spate_context *context, const struct edge_source *source,
                              struct stored_csr *stored) {
  struct team *team = &context->team;
  struct device *device = &context->device;
  struct csr csr;
  *stored = (struct stored_csr){0};
  TRY(bucketed_rows_build(context, source, stored, &csr));
  if (!csr.offsets)
    TRY(sort_rows(context, source, stored, &csr));
  uint64_t arc_bytes = csr.arcs * sizeof *csr.targets;
  TRY(device_bring_to_host(device, &stored->pool, &csr.offsets,
                           (stored->rows + 1ULL) * sizeof(uint64_t)));
  TRY(device_bring_to_host(device, &stored->pool, &csr.targets, arc_bytes));
  TRY(device_bring_to_host(device, &stored->pool, &csr.kinds, arc_bytes));
  TRY(device_bring_to_host(device, &stored->pool, &csr.weights, arc_bytes));
  stored->arcs = csr.arcs;
  stored->offsets = csr.offsets;
  stored->targets = csr.targets;
  stored->kinds = csr.kinds;
  stored->weights = csr.weights;
  stored->total_loops = csr.loops;
  stored->total_repeats = csr.repeats;
  TRY(team_sum(team, &stored->total_loops));
  TRY(team_sum(team, &stored->total_repeats));
  return team_prefix(team, csr.arcs, &stored->first_arc, &stored->total_arcs);
}
