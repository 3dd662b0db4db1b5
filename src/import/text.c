/* Text files. Rank 0 reads the head. The ranks share an uncompressed body whose lines stand alone,
 * unless numbers turn into names in it; otherwise rank 0 parses it and scatters the edges. */
#include <inttypes.h>
#include <unistd.h>

#include "io/text/edge_parser.h"
#include "src/ids/numeric_ids.h"
#include "src/import/open.h"
#include "src/import/scatter.h"

/* Ranks number their names after this many bytes each, so that none holds them all. */
enum { MOST_BLOCK_BYTES = 1 << 23, BLOCKS_PER_ROUND = 4 };

struct text_job {
  const struct opening *opening;
  struct team *team;
  struct pool *scratch;
  struct line_reader reader; /* on rank 0 */
  struct text_layout layout;
  struct edge_list list;
  struct scatter scatter; /* of the list */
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
  return refuse_option(opening, options->kind_map && !layout_has(layout, ROLE_KIND), "--kind-map",
                       "from which no relations are read; see --columns");
}

/* Graphalytics keeps the vertices of NAME.e in NAME.v. */
static spate_status read_head_and_vertices(void *user) {
  struct text_job *job = user;
  TRY(read_head(job));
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

/* All get the warning of the first rank that has one. */
static spate_status share_warning(struct team *team, char warning[ERROR_MESSAGE_BYTES]) {
  uint64_t earlier;
  uint64_t all;
  TRY(team_prefix(team, *warning != 0, &earlier, &all));
  if (all == 0)
    return SPATE_OK;
  uint64_t speaker = *warning && !earlier ? (uint64_t)team->rank : 0;
  TRY(team_sum(team, &speaker));
  return team_broadcast(team, warning, ERROR_MESSAGE_BYTES, (int)speaker);
}

static void finish_parsing(struct text_job *job, const struct edge_parser *parser) {
  for (enum row_warning sort = 0; sort < WARNINGS; sort++)
    if (*parser->warnings[sort])
      team_warn(job->team, "%s", parser->warnings[sort]);
  job->entries = parser->entries;
}

/* Rank 0 has held the file open since it read the head, and each rank has now opened its name. */
static spate_status check_same_file(const struct text_job *job) {
  TRY(team_agree(job->team, SPATE_OK));
  return job->team->rank == 0 ? input_file_check_name(input_stream_file(job->reader.stream))
                              : SPATE_OK;
}

/* A change explains whatever else went wrong. */
static spate_status check_unchanged(const struct text_job *job, const struct input_file *own) {
  TRY(team_agree(job->team, input_file_check(own)));
  return team_agree(job->team, job->team->rank == 0
                                   ? input_file_check(input_stream_file(job->reader.stream))
                                   : SPATE_OK);
}

/* The ranks share this block of the body. `namers` is the count of those that stopped at a name. */
static spate_status parse_block(struct text_job *job, struct edge_parser *parser,
                                const struct input_file *file, struct share block,
                                uint64_t *namers) {
  struct share own = team_share(job->team, block.count);
  uint64_t start = job->layout.body_start + block.first + own.first;
  TRY(line_reader_take_range(parser->reader, start, start + own.count,
                             start == job->layout.body_start));
  spate_status status = parse_body(parser);
  TRY(check_unchanged(job, file));
  uint64_t earlier;
  TRY(team_prefix(job->team, parser->met_name, &earlier, namers));
  /* A rank that stopped at a name may have an earlier fault ahead of it. */
  TRY(team_agree(job->team, earlier && status == SPATE_ERROR_INPUT ? SPATE_OK : status));
  for (enum row_warning sort = 0; *namers == 0 && sort < WARNINGS; sort++)
    TRY(share_warning(job->team, parser->warnings[sort]));
  return SPATE_OK;
}

static spate_status parse_names(struct text_job *job, struct edge_parser *parser,
                                const struct input_file *file, uint64_t bytes) {
  uint64_t size = (uint64_t)job->team->size *
                  min_u64(MOST_BLOCK_BYTES, job->team->round_bytes / BLOCKS_PER_ROUND);
  TRY(scatter_use_names(&job->scatter));
  for (uint64_t done = 0, namers; done < bytes; done += size) {
    uint64_t edges = job->list.edges.count;
    uint64_t relations = job->list.relations.count;
    TRY(parse_block(job, parser, file, (struct share){done, min_u64(size, bytes - done)}, &namers));
    TRY(scatter_number_block(&job->scatter, edges, relations));
  }
  return SPATE_OK;
}

static spate_status parse_shared_body(struct text_job *job, bool *is_parsed) {
  SCOPED_POOL(scratch);
  const struct text_layout *layout = &job->layout;
  uint64_t bytes = layout->file_bytes - min_u64(layout->body_start, layout->file_bytes);
  struct line_reader reader;
  struct edge_parser parser = {job->team,
                               &reader,
                               layout,
                               &job->list,
                               .stops_at_name = true,
                               .met_name = job->scatter.kept.has_names};
  TRY(line_reader_open_ranges(&reader, &scratch, job->opening->path));
  struct input_file file = input_file_of(reader.name, reader.descriptor);
  TRY(team_agree(job->team, check_same_file(job)));
  TRY(input_compare_copies(job->team, &file, (struct guarded_bytes){0}));
  uint64_t namers;
  TRY(parse_block(job, &parser, &file, (struct share){0, bytes}, &namers));
  *is_parsed = namers == 0 || (parser.met_name && may_read_all_as_names(&parser));
  TRY(team_broadcast(job->team, is_parsed, sizeof *is_parsed, 0));
  if (namers > 0) {
    edge_list_clear(&job->list);
    parser = (struct edge_parser){job->team, &reader, layout, &job->list};
    if (*is_parsed)
      TRY(parse_names(job, &parser, &file, bytes));
  }
  finish_parsing(job, &parser);
  return SPATE_OK;
}

static spate_status parse_whole_body(void *user) {
  struct text_job *job = user;
  struct edge_parser parser = {job->team, &job->reader, &job->layout, &job->list};
  TRY(parse_body(&parser));
  finish_parsing(job, &parser);
  return SPATE_OK;
}

/* Gives each rank a share of the edges, and the count of entries that it parsed. */
static spate_status collect_edges(struct text_job *job) {
  bool is_parsed = false;
  if (job->team->size > 1 && job->layout.file_bytes && lines_stand_alone(&job->layout))
    TRY(parse_shared_body(job, &is_parsed));
  if (!is_parsed)
    TRY(scatter_run(&job->scatter, parse_whole_body, job));
  return scatter_hand_over(&job->scatter);
}

/* Turns the list's ids into stored indices, and gives the graph its ids. */
static spate_status index_vertices(struct text_job *job, uint32_t *vertices) {
  spate_graph *graph = job->opening->graph;
  if (job->layout.declares_vertices) {
    *vertices = (uint32_t)job->layout.vertices;
    graph->ids.first = 1;
    return SPATE_OK;
  }
  if (job->list.has_names) {
    TRY(scatter_name_vertices(&job->scatter, graph));
    *vertices = (uint32_t)graph->ids.count;
  } else {
    TRY(number_vertices(graph, &job->list, vertices));
  }
  if (*vertices == 0)
    return FAIL(SPATE_ERROR_INPUT, "%s is empty: it has no edge and no vertex", job->opening->name);
  return SPATE_OK;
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
    WARN_AT(job->team, name, line,
            "the row is read as an edge, but also fits the counts of vertices and edges; if it "
            "gives those, --header yes skips it");
  if (layout->vertices > vertices)
    WARN_AT(job->team, name, line,
            "the edges mention only %" PRIu32 " of the %" PRIu64
            " vertices; --vertices FILE adds the others",
            vertices, layout->vertices);
  if (counts_arcs(job) && !job->opening->options.undirected)
    WARN_AT(job->team, name, line,
            "the count is of entries, and not of edges that stand at both ends as in METIS, so "
            "each entry is read as an arc; --undirected lets it go both ways");
}

static spate_status check_count(const struct text_job *job) {
  const struct text_layout *layout = &job->layout;
  if (!layout->declares_entries || job->entries == layout->entries || counts_arcs(job) ||
      (layout->count_is_advisory && job->entries == 2 * layout->entries))
    return SPATE_OK;
  ERROR_AT(job->opening->name, layout->declaring_line,
           "the header promises %" PRIu64 " entries%s, but there are %" PRIu64, layout->entries,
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
  return SPATE_OK;
}

static spate_status read_text(struct text_job *job) {
  const struct opening *opening = job->opening;
  spate_graph *graph = opening->graph;
  const struct text_layout *layout = &job->layout;
  job->scatter = scatter_for(job->team, &job->list);
  TRY(scatter_run(&job->scatter, read_head_and_vertices, job));
  TRY(team_broadcast(job->team, &job->layout, sizeof job->layout, 0));
  TRY(adopt_columns(opening, layout));
  job->list.has_kinds = layout_has(layout, ROLE_KIND);
  job->list.has_weights = layout_has(layout, ROLE_WEIGHT);
  TRY(collect_edges(job));
  TRY(team_sum(job->team, &job->entries));
  TRY(check_count(job));
  uint32_t vertices;
  TRY(index_vertices(job, &vertices));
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
