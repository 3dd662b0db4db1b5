#include "partition/graph/shard.h"

#include "base/tuning.h"
#include "partition/graph/csr_build.h"
#include "partition/graph/memory_estimate.h"
#include "partition/ranks/device_arrays.h"

/* Takes over `count` offsets, and narrows them if the arcs allow. */
static spate_status adopt_rows(struct device *device, struct pool *pool, const struct csr *csr,
                               uint64_t count, struct rows *rows) {
  uint64_t wants_wide = 0;
  TRY(tuning_read("SPATE_WIDE_OFFSETS", 0, 1, &wants_wide));
  rows->ids = csr->targets;
  rows->kinds = csr->kinds;
  if (wants_wide || csr->arcs > UINT32_MAX) {
    rows->wide_offsets = csr->offsets;
    return SPATE_OK;
  }
  uint32_t *narrow;
  TRY(DEVICE_ARRAY(device, pool, narrow, count));
  FOR_EACH(device, narrow_offsets, count, csr->offsets, narrow);
  pool_free(pool, csr->offsets);
  rows->narrow_offsets = narrow;
  return SPATE_OK;
}

static spate_status drop_empty_rows(struct device *device, struct pool *pool, uint32_t words,
                                    struct csr *csr, uint64_t *count, struct rows *rows) {
  SCOPED_POOL(scratch);
  struct row_packing packing = {.offsets = csr->offsets, .words = words};
  TRY(DEVICE_ZEROS(device, &scratch, packing.rows_before, words + 1));
  TRY(DEVICE_ARRAY(device, pool, packing.index, words));
  FOR_EACH(device, find_rows, words, packing);
  TRY(device->sort->scan(device, packing.rows_before, words + 1));
  TRY(device_read_u64(device, packing.rows_before + words, count));
  TRY(DEVICE_ARRAY(device, pool, packing.packed, *count + 1));
  FOR_EACH(device, pack_rows, words, packing);
  pool_free(pool, csr->offsets);
  csr->offsets = packing.packed;
  rows->index = packing.index;
  return SPATE_OK;
}

struct shard_source {
  struct device *device;
  const struct shard_view *shard;
};

static spate_status read_shard(void *state, uint64_t first, const struct edge_batch *batch) {
  const struct shard_source *source = state;
  FOR_EACH(source->device, list_arcs, divide_up(batch->count, ENTRIES_PER_RUN), *source->shard,
           first, *batch);
  return SPATE_OK;
}

/* Local: the same arcs again, sorted by source. */
static spate_status build_by_source(spate_context *context, const char *name, struct pool *pool,
                                    struct shard_view *shard) {
  SCOPED_POOL(scratch);
  struct device *device = &context->device;
  struct team alone = team_alone(&context->team);
  uint64_t rows = (uint64_t)shard->layout.words * 32;
  struct shard_source state = {device, shard};
  struct edge_source source = {.name = name,
                               .vertex_count = (uint32_t)rows,
                               .local_count = shard->arcs,
                               .has_kinds = shard->by_destination.kinds,
                               .in_memory = true,
                               .fills_device = true,
                               .read = read_shard,
                               .state = &state};
  struct edge_reader reader;
  struct census census;
  struct csr csr;
  TRY(edge_reader_open(&reader, &scratch, &alone, device, &source, 0));
  TRY(census_take(&reader, ROW_IS_SOURCE, false, &scratch, &census));
  TRY(device->sort->scan(device, census.row_degrees, rows + 1));
  struct csr_job job = {.reader = &reader,
                        .form = ROW_IS_SOURCE,
                        .columns = rows,
                        .rows = rows,
                        .arcs_before = census.row_degrees};
  TRY(csr_build(&job, pool, &csr));
  pool_release(&scratch);
  if (shard->layout.ranks > 1)
    TRY(drop_empty_rows(device, pool, shard->layout.words, &csr, &rows, &shard->by_source));
  return adopt_rows(device, pool, &csr, rows + 1, &shard->by_source);
}

static struct shard_view empty_shard(const struct numbering *numbering, uint32_t rank) {
  struct layout layout = numbering_layout(numbering, rank);
  uint32_t first_word = own_word(&layout, 0);
  uint32_t longer_words = (uint32_t)divide_up(numbering->single_words_from -
                                                  min_u32(numbering->single_words_from, first_word),
                                              layout.word_step);
  return (struct shard_view){.layout = layout,
                             .single_from = min_u32(longer_words, layout.slice_words) * 32,
                             .degree_bounds = numbering->degree_bounds,
                             .group_bits = 5};
}

static spate_status build_by_destination(spate_context *context, const struct edge_source *source,
                                         enum arc_form form, uint32_t ranks, struct pool *pool,
                                         struct sharded_graph *graph) {
  SCOPED_POOL(scratch);
  struct device *device = &context->device;
  struct numbering *numbering = &graph->numbering;
  struct edge_reader reader;
  struct census census;
  struct row_places places;
  TRY(edge_reader_open(&reader, &scratch, &context->team, device, source, READ_OFTEN));
  TRY(census_take(&reader, form, true, &scratch, &census));
  TRY(numbering_make(device, &census, source->vertex_count, ranks, pool, numbering, &scratch,
                     &places));
  if (census.column_degrees != census.row_degrees)
    pool_free(&scratch, census.column_degrees);
  pool_free(&scratch, census.row_degrees);

  uint64_t rows = (uint64_t)numbering->layout.slice_words * 32;
  for (uint32_t index = 0; index < graph->count; index++) {
    uint32_t rank = (uint32_t)context->team.rank + index;
    struct csr_job job = {.reader = &reader,
                          .form = form,
                          .row_of = places.place_of,
                          .column_of = numbering->id_of,
                          .columns = numbering_ids(numbering),
                          .first_row = rank * rows,
                          .rows = rows,
                          .arcs_before = places.arcs_before};
    struct csr csr;
    TRY(csr_build(&job, pool, &csr));
    struct shard_view *shard = &graph->shards[index];
    *shard = empty_shard(numbering, rank);
    shard->arcs = csr.arcs;
    TRY(adopt_rows(device, pool, &csr, rows + 1, &shard->by_destination));
  }
  return SPATE_OK;
}

spate_status shards_build(spate_context *context, const struct edge_source *source,
                          enum arc_form form, uint32_t simulated_ranks, struct pool *pool,
                          struct sharded_graph *graph) {
  struct team *team = &context->team;
  uint32_t ranks = simulated_ranks ? simulated_ranks : (uint32_t)team->size;
  /* A symmetric input is read by source, as its file is sorted that way. */
  if (source->symmetry != EDGES_DIRECTED)
    form = source->symmetry == EDGES_MIRRORED ? ROW_IS_EITHER : ROW_IS_SOURCE;
  *graph = (struct sharded_graph){.undirected =
                                      source->symmetry != EDGES_DIRECTED || form == ROW_IS_EITHER,
                                  .simulated = simulated_ranks > 0,
                                  .count = simulated_ranks ? simulated_ranks : 1};
  TRY(check_graph_fits(context, source, form, graph->undirected));
  TRY(HOST_ARRAY(pool, graph->shards, graph->count));
  TRY(build_by_destination(context, source, form, ranks, pool, graph));
  for (struct shard_view *shard = graph->shards; shard < graph->shards + graph->count; shard++) {
    if (ranks == 1 && graph->undirected)
      shard->by_source = shard->by_destination;
    else
      TRY(build_by_source(context, source->name, pool, shard));
    graph->arcs += shard->arcs;
    graph->largest_shard_arcs = max_u64(graph->largest_shard_arcs, shard->arcs);
  }
  TRY(team_sum(team, &graph->arcs));
  return team_max(team, &graph->largest_shard_arcs);
}
