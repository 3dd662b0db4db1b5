#include "src/results/row_table.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "io/hdf5/dataset.h"
#include "io/hdf5/versions.h"
#include "io/tsv.h"

enum { NUMBER_BYTES = 32 };

/* Adds a field and the character that ends it. */
static spate_status add_field(struct string_table *text, struct pool *pool, const char *field,
                              char end) {
  SCOPED_POOL(scratch);
  char *quoted;
  TRY(HOST_ARRAY(&scratch, quoted, tsv_text_bytes(strlen(field)) + 1));
  char *last = tsv_put_text(quoted, field, strlen(field));
  *last = end;
  return string_table_add(text, pool, (struct text){quoted, (size_t)(last + 1 - quoted)});
}

static spate_status field_at(const struct row_table *table, const struct row_column *column,
                             uint64_t row, char number[NUMBER_BYTES], const char **field) {
  *field = number;
  number[0] = '\0';
  switch (column->type) {
  case COLUMN_IDS:
    return spate_graph_vertex_id(table->graph, ((const spate_vertex *)column->values)[row], field);
  case COLUMN_KINDS:
    return spate_graph_kind_list(table->graph, ((const uint32_t *)column->values)[row], field);
  case COLUMN_COUNTS:
    (void)snprintf(number, NUMBER_BYTES, "%" PRIu64, ((const uint64_t *)column->values)[row]);
    break;
  case COLUMN_WEIGHTS:
    if (!isnan(((const float *)column->values)[row]))
      (void)snprintf(number, NUMBER_BYTES, "%.7g", (double)((const float *)column->values)[row]);
    break;
  }
  return SPATE_OK;
}

static spate_status write_tsv(struct output_file *output, void *user) {
  SCOPED_POOL(scratch);
  const struct row_table *table = user;
  struct string_table text = {0};
  for (uint64_t line = 0; output->team->rank == 0 && line <= table->rows; line++)
    for (int i = 0; i < table->column_count; i++) {
      char number[NUMBER_BYTES];
      const char *field = table->columns[i].name;
      if (line > 0)
        TRY(field_at(table, &table->columns[i], line - 1, number, &field));
      TRY(add_field(&text, &scratch, field, i + 1 < table->column_count ? '\t' : '\n'));
    }
  return output_append(output, text.bytes, string_table_bytes(&text));
}

static spate_status write_ids(struct hdf5_file *file, const struct row_table *table,
                              const struct row_column *column, uint64_t rows) {
  SCOPED_POOL(scratch);
  const struct vertex_ids *ids = &table->graph->ids;
  const spate_vertex *vertices = column->values;
  if (ids->are_names) {
    struct string_table names = {0};
    for (uint64_t row = 0; row < rows; row++)
      TRY(string_table_add(&names, &scratch,
                           string_table_get(&ids->names, (uint64_t)vertices[row])));
    return hdf5_write_strings(file, column->name, &names, 0, rows);
  }
  int64_t *numbers;
  TRY(HOST_ARRAY(&scratch, numbers, rows));
  for (uint64_t row = 0; row < rows; row++)
    numbers[row] = vertex_number(ids, (uint64_t)vertices[row]);
  return hdf5_write_array(file, column->name, HDF5_I64, numbers, rows);
}

static spate_status write_hdf5(struct hdf5_file *file, void *user) {
  static const enum hdf5_type types[] = {
      [COLUMN_COUNTS] = HDF5_U64, [COLUMN_KINDS] = HDF5_U32, [COLUMN_WEIGHTS] = HDF5_F32};
  const struct row_table *table = user;
  const spate_graph_info *info = spate_graph_get_info(table->graph);
  uint64_t rows = file->team->rank == 0 ? table->rows : 0;
  TRY(hdf5_set_version(file, RESULT_VERSION_NAME, RESULT_VERSION));
  for (const struct row_column *column = table->columns;
       column < table->columns + table->column_count; column++) {
    TRY(column->type == COLUMN_IDS
            ? write_ids(file, table, column, rows)
            : hdf5_write_array(file, column->name, types[column->type], column->values, rows));
    if (column->type == COLUMN_KINDS)
      TRY(hdf5_write_labels(file, "kind_names", info->kind_names, info->kind_count));
  }
  return SPATE_OK;
}

spate_status row_table_write(struct row_table *table, const char *path) {
  struct team *team = &table->graph->context->team;
  return path_ends_with(path, ".tsv") ? output_write(team, path, write_tsv, table)
                                      : hdf5_write_file(team, path, write_hdf5, table);
}
