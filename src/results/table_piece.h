/* What the writers of a table share: its rows, brought to the host a piece at a time. */
#pragma once

#include "src/results/table.h"

enum { ROWS_PER_THREAD = 1 << 14 };

/* Without the rows that are skipped. */
struct table_piece {
  uint64_t rows;
  uint32_t *vertices;         /* of each row, unless the table is a list */
  void *values[MOST_COLUMNS]; /* packed */
};

/* Local. How many pieces this rank's rows make. */
uint64_t table_pieces(const struct table *table);

/* Local. Reads piece `index`, or none beyond the last, of the columns whose bit is in `wanted`. */
spate_status table_read_piece(const struct table *table, uint64_t index, unsigned wanted,
                              struct pool *pool, struct table_piece *piece);

static inline int64_t hops_or_none(uint32_t value) {
  return value == UINT32_MAX ? -1 : (int64_t)value;
}

/* Both are collective, and take a struct table. */
spate_status table_write_tsv(struct output_file *output, void *user);
spate_status table_write_hdf5(struct hdf5_file *file, void *user);
