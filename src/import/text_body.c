/* The ranks share the body if it is an uncompressed list of numbers; otherwise rank 0 parses it
 * and deals the edges out. */
#include "src/import/text_body.h"

/* The first rank with a warning speaks for all. */
static spate_status relay_warning(struct team *team, char warning[ERROR_MESSAGE_BYTES]) {
  uint64_t earlier;
  uint64_t all;
  TRY(team_prefix(team, *warning != 0, &earlier, &all));
  if (all == 0)
    return SPATE_OK;
  uint64_t speaker = *warning && !earlier ? (uint64_t)team->rank : 0;
  TRY(team_sum(team, &speaker));
  TRY(team_broadcast(team, warning, ERROR_MESSAGE_BYTES, (int)speaker));
  team_warn(team, "%s", warning);
  return SPATE_OK;
}

static spate_status parse_share(struct text_job *job, bool *met_name) {
  SCOPED_POOL(scratch);
  const struct text_layout *layout = &job->layout;
  uint64_t bytes = layout->file_bytes - min_u64(layout->body_start, layout->file_bytes);
  struct share own = team_share(job->team, bytes);
  uint64_t start = layout->body_start + own.first;
  uint64_t end = start + own.count;
  struct line_reader reader;
  struct edge_parser parser = {
      job->team, &reader, layout, &job->list, .shares_file = true, .met_name = job->list.has_names};
  TRY(line_reader_open_range(&reader, &scratch, job->opening->path, start, end,
                             start == layout->body_start));
  spate_status status = parse_body(&parser);
  job->entries = parser.entries;
  uint64_t earlier;
  uint64_t all;
  TRY(team_prefix(job->team, parser.met_name, &earlier, &all));
  *met_name = all > 0;
  /* A rank that stopped at a name may have an earlier fault ahead of it. */
  TRY(team_agree(job->team, earlier && status == SPATE_ERROR_INPUT ? SPATE_OK : status));
  for (enum doubt doubt = 0; !*met_name && doubt < DOUBT_COUNT; doubt++)
    TRY(relay_warning(job->team, parser.doubts[doubt]));
  return SPATE_OK;
}

static spate_status deal_array(struct text_job *job, uint64_t count, uint32_t **array) {
  uint64_t ranks = (uint64_t)job->team->size;
  uint64_t *counts;
  TRY(HOST_ARRAY(job->scratch, counts, ranks));
  for (uint64_t rank = 0; rank < ranks; rank++)
    counts[rank] = share_start(count, rank + 1, ranks) - share_start(count, rank, ranks);
  void *share;
  TRY(team_route(job->team, *array, sizeof **array, counts, job->list.pool, &share,
                 &job->list.edges.capacity));
  pool_free(job->list.pool, *array);
  *array = share;
  return SPATE_OK;
}

static spate_status deal_edges(struct text_job *job) {
  struct edge_list *list = &job->list;
  struct id_pairs *edges = &list->edges;
  bool has[] = {edges->high[0] != NULL, list->has_names};
  TRY(team_broadcast(job->team, has, sizeof has, 0));
  for (int end = 0; end < 2; end++) {
    TRY(deal_array(job, edges->count, &edges->low[end]));
    if (has[0])
      TRY(deal_array(job, edges->count, &edges->high[end]));
  }
  if (list->has_kinds)
    TRY(deal_array(job, edges->count, &list->relations_of));
  if (list->has_weights) {
    uint32_t *bits = (void *)list->weights;
    TRY(deal_array(job, edges->count, &bits));
    list->weights = (void *)bits;
  }
  edges->count = edges->capacity;
  list->has_names = has[1];
  TRY(string_table_broadcast(&list->relations, list->pool, job->team, 0));
  return string_table_broadcast(&list->names, list->pool, job->team, 0);
}

spate_status collect_edges(struct text_job *job) {
  if (job->team->size > 1 && job->layout.file_bytes && job->layout.body == BODY_ROWS) {
    bool met_name;
    TRY(parse_share(job, &met_name));
    if (!met_name)
      return SPATE_OK;
    edge_list_clear(&job->list);
  }
  struct edge_parser parser = {job->team, &job->reader, &job->layout, &job->list};
  if (job->team->rank == 0)
    TRY(parse_body(&parser));
  for (enum doubt doubt = 0; doubt < DOUBT_COUNT; doubt++)
    if (*parser.doubts[doubt])
      team_warn(job->team, "%s", parser.doubts[doubt]);
  job->entries = parser.entries;
  pool_free(job->list.pool, job->list.name_index.slots);
  return job->team->size > 1 ? deal_edges(job) : SPATE_OK;
}

spate_status settle_vertices(struct text_job *job, uint32_t *vertices) {
  spate_graph *graph = job->opening->graph;
  if (job->layout.declares_vertices) {
    *vertices = (uint32_t)job->layout.vertices;
    graph->ids.first = 1;
    return SPATE_OK;
  }
  *vertices = (uint32_t)job->list.names.count;
  if (job->list.has_names)
    TRY(graph_name_vertices(graph, &job->list.names));
  else
    TRY(number_vertices(job->opening, &job->list, vertices));
  if (*vertices == 0)
    return FAIL(SPATE_ERROR_INPUT, "%s is empty: it has no edge and no vertex", job->opening->name);
  return SPATE_OK;
}
