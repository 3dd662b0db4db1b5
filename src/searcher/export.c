/* A searcher's latest result, column by column, into the caller's arrays.
 *
 * The rows that a rank holds take one pass. Between the host and a GPU they go in pieces through
 * staging memory, which the kernel writes directly while the host's threads move the piece before.
 * Other ranks' rows are first fetched to the device, in rounds. */
#include <inttypes.h>

#include "partition/graph/view.h"
#include "src/searcher/searcher.h"

enum { PIECE_BYTES = 4 << 20 };

static spate_type stored_type(enum column_type type) {
  static const spate_type types[] = {
      [COLUMN_HOPS] = SPATE_TYPE_UINT32,     [COLUMN_VERTICES] = SPATE_TYPE_UINT32,
      [COLUMN_IDS] = SPATE_TYPE_INT64,       [COLUMN_COUNTS] = SPATE_TYPE_INT64,
      [COLUMN_INTEGERS] = SPATE_TYPE_INT64,  [COLUMN_KINDS] = SPATE_TYPE_UINT32,
      [COLUMN_WEIGHTS] = SPATE_TYPE_FLOAT64, [COLUMN_FLOATS] = SPATE_TYPE_FLOAT32,
      [COLUMN_DOUBLES] = SPATE_TYPE_FLOAT64};
  return types[type];
}

static spate_type narrowest_type(const spate_searcher *searcher, const struct column *column) {
  if (is_real_type(stored_type(column->type)))
    return stored_type(column->type);
  return column->is_large || searcher->info.vertices > INT32_MAX ? SPATE_TYPE_INT64
                                                                 : SPATE_TYPE_INT32;
}

/* The result's table without its texts, which no array of numbers can hold. */
static uint64_t exported_table(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                               struct table *table) {
  uint64_t rows = result_table(searcher, columns, table);
  int kept = 0;
  for (int c = 0; c < table->column_count; c++)
    if (columns[c].type != COLUMN_TEXTS)
      columns[kept++] = columns[c];
  table->column_count = kept;
  return rows;
}

const spate_column_info *spate_searcher_get_column(spate_searcher *searcher, uint64_t index) {
  struct column columns[MOST_COLUMNS];
  struct table table;
  uint64_t rows = exported_table(searcher, columns, &table);
  if (index >= (uint64_t)table.column_count)
    return NULL;
  const struct column *column = &columns[index];
  searcher->result.shown[index] = (spate_column_info){
      column->alias ? column->alias : column->name, rows, narrowest_type(searcher, column),
      column->type == COLUMN_VERTICES || column->type == COLUMN_IDS};
  return &searcher->result.shown[index];
}

/* Some rows of a column on this rank, and where they go. */
struct delivery {
  spate_searcher *searcher;
  int index;
  struct column column; /* with no values, the result's `gather` makes them */
  struct share rows;    /* among its values */
  struct numbers to;
  bool to_device;
};

static struct numbers numbers_of(const struct column *column) {
  struct numbers numbers = packed_numbers((void *)column->values, stored_type(column->type));
  numbers.stride = column->stride ? column->stride : numbers.stride;
  return numbers;
}

/* Where the column lies, or in staging memory. A GPU only queues it. */
static void put_rows(const struct delivery *delivery, struct share rows, struct numbers to) {
  spate_searcher *searcher = delivery->searcher;
  const struct column *column = &delivery->column;
  rows.first += delivery->rows.first;
  if (!column->values) {
    searcher->result.type->gather(searcher, delivery->index, rows, to);
    return;
  }
  struct convert_numbers_args args = {.from = numbers_from(numbers_of(column), rows.first),
                                      .to = to,
                                      .are_masks = column->type == COLUMN_KINDS};
  if (lies_on_gpu(column))
    TWIN(searcher->device, convert_numbers)(searcher->device, &args, rows.count);
  else
    cpu_convert_numbers(NULL, &args, rows.count);
}

static spate_status download_rows(const struct delivery *delivery) {
  spate_searcher *searcher = delivery->searcher;
  spate_type type = narrowest_type(searcher, &delivery->column);
  uint64_t count = delivery->rows.count;
  uint64_t most = min_u64(count, PIECE_BYTES / number_bytes(type));
  TRY(buffer_reserve(&searcher->staging, searcher->device, &searcher->pool,
                     2 * most * number_bytes(type), true));
  struct numbers staged = packed_numbers(searcher->staging.memory, type);
  put_rows(delivery, (struct share){0, most}, staged);
  for (uint64_t done = 0; done < count; done += most) {
    uint64_t next = min_u64(done + most, count);
    TRY(device_wait(searcher->device));
    if (next < count)
      put_rows(delivery, (struct share){next, min_u64(most, count - next)},
               numbers_from(staged, next % (2 * most)));
    cpu_convert_numbers(
        NULL,
        &(struct convert_numbers_args){.from = numbers_from(staged, done % (2 * most)),
                                       .to = numbers_from(delivery->to, done)},
        next - done);
  }
  return SPATE_OK;
}

static spate_status upload_rows(const struct delivery *delivery) {
  spate_searcher *searcher = delivery->searcher;
  uint64_t size = number_bytes(delivery->to.type);
  uint64_t most = min_u64(delivery->rows.count, PIECE_BYTES / size);
  TRY(buffer_reserve(&searcher->staging, searcher->device, &searcher->pool, most * size, true));
  for (uint64_t done = 0; done < delivery->rows.count; done += most) {
    struct share piece = {done, min_u64(most, delivery->rows.count - done)};
    put_rows(delivery, piece, packed_numbers(searcher->staging.memory, delivery->to.type));
    device_copy(searcher->device, numbers_from(delivery->to, done).first, searcher->staging.memory,
                piece.count * size);
    TRY(device_wait(searcher->device));
  }
  return SPATE_OK;
}

static spate_status deliver(const struct delivery *delivery) {
  if (delivery->rows.count == 0)
    return SPATE_OK;
  if (lies_on_gpu(&delivery->column) != delivery->to_device)
    return delivery->to_device ? upload_rows(delivery) : download_rows(delivery);
  put_rows(delivery, (struct share){0, delivery->rows.count}, delivery->to);
  return device_wait(delivery->searcher->device);
}

/* Collective. `delivery.rows` are among all ranks' `total`. */
static spate_status fetch_and_deliver(struct delivery delivery, uint64_t total) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = delivery.searcher;
  struct device *device = searcher->device;
  const struct spread slabs = spread_evenly(searcher->team, total);
  const struct share wanted = delivery.rows;
  struct router router = router_for(searcher->context, &scratch, total);
  struct numbers own = numbers_of(&delivery.column);
  if (device->is_gpu && !lies_on_gpu(&delivery.column)) {
    struct delivery upload = delivery;
    TRY(device_allocate(device, &scratch, (void *)&own.first, slabs.count, number_bytes(own.type),
                        false, delivery.column.name));
    own.stride = number_bytes(own.type);
    upload.rows = (struct share){0, slabs.count};
    upload.to = own;
    TRY(upload_rows(&upload));
  }
  uint64_t most = min_u64(wanted.count, router.round_keys);
  uint64_t rounds = divide_up(wanted.count, router.round_keys);
  uint32_t *keys;
  uint64_t *fetched;
  TRY(DEVICE_ARRAY(device, &scratch, keys, most));
  TRY(DEVICE_ARRAY(device, &scratch, fetched, most));
  struct message message = {.keys = plain_words(keys)};
  struct words tables[MOST_VALUES] = {0};
  for (uint32_t half = 0; half < number_bytes(own.type) / sizeof *keys; half++) {
    tables[half] = words_of(own.first, (uint32_t)(own.stride / sizeof *keys), half);
    message.values[half] = words_of(fetched, 2, half);
  }
  delivery.column.values = fetched;
  delivery.column.device = device;
  delivery.column.stride = sizeof *fetched;
  TRY(team_max(searcher->team, &rounds));
  for (uint64_t done = 0; rounds-- > 0; done += message.count) {
    message.count = min_u64(most, wanted.count - done);
    FOR_EACH(device, count_from, message.count, .first = (uint32_t)(wanted.first + done),
             .numbers = keys);
    TRY(spread_fetch(&router, &slabs, message, tables));
    delivery.rows = (struct share){0, message.count};
    TRY(deliver(&delivery));
    if (message.count)
      delivery.to = numbers_from(delivery.to, message.count);
  }
  return SPATE_OK;
}

/* Its place, or -1. */
static int find_column(const struct column columns[MOST_COLUMNS], const char *name) {
  for (int i = 0; i < MOST_COLUMNS && columns[i].name; i++)
    if (strcmp(columns[i].name, name) == 0 ||
        (columns[i].alias && strcmp(columns[i].alias, name) == 0))
      return i;
  return -1;
}

static spate_status check_delivery(const struct delivery *delivery, const char *name,
                                   uint64_t total) {
  struct share rows = delivery->rows;
  spate_type needed = narrowest_type(delivery->searcher, &delivery->column);
  spate_type given = delivery->to.type;
  if (rows.first > total || rows.count > total - rows.first)
    return FAIL(SPATE_ERROR_INPUT,
                "%" PRIu64 " rows from row %" PRIu64 " are not all among the result's %" PRIu64,
                rows.count, rows.first, total);
  if (rows.count && !is_real_type(given) && given != needed &&
      (given != SPATE_TYPE_INT64 || is_real_type(needed)))
    return FAIL(SPATE_ERROR_INPUT, "the column '%s' needs an array of %s32- or 64-bit reals", name,
                is_real_type(needed)         ? ""
                : needed == SPATE_TYPE_INT64 ? "64-bit signed integers, or of "
                                             : "32- or 64-bit signed integers, or of ");
  return SPATE_OK;
}

static spate_status export_column(spate_searcher *searcher, const char *name, uint64_t first,
                                  const spate_array *values) {
  struct team *team = searcher->team;
  const struct result *result = &searcher->result;
  struct column columns[MOST_COLUMNS];
  struct table table;
  if (!name || !values)
    return FAIL(SPATE_ERROR_INPUT, "an export needs a column's name and an array");
  TRY(check_array(searcher->device, values, "the export's array", true));
  if (values->count > 1 && values->stride != 1)
    return FAIL(SPATE_ERROR_INPUT, "the array for '%s' must be contiguous, with a stride of 1",
                name);
  const struct share rows = {first, values->count};
  const struct numbers to = packed_numbers(values->data, values->type);
  expect_same_table(searcher);
  team_expect_same(team, "column", hash_of_text(name));
  TRY(team_agree(team, SPATE_OK));
  uint64_t total = exported_table(searcher, columns, &table);
  int index = find_column(columns, name);
  if (index < 0)
    return FAIL(SPATE_ERROR_INPUT, "the searcher's latest result has no column '%s'", name);
  struct delivery delivery = {searcher, index, columns[index], rows, to, values->on_device};
  TRY(check_delivery(&delivery, name, total));
  if (team->size == 1 && !result->is_complete && result->type->gather &&
      result->type->gather(searcher, index, (struct share){0}, to)) {
    delivery.column.values = NULL;
    return deliver(&delivery);
  }
  TRY(result_complete(searcher));
  exported_table(searcher, columns, &table);
  delivery.column = columns[index];
  if (table.is_list && !table.is_spread)
    return deliver(&delivery);
  struct share own = team_share(team, total);
  uint64_t crosses =
      rows.count && (rows.first < own.first || rows.first + rows.count > own.first + own.count);
  TRY(team_max(team, &crosses));
  if (crosses)
    return fetch_and_deliver(delivery, total);
  delivery.rows.first -= own.first;
  return deliver(&delivery);
}

spate_status spate_searcher_export(spate_searcher *searcher, const char *column, uint64_t first,
                                   const spate_array *values) {
  ENTER_CONTEXT(searcher->context);
  return team_finish(searcher->team, export_column(searcher, column, first, values));
}

spate_status spate_searcher_read(spate_searcher *searcher, const char *column, spate_vertex first,
                                 uint64_t count, int64_t *values) {
  return spate_searcher_export(searcher, column, (uint64_t)first,
                               &(spate_array){values, count, 1, SPATE_TYPE_INT64});
}
