/* Keeping and writing a searcher's latest result, whichever algorithm made it. */
#include "base/same_options.h"
#include "src/searcher/searcher.h"

spate_status result_finish(spate_searcher *searcher, spate_status status,
                           const struct result_type *type, void *totals) {
  memcpy(totals, &searcher->result.state, sizeof(void *));
  status = team_finish(searcher->team, status);
  searcher->result.type = status == SPATE_OK ? type : NULL;
  searcher_note_peak(searcher->copy);
  return status;
}

uint64_t result_table(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                      struct table *table) {
  memset(columns, 0, MOST_COLUMNS * sizeof *columns);
  *table = (struct table){searcher->graph, columns};
  const struct side_table *side = searcher->result.chosen;
  if (side) {
    memcpy(columns, side->columns, sizeof side->columns);
    table->is_list = table->is_spread = true;
    table->listed = side->rows;
  } else if (searcher->result.type && searcher->result.type->tabulate) {
    searcher->result.type->tabulate(searcher, columns, table);
  }
  while (table->column_count < MOST_COLUMNS && columns[table->column_count].name)
    table->column_count++;
  return table->is_list ? table->listed : searcher->info.vertices;
}

spate_status spate_searcher_choose_table(spate_searcher *searcher, const char *name) {
  struct result *result = &searcher->result;
  result->chosen = NULL;
  for (size_t i = 0; name && result->type && i < COUNT_OF(result->sides); i++)
    if (result->sides[i].name && strcmp(result->sides[i].name, name) == 0)
      result->chosen = &result->sides[i];
  if (name && !result->chosen)
    return FAIL(SPATE_ERROR_INPUT, "the searcher's latest result has no table '%s'", name);
  return SPATE_OK;
}

void expect_same_table(spate_searcher *searcher) {
  const struct side_table *side = searcher->result.chosen;
  team_expect_same(searcher->team, "table", hash_of_text(side ? side->name : NULL));
}

spate_status result_complete(spate_searcher *searcher) {
  struct result *result = &searcher->result;
  if (!result->is_complete && result->type->complete)
    TRY(team_agree(searcher->team, result->type->complete(searcher)));
  result->is_complete = true;
  return SPATE_OK;
}

spate_status result_open_table(spate_searcher *searcher, bool reached_only, struct pool *pool,
                               struct column columns[MOST_COLUMNS], struct table *table) {
  if (reached_only && searcher->result.type->list_reached) {
    result_table(searcher, columns, table);
    table->skip_none = true;
    TRY(team_agree(searcher->team,
                   searcher->result.type->list_reached(searcher, pool, columns, table)));
    if (table->vertices)
      return SPATE_OK;
  }
  TRY(result_complete(searcher));
  uint64_t rows = result_table(searcher, columns, table);
  table->skip_none = reached_only && !table->is_list;
  if (table->is_spread)
    table->listed = team_share(searcher->team, rows).count;
  else if (searcher->team->rank > 0)
    table->listed = 0;
  if (!table->skip_none)
    return SPATE_OK;
  return team_agree(searcher->team,
                    table_pick_few(table, columns, &searcher->picked, &searcher->pool, pool));
}

static spate_status write_result(spate_searcher *searcher, const char *path,
                                 const spate_write_options *given) {
  SCOPED_POOL(scratch);
  spate_write_options options;
  struct column columns[MOST_COLUMNS];
  struct table table;
  TRY(options_adopt(&options, sizeof options, given));
  if (!searcher->result.type)
    return FAIL(SPATE_ERROR_INPUT, "the searcher has no result to write to %s", path);
  EXPECT_SAME_OPTIONS(searcher->team, "write options", options);
  TRY(team_agree(searcher->team, SPATE_OK)); /* a vote names one difference */
  expect_same_table(searcher);
  TRY(team_agree(searcher->team, SPATE_OK));
  if (searcher->result.type->write)
    return searcher->result.type->write(searcher, path);
  TRY(result_open_table(searcher, options.reached_only, &scratch, columns, &table));
  return table_write(&table, path);
}

spate_status spate_searcher_write(spate_searcher *searcher, const char *path,
                                  const spate_write_options *options) {
  ENTER_CONTEXT(searcher->context);
  TRACK_INPUTS(&searcher->graph->inputs);
  TRY(spate_check_output(searcher->context, path, SPATE_OUTPUT_TABLE));
  spate_status status = team_finish(searcher->team, write_result(searcher, path, options));
  searcher_note_peak(searcher);
  return status;
}
