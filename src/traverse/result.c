/* Writing and reading a searcher's latest result, whichever algorithm made it. */
#include "src/traverse/searcher.h"

spate_status result_finish(spate_searcher *searcher, spate_status status,
                           result_tabulator tabulate) {
  status = team_finish(searcher->team, status);
  searcher->result.tabulate = status == SPATE_OK ? tabulate : NULL;
  searcher_note_peak(searcher->copy);
  return status;
}

static spate_status make_table(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                               struct table *table) {
  memset(columns, 0, MOST_COLUMNS * sizeof *columns);
  *table = (struct table){searcher->graph, columns};
  TRY(searcher->result.tabulate(searcher, columns, table));
  while (table->column_count < MOST_COLUMNS && columns[table->column_count].name)
    table->column_count++;
  return SPATE_OK;
}

static spate_status write_result(spate_searcher *searcher, const char *path,
                                 const spate_write_options *given) {
  spate_write_options options;
  struct column columns[MOST_COLUMNS];
  struct table table;
  TRY(options_adopt(&options, sizeof options, given));
  if (!searcher->result.tabulate)
    return FAIL(SPATE_ERROR_INPUT, "the searcher has no result to write to %s", path);
  team_expect_same(searcher->team, "write options", options.reached_only);
  TRY(make_table(searcher, columns, &table));
  table.skip_none = options.reached_only && !table.is_list;
  if (searcher->team->rank > 0 && !table.is_spread)
    table.listed = 0;
  return table_write(&table, path);
}

spate_status spate_searcher_write(spate_searcher *searcher, const char *path,
                                  const spate_write_options *options) {
  ENTER_CONTEXT(searcher->context);
  TRY(spate_check_output(searcher->context, path, SPATE_OUTPUT_TABLE));
  spate_status status = team_finish(searcher->team, write_result(searcher, path, options));
  searcher_note_peak(searcher);
  return status;
}

static bool is_real(enum column_type type) {
  return type == COLUMN_FLOATS || type == COLUMN_DOUBLES;
}

/* `values` are doubles or int64_t, as the column is real or not. */
static void widen(enum column_type type, const uint64_t *piece, uint64_t count, void *values,
                  uint64_t done) {
  for (uint64_t i = 0; i < count; i++) {
    uint32_t word = (uint32_t)piece[i];
    if (is_real(type))
      ((double *)values)[done + i] =
          type == COLUMN_DOUBLES ? double_of_bits(piece[i]) : float_of_bits(word);
    else
      ((int64_t *)values)[done + i] = word == UINT32_MAX ? -1 : (int64_t)word;
  }
}

static spate_status fetch_rows(spate_searcher *searcher, const struct column *column,
                               uint64_t first, uint64_t count, void *values) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  const struct spread *slabs = &searcher->sharded.numbering.by_stored;
  struct router router = router_for(searcher->context, &scratch, slabs->total);
  uint32_t width = column->type == COLUMN_DOUBLES ? 2 : 1;
  uint64_t most = min_u64(count, router.round_keys);
  uint64_t rounds = divide_up(count, router.round_keys);
  stored_index *keys;
  uint64_t *on_device;
  uint64_t *piece;
  TRY(DEVICE_ARRAY(device, &scratch, keys, most));
  TRY(DEVICE_ZEROS(device, &scratch, on_device, most));
  TRY(HOST_ARRAY(&scratch, piece, most));
  struct parcel rows = {.keys = plain_words(keys)};
  struct words tables[MOST_VALUES] = {0};
  for (uint32_t half = 0; half < width; half++) {
    tables[half] = words_of(column->values, max_u32((uint32_t)column->stride / 4, width), half);
    rows.values[half] = words_of(on_device, 2, half);
  }
  TRY(team_max(searcher->team, &rounds));
  for (uint64_t done = 0; rounds-- > 0; done += rows.count) {
    rows.count = min_u64(most, count - done);
    FOR_EACH(device, count_from, rows.count, (uint32_t)(first + done), keys);
    TRY(spread_fetch(&router, slabs, rows, tables));
    TRY(device_download(device, piece, on_device, rows.count * sizeof *piece));
    widen(column->type, piece, rows.count, values, done);
  }
  return SPATE_OK;
}

static spate_status read_column(spate_searcher *searcher, const char *name, bool real,
                                spate_vertex first, uint64_t count, void *values) {
  struct column columns[MOST_COLUMNS];
  struct table table = {0};
  TRY(check_range(searcher, first, count));
  team_expect_same(searcher->team, "column", XXH3_64bits(name, strlen(name)) + real);
  if (searcher->result.tabulate)
    TRY(make_table(searcher, columns, &table));
  for (int i = 0; !table.is_list && i < table.column_count; i++) {
    enum column_type type = columns[i].type;
    if (strcmp(columns[i].name, name) == 0 &&
        (real ? is_real(type) : type == COLUMN_HOPS || type == COLUMN_VERTICES))
      return fetch_rows(searcher, &columns[i], (uint64_t)first, values ? count : 0, values);
  }
  return FAIL(SPATE_ERROR_INPUT,
              "the searcher's latest result has no %s number '%s' for each vertex",
              real ? "real" : "whole", name);
}

spate_status result_read(spate_searcher *searcher, const char *name, spate_vertex first,
                         uint64_t count, int64_t *values) {
  return read_column(searcher, name, false, first, count, values);
}

spate_status spate_searcher_read_reals(spate_searcher *searcher, const char *column,
                                       spate_vertex first, uint64_t count, double *values) {
  ENTER_CONTEXT(searcher->context);
  return team_finish(searcher->team, read_column(searcher, column, true, first, count, values));
}

spate_status spate_searcher_read(spate_searcher *searcher, const char *column, spate_vertex first,
                                 uint64_t count, int64_t *values) {
  ENTER_CONTEXT(searcher->context);
  return team_finish(searcher->team, result_read(searcher, column, first, count, values));
}
