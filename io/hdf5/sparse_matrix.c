#include "io/hdf5/sparse_matrix.h"

#include <inttypes.h>

#include "io/hdf5/versions.h"

enum { VALUES_PER_READ = 1 << 16 };

static bool is_graph(const struct sparse_matrix *matrix) {
  return matrix->format && matrix->rows == matrix->columns;
}

struct matrix_list {
  uint64_t graphs;
  char listing[ERROR_MESSAGE_BYTES / 2];
  struct sparse_matrix graph;
  struct sparse_matrix other; /* a matrix that is rectangular or cannot be read */
};

static spate_status list_matrices(struct hdf5_file *file, struct matrix_list *list) {
  struct string_table groups = {0};
  TRY(hdf5_list_groups(file, &file->pool, &groups));
  for (uint64_t i = 0; i < groups.count; i++) {
    struct sparse_matrix matrix;
    spate_status status = sparse_matrix_describe(file, string_table_get(&groups, i).start, &matrix);
    if (status != SPATE_ERROR_INPUT)
      TRY(status);
    if (status == SPATE_OK && is_graph(&matrix)) {
      text_append(list->listing, sizeof list->listing, "%s%s", list->graphs++ ? ", " : "",
                  matrix.group);
      list->graph = matrix;
    } else if (matrix.format && !list->other.format) {
      list->other = matrix;
    }
  }
  return SPATE_OK;
}

static spate_status find_only_graph(struct hdf5_file *file, struct sparse_matrix *matrix) {
  struct matrix_list list = {0};
  TRY(list_matrices(file, &list));
  if (list.graphs > 1)
    return FAIL(SPATE_ERROR_INPUT, "%s holds %" PRIu64 " graphs; choose one with --group: %s",
                file->path, list.graphs, list.listing);
  if (list.graphs == 1 || list.other.format)
    return sparse_matrix_describe(file, list.graphs ? list.graph.group : list.other.group, matrix);
  if (hdf5_has_attribute(file, "/", RESULT_VERSION_NAME))
    return FAIL(SPATE_ERROR_INPUT, "%s holds the results of a query, not a graph", file->path);
  if (hdf5_has_attribute(file, "/", "created_by") &&
      hdf5_has_attribute(file, "/", "spate_sketch_version"))
    return FAIL(SPATE_ERROR_INPUT,
                "%s holds sketches, not a graph; `spate compare` makes one of them", file->path);
  return FAIL(SPATE_ERROR_INPUT,
              "%s holds no graph in a layout that Spate knows; name the datasets of its edges with "
              "--datasets SRC,DST",
              file->path);
}

static spate_status find_in_group(struct hdf5_file *file, const char *group,
                                  struct sparse_matrix *matrix) {
  if (hdf5_has_group(file, group))
    TRY(sparse_matrix_describe(file, group, matrix));
  if (matrix->format)
    return SPATE_OK;
  struct matrix_list list = {0};
  TRY(list_matrices(file, &list));
  return FAIL(SPATE_ERROR_INPUT, "%s has no sparse matrix at %s; its graphs are: %s", file->path,
              group, list.graphs ? list.listing : "none");
}

static spate_status take_datasets(struct hdf5_file *file, const char *group, const char *datasets,
                                  struct sparse_matrix *matrix) {
  *matrix = (struct sparse_matrix){.format = "hdf5", .group = group};
  const char **paths[] = {&matrix->sources, &matrix->targets, &matrix->kinds, &matrix->values};
  struct text rest = whole_text(datasets);
  for (size_t i = 0; i < COUNT_OF(paths); i++) {
    struct text name = text_trimmed(text_take(&rest, ','));
    if (name.length > 0)
      TRY(sparse_matrix_member(file, group, name, paths[i]));
  }
  if (rest.start || !matrix->sources)
    return FAIL(SPATE_ERROR_INPUT, "--datasets is '%s', not SRC[,DST[,KIND[,WEIGHT]]]", datasets);
  return sparse_matrix_note_populations(file, matrix);
}

spate_status sparse_matrix_find(struct hdf5_file *file, const char *group, const char *datasets,
                                struct sparse_matrix *matrix) {
  *matrix = (struct sparse_matrix){0};
  struct text path = whole_text(group ? group : "");
  for (; path.length > 0 && path.start[0] == '/'; path.length--)
    path.start++;
  while (path.length > 0 && path.start[path.length - 1] == '/')
    path.length--;
  const char *plain;
  TRY(text_copy(&file->pool, path.length ? path : whole_text("/"), &plain));
  if (datasets)
    return take_datasets(file, plain, datasets, matrix);
  TRY(group ? find_in_group(file, plain, matrix) : find_only_graph(file, matrix));
  if (!is_graph(matrix))
    return FILE_FAIL(file,
                     "the matrix %s is rectangular (%" PRIu64 " x %" PRIu64
                     "), and only a square one is a graph",
                     matrix->group, matrix->rows, matrix->columns);
  return SPATE_OK;
}

static spate_status read_stored_values(const struct matrix_values *values, uint64_t first,
                                       uint64_t count, double *weights) {
  const struct hdf5_dataset *dataset = &values->dataset;
  bool is_compound = dataset->holds == HDF5_COMPOUND;
  if (!is_compound && !values->interleaved)
    return hdf5_read(dataset, first, count, HDF5_F64, weights);
  SCOPED_POOL(scratch);
  double *parts;
  TRY(HOST_ARRAY(&scratch, parts, 2 * count));
  TRY(is_compound ? hdf5_read_pairs(dataset, first, count, parts)
                  : hdf5_read(dataset, 2 * first, 2 * count, HDF5_F64, parts));
  for (uint64_t i = 0; i < count; i++)
    weights[i] = hypot(parts[2 * i], parts[2 * i + 1]);
  return SPATE_OK;
}

spate_status matrix_values_open(struct hdf5_file *file, const struct sparse_matrix *matrix,
                                uint64_t count, struct matrix_values *values) {
  *values = (struct matrix_values){.shared = matrix->values_are_shared,
                                   .interleaved = matrix->values_are_interleaved};
  if (!matrix->values || count == 0)
    return SPATE_OK;
  struct hdf5_dataset *dataset = &values->dataset;
  TRY(hdf5_open_dataset(file, matrix->values, dataset));
  values->interleaved &= dataset->holds != HDF5_COMPOUND;
  values->are_floats =
      dataset->holds == HDF5_REALS && dataset->item_bytes <= sizeof(float) && !values->interleaved;
  uint64_t needed = (values->shared ? 1 : count) << values->interleaved;
  if (dataset->columns != 1 || dataset->rows < needed ||
      (matrix->sources && !matrix->has_shape && dataset->rows > needed))
    return FILE_FAIL(file, "%s is %" PRIu64 " x %" PRIu64 ", not a list of %" PRIu64 " values",
                     matrix->values, dataset->rows, dataset->columns, needed);
  if (values->shared)
    TRY(read_stored_values(values, 0, 1, &values->shared_weight));
  values->present = !values->shared || values->shared_weight != 1;
  return SPATE_OK;
}

spate_status matrix_values_read(const struct matrix_values *values, uint64_t first, uint64_t count,
                                double *weights) {
  if (!values->shared)
    return read_stored_values(values, first, count, weights);
  for (uint64_t i = 0; i < count; i++)
    weights[i] = values->shared_weight;
  return SPATE_OK;
}

spate_status matrix_values_read_words(const struct matrix_values *values, uint64_t first,
                                      uint64_t count, struct weights weights) {
  if (!weights.upper)
    return SPATE_OK;
  if (values->are_floats && !values->shared && !weights.lower)
    return hdf5_read(&values->dataset, first, count, HDF5_F32, weights.upper);
  SCOPED_POOL(scratch);
  double *piece = NULL;
  TRY(HOST_RESIZE(&scratch, piece, min_u64(count, VALUES_PER_READ)));
  for (uint64_t done = 0; done < count; done += VALUES_PER_READ) {
    uint64_t items = min_u64(VALUES_PER_READ, count - done);
    TRY(matrix_values_read(values, first + done, items, piece));
    put_weights(weights_from(weights, done), piece, items);
  }
  return SPATE_OK;
}
