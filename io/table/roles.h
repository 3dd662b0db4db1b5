/* What table_fill_roles is made of, for a caller that fills optional roles. */
#pragma once

#include "io/table/table.h"

/* The column whose heading fits the role best, among those that `may_fill` marks, or NO_COLUMN.
 * `rival` gets another that fits as well, or NO_COLUMN. Both pointers may be NULL. */
uint32_t find_role(const struct row *header, const struct table_role *role, const bool *may_fill,
                   uint32_t *rival);

/* The column that the user means by a number or a heading. */
spate_status table_find_column(const struct text_table *table, struct text name, uint32_t *column);

/* Those that have no role yet, and are neither empty nor row names. Gives their count. */
uint32_t table_free_columns(const struct text_table *table, uint32_t columns[MOST_FIELDS]);

struct advice {
  char text[256];
};

/* The flag that gives the request's roles these columns. NULL gives one with the roles' names. */
struct advice columns_flag(const struct text_table *table, const uint32_t *columns);

/* Fails with the message, and shows the first rows in numbered columns. */
#define TABLE_REFUSE(table, ...) (error_set(__VA_ARGS__), show_columns(table), SPATE_ERROR_INPUT)
void show_columns(const struct text_table *table);

/* Whether the user's columns, which may be NULL, give a heading, and whether the row has all that
 * they give. */
bool columns_are_named(const char *columns);
bool has_named_columns(const struct row *row, const char *columns);
