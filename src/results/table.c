#include <math.h>

#include "src/results/table_piece.h"

/* A row's numbers take about this much with their text, and a name is held, printed and sent. */
enum { ROW_BYTES = 128, COPIES_OF_NAME = 3 };

enum { VALUES_PER_DOWNLOAD = 1 << 16 };

static size_t value_bytes(enum column_type type) {
  bool is_wide = type == COLUMN_IDS || type == COLUMN_COUNTS || type == COLUMN_INTEGERS ||
                 type == COLUMN_WEIGHTS || type == COLUMN_DOUBLES;
  return is_wide ? sizeof(uint64_t) : sizeof(uint32_t);
}

static inline void copy_value(char *to, const char *from, size_t size) {
  if (size == sizeof(uint32_t))
    memcpy(to, from, sizeof(uint32_t));
  else
    memcpy(to, from, sizeof(uint64_t));
}

/* Copies the values of this rank's rows [first, first + count) to the host, packed. */
static spate_status column_read(const struct column *column, uint64_t first, uint64_t count,
                                void *values) {
  SCOPED_POOL(scratch);
  size_t size = value_bytes(column->type);
  size_t stride = column->stride ? column->stride : size;
  bool downloads = column->device && column->device->is_gpu;
  if (downloads && stride == size && count > 0)
    return device_download(column->device, values, (const char *)column->values + first * size,
                           count * size);
  char *staged = NULL;
  if (downloads)
    TRY(HOST_ARRAY(&scratch, staged, min_u64(count, VALUES_PER_DOWNLOAD) * stride));
  for (uint64_t done = 0; done < count; done += VALUES_PER_DOWNLOAD) {
    uint64_t part = min_u64(count - done, VALUES_PER_DOWNLOAD);
    const char *from = (const char *)column->values + (first + done) * stride;
    if (staged) {
      TRY(device_download(column->device, staged, from, (part - 1) * stride + size));
      from = staged;
    }
    for (uint64_t i = 0; i < part; i++)
      copy_value((char *)values + (done + i) * size, from + i * stride, size);
  }
  return SPATE_OK;
}

static struct share own_rows(const struct table *table) {
  if (table->is_list)
    return (struct share){0, table->listed};
  return team_share(&table->graph->context->team, table->graph->edges.vertex_count);
}

static uint64_t piece_rows(const struct table *table) {
  const spate_context *context = table->graph->context;
  uint64_t row_bytes = ROW_BYTES + COPIES_OF_NAME * table->graph->ids.longest_name;
  return min_u64(divide_up(context->team.round_bytes, row_bytes),
                 ROWS_PER_THREAD * (uint64_t)context->info.threads);
}

uint64_t table_pieces(const struct table *table) {
  return divide_up(own_rows(table).count, piece_rows(table));
}

static bool is_none(enum column_type type, const void *values, uint64_t row) {
  if (type == COLUMN_FLOATS)
    return isinf(((const float *)values)[row]);
  if (type == COLUMN_DOUBLES)
    return isinf(((const double *)values)[row]);
  return (type == COLUMN_HOPS || type == COLUMN_VERTICES) &&
         ((const uint32_t *)values)[row] == UINT32_MAX;
}

static void drop_skipped_rows(const struct table *table, struct table_piece *piece) {
  uint64_t kept = 0;
  for (uint64_t row = 0; row < piece->rows; row++) {
    if (is_none(table->columns[0].type, piece->values[0], row))
      continue;
    for (int c = 0; kept < row && c < table->column_count; c++) {
      size_t size = value_bytes(table->columns[c].type);
      char *values = piece->values[c];
      if (values)
        copy_value(values + kept * size, values + row * size, size);
    }
    piece->vertices[kept++] = piece->vertices[row];
  }
  piece->rows = kept;
}

spate_status table_read_piece(const struct table *table, uint64_t index, unsigned wanted,
                              struct pool *pool, struct table_piece *piece) {
  TRY(interrupt_poll());
  struct share own = own_rows(table);
  uint64_t first = min_u64(index * piece_rows(table), own.count);
  *piece = (struct table_piece){min_u64(piece_rows(table), own.count - first)};
  TRY(HOST_ARRAY(pool, piece->vertices, piece->rows));
  for (uint64_t row = 0; row < piece->rows; row++)
    piece->vertices[row] = (uint32_t)(own.first + first + row);
  for (int c = 0; c < table->column_count; c++) {
    const struct column *column = &table->columns[c];
    if (!((wanted | table->skip_none) >> c & 1))
      continue;
    TRY(pool_allocate(pool, (void *)&piece->values[c], piece->rows, value_bytes(column->type),
                      column->name));
    TRY(column_read(column, first, piece->rows, piece->values[c]));
  }
  if (table->skip_none && piece->values[0])
    drop_skipped_rows(table, piece);
  return SPATE_OK;
}

spate_status table_write(const struct table *table, const char *path) {
  struct team *team = &table->graph->context->team;
  struct table written = *table;
  if (table->column_count > MOST_COLUMNS)
    return FAIL(SPATE_ERROR_INPUT, "a table has at most %d columns", MOST_COLUMNS);
  TRY(graph_check_output(team, path, SPATE_OUTPUT_TABLE));
  if (is_text_table(path))
    return output_write(team, path, table_write_tsv, &written);
  return hdf5_write_file(team, path, table_write_hdf5, &written);
}
