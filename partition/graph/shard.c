#include "partition/graph/shard.h"

#include "kernels/shard/transpose.h"
#include "partition/ranks/device_arrays.h"

spate_status count_indexed_rows(struct device *device, struct row_index *index, uint32_t words,
                                uint64_t *count) {
  SCOPED_POOL(scratch);
  struct source_rows rows = {index};
  TRY(DEVICE_ZEROS(device, &scratch, rows.before, words + 1));
  FOR_EACH(device, count_sources, words, .rows = rows);
  TRY(device_scan(device, rows.before, words, count));
  FOR_EACH(device, index_sources, words, .rows = rows);
  return device_wait(device);
}

static spate_status index_sources(struct device *device, struct pool *pool,
                                  struct shard_view *shard, uint64_t *count) {
  struct row_index *index;
  TRY(DEVICE_ZEROS(device, pool, index, shard->layout.words));
  FOR_EACH(device, mark_sources, shard->arcs, .rows = {index},
           .sources = shard->by_destination.ids);
  shard->by_source.index = index;
  return count_indexed_rows(device, index, shard->layout.words, count);
}

/* One sweep counts the rows' lengths, and a second fills them. */
static spate_status drop_by_source(const struct shard_view *shard,
                                   const struct weighted_rows *weighted, struct csr *csr) {
  SCOPED_POOL(scratch);
  struct device *device = csr->device;
  uint64_t most = min_u64(router_round_keys(csr->team->round_bytes, shard->arcs, 1), shard->arcs);
  struct list_arcs_args listed = {.shard = *shard,
                                  .sources = weighted ? words_of(weighted->arcs, 2, 0)
                                                      : plain_words(shard->by_destination.ids)};
  const struct rows *rows = &shard->by_destination;
  const uint32_t *words = rows->kind_numbers ? rows->kind_numbers : rows->kinds;
  TRY(DEVICE_ARRAY(device, &scratch, listed.rows, most));
  for (int fills = 0; fills < 2; fills++) {
    if (fills) {
      TRY(csr_open(csr));
      TRY(DEVICE_ARRAY(device, &scratch, listed.destinations, most));
    }
    for (listed.first = 0; listed.first < shard->arcs; listed.first += most) {
      listed.count = min_u64(most, shard->arcs - listed.first);
      uint64_t runs = divide_up(listed.count, ENTRIES_PER_RUN);
      const uint32_t *kinds = csr->has_kinds ? words + listed.first : NULL;
      struct message arcs = {
          listed.count,
          plain_words(listed.rows),
          {[ARC_COLUMN] = plain_words(listed.destinations), [ARC_KINDS] = plain_words(kinds)}};
      if (weighted)
        arcs.values[ARC_UPPER] = words_of(weighted->arcs + listed.first, 2, 1);
      if (weighted && weighted->lower)
        arcs.values[ARC_LOWER] = plain_words(weighted->lower + listed.first);
      TRY(interrupt_poll());
      TWIN(device, list_arcs)(device, &listed, runs);
      TRY(fills ? csr_drop(csr, &arcs) : csr_count(csr, &arcs));
    }
  }
  return SPATE_OK;
}

spate_status shard_transpose(struct shard_view *shard, const struct weighted_rows *weighted,
                             uint64_t rows, struct csr *csr) {
  csr->rows = (struct spread){.total = rows, .count = rows, .ranks = 1};
  TRY(csr_allocate_lengths(csr));
  TRY(drop_by_source(shard, weighted, csr));
  TRY(csr_close(csr));
  return csr_adopt_rows(csr, &shard->by_source);
}

/* Matrices often hold an undirected graph without saying so. */
static spate_status find_symmetry(struct device *device, const struct graph_facts *facts,
                                  const struct shard_view *shard, bool *is_symmetric) {
  SCOPED_POOL(scratch);
  uint64_t *slots;
  uint64_t asymmetry;
  if (facts->longest_in != facts->longest_out)
    return SPATE_OK;
  TRY(DEVICE_ZEROS(device, &scratch, slots, SUM_SLOTS));
  FOR_EACH(device, sign_asymmetry, divide_up(shard->arcs, ARCS_PER_RUN), .shard = *shard,
           .asymmetry = slots);
  TRY(device_read_sum(device, slots, &asymmetry));
  *is_symmetric = asymmetry == 0;
  return SPATE_OK;
}

static spate_status build_by_source(struct csr csr, const struct sharded_graph *graph,
                                    struct shard_view *shard) {
  uint64_t rows = csr.columns;
  bool shares_rows = shard->layout.ranks == 1 && graph->undirected;
  if (shard->layout.ranks > 1)
    TRY(index_sources(csr.device, csr.pool, shard, &rows));
  else if (!shares_rows)
    TRY(find_symmetry(csr.device, &graph->numbering.facts, shard, &shares_rows));
  shard->source_rows = (uint32_t)rows;
  if (!shares_rows)
    return shard_transpose(shard, NULL, rows, &csr);
  shard->by_source = shard->by_destination;
  return SPATE_OK;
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
                             .group_bits = numbering->group_bits};
}

/* Both sides share them, as an arc takes its word along when it is sorted by source. */
static spate_status upload_kind_lists(const struct csr *csr, struct shard_view *shard) {
  uint32_t *lists;
  TRY(device_allocate_rows(csr->device, csr->pool, (void *)&lists, csr->listed + 1, sizeof *lists,
                           false, "the graph's arcs"));
  if (csr->listed)
    device_copy(csr->device, lists, csr->kind_lists, csr->listed * sizeof *lists);
  TRY(device_wait(csr->device));
  pool_free(csr->pool, csr->kind_lists);
  shard->by_destination.kind_lists = shard->by_source.kind_lists = lists;
  return SPATE_OK;
}

/* A rank that stands in for several sweeps the input for each, and keeps that one's rows. */
static spate_status build_by_destination(spate_context *context, const struct csr_input *input,
                                         struct csr blank, uint64_t *lengths,
                                         struct sharded_graph *graph) {
  const struct numbering *numbering = &graph->numbering;
  blank.kind_bits = kind_bits_of(input->source);
  blank.rows = numbering->by_id;
  blank.rows.count /= graph->count;
  for (uint32_t index = 0; index < graph->count; index++) {
    struct csr csr = blank;
    csr.rows.first += index * csr.rows.count;
    csr.arcs.offsets = lengths;
    if (graph->count > 1) {
      TRY(csr_allocate_lengths(&csr));
      device_copy(csr.device, csr_lengths(&csr), lengths + 1 + csr.rows.first,
                  csr.rows.count * sizeof *lengths);
    }
    TRY(csr_build(context, input, &csr));
    struct shard_view *shard = &graph->shards[index];
    *shard = empty_shard(numbering, (uint32_t)context->team.rank + index);
    shard->arcs = csr.arcs.count;
    if (csr.kind_bits)
      TRY(upload_kind_lists(&csr, shard));
    TRY(csr_adopt_rows(&csr, &shard->by_destination));
  }
  if (graph->count > 1)
    pool_free(blank.pool, lengths);
  return SPATE_OK;
}

spate_status shards_build(spate_context *context, const struct edge_source *source,
                          enum arc_form form, uint32_t simulated_ranks, uint64_t spare_bytes,
                          struct pool *pool, struct sharded_graph *graph) {
  SCOPED_POOL(upload_pool);
  SCOPED_POOL(census_pool);
  struct team *team = &context->team;
  struct numbering *numbering = &graph->numbering;
  uint32_t ranks = simulated_ranks ? simulated_ranks : (uint32_t)team->size;
  form = form_for(source->symmetry, form);
  *graph = (struct sharded_graph){.undirected =
                                      source->symmetry != EDGES_DIRECTED || form == ROW_IS_EITHER,
                                  .simulated = simulated_ranks > 0,
                                  .count = simulated_ranks ? simulated_ranks : 1};
  TRY(HOST_ARRAY(pool, graph->shards, graph->count));
  struct census census;
  uint64_t *lengths;
  struct edge_source edges = *source;
  if (edges.upload)
    TRY(edges.upload(&edges, spare_bytes, &upload_pool));
  enum arc_form first_form = form;
  if (ranks == 1 && starts_by_source(source, form))
    first_form = form == ROW_IS_TARGET ? ROW_IS_SOURCE : ROW_IS_TARGET;
  TRY(census_take(context, &edges, form, true, &census_pool, &census));
  TRY(numbering_make(context, &census, &census_pool, ranks, pool, numbering, first_form != form,
                     &lengths));

  struct csr blank = {team,
                      &context->device,
                      pool,
                      source->name,
                      .columns = numbering_ids(numbering),
                      .has_kinds = source->has_kinds,
                      .trims = ranks > 1 || !graph->undirected};
  struct csr_input input = {&edges, first_form, &numbering->by_stored, numbering->id_of};
  TRY(build_by_destination(context, &input, blank, lengths, graph));
  pool_release(&upload_pool);
  for (struct shard_view *shard = graph->shards; shard < graph->shards + graph->count; shard++) {
    TRY(build_by_source(blank, graph, shard));
    if (first_form != form) {
      struct rows first = shard->by_destination;
      shard->by_destination = shard->by_source;
      shard->by_source = first;
    }
    graph->arcs += shard->arcs;
    graph->largest_shard_arcs = max_u64(graph->largest_shard_arcs, shard->arcs);
  }
  TRY(team_sum(team, &graph->arcs));
  return team_max(team, &graph->largest_shard_arcs);
}
