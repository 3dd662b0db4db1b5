/* Text files. Rank 0 reads the head, and text_body.c the rest. */
#include <inttypes.h>
#include <unistd.h>

#include "src/import/text_body.h"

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

/* So GAP writes a directed graph as METIS, and DIMACS10 a multigraph. */
static bool counts_arcs(const struct text_job *job) {
  return job->layout.body == BODY_METIS && job->entries > 0 &&
         2 * job->entries == job->layout.entries;
}

static void warn_of_sizes(const struct text_job *job, uint32_t vertices) {
  const struct text_layout *layout = &job->layout;
  const char *name = job->opening->name;
  uint64_t line = layout->declaring_line;
  uint64_t below = job->entries - 1;
  if (layout->first_row_may_count && (below == layout->entries || below == 2 * layout->entries))
    team_warn(job->team,
              "%s, line %" PRIu64 ": the row is read as an edge, but also fits the counts of "
              "vertices and edges; if it gives those, --header yes skips it",
              name, line);
  if (layout->vertices > vertices)
    team_warn(job->team,
              "%s, line %" PRIu64 ": the edges mention only %" PRIu32 " of the %" PRIu64
              " vertices; --vertices FILE adds the others",
              name, line, vertices, layout->vertices);
  if (counts_arcs(job) && !job->opening->options.undirected)
    team_warn(job->team,
              "%s, line %" PRIu64
              ": the count is of entries, and not of edges that stand at both ends as in METIS, so "
              "each entry is read as an arc; --undirected lets it go both ways",
              name, line);
}

static spate_status check_count(const struct text_job *job) {
  const struct text_layout *layout = &job->layout;
  if (!layout->declares_entries || job->entries == layout->entries || counts_arcs(job) ||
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

static spate_status describe(spate_graph *graph, const struct text_layout *layout) {
  TRY(text_copy(&graph->pool, whole_text(layout->format), &graph->info.format));
  if (*layout->compression)
    TRY(text_copy(&graph->pool, whole_text(layout->compression), &graph->info.compression));
  if (*layout->description)
    TRY(text_copy(&graph->pool, whole_text(layout->description), &graph->info.columns));
  return SPATE_OK;
}

static spate_status read_beginning(void *job) {
  TRY(read_head(job));
  return read_vertex_file(job);
}

static spate_status read_text(struct text_job *job) {
  const struct opening *opening = job->opening;
  spate_graph *graph = opening->graph;
  const struct text_layout *layout = &job->layout;
  job->scatter = scatter_for(job->team, &job->list);
  TRY(scatter_run(&job->scatter, read_beginning, job));
  TRY(team_broadcast(job->team, &job->layout, sizeof job->layout, 0));
  job->list.has_kinds = layout_has(layout, ROLE_KIND);
  job->list.has_weights = layout_has(layout, ROLE_WEIGHT);
  TRY(collect_edges(job));
  TRY(team_sum(job->team, &job->entries));
  TRY(check_count(job));
  uint32_t vertices;
  TRY(settle_vertices(job, &vertices));
  warn_of_sizes(job, vertices);
  enum edge_symmetry symmetry = layout->undirected ? EDGES_MIRRORED : EDGES_DIRECTED;
  if (layout->body == BODY_METIS && !opening->options.undirected)
    symmetry = counts_arcs(job) ? EDGES_DIRECTED : EDGES_SYMMETRIC;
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
