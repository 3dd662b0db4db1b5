/* The ranks print their rows one after another, a piece at a time, while the others supply ids. */
#include <math.h>

#include "io/tsv.h"
#include "src/results/table_piece.h"

enum { HEADER_BYTES = 1024 };

struct printing {
  const struct table *table;
  struct table_piece piece;
  struct id_list row_ids;
  struct id_list shown[MOST_COLUMNS]; /* in place of vertices and kinds */
};

static spate_status name_kinds(spate_graph *graph, const uint32_t *masks, uint64_t count,
                               struct pool *pool, struct string_table *names) {
  for (uint64_t i = 0; i < count; i++) {
    const char *kinds;
    TRY(spate_graph_kind_list(graph, masks[i], &kinds));
    TRY(string_table_add(names, pool, whole_text(kinds)));
  }
  return SPATE_OK;
}

static spate_status show_column(struct printing *job, int c, struct pool *pool) {
  spate_graph *graph = job->table->graph;
  enum column_type type = job->table->columns[c].type;
  const void *values = job->piece.values[c];
  uint64_t rows = job->piece.rows;
  if (type == COLUMN_KINDS)
    return name_kinds(graph, values, rows, pool, &job->shown[c].names);
  if (type == COLUMN_VERTICES)
    return vertex_ids_fetch(&graph->ids, values, rows, pool, &job->shown[c]);
  return type == COLUMN_IDS ? graph_fetch_ids(graph, values, rows, pool, &job->shown[c]) : SPATE_OK;
}

/* The most that a field takes in the first rows, each time with the character that ends it. */
static uint64_t field_bytes(const struct id_list *shown, uint64_t rows) {
  if (shown->names.count == 0)
    return rows * (TSV_REAL_BYTES + 1);
  return tsv_text_bytes(shown->names.offsets[rows]) + rows * (tsv_text_bytes(0) + 1);
}

static char *put_shown(char *to, const struct id_list *shown, uint64_t row) {
  if (shown->numbers)
    return tsv_put_integer(to, shown->numbers[row]);
  struct text name = string_table_get(&shown->names, row);
  return tsv_put_text(to, name.start, name.length);
}

/* An empty name is quoted, as an empty field stands for no vertex. */
static char *put_id(char *to, const struct id_list *shown, uint64_t row) {
  char *end = put_shown(to, shown, row);
  return end > to ? end : mempcpy(to, "\"\"", 2);
}

static char *put_field(char *to, const struct printing *job, int c, uint64_t row) {
  const void *values = job->piece.values[c];
  switch (job->table->columns[c].type) {
  case COLUMN_HOPS:
    return tsv_put_integer(to, hops_or_none(((const uint32_t *)values)[row]));
  case COLUMN_VERTICES:
    return ((const uint32_t *)values)[row] == NO_VERTEX ? to : put_id(to, &job->shown[c], row);
  case COLUMN_IDS:
    return put_id(to, &job->shown[c], row);
  case COLUMN_KINDS:
    return put_shown(to, &job->shown[c], row);
  case COLUMN_COUNTS:
    return tsv_put_count(to, ((const uint64_t *)values)[row]);
  case COLUMN_INTEGERS:
    return tsv_put_integer(to, ((const int64_t *)values)[row]);
  case COLUMN_WEIGHTS:
    return isnan(((const double *)values)[row]) ? to
                                                : tsv_put_double(to, ((const double *)values)[row]);
  case COLUMN_FLOATS:
    return tsv_put_double(to, ((const float *)values)[row]);
  case COLUMN_DOUBLES:
    return tsv_put_double(to, ((const double *)values)[row]);
  }
  return to;
}

static char *put_row(char *to, const struct printing *job, uint64_t row) {
  if (!job->table->is_list) {
    to = put_id(to, &job->row_ids, row);
    *to++ = '\t';
  }
  for (int c = 0; c < job->table->column_count; c++) {
    to = put_field(to, job, c, row);
    *to++ = c + 1 < job->table->column_count ? '\t' : '\n';
  }
  return to;
}

/* Where the text of this row would start if every field before it were as long as it can be. */
static uint64_t room_before(const struct printing *job, uint64_t row) {
  uint64_t bytes = job->table->is_list ? 0 : field_bytes(&job->row_ids, row);
  for (int c = 0; c < job->table->column_count; c++)
    bytes += field_bytes(&job->shown[c], row);
  return bytes;
}

/* Each thread prints a run of the rows, and the gaps between the runs are then closed. */
static spate_status print_rows(const struct printing *job, struct pool *pool, char **text,
                               uint64_t *bytes) {
  SCOPED_POOL(scratch);
  uint64_t rows = job->piece.rows;
  uint64_t runs = divide_up(rows, ROWS_PER_THREAD);
  struct text *printed;
  TRY(HOST_ARRAY(&scratch, printed, runs));
  TRY(HOST_RESIZE(pool, *text, room_before(job, rows)));
#pragma omp parallel for if (runs > 1)
  for (uint64_t run = 0; run < runs; run++) {
    char *start = *text + room_before(job, run * ROWS_PER_THREAD);
    char *end = start;
    for (uint64_t row = run * ROWS_PER_THREAD; row < min_u64((run + 1) * ROWS_PER_THREAD, rows);
         row++)
      end = put_row(end, job, row);
    printed[run] = (struct text){start, (size_t)(end - start)};
  }
  *bytes = 0;
  for (uint64_t run = 0; run < runs; *bytes += printed[run++].length)
    memmove(*text + *bytes, printed[run].start, printed[run].length);
  return SPATE_OK;
}

static spate_status write_piece(struct output_file *output, const struct table *table,
                                uint64_t index, struct pool *pool, char **text) {
  SCOPED_POOL(scratch);
  struct printing job = {table};
  TRY(table_read_piece(table, index, UINT_MAX, &scratch, &job.piece));
  if (!table->is_list)
    TRY(vertex_ids_fetch_own(&table->graph->ids, job.piece.vertices, job.piece.rows, &scratch,
                             &job.row_ids));
  for (int c = 0; c < table->column_count; c++)
    TRY(show_column(&job, c, &scratch));
  uint64_t bytes = 0;
  if (job.piece.rows > 0)
    TRY(print_rows(&job, pool, text, &bytes));
  return output_append(output, *text, bytes);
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
  SCOPED_POOL(scratch);
  const struct table *table = user;
  TRY(write_header(output, table));
  uint64_t own = table_pieces(table);
  uint64_t first;
  uint64_t total;
  char *text = NULL;
  TRY(team_prefix(output->team, own, &first, &total));
  for (uint64_t piece = 0; piece < total; piece++)
    TRY(write_piece(output, table, piece < first ? own : piece - first, &scratch, &text));
  return SPATE_OK;
}
