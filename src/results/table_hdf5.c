/* A dataset for each column, into which every rank writes its own rows. */
#include "io/hdf5/dataset.h"
#include "io/hdf5/versions.h"
#include "src/results/table_piece.h"

struct writing {
  struct hdf5_file *file;
  const struct table *table;
  struct table_piece *piece;
  struct share own; /* of the rows that are written */
  uint64_t rows;
  uint32_t *vertices; /* of those rows, if others are skipped */
};

static spate_status count_rows(struct writing *job, struct pool *pool) {
  const struct table *table = job->table;
  const struct table_piece *piece = job->piece;
  job->own.count = table->skip_none ? 0 : table_own_rows(table).count;
  for (uint64_t index = 0; table->skip_none && index < table_pieces(table); index++) {
    TRY(table_piece_read(job->piece, index, 0));
    TRY(HOST_RESIZE(pool, job->vertices, job->own.count + piece->rows));
    memcpy(job->vertices + job->own.count, piece->vertices, piece->rows * sizeof *piece->vertices);
    job->own.count += piece->rows;
  }
  return team_prefix(job->file->team, job->own.count, &job->own.first, &job->rows);
}

/* While signed 32-bit values can name every vertex, the bits of none are already those of -1. */
static enum hdf5_type stored_type(const struct writing *job, enum column_type type) {
  static const enum hdf5_type TYPES[] = {
      [COLUMN_COUNTS] = HDF5_U64,  [COLUMN_INTEGERS] = HDF5_I64, [COLUMN_KINDS] = HDF5_U32,
      [COLUMN_WEIGHTS] = HDF5_F64, [COLUMN_FLOATS] = HDF5_F32,   [COLUMN_DOUBLES] = HDF5_F64};
  if (type != COLUMN_HOPS && type != COLUMN_VERTICES)
    return TYPES[type];
  return job->table->graph->edges.vertex_count <= INT32_MAX ? HDF5_I32 : HDF5_I64;
}

static spate_status write_values(const struct writing *job, const struct hdf5_dataset *dataset,
                                 enum column_type type, uint64_t first, uint64_t count,
                                 const void *values) {
  SCOPED_POOL(scratch);
  enum hdf5_type stored = stored_type(job, type);
  if (stored != HDF5_I64 || type == COLUMN_INTEGERS)
    return hdf5_write(dataset, first, count, stored, values);
  int64_t *wide;
  TRY(HOST_ARRAY(&scratch, wide, count));
  for (uint64_t i = 0; i < count; i++)
    wide[i] = hops_or_none(((const uint32_t *)values)[i]);
  return hdf5_write(dataset, first, count, stored, wide);
}

/* The column after the last stands for the rows' stored indices. */
static spate_status write_column(const struct writing *job, int c) {
  const struct table *table = job->table;
  struct table_piece *piece = job->piece;
  struct column column =
      c < table->column_count ? table->columns[c] : (struct column){"vertex", COLUMN_VERTICES};
  struct hdf5_dataset dataset;
  TRY(hdf5_create_dataset(job->file, column.name, stored_type(job, column.type), job->rows, 0,
                          &dataset));
  for (uint64_t index = 0, first = job->own.first; index < table_pieces(table); index++) {
    TRY(table_piece_read(piece, index, 1U << c));
    TRY(write_values(job, &dataset, column.type, first, piece->rows,
                     c < table->column_count ? piece->values[c] : piece->vertices));
    first += piece->rows;
  }
  if (column.type != COLUMN_KINDS)
    return SPATE_OK;
  const spate_graph_info *info = spate_graph_get_info(table->graph);
  return hdf5_write_labels(job->file, "kind_names", info->kind_names, info->kind_count);
}

static spate_status write_id_list(const struct writing *job, const char *numbers_name,
                                  const char *names_name, const struct id_list *ids) {
  if (ids->numbers)
    return hdf5_write_array(job->file, numbers_name, HDF5_I64, ids->numbers, job->own.count);
  return hdf5_write_strings(job->file, names_name, &ids->names, 0, job->own.count);
}

/* The size of a dataset of names is known only once all are fetched. */
static spate_status write_id_column(const struct writing *job, int c) {
  SCOPED_POOL(scratch);
  const struct table *table = job->table;
  spate_vertex *vertices;
  TRY(HOST_ARRAY(&scratch, vertices, job->own.count));
  for (uint64_t index = 0, done = 0; index < table_pieces(table); index++) {
    TRY(table_piece_read(job->piece, index, 1U << c));
    memcpy(vertices + done, job->piece->values[c], job->piece->rows * sizeof *vertices);
    done += job->piece->rows;
  }
  struct id_list ids;
  TRY(graph_fetch_ids(table->graph, vertices, job->own.count, &scratch, &ids));
  return write_id_list(job, table->columns[c].name, table->columns[c].name, &ids);
}

static spate_status write_text_column(const struct writing *job, int c) {
  SCOPED_POOL(scratch);
  struct string_table texts = {0};
  for (uint64_t index = 0; index < table_pieces(job->table); index++) {
    TRY(table_piece_read(job->piece, index, 1U << c));
    TRY(table_piece_texts(job->piece, c, &scratch, &texts));
  }
  return hdf5_write_strings(job->file, job->table->columns[c].name, &texts, 0, texts.count);
}

spate_status table_write_hdf5(struct hdf5_file *file, void *user) {
  TRY(hdf5_set_version(file, RESULT_VERSION_NAME, RESULT_VERSION));
  return table_add_datasets(file, user);
}

spate_status table_add_datasets(struct hdf5_file *file, const struct table *table) {
  SCOPED_POOL(scratch);
  struct table_piece piece;
  struct writing job = {file, table, &piece};
  TRY(table_piece_open(&piece, table, &scratch));
  TRY(count_rows(&job, &scratch));
  /* Where rows are no longer stored indices, /vertex gives each row's. */
  if (table->skip_none && !table->is_list)
    TRY(write_column(&job, table->column_count));
  for (int c = 0; c < table->column_count; c++)
    if (table->columns[c].type == COLUMN_TEXTS)
      TRY(write_text_column(&job, c));
    else
      TRY(table->columns[c].type == COLUMN_IDS ? write_id_column(&job, c) : write_column(&job, c));
  if (table->is_list)
    return SPATE_OK;
  if (!table->skip_none)
    return graph_write_ids(table->graph, file);
  struct id_list ids;
  TRY(vertex_ids_fetch_own(&table->graph->ids, job.vertices, job.own.count, &scratch, &ids));
  return write_id_list(&job, "vertex_ids", "vertex_names", &ids);
}
