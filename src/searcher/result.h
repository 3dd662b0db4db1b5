/* What the latest query found. */
#pragma once

#include "kernels/device/numbers.h"
#include "spate/columns.h"
#include "src/results/table.h"

/* How one algorithm's result becomes a table. */
struct result_type {
  /* Local. Fills the columns, whose values count only after `complete`. For a list it sets
   * `is_list`, and `listed` to the rows of all ranks. */
  void (*tabulate)(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                   struct table *table);
  /* Collective, and optional. Makes the values that the query left unmade. Is called once. */
  spate_status (*complete)(spate_searcher *searcher);
  /* Local, and optional. On a lone rank, queues one pass that puts some rows of a column where
   * the device can reach them, with no need of `complete`; or says that it cannot. */
  bool (*gather)(spate_searcher *searcher, int column, struct share rows, struct numbers to);
  /* Local, and optional. Where few rows were reached, points a table that skips the others at just
   * those, with no need of `complete`. It sets `vertices` on all ranks or on none. */
  spate_status (*list_reached)(spate_searcher *searcher, struct pool *pool,
                               struct column columns[MOST_COLUMNS], struct table *table);
  /* Collective, for a result that is no table. */
  spate_status (*write)(spate_searcher *searcher, const char *path);
};

/* A further table of a result. Each rank has its team_share of the rows. */
struct side_table {
  const char *name;
  struct column columns[3];
  uint64_t rows;
};

struct result {
  struct pool pool;
  const struct result_type *type; /* says whose result this is; NULL if there is none */
  bool is_complete;
  void *derived; /* for `complete` to keep what it makes */
  struct side_table sides[2];
  const struct side_table *chosen; /* or NULL for the first table */
  spate_column_info shown[MOST_COLUMNS];
  void *state; /* the algorithm's own struct, which opens with the totals that the caller gets */
};

/* Local, after query_take. Gives the result a state of this type, zeroed. */
#define RESULT_START(searcher, type)                                                               \
  pool_allocate(&(searcher)->result.pool, &(searcher)->result.state, 1, sizeof(type), "the result")

/* Collective. The last vote of a query. The result stands only if all ranks have it. `totals` is
 * the address of the caller's pointer, which is set to the state. */
spate_status result_finish(spate_searcher *searcher, spate_status status,
                           const struct result_type *type, void *totals);

/* Local. The table of the result, which has no column if there is none. Gives its rows. */
uint64_t result_table(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                      struct table *table);

/* Local. The next vote fails unless all ranks have chosen the same. */
void expect_same_table(spate_searcher *searcher);

/* Collective. Makes the table's values. */
spate_status result_complete(spate_searcher *searcher);

/* Collective. The table with this rank's values, ready to be read in pieces. */
spate_status result_open_table(spate_searcher *searcher, bool reached_only, struct pool *pool,
                               struct column columns[MOST_COLUMNS], struct table *table);
