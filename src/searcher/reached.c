/* The rows of a search by hops that were reached, in the host's memory. */
#include <limits.h>

#include "src/results/table_piece.h"
#include "src/searcher/searcher.h"

enum { MOST_LISTED = 4 };

static spate_status list_reached(spate_searcher *searcher, spate_reached_rows *rows) {
  SCOPED_POOL(scratch);
  struct result *result = &searcher->result;
  struct column columns[MOST_COLUMNS];
  struct table table;
  struct table_piece piece;
  result->chosen = NULL;
  result_table(searcher, columns, &table);
  if (table.column_count == 0 || strcmp(columns->name, "depth") != 0)
    return FAIL(SPATE_ERROR_INPUT, "the searcher's latest result is of no search by hops");
  TRY(result_open_table(searcher, true, &scratch, columns, &table));
  TRY(table_piece_open(&piece, &table, &scratch));
  uint64_t most =
      min_u64(((const spate_bfs_result *)result->state)->reached, table_own_rows(&table).count);
  int64_t *lists[MOST_LISTED] = {0};
  TRY(HOST_ARRAY(&result->pool, lists[0], (1 + (uint64_t)table.column_count) * most));
  for (int c = 0; c < table.column_count; c++)
    lists[c + 1] = lists[c] + most;
  *rows = (spate_reached_rows){0, lists[0], lists[1], lists[2], lists[3]};
  for (uint64_t index = 0; index < table_pieces(&table); index++) {
    TRY(table_piece_read(&piece, index, UINT_MAX));
    if (piece.rows > most - rows->count)
      return FAIL(SPATE_ERROR_VALIDATION, "the search of %s is miscounted",
                  searcher->graph->edges.name);
    for (uint64_t row = 0; row < piece.rows; row++, rows->count++) {
      lists[0][rows->count] = vertex_of_row(&piece, row);
      for (int c = 0; c < table.column_count; c++)
        lists[c + 1][rows->count] = ((const uint32_t *)piece.values[c])[row];
    }
  }
  return SPATE_OK;
}

spate_status spate_bfs_list_reached(spate_searcher *searcher, spate_reached_rows *rows) {
  ENTER_CONTEXT(searcher->context);
  return team_finish(searcher->team, list_reached(searcher, rows));
}
