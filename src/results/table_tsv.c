/* The ranks print their rows one after another, a piece at a time, while the others supply ids. */
#include <math.h>

#include "base/bitset.h"
#include "io/text_rows.h"
#include "src/results/real_text.h"
#include "src/results/table_piece.h"

enum { HEADER_BYTES = 1024, ROWS_AHEAD = 32 };

struct printing {
  struct table_piece piece;
  const struct vertex_ids *ids;
  bool holds_all_ids;
  struct id_list
      shown[MOST_COLUMNS]; /* in place of kinds, and of vertices whose ids were fetched */
};

static spate_status name_kinds(const spate_graph *graph, const uint32_t *words, uint64_t count,
                               struct pool *pool, struct string_table *names) {
  for (uint64_t i = 0; i < count; i++) {
    uint32_t kinds[MASK_KINDS] = {words[i]};
    uint32_t mask =
        graph->edges.numbers_kinds ? 0 : words[i] & bits_below(graph->info.kind_count, 0);
    uint32_t listed = graph->edges.numbers_kinds;
    for (; mask; mask &= mask - 1)
      kinds[listed++] = lowest_bit(mask);
    TRY(graph_join_kinds(graph, kinds, listed, pool, names));
  }
  return SPATE_OK;
}

static spate_status show_column(struct printing *job, int c, struct pool *pool) {
  spate_graph *graph = job->piece.table->graph;
  enum column_type type = job->piece.table->columns[c].type;
  const void *values = job->piece.values[c];
  uint64_t rows = job->piece.rows;
  job->shown[c] = (struct id_list){0};
  if (type == COLUMN_TEXTS)
    return table_piece_texts(&job->piece, c, pool, &job->shown[c].names);
  if (type == COLUMN_KINDS)
    return name_kinds(graph, values, rows, pool, &job->shown[c].names);
  if (type == COLUMN_VERTICES && !job->holds_all_ids)
    return vertex_ids_fetch(job->ids, values, rows, pool, &job->shown[c]);
  return type == COLUMN_IDS ? graph_fetch_ids(graph, values, rows, pool, &job->shown[c]) : SPATE_OK;
}

/* The most that a field takes, with the character that ends it. */
static uint64_t field_bytes(const struct printing *job, enum column_type type,
                            const struct string_table *kinds) {
  uint64_t longest = type == COLUMN_VERTICES || type == COLUMN_IDS ? job->ids->longest_name : 0;
  for (uint64_t row = 0; (type == COLUMN_KINDS || type == COLUMN_TEXTS) && row < kinds->count;
       row++)
    longest = max_u64(longest, string_table_get(kinds, row).length);
  return max_u64(tsv_text_bytes(longest), TSV_REAL_BYTES) + 1;
}

/* An empty name is quoted, as an empty field stands for no vertex. */
static char *put_name(char *to, struct text name) {
  return name.length ? tsv_put_text(to, name.start, name.length) : mempcpy(to, "\"\"", 2);
}

static inline char *put_held_id(char *to, const struct vertex_ids *ids, uint32_t vertex) {
  return ids->form == IDS_NAMED ? put_name(to, held_name(ids, vertex))
                                : tsv_put_integer(to, held_number(ids, vertex));
}

static char *put_fetched_id(char *to, const struct id_list *ids, uint64_t row) {
  return ids->numbers ? tsv_put_integer(to, ids->numbers[row])
                      : put_name(to, string_table_get(&ids->names, row));
}

/* The ids of a column lie anywhere in their table. A name is found by its offset, so that is asked
 * for earlier still. */
static char *put_vertex(char *to, const struct printing *job, int c, uint64_t row) {
  const uint32_t *vertices = job->piece.values[c];
  const struct id_list *table = &job->ids->table;
  if (job->ids->form != IDS_CONSECUTIVE && job->holds_all_ids &&
      row + ROWS_AHEAD < job->piece.rows) {
    uint32_t soon = vertices[row + ROWS_AHEAD / 2];
    uint32_t later = vertices[row + ROWS_AHEAD];
    if (later != NO_VERTEX)
      __builtin_prefetch(table->numbers ? (void *)&table->numbers[later]
                                        : &table->names.offsets[later]);
    if (soon != NO_VERTEX && !table->numbers)
      __builtin_prefetch(held_name(job->ids, soon).start);
  }
  if (vertices[row] == NO_VERTEX)
    return to;
  return job->holds_all_ids ? put_held_id(to, job->ids, vertices[row])
                            : put_fetched_id(to, &job->shown[c], row);
}

static char *put_field(char *to, const struct printing *job, int c, uint64_t row) {
  const void *values = job->piece.values[c];
  switch (job->piece.table->columns[c].type) {
  case COLUMN_HOPS:
    return tsv_put_integer(to, hops_or_none(((const uint32_t *)values)[row]));
  case COLUMN_VERTICES:
    return put_vertex(to, job, c, row);
  case COLUMN_IDS:
    return put_fetched_id(to, &job->shown[c], row);
  case COLUMN_TEXTS:
  case COLUMN_KINDS: {
    struct text kinds = string_table_get(&job->shown[c].names, row);
    return tsv_put_text(to, kinds.start, kinds.length);
  }
  case COLUMN_COUNTS:
    return tsv_put_count(to, ((const uint64_t *)values)[row]);
  case COLUMN_INTEGERS:
    return tsv_put_integer(to, ((const int64_t *)values)[row]);
  case COLUMN_WEIGHTS:
    return isnan(((const double *)values)[row])
               ? to
               : put_shortest(to, ((const double *)values)[row], false);
  case COLUMN_FLOATS:
    return put_shortest(to, ((const float *)values)[row], false);
  case COLUMN_DOUBLES:
    return put_shortest(to, ((const double *)values)[row], false);
  }
  return to;
}

static char *put_row(char *to, const void *user, uint64_t row) {
  const struct printing *job = user;
  const struct table *table = job->piece.table;
  if (!table->is_list)
    to = end_field(put_held_id(to, job->ids, vertex_of_row(&job->piece, row)));
  for (int c = 0; c < table->column_count; c++)
    to = end_field(put_field(to, job, c, row));
  return end_row(to);
}

static spate_status print_piece(struct row_printer *printer, struct printing *job, uint64_t index) {
  SCOPED_POOL(scratch);
  const struct table *table = job->piece.table;
  struct text_rows rows = {.row_bytes =
                               table->is_list ? 0 : field_bytes(job, COLUMN_VERTICES, NULL),
                           .put_row = put_row,
                           .user = job};
  TRY(table_piece_read(&job->piece, index, UINT_MAX));
  for (int c = 0; c < table->column_count; c++) {
    TRY(show_column(job, c, &scratch));
    rows.row_bytes += field_bytes(job, table->columns[c].type, &job->shown[c].names);
  }
  return row_printer_step(printer, &rows, (struct share){0, job->piece.rows});
}

static spate_status write_header(struct output_file *output, const struct table *table) {
  char header[HEADER_BYTES] = "";
  if (!table->is_list)
    text_append(header, sizeof header, "vertex\t");
  for (int c = 0; c < table->column_count; c++)
    text_append(header, sizeof header, "%s%c", table->columns[c].name,
                c + 1 < table->column_count ? '\t' : '\n');
  return output_append(output, header, output->team->rank == 0 ? strlen(header) : 0);
}

spate_status table_write_tsv(struct output_file *output, void *user) {
  TRY(write_header(output, user));
  return table_append_tsv(output, user);
}

spate_status table_append_tsv(struct output_file *output, const struct table *table) {
  SCOPED_POOL(scratch);
  const struct vertex_ids *ids = &table->graph->ids;
  struct printing job = {.ids = ids, .holds_all_ids = !ids_are_spread(ids)};
  struct row_printer printer = {output, &scratch};
  uint64_t own = table_pieces(table);
  uint64_t first;
  uint64_t total;
  TRY(table_piece_open(&job.piece, table, &scratch));
  TRY(team_prefix(output->team, own, &first, &total));
  for (uint64_t piece = 0; piece < total; piece++)
    TRY(print_piece(&printer, &job, piece < first ? own : piece - first));
  return row_printer_finish(&printer);
}
