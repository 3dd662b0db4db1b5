/* What the latest query found. */
#ifndef SRC_TRAVERSE_RESULT_H
#define SRC_TRAVERSE_RESULT_H

#include "base/pool.h"
#include "spate/search.h"

/* Collective. */
typedef spate_status (*result_writer)(spate_searcher *searcher, const char *path,
                                      bool reached_only);

struct result {
  struct pool pool;
  result_writer write; /* says whose result this is; NULL if there is none */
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
spate_status result_finish(spate_searcher *searcher, spate_status status, result_writer write);

#endif
