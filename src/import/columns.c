/* A table that the caller reads for us, such as a Parquet file. Its columns get their roles, and
 * the options apply, as in text. */
#include <inttypes.h>

#include "io/text/edge_parser.h"
#include "io/text/edge_table.h"
#include "src/import/frame.h"
#include "src/import/open.h"

enum { ROWS_PER_PIECE = 1 << 12 };

_Static_assert(SPATE_EDGE_COLUMNS == ROLE_FORWARD + 1, "a column for each role");

spate_status spate_find_edge_columns(const spate_context *context, const spate_table_head *table,
                                     const spate_import_options *options,
                                     int64_t places[SPATE_EDGE_COLUMNS]) {
  struct team silent = team_alone(&context->team);
  spate_import_options own;
  struct text_layout layout;
  silent.notice = NULL;
  TRY(options_adopt(&own, sizeof own, options));
  TRY(find_edge_columns(&silent, table, &own, &layout));
  for (enum role role = ROLE_SOURCE; role <= ROLE_FORWARD; role++)
    places[role] = layout_has(&layout, role) ? (int64_t)layout.shape.columns[role] : -1;
  return SPATE_OK;
}

static spate_status refuse_options(const struct opening *opening,
                                   const struct text_layout *layout) {
  const spate_import_options *options = &opening->options;
  const char *why = "whose columns have names and types";
  TRY(refuse_option(opening, options->header, "--header", why));
  TRY(refuse_option(opening, options->separator, "--separator", why));
  TRY(refuse_option(opening, options->comment, "--comment", why));
  TRY(refuse_option(opening, options->as_typed, "--as-typed", why));
  TRY(refuse_option(opening, options->group, "--group", "a table"));
  TRY(refuse_option(opening, options->datasets, "--datasets", "a table; see --columns"));
  return refuse_option(opening, options->kind_map && !layout_has(layout, ROLE_KIND), "--kind-map",
                       "from which no relations are read; see --columns");
}

static spate_status read_weights(const struct frame *frame, spate_graph *graph,
                                 struct edge_list *list) {
  SCOPED_POOL(scratch);
  uint64_t rows = frame->weights.rows;
  double *weights;
  TRY(HOST_TOUCHED(&scratch, weights, rows));
  TRY(frame_read_weights(frame, graph, weights));
  bool are_wide = false;
#pragma omp parallel for reduction(| : are_wide) if (rows > ROWS_PER_PIECE)
  for (uint64_t i = 0; i < rows; i++)
    are_wide |= needs_wide(weights[i]);
  if (are_wide)
    TRY(weights_widen(&list->weights, list->pool, 0, list->edges.capacity));
#pragma omp parallel for if (rows > ROWS_PER_PIECE)
  for (uint64_t i = 0; i < rows; i++)
    put_weight(list->weights, i, weights[i]);
  return SPATE_OK;
}

/* The columns of ROLE_REVERSE and ROLE_FORWARD. */
struct directions {
  struct arrow_column columns[2];
  double costs[2][ROWS_PER_PIECE];
  struct text flags[ROWS_PER_PIECE];
  arrow_spelling spellings[ROWS_PER_PIECE];
};

/* Adds the arcs that a piece of the rows stand for. */
static spate_status direct_piece(const struct text_layout *layout, struct directions *job,
                                 const struct edge_list *rows, uint64_t first,
                                 struct edge_list *arcs) {
  uint64_t count = min_u64(ROWS_PER_PIECE, rows->edges.count - first);
  uint64_t rounded = 0;
  bool has_costs = layout_has(layout, ROLE_FORWARD);
  for (int way = 0; has_costs && way < 2; way++)
    TRY(arrow_read_weights(&job->columns[way], first, count, job->costs[way], &rounded));
  if (!has_costs)
    TRY(arrow_read_texts(job->columns, first, count, 1, job->flags, job->spellings));
  for (uint64_t i = 0, row = first; i < count; i++, row++) {
    struct edge_ways ways = ways_by_costs(job->costs[1][i], job->costs[0][i]);
    if (!has_costs && edge_ways(layout, job->flags[i], job->flags[i], &ways) != SPATE_OK)
      return FAIL(SPATE_ERROR_INPUT, "%s, row %" PRIu64 ": %s", job->columns->path,
                  job->columns->first_row + row, spate_error_message());
    uint32_t ends[] = {rows->edges.low[0][row], rows->edges.low[1][row]};
    uint32_t relation = rows->has_kinds ? rows->relations_of[row] : 0;
    double weight = rows->has_weights ? weight_at(rows->weights, row) : 0;
    if (ways.forward)
      TRY(edge_list_add(arcs, ends[0], ends[1], relation, weight));
    if (has_costs && layout->shape.columns[ROLE_WEIGHT] == layout->shape.columns[ROLE_FORWARD])
      weight = job->costs[0][i];
    if (ways.backward)
      TRY(edge_list_add(arcs, ends[1], ends[0], relation, weight));
  }
  return SPATE_OK;
}

static spate_status apply_directions(const struct opening *opening,
                                     const struct text_layout *layout, const struct frame *frame,
                                     struct edge_list *list) {
  SCOPED_POOL(scratch);
  struct directions *job;
  TRY(HOST_ARRAY(&scratch, job, 1));
  for (int way = 0; way <= layout_has(layout, ROLE_FORWARD); way++) {
    struct arrow_column *column = &job->columns[way];
    TRY(arrow_column_open(column, &opening->columns[ROLE_REVERSE + way], opening->name, &scratch));
    TRY(frame_check_rows(frame, column));
    column->first_row = frame->ends->first_row;
  }
  struct edge_list arcs = {list->pool, list->has_kinds, list->has_weights,
                           .relations = list->relations};
  for (uint64_t first = 0; first < list->edges.count; first += ROWS_PER_PIECE) {
    TRY(interrupt_poll());
    TRY(direct_piece(layout, job, list, first, &arcs));
  }
  list->relations = (struct string_table){0};
  edge_list_clear(list);
  *list = arcs;
  return SPATE_OK;
}

spate_status open_columns(const struct opening *opening) {
  SCOPED_POOL(scratch);
  spate_graph *graph = opening->graph;
  struct text_layout layout;
  TRY(find_edge_columns(opening->team, opening->table, &opening->options, &layout));
  TRY(refuse_options(opening, &layout));
  TRY(inputs_add(opening->path, identity_at(opening->path)));
  TRY(adopt_columns(opening, &layout));
  const spate_frame_column *columns = opening->columns;
  for (enum role role = ROLE_SOURCE; role <= ROLE_FORWARD; role++)
    if (layout_has(&layout, role) != (columns[role].schema != NULL))
      return FAIL(SPATE_ERROR_INPUT, "give the columns that spate_find_edge_columns names");
  const spate_frame given = {sizeof given, columns[ROLE_SOURCE], columns[ROLE_TARGET],
                             columns[ROLE_KIND], columns[ROLE_WEIGHT]};
  struct frame frame;
  TRY(frame_open(&frame, graph, &given, opening->name, &scratch));
  struct edge_list list = {&graph->pool, frame.kinds.name, frame.weights.name};
  layout.shape.expects_numbers = layout.ids_are_numbers =
      !holds_strings(&frame.ends[0]) && !holds_strings(&frame.ends[1]);
  layout.shape.separator = ',';
  if (opening->options.vertices && opening->team->rank == 0)
    TRY(parse_vertex_file(opening->team, opening->options.vertices, &layout, &list));
  frame.listed = &list;
  uint64_t entries = frame.ends->rows;
  uint64_t vertices;
  TRY(edge_list_reserve(&list, entries));
  TRY(frame_number_ends(&frame, graph, list.edges.low, &vertices));
  id_pairs_free(&list.lone, list.pool);
  string_index_free(&list.name_index, list.pool);
  if (vertices == 0)
    return FAIL(SPATE_ERROR_INPUT, "%s is empty: it has no edge and no vertex", opening->name);
  list.edges.count = entries;
  if (list.has_kinds)
    TRY(frame_list_relations(&frame, list.pool, &list.relations, list.relations_of));
  if (list.has_weights)
    TRY(read_weights(&frame, graph, &list));
  if (layout_has(&layout, ROLE_REVERSE))
    TRY(apply_directions(opening, &layout, &frame, &list));
  TRY(adopt_edge_list(opening, &list, (uint32_t)vertices, EDGES_DIRECTED));
  TRY(team_sum(opening->team, &entries));
  graph->info.entries = entries;
  graph->info.format = "frame";
  return warn_of_missing_weights(opening);
}
