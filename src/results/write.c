/* Writing a searcher's latest result. */
#include "partition/ranks/device_arrays.h"
#include "src/results/row_table.h"
#include "src/results/vertex_table.h"
#include "src/traverse/searcher.h"

static struct vertex_table own_slab(const spate_searcher *searcher) {
  struct share own = team_share(searcher_team(searcher), searcher->info.vertices);
  return (struct vertex_table){.first_vertex = (uint32_t)own.first,
                               .vertices = (uint32_t)own.count};
}

static spate_status write_tree(spate_searcher *searcher, const char *path, bool reached_only) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  struct vertex_table table = own_slab(searcher);
  uint64_t count = table.vertices;
  uint32_t *values; /* the depths, then the parents */
  TRY(export_tree(searcher));
  TRY(DEVICE_ARRAY(device, &scratch, values, 2 * count));
  FOR_EACH(device, split_visits, count, searcher->stored + table.first_vertex, values,
           values + count);
  TRY(device_bring_to_host(device, &scratch, &values, 2 * count * sizeof *values));
  const struct vertex_column columns[] = {{"depth", values}, {"parent", values + count, true}};
  table.columns = columns;
  table.column_count = COUNT_OF(columns);
  table.skip_none = reached_only;
  return vertex_table_write(searcher->graph, &table, path);
}

static spate_status write_labels(spate_searcher *searcher, const char *path, bool reached_only) {
  SCOPED_POOL(scratch);
  struct vertex_table table = own_slab(searcher);
  uint32_t *labels;
  TRY(HOST_ARRAY(&scratch, labels, table.vertices));
  TRY(device_download(searcher->device, labels, searcher->answer.labels + table.first_vertex,
                      table.vertices * sizeof *labels));
  table.columns = &(struct vertex_column){"component", labels, true};
  table.column_count = 1;
  table.skip_none = reached_only;
  return vertex_table_write(searcher->graph, &table, path);
}

static spate_status write_each(spate_searcher *searcher, const char *path) {
  const spate_each_result *each = &searcher->answer.each;
  const struct row_column columns[] = {{"source", COLUMN_IDS, each->sources},
                                       {"reached", COLUMN_COUNTS, each->reached},
                                       {"max_depth", COLUMN_COUNTS, each->max_depths},
                                       {"depth_sum", COLUMN_COUNTS, each->depth_sums}};
  return row_table_write(
      &(struct row_table){searcher->graph, each->count, columns, COUNT_OF(columns)}, path);
}

static spate_status write_path(spate_searcher *searcher, const char *path) {
  SCOPED_POOL(scratch);
  const spate_path_result *found = &searcher->answer.path;
  const struct edge_source *edges = &searcher->graph->edges;
  uint64_t rows = (uint64_t)(found->length + 1);
  uint64_t *steps;
  TRY(HOST_ARRAY(&scratch, steps, rows));
  for (uint64_t step = 0; step < rows; step++)
    steps[step] = step;
  struct row_column columns[4] = {{"step", COLUMN_COUNTS, steps},
                                  {"vertex", COLUMN_IDS, found->vertices}};
  int count = 2;
  if (edges->has_kinds)
    columns[count++] = (struct row_column){"kinds", COLUMN_KINDS, found->kinds};
  if (edges->has_weights)
    columns[count++] = (struct row_column){"weight", COLUMN_WEIGHTS, found->weights};
  return row_table_write(&(struct row_table){searcher->graph, rows, columns, count}, path);
}

static spate_status write_answer(spate_searcher *searcher, const char *path,
                                 const spate_write_options *given) {
  spate_write_options options;
  TRY(options_adopt(&options, sizeof options, given));
  switch (searcher->answer.kind) {
  case TREE_ANSWER:
    return write_tree(searcher, path, options.reached_only);
  case COMPONENTS_ANSWER:
    return write_labels(searcher, path, options.reached_only);
  case EACH_ANSWER:
    return write_each(searcher, path);
  case PATH_ANSWER:
    return write_path(searcher, path);
  case NO_ANSWER:
    break;
  }
  return FAIL(SPATE_ERROR_INPUT, "the searcher has no result to write to %s", path);
}

spate_status spate_searcher_write(spate_searcher *searcher, const char *path,
                                  const spate_write_options *options) {
  ENTER_CONTEXT(searcher->context);
  TRY(spate_check_output(searcher->context, path, SPATE_OUTPUT_TABLE));
  return team_finish(searcher_team(searcher), write_answer(searcher, path, options));
}
