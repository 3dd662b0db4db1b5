/* What the latest query found. */
#ifndef SRC_TRAVERSE_RESULT_H
#define SRC_TRAVERSE_RESULT_H

#include "spate/search.h"
#include "src/results/table.h"

/* Collective. Fills the columns, whose values may have been left unmade until now. For a list, of
 * which every rank has all the rows, it also sets those two fields of the table. */
typedef spate_status (*result_tabulator)(spate_searcher *searcher,
                                         struct column columns[MOST_COLUMNS], struct table *table);

struct result {
  struct pool pool;
  result_tabulator tabulate; /* says whose result this is; NULL if there is none */
  /* The algorithm's own struct, zeroed for each query. Callers are handed pointers into it. */
  max_align_t state[8];
};

static inline void *result_state(struct result *result) {
  return result->state;
}

#define RESULT_STATE(searcher, type)                                                               \
  ((type *)result_state(&(searcher)->result) +                                                     \
   0 * sizeof(char[sizeof(type) <= sizeof(searcher)->result.state ? 1 : -1]))

/* Collective. The last vote of a query. The result stands only if all ranks have it. */
spate_status result_finish(spate_searcher *searcher, spate_status status,
                           result_tabulator tabulate);

/* Collective. spate_searcher_read without its last vote. `values` may be NULL. */
spate_status result_read(spate_searcher *searcher, const char *name, spate_vertex first,
                         uint64_t count, int64_t *values);

#endif
