/* Lists of vertices as text: an id on each line, or in the first column under a header. */
#include "io/table/numbers.h"
#include "io/text/edge_parser.h"
#include "src/graph/vertex_list.h"

struct text_list {
  struct vertex_list *list;
  struct line_reader reader;
  char separator; /* 0 until the first row */
  uint32_t header_fields;
  struct result_rows result; /* all zeros unless the header is that of a result */
  uint32_t id_field;
  bool has_parents; /* without them, the table may be the user's own */
};

/* What a line is depends on which of its two texts are vertices. */
enum { WHOLE_LINE, ID_FIELD };

/* The rarer a character is within names, the earlier it is tried. */
static char separator_of(struct text first_row) {
  for (const char *candidate = "\t;,|"; *candidate; candidate++) {
    struct row row;
    split_row(first_row, *candidate, false, &row);
    if (row.count > 1)
      return *candidate;
  }
  return BLANKS;
}

static bool has_leading_heading(const void *header, const char *name) {
  return text_is(field_at(header, 0), name) || text_is(field_at(header, 1), name);
}

/* A result opens with its ids, or with the steps of a path. Any column of reach comes second. */
static bool take_result_header(struct text_list *job, const struct row *row) {
  struct result_rows result = result_rows_of(has_leading_heading, row);
  uint32_t id_field = text_is(field_at(row, 0), "step");
  /* Other words between blanks may be one heading, such as "vertex name". */
  bool is_table = job->separator != BLANKS || result.reach || id_field;
  if (row->filled < 2 || !is_table || !text_is(field_at(row, id_field), result.ids))
    return false;
  job->result = result;
  job->id_field = id_field;
  job->header_fields = row->filled;
  job->has_parents = text_is(field_at(row, 2), "parent");
  return true;
}

/* Numbers count by value, as a spreadsheet may have saved -1 as -1,0. A column of ids may hold -1,
 * or an empty name between quotes. */
static spate_status is_unreached(const struct text_list *job, struct text line,
                                 const struct row *row, bool *unreached) {
  const struct reach_column *column = job->result.reach;
  struct text field = field_at(row, 1);
  double none;
  double value;
  if (!parse_real(whole_text(column->none), &none))
    *unreached = field.length == 0 && !memmem(line.start, line.length, "\t\"\"", 3);
  else if (parse_real(field, &value))
    *unreached = value == none;
  else if (job->has_parents)
    return LINE_FAIL(&job->reader, "the %s '%.*s' is not a number", column->name, QUOTED(field));
  return SPATE_OK;
}

static spate_status stage_line(void *user, struct text line, struct listed_line *staged,
                               struct text_batch *batch) {
  struct text_list *job = user;
  staged->is_empty = is_empty_row(line);
  staged->is_marked = starts_with_mark(line, COMMENT_MARKS);
  bool is_first_row = !job->separator && !staged->is_empty && !staged->is_marked;
  if (is_first_row)
    job->separator = separator_of(line);
  char separator = (char)(job->separator ? job->separator : BLANKS);
  staged->has_marked_id = staged->is_marked && has_marked_id(line, separator);
  struct row row;
  if (is_first_row) {
    split_row(line, separator, false, &row);
    if (take_result_header(job, &row))
      return SPATE_OK;
    for (uint32_t column = 1; column < min_u32(row.filled, MOST_FIELDS); column++)
      staged->has_later_heading |= is_vertex_heading(row.fields[column]);
  } else if (job->result.ids && !staged->is_empty && !staged->is_marked) {
    bool unreached = false;
    split_row(line, separator, false, &row);
    if (row.has_open_quote)
      return LINE_FAIL(
          &job->reader,
          "a quote is not closed; if a name holds a line end, write the result as HDF5");
    if (job->result.reach)
      TRY(is_unreached(job, line, &row, &unreached));
    if (unreached)
      return SPATE_OK;
  }
  TRY(string_table_add(&batch->texts, batch->pool, text_trimmed(line)));
  split_row(line, separator, true, &row);
  staged->fields = row.filled;
  return string_table_add(&batch->texts, batch->pool, field_at(&row, job->id_field));
}

static bool may_be_header(const struct text_list *job, struct text field) {
  return job->list->count == 0 && !job->header_fields && is_vertex_heading(field);
}

/* A whole line that is a name counts first, whatever blanks, commas or marks it holds. */
static spate_status take_line(void *user, const struct listed_line *line,
                              const struct text texts[2], const uint32_t found[2]) {
  struct text_list *job = user;
  spate_graph *graph = job->list->graph;
  struct text id = texts[ID_FIELD];
  if (found[WHOLE_LINE] != NO_VERTEX && !job->result.ids) {
    if (may_be_header(job, texts[WHOLE_LINE]))
      LINE_WARN(&graph->context->team, &job->reader,
                "'%.*s' is read as the vertex of that name; if it is a header, remove it or start "
                "it with #",
                QUOTED(texts[WHOLE_LINE]));
    return vertex_list_add(job->list, found[WHOLE_LINE]);
  }
  bool is_known = found[ID_FIELD] != NO_VERTEX;
  if (line->is_empty || (line->is_marked && !(is_known && line->has_marked_id)))
    return SPATE_OK;
  if ((!is_known || line->fields > 1) && may_be_header(job, id)) {
    job->header_fields = line->fields;
    return SPATE_OK;
  }
  /* Under one heading, words with blanks between are one name, and the first may be another. */
  bool is_cut = graph->ids.form == IDS_NAMED && job->separator == BLANKS &&
                job->header_fields == 1 && line->fields > 1;
  if (is_known && !is_cut && (line->fields == 1 || job->header_fields))
    return vertex_list_add(job->list, found[ID_FIELD]);
  if (line->has_later_heading)
    return LINE_FAIL(&job->reader, "the vertices must be in the first column");
  if (is_known && !is_cut)
    return LINE_FAIL(&job->reader, "there are several fields; put one id on each line, or head "
                                   "the first column 'vertex' to read that alone");
  bool blames_field = !is_cut && (job->header_fields || line->fields == 1);
  (void)graph_fail_as_unknown(graph, texts[blames_field ? ID_FIELD : WHOLE_LINE]);
  return LINE_FAIL(&job->reader, "%s", spate_error_message());
}

spate_status vertex_list_read_text(struct vertex_list *list) {
  SCOPED_POOL(scratch);
  struct text_list job = {list};
  if (list->graph->context->team.rank == 0)
    TRY(line_reader_open(&job.reader, &scratch, list->path));
  return look_up_lines(list->graph, &job.reader, (struct line_steps){stage_line, take_line}, &job);
}
