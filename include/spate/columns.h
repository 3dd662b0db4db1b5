/* A searcher's latest result as arrays, on the host or on the GPU.
 *
 * A result is a table. After a search or components, its rows are the vertices in stored order.
 * Other results have a row for each source, pair or step, and columns that say which. */
#ifndef SPATE_COLUMNS_H
#define SPATE_COLUMNS_H

#include "spate/arrays.h"
#include "spate/searcher.h"

typedef struct spate_column_info {
  const char *name; /* a constant */
  uint64_t rows;
  spate_type type; /* the narrowest of INT32, INT64, FLOAT32 and FLOAT64 that holds it */
  bool vertices;   /* its values are stored indices */
} spate_column_info;

/* Local, but alike on all ranks. Some results have further tables, such as "edges". This has the
 * calls below and spate_searcher_write take that one, until the next query; NULL is the first. */
SPATE_API spate_status spate_searcher_choose_table(spate_searcher *searcher, const char *name);

/* Local. A column of the latest result, or NULL past the last. Lasts until the next query. */
SPATE_API const spate_column_info *spate_searcher_get_column(spate_searcher *searcher,
                                                             uint64_t index);

/* Collective, but each rank may ask for its own range, of `values->count` rows. Fills a contiguous
 * array of one of those four types, and returns when it is complete. An integer type must hold the
 * column; a real type rounds. Where there is no value, integers have -1, distances are infinite,
 * and scores and weights are NaN. */
SPATE_API spate_status spate_searcher_export(spate_searcher *searcher, const char *column,
                                             uint64_t first, const spate_array *values);

/* Collective. spate_searcher_export into 64-bit integers on the host. */
SPATE_API spate_status spate_searcher_read(spate_searcher *searcher, const char *column,
                                           spate_vertex first, uint64_t count, int64_t *values);

/* Local. This rank's even share of that many rows: the range that is exported with no traffic. */
SPATE_API void spate_context_slab(const spate_context *context, uint64_t rows, uint64_t *first,
                                  uint64_t *count);

/* Local. The bytes of host memory that this rank could still take, such as for a result. */
SPATE_API uint64_t spate_context_host_room(const spate_context *context);

/* Local. Memory of the context's GPU, or host memory if it has none, which may outlive the context.
 * It is aligned to 256 bytes, and not cleared. */
SPATE_API spate_status spate_device_allocate(spate_context *context, uint64_t bytes, void **data);

/* Local, from any thread. `device` is that of the context's info. Work that is already queued, on
 * any stream, may go on using the memory. Accepts NULL. */
SPATE_API void spate_device_free(int device, void *data);

#endif
