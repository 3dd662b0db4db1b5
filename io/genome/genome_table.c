#include "io/genome/genome_table.h"

#include <inttypes.h>

#include "io/table/picked_columns.h"
#include "io/table/roles.h"

bool is_genome_heading(struct text name) {
  return heading_rank(name, &GENOME_ROLE) != NO_COLUMN;
}

static struct table_request request_for(const struct team *team, const char *path,
                                        const struct genome_roles *roles) {
  struct table_request request = {{roles->names, roles->values[0], roles->values[1]},
                                  1U + (roles->values[0] != NULL) + (roles->values[1] != NULL),
                                  .comments = {COMMENT_MARKS, true}};
  /* A path may hold blanks and commas. */
  if (request.needed == 1)
    request.separators = picked_columns_of(team, path) ? "\t,;|\n" : "\n\t,;|";
  /* CheckM aligns its columns, draws rules, and writes its dated log to the same stream. */
  if (request.needed == 3) {
    request.separators = "\t,;|\1 ";
    request.comments = (struct comment_rule){COMMENT_MARKS " --- [20", true};
  }
  return request;
}

/* Files that were joined have a header each, which may name a role in other words. */
static spate_status check_later_header(const struct text_table *text,
                                       const struct line_reader *reader, const struct row *row,
                                       bool *is_header) {
  const struct table_request *request = &text->request;
  const uint32_t *columns = text->shape.columns;
  *is_header = request->needed > 1 && text->shape.has_header &&
               text_is(field_at(row, columns[0]), text->shape.headings[0]);
  for (uint32_t role = 1; *is_header && role < request->needed; role++)
    if (find_role(row, request->roles[role], NULL, NULL) != columns[role])
      return LINE_FAIL(reader, OTHER_HEADER);
  return SPATE_OK;
}

static spate_status add_row(const struct text_table *text, uint64_t line, const struct row *row,
                            uint32_t judged, struct pool *pool, struct genome_table *table) {
  const uint32_t *columns = text->shape.columns;
  uint64_t count = table->names.count;
  if (count == NO_STRING - 1)
    return TABLE_FAIL(text, line, "there are too many rows");
  if ((count & (count + 1)) == 0)
    TRY(HOST_RESIZE(pool, table->lines, 2 * count + 1));
  table->lines[count] = line;
  for (uint32_t role = 1; role < text->request.needed; role++)
    TRY(string_table_add(&table->values[role - 1], pool, field_at(row, columns[role])));
  if (judged != NO_COLUMN && judged != columns[0])
    TRY(string_table_add(&table->judged, pool, field_at(row, judged)));
  return string_table_add(&table->names, pool, field_at(row, columns[0]));
}

static spate_status read_rows(struct team *team, const struct genome_roles *roles,
                              struct pool *pool, struct genome_table *table) {
  SCOPED_POOL(scratch);
  struct line_reader reader;
  struct text_table *text;
  struct table_request request = request_for(team, table->source, roles);
  TRY(line_reader_open(&reader, &scratch, table->source));
  TRY(table_look(team, &reader, &request, &scratch, &text));
  TRY(table_fill_roles(text));
  /* A genome may be called "assembly", so a list's lone heading stays a row. */
  if (text->width == 1 && text->first_data > text->titles) {
    text->first_data = text->titles;
    text->header_line = text->header.count = text->header.filled = 0;
  }
  TRY(table_enter(text, &reader));
  if (request.needed < 3)
    text->shape.least_fields = 1;
  uint32_t judged = roles->names == &GENOME_ROLE || text->request.columns
                        ? NO_COLUMN
                        : find_role(&text->header, &GENOME_ROLE, NULL, NULL);
  for (struct text line;;) {
    struct row row;
    enum line_sort sort;
    bool is_header;
    TRY(line_reader_next(&reader, &line));
    if (!line.start)
      return SPATE_OK;
    TRY(table_split(&text->shape, &reader, line, &row, &sort));
    if (sort != LINE_ROW || field_at(&row, text->shape.columns[0]).length == 0)
      continue;
    TRY(check_later_header(text, &reader, &row, &is_header));
    if (!is_header)
      TRY(add_row(text, reader.line, &row, judged, pool, table));
  }
}

spate_status genome_table_read(struct team *team, const char *path,
                               const struct genome_roles *roles, struct pool *pool,
                               struct genome_table *table) {
  *table = (struct genome_table){path};
  if (team->rank == 0)
    TRY(read_rows(team, roles, pool, table));
  TRY(string_table_broadcast(&table->names, pool, team, 0));
  TRY(string_table_broadcast(&table->judged, pool, team, 0));
  for (size_t i = 0; i < MOST_GENOME_VALUES; i++)
    TRY(string_table_broadcast(&table->values[i], pool, team, 0));
  if (!table->lines)
    TRY(HOST_ARRAY(pool, table->lines, table->names.count));
  return team_broadcast(team, table->lines, table->names.count * sizeof *table->lines, 0);
}

spate_status genome_table_of_names(const char *source, const char *const *names, uint64_t count,
                                   struct pool *pool, struct genome_table *table) {
  *table = (struct genome_table){source};
  for (uint64_t row = 0; row < count; row++) {
    if (!names || !names[row])
      return FAIL(SPATE_ERROR_INPUT, "%s, row %" PRIu64 ": there is no name", source, row);
    TRY(string_table_add(&table->names, pool, whole_text(names[row])));
  }
  return SPATE_OK;
}
