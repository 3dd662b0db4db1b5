/* HDF5 datasets of sources and targets. Each rank reads an equal slab into an edge list. */
#include <inttypes.h>

#include "io/text/edge_parser.h"
#include "io/text/fields.h"
#include "io/text/numbers.h"
#include "src/import/numeric_ids.h"

enum { ENTRIES_PER_READ = 1 << 18 };

struct coordinates {
  const struct sparse_matrix *matrix;
  struct hdf5_dataset ends[2]; /* the same one twice, if it holds both */
  bool ends_are_rows;          /* of a dataset of 2 x m */
  struct hdf5_dataset kinds;
  struct matrix_values values;
  uint64_t entries;
};

static spate_status open_ends(struct hdf5_file *file, struct coordinates *from) {
  const struct sparse_matrix *matrix = from->matrix;
  struct hdf5_dataset *ends = from->ends;
  if (matrix->targets) {
    TRY(open_integer_list(file, matrix->sources, &ends[0]));
    from->entries = ends[0].rows;
    return open_integer_list(file, matrix->targets, &ends[1]);
  }
  TRY(hdf5_open_dataset(file, matrix->sources, &ends[0]));
  ends[1] = ends[0];
  if (ends[0].dimensions != 2 || (ends[0].rows != 2 && ends[0].columns != 2))
    return FAIL(SPATE_ERROR_INPUT,
                "%s: %s is %" PRIu64 " x %" PRIu64 ", not 2 x m or m x 2; name the targets too, as "
                "in --datasets SRC,DST",
                file->path, matrix->sources, ends[0].rows, ends[0].columns);
  from->ends_are_rows = ends[0].rows == 2;
  from->entries = from->ends_are_rows ? ends[0].columns : ends[0].rows;
  return SPATE_OK;
}

static spate_status check_length(const struct coordinates *from, const char *what, uint64_t count) {
  if (count == from->entries)
    return SPATE_OK;
  return FAIL(SPATE_ERROR_INPUT, "%s: %s has %" PRIu64 " entries, and %s has %" PRIu64,
              from->ends[0].file->path, from->matrix->sources, from->entries, what, count);
}

static spate_status open_datasets(struct hdf5_file *file, struct coordinates *from) {
  const struct sparse_matrix *matrix = from->matrix;
  TRY(open_ends(file, from));
  if (matrix->targets)
    TRY(check_length(from, matrix->targets, from->ends[1].rows));
  if (matrix->has_count)
    TRY(check_length(from, "its description", matrix->count));
  if (matrix->kinds) {
    TRY(open_integer_list(file, matrix->kinds, &from->kinds));
    TRY(check_length(from, matrix->kinds, from->kinds.rows));
  }
  return matrix_values_open(file, matrix, from->entries, &from->values);
}

static spate_status read_end(const struct coordinates *from, uint64_t end, uint64_t first,
                             uint64_t count, int64_t *ids) {
  const struct sparse_matrix *matrix = from->matrix;
  const struct hdf5_dataset *dataset = &from->ends[end];
  struct hdf5_block block = {first, count, matrix->targets ? 0 : end, 1};
  if (from->ends_are_rows)
    block = (struct hdf5_block){end, 1, first, count};
  TRY(hdf5_read_block(dataset, block, HDF5_I64, ids));
  if (!matrix->has_shape && !matrix->populations[0])
    return SPATE_OK;
  uint64_t bound = matrix->has_shape ? matrix->rows : 1ULL << 62;
  for (uint64_t i = 0; i < count; i++) {
    if ((uint64_t)ids[i] >= bound)
      return FAIL(SPATE_ERROR_INPUT,
                  "%s: entry %" PRIu64 " of %s is %" PRId64 ", which is out of range for %" PRIu64
                  " vertices",
                  dataset->file->path, first + i, dataset->name, ids[i], bound);
    if (matrix->populations[0])
      ids[i] = 2 * ids[i] + (int64_t)end;
  }
  return SPATE_OK;
}

static spate_status read_entries(const struct coordinates *from, uint64_t first, uint64_t count,
                                 struct edge_list *list) {
  SCOPED_POOL(scratch);
  int64_t *sources;
  int64_t *targets;
  int64_t *kinds;
  float *weights;
  TRY(HOST_ARRAY(&scratch, sources, count));
  TRY(HOST_ARRAY(&scratch, targets, count));
  TRY(HOST_ARRAY(&scratch, kinds, count));
  TRY(HOST_ARRAY(&scratch, weights, count));
  TRY(read_end(from, 0, first, count, sources));
  TRY(read_end(from, 1, first, count, targets));
  if (list->has_kinds)
    TRY(hdf5_read(&from->kinds, first, count, HDF5_I64, kinds));
  if (list->has_weights)
    TRY(matrix_values_read(&from->values, first, count, weights));
  uint32_t relation = 0;
  char digits[TSV_INTEGER_BYTES];
  for (uint64_t i = 0; i < count; i++) {
    if (list->has_kinds && (i == 0 || kinds[i] != kinds[i - 1]))
      TRY(edge_list_relation(list, integer_text(digits, kinds[i]), &relation));
    TRY(edge_list_add(list, sources[i], targets[i], relation, weights[i]));
  }
  return SPATE_OK;
}

/* Node 7 of the population A is the vertex A:7. */
static spate_status name_by_population(spate_graph *graph, const struct sparse_matrix *matrix,
                                       uint32_t vertices) {
  struct team *team = &graph->context->team;
  struct share own = team_share(team, vertices);
  struct string_table names = {0};
  for (uint64_t vertex = own.first; vertex < own.first + own.count; vertex++) {
    int64_t id = held_number(&graph->ids, vertex);
    char name[256] = "";
    text_append(name, sizeof name, "%.200s:%" PRId64, matrix->populations[id % 2], id / 2);
    TRY(string_table_add(&names, &graph->pool, whole_text(name)));
  }
  return vertex_ids_adopt_names(&graph->ids, team, &graph->pool, &names, vertices);
}

spate_status open_coordinates(const struct opening *opening, const struct sparse_matrix *matrix) {
  spate_graph *graph = opening->graph;
  struct team *team = opening->team;
  struct coordinates from = {.matrix = matrix};
  TRY(open_datasets(&graph->file, &from));
  struct edge_list list = {&graph->pool, matrix->kinds != NULL, from.values.present};
  if (opening->options.vertices && team->rank == 0)
    TRY(parse_vertex_file(team, opening->options.vertices,
                          &(struct text_layout){.separator = BLANKS, .expects_numbers = true},
                          &list));
  if (list.has_names)
    return FAIL(SPATE_ERROR_INPUT, "%s lists names, and the vertices of %s are integers",
                opening->options.vertices, opening->name);
  struct share own = team_share(team, from.entries);
  TRY(edge_list_reserve(&list, own.count));
  for (uint64_t done = 0; done < own.count; done += ENTRIES_PER_READ)
    TRY(read_entries(&from, own.first + done, min_u64(ENTRIES_PER_READ, own.count - done), &list));

  uint32_t vertices = (uint32_t)matrix->rows;
  if (!matrix->has_shape)
    TRY(number_vertices(opening, &list, &vertices));
  if (matrix->populations[0])
    TRY(name_by_population(graph, matrix, vertices));
  return adopt_edge_list(opening, &list, vertices,
                         matrix->is_triangle ? EDGES_MIRRORED : EDGES_DIRECTED);
}
