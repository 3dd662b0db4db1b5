/* Our HDF5 results as lists of vertices. Rows count by their ids, as those of a TSV table do, so a
 * result may come from another graph. */
#include <math.h>

#include "io/hdf5/dataset.h"
#include "io/hdf5/versions.h"
#include "io/table/numbers.h"
#include "src/graph/vertex_list.h"

struct result_list {
  struct vertex_list *list;
  struct result_rows result;
  uint64_t rows;
  struct hdf5_dataset reach; /* negative or infinite where unreached */
  const char *names;
  struct hdf5_dataset numbers; /* with neither, the ids are the rows' own numbers */
};

static bool has_column(const void *file, const char *name) {
  return hdf5_has_dataset(file, name) || hdf5_has_group(file, name);
}

static bool is_graph_file(const struct hdf5_file *file) {
  return hdf5_has_attribute(file, "/", GRAPH_VERSION_NAME);
}

/* A table with a row for each vertex has its ids as a graph file does. */
static const char *find_ids(const struct hdf5_file *file, const char *column) {
  const char *const names[] = {"vertex_names", "vertex_ids", column};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (has_column(file, names[i]))
      return names[i];
  return NULL;
}

static spate_status find_columns(struct hdf5_file *file, struct result_list *job) {
  const char *ids = find_ids(file, job->result.ids);
  const char *reach = job->result.reach ? job->result.reach->name : NULL;
  bool is_graph = is_graph_file(file);
  TRY(is_graph ? hdf5_check_version(file, GRAPH_VERSION_NAME, GRAPH_VERSION)
               : hdf5_check_version(file, RESULT_VERSION_NAME, RESULT_VERSION));
  if (!ids && is_graph)
    reach = "pointers_to_1";
  else if (!ids && !reach) /* any column gives the number of rows */
    TRY(hdf5_first_name(file, &reach));
  if (reach)
    TRY(hdf5_open_dataset(file, reach, &job->reach));
  job->reach.rows -= is_graph && job->reach.rows; /* the offsets have one more */
  job->rows = job->reach.rows;
  if (ids && hdf5_has_group(file, ids)) {
    job->names = ids;
    TRY(hdf5_count_strings(file, ids, &job->rows));
  } else if (ids) {
    TRY(hdf5_open_dataset(file, ids, &job->numbers));
    job->rows = job->numbers.rows;
  }
  if ((reach && job->reach.rows != job->rows) || job->reach.columns > 1 || job->numbers.columns > 1)
    return FILE_FAIL(file, "its columns are not lists of one length");
  return SPATE_OK;
}

static spate_status read_reached(struct hdf5_file *file, const struct result_list *job,
                                 struct share rows, struct pool *pool, struct string_table *ids) {
  SCOPED_POOL(scratch);
  double *reach;
  int64_t *numbers;
  struct string_table names = {0};
  TRY(HOST_ARRAY(&scratch, reach, rows.count));
  TRY(HOST_ARRAY(&scratch, numbers, rows.count));
  if (job->result.reach)
    TRY(hdf5_read(&job->reach, rows.first, rows.count, HDF5_F64, reach));
  if (job->numbers.file)
    TRY(hdf5_read(&job->numbers, rows.first, rows.count, HDF5_I64, numbers));
  if (job->names)
    TRY(hdf5_read_some_strings(file, job->names, rows, &scratch, &names));
  for (uint64_t i = 0; i < rows.count; i++) {
    char digits[TSV_INTEGER_BYTES];
    int64_t number = job->numbers.file ? numbers[i] : (int64_t)(rows.first + i);
    if (reach[i] >= 0 && isfinite(reach[i]))
      TRY(string_table_add(
          ids, pool, job->names ? string_table_get(&names, i) : integer_text(digits, number)));
  }
  return SPATE_OK;
}

static spate_status read_batch(struct hdf5_file *file, const struct result_list *job,
                               uint64_t first) {
  SCOPED_POOL(scratch);
  spate_graph *graph = job->list->graph;
  struct share rows = {first, min_u64(job->rows - first, LIST_ROWS_PER_BATCH)};
  struct string_table ids = {0};
  if (file->team->rank == 0)
    TRY(read_reached(file, job, rows, &scratch, &ids));
  uint32_t *found;
  TRY(HOST_ARRAY(&scratch, found, ids.count));
  TRY(graph_look_up(graph, &ids, found));
  for (uint64_t i = 0; i < ids.count; i++) {
    if (found[i] == NO_VERTEX) {
      (void)graph_fail_as_unknown(graph, string_table_get(&ids, i));
      return FILE_FAIL(file, "%s", spate_error_message());
    }
    TRY(vertex_list_add(job->list, found[i]));
  }
  /* Peers with nothing to look up would otherwise wait for all batches at once. */
  return team_agree(file->team, SPATE_OK);
}

static spate_status read_rows(struct hdf5_file *file, struct vertex_list *list,
                              struct result_rows result) {
  struct result_list job = {list, result};
  TRY(find_columns(file, &job));
  for (uint64_t first = 0; first < job.rows; first += LIST_ROWS_PER_BATCH)
    TRY(read_batch(file, &job, first));
  return SPATE_OK;
}

spate_status vertex_list_read_result(struct hdf5_file *file, void *user) {
  struct vertex_list *list = user;
  list->has_both_ends = list->end && has_column(file, "source") && has_column(file, "target");
  if (list->takes_all && is_graph_file(file))
    return read_rows(file, list, (struct result_rows){"vertex"});
  if (!hdf5_has_attribute(file, "/", RESULT_VERSION_NAME))
    return FAIL(SPATE_ERROR_INPUT,
                "%s is an HDF5 file, but no result of a search; give one of those, or text with "
                "an id on each line",
                file->path);
  if (!list->has_both_ends)
    return read_rows(file, list, result_rows_of(has_column, file));
  TRY(read_rows(file, list, (struct result_rows){list->end->name}));
  return list->takes_all ? read_rows(file, list, (struct result_rows){"target"}) : SPATE_OK;
}

spate_status pair_list_read_routes(struct hdf5_file *file, void *user) {
  struct vertex_list *ends = user;
  if (!hdf5_has_attribute(file, "/", RESULT_VERSION_NAME) || !has_column(file, "source") ||
      !has_column(file, "target"))
    return FAIL(SPATE_ERROR_INPUT,
                "%s is an HDF5 file, but no result of routes; give one of those, or text with a "
                "source and a target on each line",
                file->path);
  struct hdf5_dataset distances = {0};
  if (hdf5_has_dataset(file, "distance"))
    TRY(hdf5_open_dataset(file, "distance", &distances));
  if (distances.columns > 1)
    return FILE_FAIL(file, "it is a matrix, and lists no pairs; one that is written as TSV does");
  TRY(read_rows(file, &ends[0], (struct result_rows){"source"}));
  TRY(read_rows(file, &ends[1], (struct result_rows){"target"}));
  return ends[0].count == ends[1].count
             ? SPATE_OK
             : FILE_FAIL(file, "its columns are not lists of one length");
}
