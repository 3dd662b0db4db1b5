/* Tables of pairs of vertices. Rank 0 reads one in batches, and all ranks look each batch up.
 *
 * A header names the two columns. Without one, a row has just the two ids, and the rows above the
 * first that has a vertex are titles. */
#include <inttypes.h>

#include "io/table/numbers.h"
#include "io/table/sample.h"
#include "spate/routes.h"
#include "src/graph/vertex_list.h"

enum { MOST_BATCH_BYTES = 1 << 22, ENDS = 2 };

struct pair_table {
  struct vertex_list ends[ENDS];
  struct line_reader reader;
  struct sample sample;
  bool ended;
  uint32_t columns[ENDS];
  uint64_t header_line; /* of one that names the columns, or 0 */
  struct row header;
  bool has_warned_of_mark;
  uint32_t skipped; /* rows above the first pair */
};

struct pair_row {
  uint64_t line;
  uint32_t fields;
  bool is_marked;
};

static struct heading_pair find_headings(struct pair_table *table) {
  struct row last;
  sample_row(&table->sample, table->sample.rows.count - 1, &last);
  for (uint64_t i = 0; i < min_u64(table->sample.rows.count, MOST_HEAD_ROWS); i++) {
    sample_row(&table->sample, i, &table->header);
    struct heading_pair pair = find_end_headings(&table->header, NULL);
    if (pair.match != MATCH_NONE &&
        (table->sample.separator != BLANKS || table->header.filled == last.filled)) {
      table->header_line = table->sample.lines[i];
      return pair;
    }
  }
  return (struct heading_pair){MATCH_NONE};
}

/* Vertices may look like headings, as n2 and n1 do, so the graph decides. */
static spate_status find_header(struct pair_table *table) {
  SCOPED_POOL(scratch);
  spate_graph *graph = table->ends->graph;
  struct team *team = &graph->context->team;
  struct heading_pair pair = team->rank == 0 ? find_headings(table) : (struct heading_pair){0};
  struct text headings[] = {field_at(&table->header, pair.source),
                            field_at(&table->header, pair.target)};
  struct string_table ids = {0};
  uint32_t found[ENDS] = {NO_VERTEX, NO_VERTEX};
  for (int end = 0; pair.match != MATCH_NONE && end < ENDS; end++)
    TRY(string_table_add(&ids, &scratch, headings[end]));
  TRY(graph_look_up(graph, &ids, found));
  int vertices = (found[0] != NO_VERTEX) + (found[1] != NO_VERTEX);
  if (vertices == ENDS && pair.match == MATCH_WORDS)
    team_warn(team,
              "%s, line %" PRIu64 ": '%.*s' and '%.*s' are read as the vertices of those names; if "
              "they are a header, remove it or start it with #",
              table->reader.name, table->header_line, QUOTED(headings[0]), QUOTED(headings[1]));
  if (pair.match == MATCH_NONE || vertices > (pair.match == MATCH_WORDS)) {
    pair = (struct heading_pair){MATCH_NONE, 0, 1};
    table->header_line = 0;
  }
  table->columns[0] = pair.source;
  table->columns[1] = pair.target;
  return SPATE_OK;
}

static spate_status stage_rows(struct pair_table *table, struct pool *pool, struct pair_row *rows,
                               struct string_table *ids) {
  while (ids->count < (uint64_t)ENDS * LIST_ROWS_PER_BATCH &&
         string_table_bytes(ids) < MOST_BATCH_BYTES) {
    struct text line;
    TRY(line_reader_next(&table->reader, &line));
    table->ended = !line.start;
    if (table->ended)
      break;
    if (memchr(line.start, '\0', line.length))
      return LINE_FAIL(&table->reader,
                       "there is a zero byte, so this is binary data or UTF-16 and not UTF-8 text");
    line = without_byte_order_mark(line);
    bool is_marked = starts_with_mark(line, COMMENT_MARKS);
    if (is_empty_row(line) || (is_marked && !has_marked_id(line, table->sample.separator)))
      continue;
    struct row row;
    split_row(line, table->sample.separator, true, &row);
    rows[ids->count / ENDS] = (struct pair_row){table->reader.line, row.filled, is_marked};
    for (int end = 0; end < ENDS; end++)
      TRY(string_table_add(ids, pool, field_at(&row, table->columns[end])));
  }
  return SPATE_OK;
}

static bool is_number(struct text field) {
  double value;
  return parse_real(field, &value);
}

/* Whether a row that is not two vertices stands for no pair. */
static bool is_skipped(struct pair_table *table, const struct pair_row *row,
                       const struct text ids[ENDS], bool has_vertex) {
  spate_graph *graph = table->ends->graph;
  if (row->is_marked && has_vertex && !table->has_warned_of_mark) {
    team_warn(&graph->context->team,
              "%s, line %" PRIu64
              ": '%.*s' is no vertex, so lines that start like it are taken for comments",
              table->reader.name, row->line, QUOTED(ids[0]));
    table->has_warned_of_mark = true;
  }
  if (row->is_marked ||
      (row->line <= table->header_line && (!has_vertex || row->line == table->header_line)))
    return true;
  if (table->header_line) /* again, as in files that were joined */
    return text_equals(ids[0], field_at(&table->header, table->columns[0])) &&
           text_equals(ids[1], field_at(&table->header, table->columns[1]));
  if (has_vertex || table->ends->count || table->skipped++ >= MOST_HEAD_ROWS || is_number(ids[0]))
    return false;
  if (graph->ids.form == IDS_NAMED && row->fields > 1)
    team_warn(&graph->context->team,
              "%s, line %" PRIu64
              ": neither '%.*s' nor '%.*s' is a vertex, so the line is taken for a header",
              table->reader.name, row->line, QUOTED(ids[0]), QUOTED(ids[1]));
  return true;
}

static spate_status take_row(struct pair_table *table, const struct pair_row *row,
                             const struct text ids[ENDS], const uint32_t found[ENDS]) {
  spate_graph *graph = table->ends->graph;
  bool is_pair = found[0] != NO_VERTEX && found[1] != NO_VERTEX;
  if (!is_pair && is_skipped(table, row, ids, found[0] != NO_VERTEX || found[1] != NO_VERTEX))
    return SPATE_OK;
  if (is_pair && (row->fields == ENDS || table->header_line)) {
    TRY(vertex_list_add(&table->ends[0], found[0]));
    return vertex_list_add(&table->ends[1], found[1]);
  }
  table->reader.line = row->line;
  if (!table->header_line && row->fields > ENDS)
    return LINE_FAIL(
        &table->reader,
        "there are %" PRIu32
        " fields; give two ids on each line, or head their columns 'source' and 'target'",
        row->fields);
  if (ids[0].length == 0 || ids[1].length == 0)
    return LINE_FAIL(&table->reader, "a pair needs a source and a target, but the %s is missing",
                     ids[0].length ? "target" : "source");
  (void)graph_fail_as_unknown(graph, ids[found[0] != NO_VERTEX]);
  return LINE_FAIL(&table->reader, "%s", spate_error_message());
}

static spate_status read_batch(struct pair_table *table) {
  SCOPED_POOL(scratch);
  spate_graph *graph = table->ends->graph;
  struct team *team = &graph->context->team;
  struct string_table ids = {0};
  struct pair_row *rows;
  uint32_t *found;
  TRY(HOST_ARRAY(&scratch, rows, LIST_ROWS_PER_BATCH));
  if (team->rank == 0)
    TRY(stage_rows(table, &scratch, rows, &ids));
  TRY(team_broadcast(team, &table->ended, sizeof table->ended, 0));
  TRY(HOST_ARRAY(&scratch, found, ids.count));
  TRY(graph_look_up(graph, &ids, found));
  for (uint64_t i = 0; i < ids.count; i += ENDS) {
    const struct text texts[] = {string_table_get(&ids, i), string_table_get(&ids, i + 1)};
    TRY(take_row(table, &rows[i / ENDS], texts, found + i));
  }
  return SPATE_OK;
}

static spate_status read_text(struct pair_table *table, const char *path) {
  SCOPED_POOL(scratch);
  if (table->ends->graph->context->team.rank == 0) {
    TRY(line_reader_open(&table->reader, &scratch, path));
    TRY(sample_take(&table->reader, &scratch, &table->sample));
  }
  TRY(find_header(table));
  while (!table->ended)
    TRY(read_batch(table));
  return SPATE_OK;
}

static spate_status read_and_share(struct pair_table *table, const char *path) {
  struct team *team = &table->ends->graph->context->team;
  bool is_hdf5 = team->rank == 0 && hdf5_has_signature(path);
  TRY(team_broadcast(team, &is_hdf5, sizeof is_hdf5, 0));
  table->ends->path = path;
  TRY(is_hdf5 ? vertex_list_read_routes(table->ends) : read_text(table, path));
  TRY(vertex_list_share(&table->ends[0]));
  return vertex_list_share(&table->ends[1]);
}

spate_status spate_graph_read_pairs(spate_graph *graph, const char *path,
                                    const spate_vertex **sources, const spate_vertex **targets,
                                    uint64_t *count) {
  ENTER_CONTEXT(graph->context);
  TRACK_INPUTS(&graph->inputs);
  struct pair_table table = {{{graph}, {graph}}};
  spate_status status = team_finish(&graph->context->team, read_and_share(&table, path));
  *sources = table.ends[0].vertices;
  *targets = table.ends[1].vertices;
  *count = status == SPATE_OK ? table.ends->count : 0;
  return status;
}
