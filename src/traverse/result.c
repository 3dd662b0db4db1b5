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
  if (searcher->team->rank > 0)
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

static spate_status fetch_rows(spate_searcher *searcher, const struct column *column,
                               uint64_t first, uint64_t count, int64_t *values) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  const struct spread *slabs = &searcher->sharded.numbering.by_stored;
  struct router router = router_for(searcher->context, &scratch, slabs->total);
  struct words table = words_of(column->values, max_u32((uint32_t)column->stride / 4, 1), 0);
  uint64_t most = min_u64(count, router.round_keys);
  uint64_t rounds = divide_up(count, router.round_keys);
  uint32_t *on_device;
  uint32_t *piece;
  TRY(DEVICE_ARRAY(device, &scratch, on_device, most));
  TRY(HOST_ARRAY(&scratch, piece, most));
  TRY(team_max(searcher->team, &rounds));
  for (uint64_t done = 0; rounds-- > 0;) {
    struct parcel rows = {
        min_u64(most, count - done), plain_words(on_device), {plain_words(on_device)}};
    FOR_EACH(device, count_from, rows.count, (uint32_t)(first + done), on_device);
    TRY(spread_fetch(&router, slabs, rows, TABLES(table)));
    TRY(device_download(device, piece, on_device, rows.count * sizeof *piece));
    for (uint64_t i = 0; i < rows.count; i++)
      values[done++] = piece[i] == UINT32_MAX ? -1 : (int64_t)piece[i];
  }
  return SPATE_OK;
}

spate_status result_read(spate_searcher *searcher, const char *name, spate_vertex first,
                         uint64_t count, int64_t *values) {
  struct column columns[MOST_COLUMNS];
  struct table table = {0};
  TRY(check_range(searcher, first, count));
  team_expect_same(searcher->team, "column", XXH3_64bits(name, strlen(name)));
  if (searcher->result.tabulate)
    TRY(make_table(searcher, columns, &table));
  for (int i = 0; !table.is_list && i < table.column_count; i++)
    if (strcmp(columns[i].name, name) == 0 &&
        (columns[i].type == COLUMN_HOPS || columns[i].type == COLUMN_VERTICES))
      return fetch_rows(searcher, &columns[i], (uint64_t)first, values ? count : 0, values);
  return FAIL(SPATE_ERROR_INPUT,
              "the searcher's latest result has no whole number '%s' for each vertex", name);
}

spate_status spate_searcher_read(spate_searcher *searcher, const char *column, spate_vertex first,
                                 uint64_t count, int64_t *values) {
  ENTER_CONTEXT(searcher->context);
  return team_finish(searcher->team, result_read(searcher, column, first, count, values));
}
