/* Reading what the result claims, and saying what is wrong with it. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/algorithms/near_far/validate/recount.h"

enum { ROWS_PER_PIECE = 1 << 18, READ_COLUMNS = 3 };

void recount_note(struct recount *recount, const stored_index vertices[4], const char *format,
                  ...) {
  struct fault fault;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(fault.text, sizeof fault.text, format, arguments);
  va_end(arguments);
  memcpy(fault.vertices, vertices, sizeof fault.vertices);
#pragma omp critical(recount_fault)
  if (!recount->fault.text[0])
    recount->fault = fault;
}

spate_status recount_report(struct recount *recount) {
  spate_searcher *searcher = recount->searcher;
  const struct fault *fault = &recount->fault;
  TRY(team_broadcast(searcher->team, &recount->fault, sizeof *fault, 0));
  if (!fault->text[0])
    return SPATE_OK;
  char cause[ERROR_MESSAGE_BYTES] = "";
  const stored_index *vertex = fault->vertices;
  for (const char *next = fault->text; *next; next++) {
    char piece[MOST_QUOTED + 1] = {*next};
    if (*next == '@')
      TRY(graph_describe_vertex(searcher->graph, *vertex++, piece, sizeof piece));
    text_append(cause, sizeof cause, "%s", piece);
  }
  return FAIL(SPATE_ERROR_VALIDATION, "%s of %s failed validation: %s", recount->claim,
              searcher->graph->edges.name, cause);
}

spate_status count_claimed_rows(spate_searcher *searcher, const char *table, uint64_t *rows) {
  TRY(spate_searcher_choose_table(searcher, table));
  *rows = spate_searcher_get_column(searcher, 0)->rows;
  return spate_searcher_choose_table(searcher, NULL);
}

/* An export ends as a public call does, so no rank may have failed before it. */
static spate_status read_pieces(struct recount *recount, uint64_t rows,
                                const char *const columns[READ_COLUMNS], row_reader reader,
                                void *user) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = recount->searcher;
  uint64_t most = searcher->team->rank == 0 ? min_u64(rows, ROWS_PER_PIECE) : 0;
  double *values;
  TRY(team_agree(searcher->team, HOST_ARRAY(&scratch, values, READ_COLUMNS * most)));
  for (uint64_t first = 0; first < rows; first += ROWS_PER_PIECE) {
    uint64_t count = min_u64(most, rows - first);
    for (uint64_t k = 0; k < READ_COLUMNS && columns[k]; k++)
      TRY(spate_searcher_export(searcher, columns[k], first,
                                &(spate_array){values + k * most, count, 1, SPATE_TYPE_FLOAT64}));
    for (uint64_t i = 0; i < count && !recount->fault.text[0]; i++)
      reader(recount, first + i, (double[]){values[i], values[most + i], values[2 * most + i]},
             user);
    TRY(recount_report(recount));
  }
  return SPATE_OK;
}

spate_status recount_read(struct recount *recount, const char *table, const char *const columns[3],
                          row_reader reader, void *user) {
  uint64_t rows;
  TRY(count_claimed_rows(recount->searcher, table, &rows));
  TRY(spate_searcher_choose_table(recount->searcher, table));
  spate_status status = read_pieces(recount, rows, columns, reader, user);
  TRY(spate_searcher_choose_table(recount->searcher, NULL));
  return status;
}

spate_status sort_by_source(const spate_vertex *sources, uint64_t count, struct pool *pool,
                            struct source_runs *runs) {
  TRY(HOST_ARRAY(pool, runs->keys, count));
  TRY(HOST_ARRAY(pool, runs->firsts, count + 1));
  for (uint64_t pair = 0; pair < count; pair++)
    runs->keys[pair] = (uint64_t)sources[pair] << 32 | pair;
  qsort(runs->keys, count, sizeof *runs->keys, compare_u64);
  runs->count = 0;
  for (uint64_t i = 0; i < count; i++)
    if (i == 0 || runs->keys[i] >> 32 != runs->keys[i - 1] >> 32)
      runs->firsts[runs->count++] = i;
  runs->firsts[runs->count] = count;
  return SPATE_OK;
}

struct edge_check {
  double factor;
  double least_scale;
  bool is_undirected;
  bool is_reversed; /* the rows still show the edges as the input has them */
  uint64_t last_edge;
};

/* A sum that has been taken becomes negative. */
static bool take_sum(struct recount *recount, stored_index from, stored_index to, double *sum) {
  uint64_t arc = recount_find_arc(recount, from, to);
  if (arc == NO_ARC)
    return false;
  *sum += recount->arc_sums[arc];
  recount->arc_sums[arc] = -1;
  return true;
}

static void check_edge(struct recount *recount, uint64_t row, const double *values, void *user) {
  struct edge_check *check = user;
  if (!(fmin(values[0], values[1]) >= 0 &&
        fmax(values[0], values[1]) < (double)recount->vertices)) {
    recount_note(recount, NAMING(0), "row %" PRIu64 " of the edges lacks an end", row);
    return;
  }
  stored_index source = (stored_index)values[0];
  stored_index target = (stored_index)values[1];
  uint64_t edge = (uint64_t)source << 32 | target;
  double sum = 0;
  bool exists = false;
  if (!check->is_reversed)
    exists |= take_sum(recount, source, target, &sum);
  if (check->is_reversed || check->is_undirected)
    exists |= take_sum(recount, target, source, &sum);
  if (!exists)
    recount_note(recount, NAMING(source, target), "it lists @ and @, which no allowed edge joins");
  else if (edge <= check->last_edge || (check->is_undirected && source > target))
    recount_note(recount, NAMING(source, target), "the edge from @ to @ is out of order");
  else if (!agrees(values[2], sum * check->factor, check->least_scale))
    recount_note(recount, NAMING(source, target), "the edge from @ to @ has %.17g, not %.17g",
                 values[2], sum * check->factor);
  check->last_edge = edge;
}

spate_status recount_check_edges(struct recount *recount, const char *table, const char *column,
                                 double factor, double least_scale) {
  const spate_searcher *searcher = recount->searcher;
  struct edge_check check = {factor, least_scale, searcher->copy->sharded.undirected,
                             !follows_forwards(searcher)};
  TRY(recount_read(recount, table, (const char *[]){"source", "target", column}, check_edge,
                   &check));
  for (stored_index v = 0; v < recount->vertices && !recount->fault.text[0]; v++)
    for (uint64_t arc = recount->firsts[v]; arc < recount->ends[v]; arc++)
      if (recount->arc_sums[arc] >= 0)
        recount_note(recount, NAMING(v, recount->heads[arc]),
                     "the edge between @ and @ has no row");
  return recount_report(recount);
}
