/* Tables of pairs of vertices, as text.
 *
 * A header names the two columns. Without one, a row has just the two ids, and the rows above the
 * first that has a vertex are titles. */
#include <inttypes.h>

#include "io/table/numbers.h"
#include "io/table/sample.h"
#include "src/graph/vertex_list.h"

enum { ENDS = 2 };

struct pair_table {
  struct vertex_list *ends;
  struct line_reader reader;
  struct sample sample;
  uint32_t columns[ENDS];
  uint64_t header_line; /* of one that names the columns, or 0 */
  struct row header;
  bool has_warned_of_mark;
  uint32_t skipped; /* rows above the first pair */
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
    WARN_AT(team, table->reader.name, table->header_line,
            "'%.*s' and '%.*s' are read as the vertices of those names; if they are a header, "
            "remove it or start it with #",
            QUOTED(headings[0]), QUOTED(headings[1]));
  if (pair.match == MATCH_NONE || vertices > (pair.match == MATCH_WORDS)) {
    pair = (struct heading_pair){MATCH_NONE, 0, 1};
    table->header_line = 0;
  }
  table->columns[0] = pair.source;
  table->columns[1] = pair.target;
  return SPATE_OK;
}

static spate_status stage_row(void *user, struct text line, struct listed_line *staged,
                              struct text_batch *batch) {
  const struct pair_table *table = user;
  line = without_byte_order_mark(line);
  staged->is_marked = starts_with_mark(line, COMMENT_MARKS);
  if (is_empty_row(line) || (staged->is_marked && !has_marked_id(line, table->sample.separator)))
    return SPATE_OK;
  struct row row;
  split_row(line, table->sample.separator, true, &row);
  staged->fields = row.filled;
  TRY(string_table_add(&batch->texts, batch->pool, field_at(&row, table->columns[0])));
  return string_table_add(&batch->texts, batch->pool, field_at(&row, table->columns[1]));
}

/* Whether a row that is not two vertices stands for no pair. */
static bool is_skipped(struct pair_table *table, const struct listed_line *row,
                       const struct text ids[ENDS], bool has_vertex) {
  spate_graph *graph = table->ends->graph;
  if (row->is_marked && has_vertex && !table->has_warned_of_mark) {
    LINE_WARN(&graph->context->team, &table->reader,
              "'%.*s' is no vertex, so lines that start like it are taken for comments",
              QUOTED(ids[0]));
    table->has_warned_of_mark = true;
  }
  if (row->is_marked ||
      (row->number <= table->header_line && (!has_vertex || row->number == table->header_line)))
    return true;
  if (table->header_line) /* again, as in files that were joined */
    return text_equals(ids[0], field_at(&table->header, table->columns[0])) &&
           text_equals(ids[1], field_at(&table->header, table->columns[1]));
  double value;
  if (has_vertex || table->ends->count || table->skipped++ >= MOST_HEAD_ROWS ||
      parse_real(ids[0], &value))
    return false;
  if (graph->ids.form == IDS_NAMED && row->fields > 1)
    LINE_WARN(&graph->context->team, &table->reader,
              "neither '%.*s' nor '%.*s' is a vertex, so the line is taken for a header",
              QUOTED(ids[0]), QUOTED(ids[1]));
  return true;
}

static spate_status take_row(void *user, const struct listed_line *row, const struct text ids[ENDS],
                             const uint32_t found[ENDS]) {
  struct pair_table *table = user;
  bool is_pair = found[0] != NO_VERTEX && found[1] != NO_VERTEX;
  if (!is_pair && is_skipped(table, row, ids, found[0] != NO_VERTEX || found[1] != NO_VERTEX))
    return SPATE_OK;
  if (is_pair && (row->fields == ENDS || table->header_line)) {
    TRY(vertex_list_add(&table->ends[0], found[0]));
    return vertex_list_add(&table->ends[1], found[1]);
  }
  if (!table->header_line && row->fields > ENDS)
    return LINE_FAIL(
        &table->reader,
        "there are %" PRIu32
        " fields; give two ids on each line, or head their columns 'source' and 'target'",
        row->fields);
  if (ids[0].length == 0 || ids[1].length == 0)
    return LINE_FAIL(&table->reader, "a pair needs a source and a target, but the %s is missing",
                     ids[0].length ? "target" : "source");
  (void)graph_fail_as_unknown(table->ends->graph, ids[found[0] != NO_VERTEX]);
  return LINE_FAIL(&table->reader, "%s", spate_error_message());
}

spate_status pair_list_read_text(struct vertex_list *ends) {
  SCOPED_POOL(scratch);
  struct pair_table table = {ends};
  if (ends->graph->context->team.rank == 0) {
    TRY(line_reader_open(&table.reader, &scratch, ends->path));
    TRY(sample_take(&table.reader, &scratch, &table.sample));
  }
  TRY(find_header(&table));
  return look_up_lines(ends->graph, &table.reader, (struct line_steps){stage_row, take_row},
                       &table);
}
