/* How each tool lays a sparse matrix out in an HDF5 group. */
#include <jansson.h>

#include "io/hdf5/sparse_matrix.h"
#include "io/hdf5/versions.h"

spate_status sparse_matrix_member(struct hdf5_file *file, const char *group, struct text name,
                                  const char **path) {
  char joined[PATH_MAX] = "";
  if (strcmp(group, "/") != 0 && (name.length == 0 || name.start[0] != '/'))
    text_append(joined, sizeof joined, "%s/", group);
  text_append(joined, sizeof joined, "%.*s", (int)min_u64(name.length, PATH_MAX), name.start);
  return text_copy(&file->pool, whole_text(joined), path);
}

static spate_status member(struct hdf5_file *file, const struct sparse_matrix *matrix,
                           const char *name, const char **path) {
  return sparse_matrix_member(file, matrix->group, whole_text(name), path);
}

static bool has_member(const struct hdf5_file *file, const struct sparse_matrix *matrix,
                       const char *name) {
  char path[PATH_MAX] = "";
  text_append(path, sizeof path, "%s/%s", matrix->group, name);
  return hdf5_has_dataset(file, path);
}

static spate_status optional_member(struct hdf5_file *file, const struct sparse_matrix *matrix,
                                    const char *name, const char **path) {
  return has_member(file, matrix, name) ? member(file, matrix, name, path) : SPATE_OK;
}

static struct text json_text_at(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return whole_text(text ? text : "");
}

static bool json_count(const json_t *value, uint64_t *count) {
  *count = (uint64_t)json_integer_value(value);
  return json_is_integer(value) && json_integer_value(value) >= 0;
}

static spate_status read_binsparse_keys(struct hdf5_file *file, const json_t *keys,
                                        struct sparse_matrix *matrix) {
  struct text format = json_text_at(keys, "format");
  struct text structure = json_text_at(keys, "structure");
  const json_t *shape = json_object_get(keys, "shape");
  if (!text_is_any(format, "CSR|CSC|DCSR|DCSC|COO|COOR|COOC"))
    return FILE_FAIL(file, "%s has the Binsparse format '%.*s', which is no sparse matrix",
                     matrix->group, QUOTED(format));
  if (!json_count(json_array_get(shape, 0), &matrix->rows) ||
      !json_count(json_array_get(shape, 1), &matrix->columns))
    return FILE_FAIL(file, "the Binsparse description of %s has no valid shape", matrix->group);
  matrix->has_count = json_count(json_object_get(keys, "number_of_stored_values"), &matrix->count);
  matrix->is_triangle = text_is_any(structure, "symmetric_lower|symmetric_upper|hermitian_lower|"
                                               "hermitian_upper|skew_symmetric_lower|"
                                               "skew_symmetric_upper");
  if (!matrix->is_triangle && structure.length > 0 && !text_is(structure, "general"))
    return FILE_FAIL(file, "%s has the unknown Binsparse structure '%.*s'", matrix->group,
                     QUOTED(structure));
  const char *type = json_text_at(json_object_get(keys, "data_types"), "values").start;
  matrix->values_are_shared = strstr(type, "iso[") != NULL;
  matrix->values_are_interleaved = strstr(type, "complex[") != NULL;
  matrix->by_column = text_is_any(format, "CSC|DCSC|COOC");
  TRY(optional_member(file, matrix, "values", &matrix->values));
  if (text_is_any(format, "COO|COOR|COOC")) {
    TRY(member(file, matrix, matrix->by_column ? "indices_1" : "indices_0", &matrix->sources));
    return member(file, matrix, matrix->by_column ? "indices_0" : "indices_1", &matrix->targets);
  }
  if (text_is_any(format, "DCSR|DCSC"))
    TRY(member(file, matrix, "indices_0", &matrix->majors));
  TRY(member(file, matrix, "pointers_to_1", &matrix->pointers));
  return member(file, matrix, "indices_1", &matrix->indices);
}

static spate_status describe_binsparse(struct hdf5_file *file, struct sparse_matrix *matrix) {
  matrix->is_ours =
      strcmp(matrix->group, "/") == 0 && hdf5_has_attribute(file, "/", GRAPH_VERSION_NAME);
  matrix->format = matrix->is_ours ? "spate" : "binsparse";
  const char *text;
  TRY(hdf5_get_text(file, matrix->group, "binsparse", &text));
  json_error_t error;
  json_t *root = json_loads(text, 0, &error);
  if (!root)
    return FILE_FAIL(file, "the attribute 'binsparse' of %s is not JSON: %s", matrix->group,
                     error.text);
  spate_status status = read_binsparse_keys(file, json_object_get(root, "binsparse"), matrix);
  json_decref(root);
  return status;
}

/* A graph of cells is named by /obs, and one of genes by /var. */
static spate_status find_anndata_names(struct hdf5_file *file, struct sparse_matrix *matrix) {
  const char *frame = strncmp(matrix->group, "varp/", 5) == 0 ? "var" : "obs";
  if (*frame == 'o' && strncmp(matrix->group, "obsp/", 5) != 0 &&
      strncmp(matrix->group, "uns/neighbors/", 14) != 0)
    return SPATE_OK;
  if (hdf5_has_dataset(file, frame))
    matrix->names = frame;
  if (!hdf5_has_attribute(file, frame, "_index"))
    return SPATE_OK;
  const char *index;
  TRY(hdf5_get_text(file, frame, "_index", &index));
  TRY(sparse_matrix_member(file, frame, whole_text(index), &matrix->names));
  const char *nullable;
  TRY(sparse_matrix_member(file, matrix->names, whole_text("values"), &nullable));
  if (hdf5_has_dataset(file, nullable))
    matrix->names = nullable;
  return SPATE_OK;
}

static spate_status describe_scipy(struct hdf5_file *file, struct sparse_matrix *matrix) {
  const char *group = matrix->group;
  bool is_old = hdf5_has_attribute(file, group, "h5sparse_format");
  const char *encoding = "csc";
  uint64_t shape[2];
  if (has_member(file, matrix, "shape")) {
    const char *path;
    uint64_t *stored;
    matrix->format = "10x";
    TRY(member(file, matrix, "shape", &path));
    TRY(hdf5_read_array(file, path, HDF5_U64, 2, &file->pool, (void *)&stored));
    memcpy(shape, stored, sizeof shape);
  } else {
    matrix->format = "anndata";
    TRY(hdf5_get_text(file, group, is_old ? "h5sparse_format" : "encoding-type", &encoding));
    TRY(hdf5_get_numbers(file, group, is_old ? "h5sparse_shape" : "shape", HDF5_U64, shape, 2));
    TRY(find_anndata_names(file, matrix));
  }
  if (!text_is_any(whole_text(encoding), "csr|csc|csr_matrix|csc_matrix"))
    return FILE_FAIL(file, "%s has the unknown encoding '%s'", group, encoding);
  matrix->rows = shape[0];
  matrix->columns = shape[1];
  matrix->by_column = text_is_any(whole_text(encoding), "csc|csc_matrix");
  TRY(member(file, matrix, "indptr", &matrix->pointers));
  TRY(member(file, matrix, "indices", &matrix->indices));
  return optional_member(file, matrix, "data", &matrix->values);
}

static spate_status describe_matlab(struct hdf5_file *file, struct sparse_matrix *matrix) {
  matrix->format = "matlab";
  matrix->by_column = true;
  struct hdf5_dataset pointers;
  TRY(hdf5_get_numbers(file, matrix->group, "MATLAB_sparse", HDF5_U64, &matrix->rows, 1));
  TRY(member(file, matrix, "jc", &matrix->pointers));
  TRY(hdf5_open_dataset(file, matrix->pointers, &pointers));
  matrix->columns = max_u64(pointers.rows, 1) - 1;
  TRY(optional_member(file, matrix, "ir", &matrix->indices));
  return optional_member(file, matrix, "data", &matrix->values);
}

spate_status sparse_matrix_note_populations(struct hdf5_file *file, struct sparse_matrix *matrix) {
  const char *ends[] = {matrix->sources, matrix->targets};
  const char *populations[2];
  for (int end = 0; end < 2; end++) {
    if (!ends[end] || !hdf5_has_attribute(file, ends[end], "node_population"))
      return SPATE_OK;
    TRY(hdf5_get_text(file, ends[end], "node_population", &populations[end]));
  }
  if (strcmp(populations[0], populations[1]) != 0)
    memcpy((void *)matrix->populations, (void *)populations, sizeof populations);
  return SPATE_OK;
}

static spate_status describe_sonata(struct hdf5_file *file, struct sparse_matrix *matrix) {
  matrix->format = "sonata";
  matrix->has_shape = false;
  TRY(member(file, matrix, "source_node_id", &matrix->sources));
  TRY(member(file, matrix, "target_node_id", &matrix->targets));
  TRY(optional_member(file, matrix, "edge_type_id", &matrix->kinds));
  return sparse_matrix_note_populations(file, matrix);
}

static spate_status describe_loom(struct hdf5_file *file, struct sparse_matrix *matrix) {
  matrix->format = "loom";
  struct hdf5_dataset main;
  TRY(hdf5_open_dataset(file, "matrix", &main));
  matrix->rows = matrix->columns = matrix->group[0] == 'c' ? main.columns : main.rows;
  TRY(member(file, matrix, "a", &matrix->sources));
  TRY(member(file, matrix, "b", &matrix->targets));
  return optional_member(file, matrix, "w", &matrix->values);
}

spate_status sparse_matrix_describe(struct hdf5_file *file, const char *group,
                                    struct sparse_matrix *matrix) {
  *matrix = (struct sparse_matrix){.group = group, .has_shape = true};
  if (hdf5_has_attribute(file, group, "binsparse"))
    return describe_binsparse(file, matrix);
  if (hdf5_has_attribute(file, group, "MATLAB_sparse"))
    return describe_matlab(file, matrix);
  if (has_member(file, matrix, "indptr") && has_member(file, matrix, "indices"))
    return describe_scipy(file, matrix);
  if (has_member(file, matrix, "source_node_id"))
    return describe_sonata(file, matrix);
  if ((strncmp(group, "col_graphs/", 11) == 0 || strncmp(group, "row_graphs/", 11) == 0) &&
      has_member(file, matrix, "a"))
    return describe_loom(file, matrix);
  return SPATE_OK;
}
