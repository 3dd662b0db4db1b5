/* What the writers of a table share: its rows, brought to the host a piece at a time. */
#pragma once

#include "src/results/table.h"

/* Without the rows that are skipped. */
struct table_piece {
  const struct table *table;
  uint64_t rows;
  uint64_t first_vertex;
  uint32_t *vertices;         /* of each row, if some are skipped */
  void *values[MOST_COLUMNS]; /* packed */
};

/* Local. This rank's rows, with those that are skipped, and how many pieces they make. */
struct share table_own_rows(const struct table *table);
uint64_t table_pieces(const struct table *table);

/* Local. Makes room for any piece of the table. */
spate_status table_piece_open(struct table_piece *piece, const struct table *table,
                              struct pool *pool);

/* Local. Reads piece `index`, or none beyond the last, of the columns whose bit is in `wanted`. */
spate_status table_piece_read(struct table_piece *piece, uint64_t index, unsigned wanted);

/* Local. Adds the piece's texts of a column of them to a table. */
static inline spate_status table_piece_texts(const struct table_piece *piece, int c,
                                             struct pool *pool, struct string_table *texts) {
  const uint64_t *places = piece->values[c];
  for (uint64_t row = 0; row < piece->rows; row++)
    TRY(string_table_add(texts, pool,
                         string_table_get(piece->table->columns[c].texts, places[row])));
  return SPATE_OK;
}

static inline uint32_t vertex_of_row(const struct table_piece *piece, uint64_t row) {
  return piece->vertices ? piece->vertices[row] : (uint32_t)(piece->first_vertex + row);
}

static inline int64_t hops_or_none(uint32_t value) {
  return value == UINT32_MAX ? -1 : (int64_t)value;
}

/* Both are collective, and take a struct table. */
spate_status table_write_tsv(struct output_file *output, void *user);
spate_status table_write_hdf5(struct hdf5_file *file, void *user);

/* The same without the header, or the version, for a file that has more than one table. */
spate_status table_append_tsv(struct output_file *output, const struct table *table);
spate_status table_add_datasets(struct hdf5_file *file, const struct table *table);
