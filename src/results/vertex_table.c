#include "src/results/vertex_table.h"

#include "io/hdf5/dataset.h"
#include "io/hdf5/versions.h"
#include "io/tsv.h"

enum { ROWS_PER_PIECE = 1 << 14, HEADER_BYTES = 1024 };

struct table_job {
  const spate_graph *graph;
  const struct vertex_table *table;
};

static bool is_listed(const struct vertex_table *table, uint64_t row) {
  return !table->skip_none || table->columns[0].values[row] != UINT32_MAX;
}

static int64_t signed_value(uint32_t value) {
  return value == UINT32_MAX ? -1 : (int64_t)value;
}

/* TSV. In each round, every thread of every rank prints one piece. */

static size_t id_bytes(const struct vertex_ids *ids, uint64_t vertex) {
  return ids->are_names ? tsv_text_bytes(string_table_get(&ids->names, vertex).length)
                        : TSV_INTEGER_BYTES;
}

static char *put_id(char *to, const struct vertex_ids *ids, uint64_t vertex) {
  if (!ids->are_names)
    return tsv_put_integer(to, vertex_number(ids, vertex));
  struct text name = string_table_get(&ids->names, vertex);
  return tsv_put_text(to, name.start, name.length);
}

static size_t most_row_bytes(const struct table_job *job, uint64_t row) {
  size_t bytes = id_bytes(&job->graph->ids, job->table->first_vertex + row) + 1;
  for (int c = 0; c < job->table->column_count; c++) {
    const struct vertex_column *column = &job->table->columns[c];
    bool shows_id = column->holds_vertices && column->values[row] != UINT32_MAX;
    bytes += 1 + (shows_id ? id_bytes(&job->graph->ids, column->values[row]) : TSV_INTEGER_BYTES);
  }
  return bytes;
}

static char *put_row(char *to, const struct table_job *job, uint64_t row) {
  to = put_id(to, &job->graph->ids, job->table->first_vertex + row);
  for (int c = 0; c < job->table->column_count; c++) {
    const struct vertex_column *column = &job->table->columns[c];
    *to++ = '\t';
    if (!column->holds_vertices)
      to = tsv_put_integer(to, signed_value(column->values[row]));
    else if (column->values[row] != UINT32_MAX)
      to = put_id(to, &job->graph->ids, column->values[row]);
  }
  *to++ = '\n';
  return to;
}

struct piece {
  char *text;
  uint64_t room;
  uint64_t bytes;
};

static uint64_t piece_end(const struct table_job *job, uint64_t piece) {
  return min_u64((piece + 1) * ROWS_PER_PIECE, job->table->vertices);
}

static spate_status print_pieces(const struct table_job *job, uint64_t first, uint64_t count,
                                 struct pool *pool, struct piece *pieces) {
#pragma omp parallel for if (count > 1)
  for (uint64_t i = 0; i < count; i++) {
    uint64_t bytes = 0;
    for (uint64_t row = (first + i) * ROWS_PER_PIECE; row < piece_end(job, first + i); row++)
      bytes += most_row_bytes(job, row);
    pieces[i].bytes = bytes;
  }
  for (uint64_t i = 0; i < count; i++)
    if (pieces[i].bytes > pieces[i].room) {
      pieces[i].room = pieces[i].bytes;
      TRY(HOST_RESIZE(pool, pieces[i].text, pieces[i].room));
    }
#pragma omp parallel for if (count > 1)
  for (uint64_t i = 0; i < count; i++) {
    char *end = pieces[i].text;
    for (uint64_t row = (first + i) * ROWS_PER_PIECE; row < piece_end(job, first + i); row++)
      if (is_listed(job->table, row))
        end = put_row(end, job, row);
    pieces[i].bytes = (uint64_t)(end - pieces[i].text);
  }
  return SPATE_OK;
}

struct printing {
  const struct table_job *job;
  struct pool *pool;
  struct piece *pieces; /* one for each thread */
};

static spate_status give_piece(void *user, uint64_t piece, struct text *text) {
  const struct printing *printing = user;
  const struct table_job *job = printing->job;
  uint64_t threads = (uint64_t)job->graph->context->info.threads;
  uint64_t left = divide_up(job->table->vertices, ROWS_PER_PIECE) - piece;
  if (piece % threads == 0)
    TRY(print_pieces(job, piece, min_u64(threads, left), printing->pool, printing->pieces));
  const struct piece *printed = &printing->pieces[piece % threads];
  *text = (struct text){printed->text, printed->bytes};
  return SPATE_OK;
}

static spate_status write_tsv(struct output_file *output, void *user) {
  const struct table_job *job = user;
  const struct team *team = output->team;
  char header[HEADER_BYTES] = "vertex";
  for (int c = 0; c < job->table->column_count; c++)
    text_append(header, sizeof header, "\t%s", job->table->columns[c].name);
  text_append(header, sizeof header, "\n");
  TRY(output_append(output, header, team->rank == 0 ? strlen(header) : 0));
  SCOPED_POOL(scratch);
  struct printing printing = {job, &scratch};
  TRY(HOST_ARRAY(&scratch, printing.pieces, (uint64_t)job->graph->context->info.threads));
  return output_append_in_turn(output, divide_up(job->table->vertices, ROWS_PER_PIECE), give_piece,
                               &printing);
}

/* HDF5. */

/* None becomes -1. While signed 32-bit values can name every vertex, the bits are already right. */
static spate_status write_column(struct hdf5_file *file, const spate_graph *graph, const char *name,
                                 const uint32_t *values, uint64_t count) {
  if (graph->edges.vertex_count <= INT32_MAX)
    return hdf5_write_array(file, name, HDF5_I32, values, count);
  SCOPED_POOL(scratch);
  int64_t *wide;
  TRY(HOST_ARRAY(&scratch, wide, count));
  for (uint64_t i = 0; i < count; i++)
    wide[i] = signed_value(values[i]);
  return hdf5_write_array(file, name, HDF5_I64, wide, count);
}

static spate_status write_listed_ids(struct hdf5_file *file, const struct vertex_ids *ids,
                                     const uint32_t *vertices, uint64_t count) {
  SCOPED_POOL(scratch);
  struct vertex_ids listed = {.are_names = ids->are_names};
  if (!ids->are_names)
    TRY(HOST_ARRAY(&scratch, listed.numbers, count));
  for (uint64_t i = 0; i < count; i++)
    if (ids->are_names)
      TRY(string_table_add(&listed.names, &scratch, string_table_get(&ids->names, vertices[i])));
    else
      listed.numbers[i] = vertex_number(ids, vertices[i]);
  return vertex_ids_write(&listed, file, 0, count);
}

/* Rows are no longer stored indices, so /vertex gives each row's. */
static spate_status write_listed_rows(struct hdf5_file *file, const struct table_job *job) {
  SCOPED_POOL(scratch);
  const struct vertex_table *table = job->table;
  uint32_t *vertices;
  uint32_t *values;
  uint64_t count = 0;
  TRY(HOST_ARRAY(&scratch, vertices, table->vertices));
  for (uint32_t row = 0; row < table->vertices; row++)
    if (is_listed(table, row))
      vertices[count++] = table->first_vertex + row;
  TRY(write_column(file, job->graph, "vertex", vertices, count));
  TRY(HOST_ARRAY(&scratch, values, count));
  for (int c = 0; c < table->column_count; c++) {
    for (uint64_t i = 0; i < count; i++)
      values[i] = table->columns[c].values[vertices[i] - table->first_vertex];
    TRY(write_column(file, job->graph, table->columns[c].name, values, count));
  }
  return write_listed_ids(file, &job->graph->ids, vertices, count);
}

static spate_status write_hdf5(struct hdf5_file *file, void *user) {
  const struct table_job *job = user;
  const struct vertex_table *table = job->table;
  TRY(hdf5_set_version(file, RESULT_VERSION_NAME, RESULT_VERSION));
  if (table->skip_none)
    return write_listed_rows(file, job);
  for (int c = 0; c < table->column_count; c++)
    TRY(write_column(file, job->graph, table->columns[c].name, table->columns[c].values,
                     table->vertices));
  return vertex_ids_write(&job->graph->ids, file, table->first_vertex, table->vertices);
}

spate_status vertex_table_write(spate_graph *graph, const struct vertex_table *table,
                                const char *path) {
  struct table_job job = {graph, table};
  struct team *team = &graph->context->team;
  TRY(graph_check_output(team, path, SPATE_OUTPUT_TABLE));
  if (path_ends_with(path, ".tsv"))
    return output_write(team, path, write_tsv, &job);
  return hdf5_write_file(team, path, write_hdf5, &job);
}
