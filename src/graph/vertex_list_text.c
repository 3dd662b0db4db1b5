/* Lists of vertices, and of pairs of them, as text, with a number on each row or without. The graph
 * knows its ids, so it settles what the table alone leaves in doubt. */
#include "io/table/numbers.h"
#include "io/table/picked_columns.h"
#include "io/table/roles.h"
#include "io/text/tntp_trips.h"
#include "src/graph/vertex_list.h"

enum { MOST_ENDS = 2, MOST_BATCH_BYTES = 1 << 22 };

struct text_list {
  struct vertex_list *lists; /* one for each end */
  uint32_t ends;
  spate_graph *graph;
  struct team *team;
  struct listed_numbers *numbers; /* if they are read */
  struct line_reader reader;
  struct text_table *table;         /* on rank 0 */
  const struct reach_column *reach; /* if the table is a result */
  uint32_t reach_place;
  bool has_parents; /* without them, the table may be the user's own */
  bool has_warned_of_mark;
  struct tntp_trips *tntp; /* if the file is that, for which `table` has no sample */
};

struct staged_row {
  uint64_t line;
  bool is_marked;
};

/* A batch of rows, on rank 0. */
struct staged_rows {
  struct staged_row *rows;
  struct string_table ids; /* of each row, one for each end */
  struct string_table numbers;
};

/* The role of the ids for the first list. */
static uint32_t first_role(const struct text_list *job) {
  return job->lists->has_both_ends && job->lists->end == &TARGET_ROLE;
}

static spate_status enter_tntp(struct text_list *job, struct pool *pool) {
  struct vertex_list *list = job->lists;
  const char *name = job->reader.name;
  if (job->ends == 1 && !list->end)
    return FAIL(SPATE_ERROR_INPUT, "%s is a file of TNTP, and no table of vertices", name);
  if (job->numbers || picked_columns_of(job->team, list->path))
    return FAIL(SPATE_ERROR_INPUT,
                "%s is a file of TNTP, which has no columns for --volume or --columns-of to choose",
                name);
  TRY(HOST_ARRAY(pool, job->tntp, 1));
  TRY(HOST_ARRAY(pool, job->table, 1));
  *job->table = (struct text_table){job->team, name, .request.roles = {&SOURCE_ROLE, &TARGET_ROLE},
                                    .shape.columns = {0, 1, 2}};
  list->has_both_ends = job->ends == 1;
  job->numbers = list->numbers;
  if (job->numbers)
    job->numbers->are_tntp = true;
  return SPATE_OK;
}

/* Takes the table for one of pairs if its headings surely say so. Beside them, `id` numbers the
 * pairs. */
static spate_status look_for_both_ends(struct text_list *job, struct pool *pool) {
  struct table_request request = {
      {&SOURCE_ROLE, &TARGET_ROLE}, 2, .separator = job->table->request.separator};
  struct text_table *table;
  spate_status status = table_look(job->team, &job->reader, &request, pool, &table);
  if (status != SPATE_OK)
    return status == SPATE_ERROR_INPUT ? SPATE_OK : status;
  struct heading_pair ends = find_end_headings(&table->header, NULL);
  uint32_t own =
      find_role(&table->header, &(struct table_role){"", VERTEX_ROLE.headings}, NULL, NULL);
  job->lists->has_both_ends =
      ends.rank > LOOSE_PAIR && !ends.may_be_ids &&
      (own == NO_COLUMN || heading_is(table->header.fields[own], VERTEX_ROLE.vague));
  if (!job->lists->has_both_ends)
    return SPATE_OK;
  if (table_fill_roles(table) != SPATE_OK) /* whose advice is for two columns */
    return TABLE_REFUSE(table, "it is not clear which column holds the %ss; give %s",
                        job->lists->end->name, columns_flag(job->table, NULL).text);
  job->table = table;
  return SPATE_OK;
}

static spate_status look(struct text_list *job, struct pool *pool) {
  const char *path = job->lists->path;
  struct table_request request = {{&SOURCE_ROLE, &TARGET_ROLE}, job->ends};
  bool has_names = job->graph->ids.form == IDS_NAMED;
  if (job->ends == 1 && job->numbers) {
    request = (struct table_request){{&VERTEX_ROLE, &VALUE_ROLE}, 2, .wants_numbers = !has_names};
  } else if (job->ends == 1) {
    /* A whole line may be a name, whatever blanks and commas it holds. */
    request = (struct table_request){
        {&VERTEX_ROLE},
        1,
        has_names && !picked_columns_of(job->team, path) ? "\n" USUAL_SEPARATORS : USUAL_SEPARATORS,
        !has_names};
  }
  TRY(line_reader_open(&job->reader, pool, path));
  struct text line;
  line_reader_mark(&job->reader);
  TRY(next_data_line(&job->reader, &line));
  bool is_tntp = starts_as_tntp(line);
  line_reader_rewind(&job->reader);
  if (is_tntp)
    return enter_tntp(job, pool);
  TRY(table_look(job->team, &job->reader, &request, pool, &job->table));
  return job->lists->end && !job->table->request.columns ? look_for_both_ends(job, pool) : SPATE_OK;
}

static spate_status fill_roles(const struct text_list *job) {
  const struct listed_numbers *numbers = job->lists->numbers;
  return numbers ? numbers_fill_roles(numbers, job->table) : table_fill_roles(job->table);
}

static spate_header judge_first_row(const struct text_list *job, uint32_t vertices) {
  struct text_table *table = job->table;
  struct text line = sample_line(&table->sample, 0);
  bool is_header = table->first_data == 1 && table->titles == 0;
  bool is_named = is_header && find_named_header(table) == 0;
  spate_header verdict = SPATE_HEADER_AUTO;
  if (vertices == job->ends && table->first_data > 0) {
    verdict = SPATE_HEADER_NO;
    if (is_named)
      TABLE_WARN(table, table->header_line,
                 "'%.*s' is read as a row, as the graph has such vertices; if it is a header, "
                 "remove it or start it with #",
                 QUOTED(line));
  } else if (vertices == 0 && !table->header_line && table->titles == 0 && has_word(line) &&
             (table->width > 1 || table->doubtful_line)) {
    verdict = SPATE_HEADER_YES;
  }
  if (verdict == SPATE_HEADER_YES || (!verdict && is_header && !is_named && job->ends == 1))
    TABLE_WARN(table, table->sample.lines[0], "'%.*s' names no vertex, so it is taken for a header",
               QUOTED(line));
  return verdict;
}

/* None, if headings are needed to find them. */
static spate_status list_first_ids(const struct text_list *job, struct pool *pool,
                                   struct string_table *ids) {
  struct text_table *table = job->table;
  const char *picked = table->request.columns;
  struct row row;
  bool by_roles = picked || job->numbers;
  table_row(table, job->numbers ? table->titles : 0, &row);
  if ((by_roles ? columns_are_named(picked) : table->width != job->ends) ||
      row.filled < job->ends || !row_fits(&row, table->width))
    return SPATE_OK;
  if (by_roles)
    TRY(fill_roles(job));
  for (uint32_t end = 0; end < job->ends; end++)
    TRY(string_table_add(ids, pool, field_at(&row, by_roles ? table->shape.columns[end] : end)));
  return SPATE_OK;
}

/* The first row is data if the graph has its ids. */
static spate_status settle_head(struct text_list *job) {
  SCOPED_POOL(scratch);
  struct string_table ids = {0};
  uint32_t found[MOST_ENDS];
  if (job->table && !job->tntp)
    TRY(list_first_ids(job, &scratch, &ids));
  TRY(graph_look_up(job->graph, &ids, found));
  uint32_t vertices = 0;
  for (uint32_t end = 0; end < ids.count; end++)
    vertices += found[end] != NO_VERTEX;
  if (!job->table || ids.count == 0)
    return SPATE_OK;
  job->table->request.header = job->numbers
                                   ? numbers_judge_head(job->numbers, job->table, vertices > 0)
                                   : judge_first_row(job, vertices);
  if (job->table->request.header)
    table_find_head(job->table);
  return SPATE_OK;
}

static uint32_t place_of_heading(const struct text_table *table, const char *name) {
  uint32_t column = 0;
  while (column < table->width && !text_is(field_at(&table->header, column), name))
    column++;
  return column < table->width ? column : NO_COLUMN;
}

/* The ids are known by now, so `source` counts only if it heads them. */
static bool has_heading(const void *user, const char *name) {
  const struct text_table *table = user;
  uint32_t column = place_of_heading(table, name);
  return strcmp(name, "source") == 0 ? column == table->shape.columns[0] : column != NO_COLUMN;
}

static spate_status enter(struct text_list *job) {
  struct text_table *table = job->table;
  TRY(fill_roles(job));
  if (job->numbers)
    numbers_enter(job->numbers, table);
  struct result_rows result = result_rows_of(has_heading, table);
  if (result.reach && table->request.needed == 1 &&
      place_of_heading(table, result.ids) == table->shape.columns[0]) {
    job->reach = result.reach;
    job->reach_place = place_of_heading(table, result.reach->name);
  }
  job->has_parents = has_heading(table, "parent");
  TRY(table_enter(table, &job->reader));
  /* Any line with a mark may be a vertex, and the look-up tells. */
  table->shape.expects_numbers = false;
  return SPATE_OK;
}

/* Numbers count by value, as a spreadsheet may have saved -1 as -1,0. A column of ids may hold -1,
 * or an empty name between quotes. */
static spate_status is_unreached(const struct text_list *job, struct text line,
                                 const struct row *row, bool *unreached) {
  struct text field = field_at(row, job->reach_place);
  double none;
  double value;
  if (!parse_real(whole_text(job->reach->none), &none))
    *unreached = field.length == 0 && !memmem(line.start, line.length, "\t\"\"", 3);
  else if (parse_real(field, &value))
    *unreached = value == none;
  else if (job->has_parents)
    return LINE_FAIL(&job->reader, "the %s '%.*s' is not a number", job->reach->name,
                     QUOTED(field));
  return SPATE_OK;
}

static spate_status next_row(struct text_list *job, struct row *row, enum line_sort *sort,
                             bool *ended) {
  struct text line;
  TRY(line_reader_next(&job->reader, &line));
  *ended = !line.start;
  if (*ended)
    return SPATE_OK;
  if (memchr(line.start, '\0', line.length))
    return LINE_FAIL(&job->reader, HAS_ZERO_BYTE);
  TRY(table_split(&job->table->shape, &job->reader, line, row, sort));
  bool unreached = false;
  if (*sort == LINE_ROW && job->reach)
    TRY(is_unreached(job, line, row, &unreached));
  *sort = unreached ? LINE_SKIPPED : *sort;
  return SPATE_OK;
}

static spate_status stage_rows(struct text_list *job, struct pool *pool, struct staged_rows *staged,
                               bool *ended) {
  struct string_table *ids = &staged->ids;
  const uint32_t *columns = job->table->shape.columns + first_role(job);
  uint32_t takes = 1U + (job->lists->takes_all && job->lists->has_both_ends);
  for (uint32_t i = 0;
       i < LIST_ROWS_PER_BATCH / takes &&
       string_table_bytes(ids) + string_table_bytes(&staged->numbers) < MOST_BATCH_BYTES;
       i++) {
    struct row row;
    enum line_sort sort = LINE_ROW;
    TRY(job->tntp ? tntp_next_trip(job->team, &job->reader, job->tntp, &row, ended)
                  : next_row(job, &row, &sort, ended));
    if (*ended)
      break;
    if (sort == LINE_SKIPPED)
      continue;
    for (uint32_t end = 0; end < job->ends * takes; end++) {
      staged->rows[ids->count / job->ends] =
          (struct staged_row){job->reader.line, sort == LINE_MARKED};
      TRY(string_table_add(ids, pool, field_at(&row, columns[end])));
    }
    if (job->numbers)
      TRY(string_table_add(&staged->numbers, pool, field_at(&row, columns[job->ends])));
  }
  return SPATE_OK;
}

static bool is_error_cell(struct text id) {
  return text_is_any(id, "#n/a|#ref!|#value!|#name?|#div/0!|#num!|#null!");
}

static spate_status take_row(struct text_list *job, const struct staged_rows *staged,
                             uint64_t index, const uint32_t *found) {
  struct staged_row row = staged->rows[index];
  const struct text_table *table = job->table;
  for (uint32_t end = 0; end < job->ends; end++) {
    struct text id = string_table_get(&staged->ids, index * job->ends + end);
    if (found[end] != NO_VERTEX)
      continue;
    if (row.is_marked && !is_error_cell(id)) {
      if (job->graph->ids.form == IDS_NAMED && has_marked_id(id) && !job->has_warned_of_mark)
        TABLE_WARN(table, row.line,
                   "'%.*s' is no vertex, so lines that start like it are taken for comments",
                   QUOTED(id));
      job->has_warned_of_mark = true;
      return SPATE_OK;
    }
    if (id.length == 0)
      return TABLE_FAIL(table, row.line, "the %s is missing",
                        job->ends == 1 ? "id" : table->request.roles[end]->name);
    (void)graph_fail_as_unknown(job->graph, id);
    if (table->shape.separator == WHOLE_LINES &&
        (memchr(id.start, ',', id.length) || memchr(id.start, ';', id.length)))
      error_set("%s; if the lines have several columns, give %s", spate_error_message(),
                columns_flag(table, NULL).text);
    return TABLE_FAIL(table, row.line, "%s", spate_error_message());
  }
  for (uint32_t end = 0; end < job->ends; end++)
    TRY(vertex_list_add(&job->lists[end], found[end]));
  if (!job->numbers)
    return SPATE_OK;
  return numbers_parse(job->numbers, table, row.line, string_table_get(&staged->numbers, index),
                       &job->numbers->items[job->lists->count - 1]);
}

static spate_status read_batch(struct text_list *job, bool *ended) {
  SCOPED_POOL(scratch);
  struct staged_rows staged = {0};
  uint32_t *found;
  TRY(HOST_ARRAY(&scratch, staged.rows, LIST_ROWS_PER_BATCH));
  if (job->table)
    TRY(stage_rows(job, &scratch, &staged, ended));
  TRY(team_broadcast(job->team, ended, sizeof *ended, 0));
  TRY(HOST_ARRAY(&scratch, found, staged.ids.count));
  TRY(graph_look_up(job->graph, &staged.ids, found));
  for (uint64_t i = 0; job->table && i < staged.ids.count; i += job->ends)
    TRY(take_row(job, &staged, i / job->ends, found + i));
  return SPATE_OK;
}

spate_status vertex_lists_read_text(struct vertex_list *lists, uint32_t ends) {
  SCOPED_POOL(scratch);
  struct text_list job = {lists, ends, lists->graph, &lists->graph->context->team,
                          numbers_are_read(lists->numbers) ? lists->numbers : NULL};
  if (job.team->rank == 0)
    TRY(look(&job, &scratch));
  TRY(settle_head(&job));
  if (job.table && !job.tntp)
    TRY(enter(&job));
  for (bool ended = false; !ended;)
    TRY(read_batch(&job, &ended));
  return SPATE_OK;
}
