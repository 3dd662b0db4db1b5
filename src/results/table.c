#include <math.h>
#include <stdlib.h>

#include "kernels/device/numbers.h"
#include "src/results/table_piece.h"

/* A row's numbers take about this much with their text, and a name is held, printed and sent. */
enum { ROW_BYTES = 128, COPIES_OF_NAME = 3 };

enum { ROWS_PER_THREAD = 1 << 14, FEW_ROWS = 1 << 11 };

static size_t value_bytes(enum column_type type) {
  bool is_wide = type == COLUMN_IDS || type == COLUMN_TEXTS || type == COLUMN_COUNTS ||
                 type == COLUMN_INTEGERS || type == COLUMN_WEIGHTS || type == COLUMN_DOUBLES;
  return is_wide ? sizeof(uint64_t) : sizeof(uint32_t);
}

static struct numbers bits_of_column(const struct column *column) {
  spate_type type =
      value_bytes(column->type) == sizeof(int64_t) ? SPATE_TYPE_INT64 : SPATE_TYPE_INT32;
  struct numbers bits = packed_numbers((void *)column->values, type);
  bits.stride = column->stride ? column->stride : bits.stride;
  return bits;
}

/* Packs the values of some of this rank's rows, bit for bit. A GPU only queues it. */
static void pack_values(const struct column *column, struct share rows, void *values) {
  struct numbers from = bits_of_column(column);
  struct convert_numbers_args args = {numbers_from(from, rows.first),
                                      packed_numbers(values, from.type)};
  if (lies_on_gpu(column))
    TWIN(column->device, convert_numbers)(column->device, &args, rows.count);
  else if (from.stride == args.to.stride)
    memcpy(values, args.from.first, rows.count * from.stride);
  else
    cpu_convert_numbers(NULL, &args, rows.count);
}

struct share table_own_rows(const struct table *table) {
  if (table->is_list || table->vertices)
    return (struct share){0, table->listed};
  return team_share(&table->graph->context->team, table->graph->edges.vertex_count);
}

static uint64_t rows_at_once(const spate_context *context, uint64_t longest_name) {
  uint64_t row_bytes = ROW_BYTES + COPIES_OF_NAME * longest_name;
  return min_u64(divide_up(context->team.round_bytes, row_bytes),
                 ROWS_PER_THREAD * (uint64_t)context->info.threads);
}

static uint64_t piece_rows(const struct table *table) {
  return rows_at_once(table->graph->context, table->graph->ids.longest_name);
}

/* In TSV, each name of a piece is fetched, printed and then packed. An HDF5 file without the
 * unreached takes a list of the others, and a copy of their ids. */
uint64_t table_write_bytes(const spate_context *context, const struct id_sizes *ids, uint64_t rows,
                           uint32_t named_columns, bool skip_none) {
  uint64_t as_text = min_u64(rows, rows_at_once(context, ids->longest_name)) *
                     (2 * ROW_BYTES + COPIES_OF_NAME * named_columns * ids->longest_name);
  uint64_t as_hdf5 = rows * sizeof(uint32_t) + max_u64(ids->slab_bytes, rows * sizeof(int64_t));
  return max_u64(as_text, skip_none ? as_hdf5 : 0);
}

uint64_t table_pieces(const struct table *table) {
  return divide_up(table_own_rows(table).count, piece_rows(table));
}

/* No count of vertices is as large as the last. */
static uint64_t bits_of_none(enum column_type type) {
  return type == COLUMN_FLOATS    ? bits_of_float(INFINITY)
         : type == COLUMN_DOUBLES ? bits_of_double(INFINITY)
                                  : UINT32_MAX;
}

spate_status table_show_rows(struct table *table, struct column columns[MOST_COLUMNS],
                             struct picked_row *picked, uint64_t count, struct pool *pool) {
  uint64_t first = table_own_rows(table).first;
  uint32_t *vertices;
  TRY(HOST_ARRAY(pool, vertices, count));
  qsort(picked, count, sizeof *picked, compare_u64);
  for (uint64_t i = 0; i < count; i++)
    vertices[i] = (uint32_t)(first + picked[i].row);
  for (int c = 0; c < table->column_count; c++)
    columns[c] =
        (struct column){columns[c].name, columns[c].type, &picked->values[c], NULL, sizeof *picked};
  table->listed = count;
  table->vertices = vertices;
  return SPATE_OK;
}

spate_status table_pick_few(struct table *table, struct column columns[MOST_COLUMNS],
                            struct buffer *kept, struct pool *keeper, struct pool *pool) {
  struct device *device = columns->device;
  struct share own = table_own_rows(table);
  if (!device || table->column_count > MOST_PICKED_COLUMNS)
    return SPATE_OK;
  struct pick_rows_args args = {.none = bits_of_none(columns->type),
                                .most = (uint32_t)min_u64(own.count, FEW_ROWS)};
  uint32_t count;
  for (int c = 0; c < table->column_count; c++)
    args.columns[c] = bits_of_column(&columns[c]);
  TRY(buffer_reserve(kept, device, keeper, (args.most + 1) * sizeof *args.picked, false));
  args.picked = kept->memory;
  args.count = (uint32_t *)(args.picked + args.most);
  device_fill(device, args.count, 0, sizeof count);
  TWIN(device, pick_rows)(device, &args, own.count);
  TRY(device_download(device, &count, args.count, sizeof count));
  uint64_t are_many = count > args.most;
  TRY(team_max(&table->graph->context->team, &are_many));
  if (are_many)
    return SPATE_OK;
  struct picked_row *picked;
  TRY(HOST_ARRAY(pool, picked, count));
  TRY(device_download(device, picked, args.picked, count * sizeof *picked));
  return table_show_rows(table, columns, picked, count, pool);
}

static void drop_skipped_rows(struct table_piece *piece, unsigned wanted) {
  const struct table *table = piece->table;
  enum column_type type = table->columns->type;
  struct numbers firsts =
      bits_of_column(&(struct column){.type = type, .values = piece->values[0]});
  uint64_t kept = 0;
  for (uint64_t row = 0; row < piece->rows; row++) {
    piece->vertices[kept] = (uint32_t)(piece->first_vertex + row);
    kept += number_bits(firsts, row) != bits_of_none(type);
  }
  piece->rows = kept;
  for (int c = 0; c < table->column_count; c++) {
    bool is_wide = value_bytes(table->columns[c].type) == sizeof(uint64_t);
    for (uint64_t row = 0; wanted >> c & 1 && row < kept; row++) {
      uint64_t from = piece->vertices[row] - piece->first_vertex;
      if (is_wide)
        ((uint64_t *)piece->values[c])[row] = ((uint64_t *)piece->values[c])[from];
      else
        ((uint32_t *)piece->values[c])[row] = ((uint32_t *)piece->values[c])[from];
    }
  }
}

spate_status table_piece_open(struct table_piece *piece, const struct table *table,
                              struct pool *pool) {
  uint64_t rows = min_u64(piece_rows(table), table_own_rows(table).count);
  *piece = (struct table_piece){table};
  for (int c = 0; c < table->column_count; c++) {
    const struct column *column = &table->columns[c];
    void *values = &piece->values[c];
    size_t size = value_bytes(column->type);
    TRY(lies_on_gpu(column)
            ? device_allocate_staging(column->device, pool, values, rows, size, column->name)
            : pool_allocate(pool, values, rows, size, column->name));
  }
  return table->skip_none ? HOST_ARRAY(pool, piece->vertices, rows) : SPATE_OK;
}

spate_status table_piece_read(struct table_piece *piece, uint64_t index, unsigned wanted) {
  const struct table *table = piece->table;
  struct device *gpu = NULL;
  struct share own = table_own_rows(table);
  uint64_t first = min_u64(index * piece_rows(table), own.count);
  piece->rows = min_u64(piece_rows(table), own.count - first);
  piece->first_vertex = own.first + first;
  for (int c = 0; piece->rows > 0 && c < table->column_count; c++) {
    const struct column *column = &table->columns[c];
    if ((wanted | table->skip_none) >> c & 1)
      pack_values(column, (struct share){first, piece->rows}, piece->values[c]);
    gpu = lies_on_gpu(column) ? column->device : gpu;
  }
  if (gpu)
    TRY(device_wait(gpu));
  if (table->vertices)
    memcpy(piece->vertices, table->vertices + first, piece->rows * sizeof *piece->vertices);
  else if (table->skip_none)
    drop_skipped_rows(piece, wanted);
  return interrupt_poll();
}

spate_status table_write(const struct table *table, const char *path) {
  struct team *team = &table->graph->context->team;
  struct table written = *table;
  if (table->column_count > MOST_COLUMNS)
    return FAIL(SPATE_ERROR_INPUT, "a table has at most %d columns", MOST_COLUMNS);
  if (is_text_table(path))
    return output_write(team, path, table_write_tsv, &written);
  return hdf5_write_file(team, path, table_write_hdf5, &written);
}
