/* Roles come from the user; or else from headings; or else from position, if no column is left
 * over. Anything else is refused. */
#include "io/table/roles.h"

#include <inttypes.h>

#include "io/table/numbers.h"

enum { SHOWN_COLUMNS = 24, SHOWN_ROWS = 2, SHOWN_BYTES = 24 };

static uint32_t count_roles(const struct text_table *table) {
  uint32_t count = 0;
  while (count < HEADED_ROLES && table->request.roles[count])
    count++;
  return count;
}

struct advice columns_flag(const struct text_table *table, const uint32_t *columns) {
  struct advice flag = {"--columns "};
  const char *path = table->path;
  bool is_plain = strlen(path) < sizeof flag.text / 2;
  for (const char *at = path; *at; at++)
    is_plain &= is_digit(*at) || (unsigned char)((*at | 0x20) - 'a') < 26 || strchr("/._-+", *at);
  if (!table->request.has_flags) {
    *flag.text = '\0';
    text_append(flag.text, sizeof flag.text, "--columns-of %s=", is_plain ? path : "FILE");
  }
  uint32_t count = count_roles(table);
  while (columns && count > 1 && columns[count - 1] == NO_COLUMN)
    count--;
  for (uint32_t role = 0; role < count; role++) {
    text_append(flag.text, sizeof flag.text, "%s%s",
                !columns && role >= table->request.needed ? "[" : "", role ? "," : "");
    if (columns)
      text_append(flag.text, sizeof flag.text, "%.0" PRIu32, columns[role] + 1);
    for (const char *at = table->request.roles[role]->name; !columns && *at; at++)
      text_append(flag.text, sizeof flag.text, "%c", *at & ~0x20);
  }
  for (uint32_t role = table->request.needed; !columns && role < count; role++)
    text_append(flag.text, sizeof flag.text, "]");
  return flag;
}

static void show_field(char shown[ERROR_MESSAGE_BYTES], const char *before, struct text field) {
  size_t length = min_u64(field.length, SHOWN_BYTES);
  while (length < field.length && (field.start[length] & 0xC0) == 0x80)
    length++;
  text_append(shown, ERROR_MESSAGE_BYTES, "%s%.*s%s", before, (int)min_u64(length, MOST_QUOTED),
              field.start, length < field.length ? "..." : "");
}

void show_columns(const struct text_table *table) {
  char shown[ERROR_MESSAGE_BYTES] = "";
  struct row rows[SHOWN_ROWS];
  for (uint32_t i = 0; i < SHOWN_ROWS; i++)
    table_row(table, table->first_data + i, &rows[i]);
  for (uint32_t column = 0; column < min_u32(table->width, SHOWN_COLUMNS); column++) {
    text_append(shown, sizeof shown, " [%" PRIu32 "]", column + 1);
    bool has_heading = field_at(&table->header, column).length > 0;
    if (has_heading)
      show_field(shown, " ", field_at(&table->header, column));
    for (uint32_t i = 0; i < SHOWN_ROWS && rows[i].count; i++)
      show_field(shown, i ? " / " : has_heading ? ": " : " ", field_at(&rows[i], column));
  }
  error_set("%s. The columns are%s%s", spate_error_message(), shown,
            table->width > SHOWN_COLUMNS ? " and more" : "");
  if (table->sample.lines[0]) /* Parquet has no lines */
    locate_error(table->name,
                 table->header_line ? table->header_line : table->sample.lines[table->first_data]);
  else
    error_set("%s: %s", table->name, spate_error_message());
}

/* Counts the headings among the user's columns, and those of them that the row lacks. */
static uint32_t count_named(const char *columns, const struct row *row, uint32_t *missing) {
  uint32_t named = 0;
  uint64_t number;
  *missing = 0;
  for (struct text rest = whole_text(columns ? columns : ""); rest.start;) {
    struct text name = text_trimmed(text_take(&rest, ','));
    if (name.length == 0 || parse_count(name, &number))
      continue;
    named++;
    *missing += !row || find_heading(row, name) == NO_COLUMN;
  }
  return named;
}

bool columns_are_named(const char *columns) {
  uint32_t missing;
  return count_named(columns, NULL, &missing) > 0;
}

bool has_named_columns(const struct row *row, const char *columns) {
  uint32_t missing;
  return count_named(columns, row, &missing) > 0 && missing == 0;
}

spate_status table_find_column(const struct text_table *table, struct text name, uint32_t *column) {
  uint64_t number;
  if (!parse_count(name, &number)) {
    *column = find_heading(&table->header, name);
    return *column != NO_COLUMN
               ? SPATE_OK
               : TABLE_REFUSE(table, "there is no column named '%.*s'", QUOTED(name));
  }
  *column = (uint32_t)number - 1;
  if (number < 1 || number > MOST_FIELDS)
    return FAIL(SPATE_ERROR_INPUT, "columns count from 1 to %d, so there is no column %.*s",
                MOST_FIELDS, QUOTED(name));
  if (number > table->width && table->first_data < table->sample.rows.count)
    return TABLE_REFUSE(table, "there is no column %" PRIu64, number);
  return SPATE_OK;
}

static spate_status take_given_columns(struct text_table *table) {
  uint32_t *columns = table->shape.columns;
  struct text rest = whole_text(table->request.columns);
  bool is_whole = true;
  for (uint32_t role = 0; role < count_roles(table); role++) {
    struct text name = text_trimmed(text_take(&rest, ','));
    if (name.length > 0)
      TRY(table_find_column(table, name, &columns[role]));
    is_whole &= role >= table->request.needed || name.length > 0;
  }
  if (rest.start || !is_whole || columns[0] == columns[1])
    return FAIL(SPATE_ERROR_INPUT, "the columns '%s' for %s are not those of %s%s",
                table->request.columns, table->name, columns_flag(table, NULL).text,
                table->request.needed > 1 ? ", of which the first two differ" : "");
  return SPATE_OK;
}

uint32_t find_role(const struct row *header, const struct table_role *role, const bool *may_fill,
                   uint32_t *rival) {
  uint32_t found[2] = {NO_COLUMN, NO_COLUMN};
  uint32_t best = NO_COLUMN;
  uint32_t lesser = NO_COLUMN;
  for (uint32_t column = 0; column < min_u32(header->filled, MOST_FIELDS); column++) {
    bool is_first = column == (header->fields[0].length == 0);
    uint32_t rank = is_first && role->if_first && heading_is(header->fields[column], role->if_first)
                        ? 0
                        : heading_rank(header->fields[column], role);
    if (rank == NO_COLUMN || (may_fill && !may_fill[column]))
      continue;
    lesser = rank > best ? column : rank < best ? found[0] : lesser;
    if (rank > best)
      continue;
    found[1] = rank == best ? min_u32(found[1], column) : NO_COLUMN;
    found[0] = rank == best ? found[0] : column;
    best = rank;
  }
  bool is_vague = role->vague && heading_is(field_at(header, found[0]), role->vague);
  if (rival)
    *rival = is_vague ? min_u32(found[1], lesser) : found[1];
  return found[0];
}

static bool is_free(const struct text_table *table, uint32_t column) {
  for (uint32_t role = 0; role < MOST_ROLES; role++)
    if (table->shape.columns[role] == column)
      return false;
  return !table->columns[column].is_taken;
}

uint32_t table_free_columns(const struct text_table *table, uint32_t columns[MOST_FIELDS]) {
  const struct row *header = &table->header;
  uint32_t count = 0;
  for (uint32_t column = 0; column < table->width; column++) {
    bool has_heading = !heading_is(field_at(header, column), "|unnamed0");
    if (is_free(table, column) &&
        (has_heading || (holds_values(table, column) && (column > 0 || !header->count))))
      columns[count++] = column;
  }
  return count;
}

/* `one` and `other` are the two ways to fill all roles. */
static spate_status refuse_rivals(const struct text_table *table, const char *what,
                                  const uint32_t *one, const uint32_t *other) {
  return TABLE_REFUSE(table, "the headings leave open which column%s; choose with %s or %s", what,
                      columns_flag(table, one).text, columns_flag(table, other).text);
}

static spate_status take_end_headings(struct text_table *table) {
  const struct row *header = &table->header;
  uint32_t *columns = table->shape.columns;
  struct heading_pair rival;
  struct heading_pair ends = find_end_headings(header, &rival);
  if (!ends.rank)
    return SPATE_OK;
  columns[0] = ends.source;
  columns[1] = ends.target;
  uint32_t other[HEADED_ROLES] = {rival.source, rival.target, columns[2], columns[3]};
  if (rival.rank)
    return refuse_rivals(table, "s are the ends", columns, other);
  /* As in user,item,valid_from,valid_to, or in drug,target,source. */
  bool must_lead = ends.rank == LOOSE_PAIR ||
                   (ends.target < ends.source && heading_is(header->fields[ends.source], "source"));
  for (uint32_t column = 0; must_lead && column < min_u32(ends.source, ends.target); column++)
    if (is_free(table, column) && !is_label_heading(header->fields[column]))
      return TABLE_REFUSE(table,
                          "'%.*s' and '%.*s' may be the ends, but other columns come first; give "
                          "%s if they are, and else %s",
                          QUOTED(header->fields[ends.source]), QUOTED(header->fields[ends.target]),
                          columns_flag(table, columns).text, columns_flag(table, NULL).text);
  return SPATE_OK;
}

static spate_status take_headings(struct text_table *table) {
  const struct table_request *request = &table->request;
  if (!request->roles[0]->headings)
    return take_end_headings(table);
  uint32_t *columns = table->shape.columns;
  uint32_t other[HEADED_ROLES] = {NO_COLUMN, NO_COLUMN, NO_COLUMN, NO_COLUMN};
  char what[64] = "";
  for (uint32_t role = 0; role < request->needed; role++) {
    bool may_fill[MOST_FIELDS];
    for (uint32_t column = 0; column < MOST_FIELDS; column++)
      may_fill[column] =
          is_free(table, column) && (!request->wants_numbers || holds_numbers(table, column));
    columns[role] = find_role(&table->header, request->roles[role], may_fill, &other[role]);
    if (other[role] == NO_COLUMN || *what)
      other[role] = columns[role];
    else
      text_append(what, sizeof what, " holds the %s", request->roles[role]->name);
  }
  return *what ? refuse_rivals(table, what, columns, other) : SPATE_OK;
}

static spate_status take_positions(struct text_table *table) {
  const struct table_request *request = &table->request;
  uint32_t *columns = table->shape.columns;
  uint32_t missing[HEADED_ROLES];
  uint32_t count = 0;
  for (uint32_t role = 0; role < request->needed; role++) {
    if (columns[role] == NO_COLUMN && request->roles[role]->needs_heading)
      return TABLE_REFUSE(table, "no column is headed %s; give %s, by number or heading",
                          request->roles[role]->name, columns_flag(table, NULL).text);
    if (columns[role] == NO_COLUMN)
      missing[count++] = role;
  }
  uint32_t free[MOST_FIELDS + HEADED_ROLES];
  uint32_t found = table_free_columns(table, free);
  if (count > 0 && found > count)
    return TABLE_REFUSE(
        table, "no heading tells which columns to read; give %s, by number or heading%s",
        columns_flag(table, NULL).text,
        request->has_flags && table->sample.lines[0]
            ? "; or --format adjacency if the lines list neighbours, --format sif if a relation "
              "has several targets, or --separator if something else parts the fields"
            : "");
  /* Row names will do if nothing else is there. A row that lacks a column is refused as read. */
  uint32_t next = 0;
  for (uint32_t i = 0; i < count; i++) {
    while (found < count && !is_free(table, next))
      next++;
    columns[missing[i]] = found < count ? next : free[i];
  }
  if (count == 2 && !request->roles[0]->headings &&
      (hints_at_end(field_at(&table->header, columns[0]), 1) ||
       hints_at_end(field_at(&table->header, columns[1]), 0)))
    return refuse_rivals(table, " is the source",
                         (uint32_t[]){columns[1], columns[0], columns[2], columns[3]}, columns);
  return SPATE_OK;
}

static spate_status refuse_short_header(const struct text_table *table) {
  const uint32_t *columns = table->shape.columns;
  uint32_t shifted[HEADED_ROLES];
  for (uint32_t role = 0; role < HEADED_ROLES; role++)
    shifted[role] = columns[role] + (columns[role] != NO_COLUMN);
  return TABLE_REFUSE(table,
                      "the rows have %" PRIu32 " fields and the header %" PRIu32
                      "; give %s if the first holds R's row names, or %s if the last lacks its "
                      "heading",
                      table->width, table->header.count, columns_flag(table, shifted).text,
                      columns_flag(table, columns).text);
}

spate_status table_fill_roles(struct text_table *table) {
  const char *given = table->request.columns;
  table->columns[table->width - 1].is_taken |= table->is_header_short;
  if (given) {
    TRY(take_given_columns(table));
  } else {
    TRY(take_headings(table));
    TRY(take_positions(table));
  }
  if (table->is_header_short && (!given || columns_are_named(given)))
    return refuse_short_header(table);
  if (table->is_header_short)
    table->header.count = table->header.filled = 0;
  return SPATE_OK;
}
