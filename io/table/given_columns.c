/* The user's --columns, by number or heading. */
#include "io/table/numbers.h"
#include "io/table/table.h"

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

static spate_status find_column(const struct text_table *table, struct text name,
                                uint32_t *column) {
  uint64_t number;
  if (parse_count(name, &number)) {
    if (number < 1 || number > MOST_FIELDS)
      return FAIL(SPATE_ERROR_INPUT, "--columns counts from 1 to %d, so there is no column %.*s",
                  MOST_FIELDS, QUOTED(name));
    *column = (uint32_t)number - 1;
    return SPATE_OK;
  }
  *column = find_heading(&table->header, name);
  if (*column != NO_COLUMN)
    return SPATE_OK;
  char known[ERROR_MESSAGE_BYTES / 2] = "";
  for (uint32_t i = 0; i < table->header.filled; i++)
    text_append(known, sizeof known, "%s'%.*s'", i ? ", " : "; its first row has ",
                QUOTED(field_at(&table->header, i)));
  return FAIL(SPATE_ERROR_INPUT, "%s has no column named '%.*s'%s", table->name, QUOTED(name),
              known);
}

spate_status take_given_columns(const struct text_table *table, uint32_t *columns) {
  struct text rest = whole_text(table->options->columns);
  for (enum role role = ROLE_SOURCE; role <= ROLE_WEIGHT; role++) {
    struct text name = text_trimmed(text_take(&rest, ','));
    columns[role] = NO_COLUMN;
    if (name.length > 0)
      TRY(find_column(table, name, &columns[role]));
  }
  if (rest.start || columns[ROLE_SOURCE] == NO_COLUMN || columns[ROLE_TARGET] == NO_COLUMN ||
      columns[ROLE_SOURCE] == columns[ROLE_TARGET])
    return FAIL(SPATE_ERROR_INPUT,
                "--columns is '%s', not SRC,DST[,KIND[,WEIGHT]] with two different ends",
                table->options->columns);
  return SPATE_OK;
}
