#include "partition/graph/weighted.h"

uint64_t weighted_graph_bytes(const struct graph_shape *shape, uint64_t arcs, uint64_t rows,
                              uint64_t source_rows) {
  uint64_t offset_bytes = arcs > UINT32_MAX ? sizeof(uint64_t) : sizeof(uint32_t);
  uint64_t arc_bytes = sizeof(struct weighted_arc) + shape->has_wide_weights * sizeof(uint32_t);
  return (shape->has_spilled ? 0 : (source_rows ? 2 : 1) * arcs * arc_bytes) + arcs / 8 +
         (rows + source_rows) * offset_bytes;
}

struct builder {
  spate_context *context;
  const struct edge_source *source;
  const struct numbering *numbering;
  struct weighted_graph *graph;
  struct csr csr;
  bool marks_ways;
  struct sift_entries_args sifting;
};

/* Columns stay stored indices until the rows are sorted. */
static spate_status sweep(struct builder *builder, message_receiver receive, const char *work) {
  SCOPED_POOL(scratch);
  struct device *device = builder->csr.device;
  const struct numbering *numbering = builder->numbering;
  struct edge_reader reader;
  bit_id *rows;
  TRY(edge_reader_open(&reader, &scratch, builder->context, builder->source, READ_WEIGHTS));
  TRY(DEVICE_ARRAY(device, &scratch, rows, reader.loaded.count));
  struct edge_batch *batch = &builder->sifting.batch;
  for (uint64_t round = 0; round < reader.rounds; round++) {
    TRY(edge_reader_read(&reader, round, batch));
    struct weights kept = {batch->weights.upper,
                           builder->graph->is_wide ? batch->weights.lower : NULL};
    builder->sifting.kept = kept;
    TWIN(device, sift_entries)(device, &builder->sifting, batch->count);
    const stored_index *ends[] = {batch->sources, batch->targets};
    for (int start = !builder->graph->forwards; start <= builder->graph->backwards; start++) {
      TRY(spread_look_up(&reader.router, &numbering->by_stored, numbering->id_of, ends[!start],
                         batch->count, rows));
      struct message arcs = {batch->count, plain_words(rows)};
      if (receive == csr_drop) {
        if (start && builder->marks_ways)
          FOR_EACH(device, negate_weights, batch->count, .upper = kept.upper);
        arcs.values[ARC_COLUMN] = plain_words(ends[start]);
        arcs.values[ARC_UPPER] = plain_words(kept.upper);
        arcs.values[ARC_LOWER] = plain_words(kept.lower);
      }
      TRY(spread_send(&reader.router, &builder->csr.rows, arcs, receive, &builder->csr));
    }
    edge_reader_report(&reader, round, work);
  }
  return SPATE_OK;
}

static spate_status check_and_count(struct builder *builder, struct pool *scratch, bool *is_sound) {
  struct device *device = builder->csr.device;
  struct sift_entries_args *sifting = &builder->sifting;
  struct weight_checks *checks = &builder->graph->checks;
  sifting->were_rounded = builder->graph->were_rounded;
  TRY(DEVICE_ZEROS(device, scratch, sifting->checks, 1));
  if (builder->source->symmetry == EDGES_SYMMETRIC)
    TRY(DEVICE_ZEROS(device, scratch, sifting->asymmetry, SUM_SLOTS));
  TRY(csr_allocate_lengths(&builder->csr));
  TRY(sweep(builder, csr_count, "checking weights"));
  TRY(device_download(device, checks, sifting->checks, sizeof *checks));
  for (int fault = 0; fault < WEIGHT_FAULTS; fault++) {
    TRY(team_max(builder->csr.team, &checks->faulty_edges[fault]));
    *is_sound &= checks->faulty_edges[fault] == 0;
  }
  TRY(team_max(builder->csr.team, &checks->heaviest));
  TRY(team_max(builder->csr.team, &checks->shows_rounding));
  TRY(team_max(builder->csr.team, &checks->has_fractions));
  if (*is_sound && sifting->asymmetry)
    TRY(csr_check_symmetry(&builder->csr, sifting->asymmetry, "weight"));
  sifting->asymmetry = NULL;
  return SPATE_OK;
}

static spate_status name_by_ids(const struct builder *builder) {
  SCOPED_POOL(scratch);
  const struct numbering *numbering = builder->numbering;
  const struct arc_arrays *arcs = &builder->csr.arcs;
  uint64_t total = arcs->count;
  TRY(team_sum(builder->csr.team, &total));
  struct router router = router_for(builder->context, &scratch, total);
  struct words columns = words_of(arcs->weighted, 2, 0);
  return spread_fetch(&router, &numbering->by_stored,
                      (struct message){arcs->count, columns, {columns}},
                      TABLES(plain_words(numbering->id_of)));
}

static spate_status build_by_source(const struct builder *builder) {
  struct weighted_view *view = &builder->graph->view;
  const struct ghosts *ghosts = &builder->graph->plan.ghosts;
  struct csr csr = builder->csr;
  csr.arcs = (struct arc_arrays){0};
  csr.will_be_transposed = false;
  csr.columns = first_ghost(ghosts);
  struct shard_view weighted = {layout_for(csr.columns, 1, false), view->arcs,
                                view->by_destination.bounds};
  weighted.layout.owned = view->layout.owned;
  TRY(shard_transpose(&weighted, &view->by_destination, csr.columns + ghosts->count, &csr));
  view->by_source =
      (struct weighted_rows){weighted.by_source, csr.arcs.weighted, csr.arcs.weights.lower};
  return SPATE_OK;
}

spate_status weighted_graph_build(spate_context *context, const struct edge_source *source,
                                  const struct sharded_graph *sharded, struct pool *pool,
                                  struct weighted_graph *graph) {
  SCOPED_POOL(scratch);
  const struct numbering *numbering = &sharded->numbering;
  struct builder builder = {context,
                            source,
                            numbering,
                            graph,
                            {&context->team, &context->device, pool, source->name, numbering->by_id,
                             numbering->vertices, .has_wide_weights = graph->is_wide,
                             .by_weight = true},
                            graph->forwards && graph->backwards &&
                                (source->symmetry == EDGES_DIRECTED || source->was_directed)};
  struct csr *csr = &builder.csr;
  csr->will_be_transposed = numbering->layout.ranks > 1 || !sharded->undirected;
  bool is_sound = true;
  TRY(check_and_count(&builder, &scratch, &is_sound));
  if (!is_sound)
    return SPATE_OK;
  TRY(csr_open(csr));
  TRY(sweep(&builder, csr_drop, "placing weights"));
  TRY(csr_close(csr));
  TRY(name_by_ids(&builder));
  TRY(ghosts_plan(context, sharded->shards, pool, &graph->plan));
  if (numbering->layout.ranks > 1)
    FOR_EACH(csr->device, localise_ids, csr->arcs.count, .ghosts = graph->plan.ghosts,
             .ids = words_of(csr->arcs.weighted, 2, 0));
  struct weighted_view *view = &graph->view;
  *view = (struct weighted_view){
      sharded->shards->layout, csr->arcs.count,
      .by_destination = {.arcs = csr->arcs.weighted, csr->arcs.weights.lower}};
  TRY(csr_adopt_rows(csr, &view->by_destination.bounds));
  if (builder.marks_ways) {
    uint32_t *against;
    TRY(DEVICE_ARRAY(csr->device, pool, against, bitset_words(view->arcs)));
    FOR_EACH(csr->device, take_signs, bitset_words(view->arcs), .arcs = csr->arcs.weighted,
             .count = view->arcs, .signs = against);
    view->against = against;
  }
  view->by_source = view->by_destination;
  if (csr->will_be_transposed)
    TRY(build_by_source(&builder));
  return device_wait(csr->device);
}
