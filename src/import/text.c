/* Text files. Rank 0 reads the head. The ranks then share the body if it is an uncompressed list
 * of numbers; otherwise rank 0 parses it and deals the edges out. */
#include <inttypes.h>
#include <unistd.h>

#include "io/text/edge_parser.h"
#include "src/import/open.h"

struct text_job {
  const struct opening *opening;
  struct team *team;
  struct pool *scratch;
  struct line_reader reader; /* on rank 0 */
  struct text_layout layout;
  struct edge_list list;
  uint64_t entries;
};

static spate_status read_head(struct text_job *job) {
  const struct opening *opening = job->opening;
  const spate_import_options *options = &opening->options;
  struct text_layout *layout = &job->layout;
  TRY(line_reader_open(&job->reader, job->scratch, opening->path));
  TRY(text_layout_read(job->team, &job->reader, opening->path, options, layout));
  TRY(refuse_option(opening, options->group, "--group", "a text file"));
  TRY(refuse_option(opening, options->datasets, "--datasets", "a text file; see --columns"));
  TRY(refuse_option(opening, options->vertices && layout->declares_vertices, "--vertices",
                    "which numbers its own vertices"));
  bool lacks_weights =
      layout->body == BODY_ROWS && !layout->declares_vertices && !layout_has(layout, ROLE_WEIGHT);
  TRY(refuse_option(opening, filters_entries(options) && lacks_weights,
                    options->has_min_weight ? "--min-weight" : "--drop-zeros",
                    "from which no weights are read; name their column, as in --columns 1,2,,3"));
  return refuse_option(opening, options->kind_map && !layout_has(layout, ROLE_KIND), "--kind-map",
                       "from which no relations are read; see --columns");
}

/* Graphalytics keeps the vertices of NAME.e in NAME.v. */
static spate_status read_vertex_file(struct text_job *job) {
  const char *path = job->opening->options.vertices;
  char sibling[PATH_MAX] = "";
  if (!path && has_extension(job->opening->path, "e")) {
    text_append(sibling, sizeof sibling, "%s", job->opening->path);
    char *dot = strrchr(sibling, '.');
    while (!strchr("eE", dot[1]))
      dot = memrchr(sibling, '.', (size_t)(dot - sibling));
    dot[1] = 'v';
    if (access(sibling, F_OK) == 0)
      path = sibling;
  }
  if (!path || job->layout.declares_vertices)
    return SPATE_OK;
  text_append(job->layout.description, DESCRIPTION_BYTES, "; vertices from %s", input_name(path));
  return parse_vertex_file(job->team, path, &job->layout, &job->list);
}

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
  return *met_name ? SPATE_OK : relay_warning(job->team, parser.comment_warning);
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

static spate_status parse(struct text_job *job) {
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
  if (*parser.comment_warning)
    team_warn(job->team, "%s", parser.comment_warning);
  job->entries = parser.entries;
  pool_free(job->list.pool, job->list.name_index.slots);
  return job->team->size > 1 ? deal_edges(job) : SPATE_OK;
}

static spate_status check_count(const struct text_job *job) {
  const struct text_layout *layout = &job->layout;
  if (!layout->declares_entries || job->entries == layout->entries ||
      (layout->count_is_advisory && job->entries == 2 * layout->entries))
    return SPATE_OK;
  error_set("%s, line %" PRIu64 ": the header promises %" PRIu64
            " entries%s, but there are %" PRIu64,
            job->opening->name, layout->declaring_line, layout->entries,
            layout->body == BODY_METIS ? " (each edge at both ends)" : "", job->entries);
  if (!layout->count_is_advisory)
    return SPATE_ERROR_INPUT;
  team_warn(job->team, "%s", spate_error_message());
  return SPATE_OK;
}

static spate_status settle_vertices(struct text_job *job, uint32_t *vertices) {
  spate_graph *graph = job->opening->graph;
  if (job->layout.declares_vertices) {
    *vertices = (uint32_t)job->layout.vertices;
    graph->ids.first = 1;
    return SPATE_OK;
  }
  *vertices = (uint32_t)job->list.names.count;
  if (job->list.has_names)
    graph->ids = (struct vertex_ids){.are_names = true, .names = job->list.names};
  else
    TRY(number_vertices(job->opening, &job->list, vertices));
  if (*vertices == 0)
    return FAIL(SPATE_ERROR_INPUT, "%s is empty: it has no edge and no vertex", job->opening->name);
  return SPATE_OK;
}

static spate_status describe(spate_graph *graph, const struct text_layout *layout) {
  TRY(text_copy(&graph->pool, whole_text(layout->format), &graph->info.format));
  if (*layout->compression)
    TRY(text_copy(&graph->pool, whole_text(layout->compression), &graph->info.compression));
  if (*layout->description)
    TRY(text_copy(&graph->pool, whole_text(layout->description), &graph->info.columns));
  return SPATE_OK;
}

static spate_status read_text(struct text_job *job) {
  const struct opening *opening = job->opening;
  spate_graph *graph = opening->graph;
  const struct text_layout *layout = &job->layout;
  if (job->team->rank == 0) {
    TRY(read_head(job));
    TRY(read_vertex_file(job));
  }
  TRY(team_broadcast(job->team, &job->layout, sizeof job->layout, 0));
  job->list.has_kinds = layout_has(layout, ROLE_KIND);
  job->list.has_weights = layout_has(layout, ROLE_WEIGHT);
  TRY(parse(job));
  TRY(team_sum(job->team, &job->entries));
  TRY(check_count(job));
  uint32_t vertices;
  TRY(settle_vertices(job, &vertices));
  enum edge_symmetry symmetry = layout->undirected ? EDGES_MIRRORED : EDGES_DIRECTED;
  if (layout->body == BODY_METIS && !opening->options.undirected)
    symmetry = EDGES_SYMMETRIC;
  TRY(adopt_edge_list(opening, &job->list, vertices, symmetry));
  graph->info.entries = job->entries;
  return describe(graph, layout);
}

spate_status open_text(const struct opening *opening) {
  SCOPED_POOL(scratch);
  struct text_job job = {opening, opening->team, &scratch, .list.pool = &opening->graph->pool};
  spate_status status = read_text(&job);
  if (status == SPATE_ERROR_INPUT)
    input_stream_explain_failure(job.reader.stream);
  return status;
}
