/* HDF5 datasets of sources and targets. Each rank takes an equal slab of the entries, and reads it
 * again in every sweep. Ids that are no stored indices are translated each time.
 *
 * A lone rank holds the entries if that would be slow, as it is for ids that are compressed or lie
 * far apart. */
#include <inttypes.h>

#include "io/hdf5/coordinate_lists.h"
#include "io/table/numbers.h"
#include "io/text/edge_parser.h"
#include "src/ids/numeric_ids.h"
#include "src/import/matrix_weights.h"
#include "src/import/scatter.h"

enum { ENTRIES_PER_READ = 1 << 16, RECENT_KINDS = 1 << 13 };

/* Lives in the graph's pool. */
struct coordinates {
  struct team *team;
  struct sparse_matrix matrix;
  struct coordinate_lists lists;
  bool picks_relations;
  struct matrix_weights weights;
  struct share own;

  struct id_map map;                /* unless the matrix has a shape */
  struct vertex_ids population_ids; /* for the map, if the graph's own ids are names */
  /* Its lone vertices are those of --vertices, and it has an edge for each relation. */
  struct edge_list list;
  struct recent_kind {
    bool is_set;
    int64_t number;
    uint32_t place;
  } recent_kinds[RECENT_KINDS];
};

static spate_status fail_as_changed(const struct coordinates *from) {
  return FAIL(SPATE_ERROR_INPUT, INPUT_CHANGED, from->lists.ends[0].file->path);
}

/* Collective. */
static spate_status read_indices(const struct coordinates *from, uint64_t end, uint64_t first,
                                 uint64_t count, int64_t *ids, uint32_t *indices) {
  if (count > 0)
    TRY(coordinate_lists_read_end(&from->lists, end, first, count, ids));
  if (from->matrix.has_shape) {
    for (uint64_t i = 0; i < count; i++)
      indices[i] = (uint32_t)ids[i];
    return SPATE_OK;
  }
  TRY(id_map_translate(&from->map, ids, count, indices));
  uint32_t unknown = 0;
  for (uint64_t i = 0; i < count; i++)
    unknown |= indices[i] == NO_VERTEX;
  return unknown ? fail_as_changed(from) : SPATE_OK;
}

/* Gives each entry's place among this rank's relations, and adds those that are new. */
static spate_status read_relations(struct coordinates *from, uint64_t first, uint64_t count,
                                   int64_t *numbers, uint32_t *places) {
  TRY(coordinate_lists_read_kinds(&from->lists, first, count, numbers));
  for (uint64_t i = 0; i < count; i++) {
    struct recent_kind *recent = &from->recent_kinds[(uint64_t)numbers[i] % RECENT_KINDS];
    char digits[TSV_INTEGER_BYTES];
    if (!recent->is_set || recent->number != numbers[i])
      TRY(edge_list_relation(&from->list, integer_text(digits, numbers[i]), &recent->place));
    recent->is_set = true;
    recent->number = numbers[i];
    places[i] = recent->place;
  }
  return SPATE_OK;
}

static spate_status read_kinds(struct coordinates *from, uint64_t first, uint64_t count,
                               int64_t *numbers, uint32_t *kinds) {
  TRY(read_relations(from, first, count, numbers, kinds));
  if (from->list.relations.count > from->list.edges.count)
    return fail_as_changed(from);
  for (uint64_t i = 0; i < count; i++)
    kinds[i] = from->list.relations_of[kinds[i]];
  return SPATE_OK;
}

static spate_status read_entries(void *state, uint64_t first, const struct edge_batch *batch) {
  SCOPED_POOL(scratch);
  struct coordinates *from = state;
  uint64_t entry = from->own.first + first;
  uint64_t most = batch->count;
  if (!from->matrix.has_shape && id_map_asks_peers(&from->map))
    TRY(team_max(from->team, &most));
  int64_t *numbers = NULL;
  TRY(HOST_RESIZE(&scratch, numbers, min_u64(most, ENTRIES_PER_READ)));
  uint32_t *spare_kinds = NULL;
  if (from->picks_relations)
    TRY(HOST_RESIZE(&scratch, spare_kinds, min_u64(most, ENTRIES_PER_READ)));
  for (uint64_t piece = 0; piece < most; piece += ENTRIES_PER_READ) {
    uint64_t done = min_u64(piece, batch->count);
    uint64_t count = min_u64(batch->count - done, ENTRIES_PER_READ);
    TRY(read_indices(from, 0, entry + done, count, numbers, batch->sources + done));
    TRY(read_indices(from, 1, entry + done, count, numbers, batch->targets + done));
    uint32_t *kinds = batch->kinds ? batch->kinds + done : spare_kinds;
    if (kinds && count > 0)
      TRY(read_kinds(from, entry + done, count, numbers, kinds));
    for (uint64_t i = 0; from->picks_relations && kinds && i < count; i++)
      if (kinds[i] == LEFT_OUT)
        batch->sources[done + i] = NO_VERTEX;
  }
  return batch->count ? matrix_weights_apply(&from->weights, entry, batch) : SPATE_OK;
}

static spate_status scan_kinds(const struct opening *opening, struct coordinates *from) {
  SCOPED_POOL(scratch);
  int64_t *numbers;
  uint32_t *places;
  TRY(HOST_ARRAY(&scratch, numbers, ENTRIES_PER_READ));
  TRY(HOST_ARRAY(&scratch, places, ENTRIES_PER_READ));
  for (uint64_t done = 0; done < from->own.count; done += ENTRIES_PER_READ) {
    TRY(read_relations(from, from->own.first + done,
                       min_u64(from->own.count - done, ENTRIES_PER_READ), numbers, places));
    TRY(check_relation_count(opening->name, from->list.relations.count));
  }
  from->list.has_kinds = true;
  for (uint32_t place = 0; place < from->list.relations.count; place++)
    TRY(edge_list_add(&from->list, 0, 0, place, 0));
  TRY(assign_kinds(opening, &from->list));
  spate_graph_info *info = &opening->graph->info;
  from->picks_relations = info->relations_picked;
  opening->graph->edges.has_kinds = info->kind_count > 0;
  for (uint64_t done = 0; from->picks_relations && done < from->own.count;
       done += ENTRIES_PER_READ) {
    uint64_t count = min_u64(from->own.count - done, ENTRIES_PER_READ);
    TRY(read_kinds(from, from->own.first + done, count, numbers, places));
    for (uint64_t i = 0; i < count; i++)
      info->dropped += places[i] == LEFT_OUT;
  }
  return SPATE_OK;
}

struct vertex_file {
  const struct opening *opening;
  struct edge_list *list;
};

static spate_status parse_vertices(void *user) {
  const struct vertex_file *file = user;
  return parse_vertex_file(file->opening->team, file->opening->options.vertices,
                           &(struct text_layout){.shape.expects_numbers = true}, file->list);
}

static spate_status read_lone_vertices(const struct opening *opening, struct edge_list *list) {
  struct scatter scatter = scatter_for(opening->team, list);
  TRY(scatter_run(&scatter, parse_vertices, &(struct vertex_file){opening, list}));
  TRY(scatter_hand_over(&scatter));
  if (list->has_names)
    return FAIL(SPATE_ERROR_INPUT, "%s lists names, and the vertices of %s are integers",
                opening->options.vertices, opening->name);
  return SPATE_OK;
}

/* Node 7 of the population A is the vertex A:7. */
static spate_status name_by_population(spate_graph *graph, const struct coordinates *from) {
  struct share own = team_share(from->team, from->map.count);
  struct string_table names = {0};
  for (uint64_t vertex = own.first; vertex < own.first + own.count; vertex++) {
    int64_t id = held_number(&from->population_ids, vertex);
    char name[256] = "";
    text_append(name, sizeof name, "%.200s:%" PRId64, from->matrix.populations[id % 2], id / 2);
    TRY(string_table_add(&names, &graph->pool, whole_text(name)));
  }
  return vertex_ids_adopt_names(&graph->ids, from->team, &graph->pool, &names, from->map.count);
}

static spate_status read_run(void *state, int run, uint64_t first, uint64_t count, int64_t *ids) {
  const struct coordinates *from = state;
  if (run != LONE_RUN)
    return coordinate_lists_read_end(&from->lists, (uint64_t)run, from->own.first + first, count,
                                     ids);
  id_pairs_copy(&from->list.lone, 0, first, count, ids);
  return SPATE_OK;
}

static spate_status scan_ids(const struct opening *opening, struct coordinates *from) {
  spate_graph *graph = opening->graph;
  bool has_populations = from->matrix.populations[0] != NULL;
  const struct id_runs runs = {
      {from->own.count, from->own.count, from->list.lone.count}, read_run, from};
  TRY(id_map_make(graph, &runs, has_populations ? &from->population_ids : &graph->ids, &graph->pool,
                  &from->map));
  id_pairs_free(&from->list.lone, &graph->pool);
  return has_populations ? name_by_population(graph, from) : SPATE_OK;
}

static spate_status is_worth_holding(const struct coordinates *from, bool *holds) {
  SCOPED_POOL(scratch);
  *holds = false;
  if (from->team->size > 1 || from->matrix.has_shape)
    return SPATE_OK;
  struct id_piece sample = {.count = min_u64(from->lists.entries, ENTRIES_PER_READ)};
  TRY(HOST_ARRAY(&scratch, sample.ids, sample.count));
  TRY(coordinate_lists_read_end(&from->lists, 0, 0, sample.count, sample.ids));
  *holds = from->lists.ends[0].is_filtered || ids_lie_far_apart(&sample, 2 * from->lists.entries);
  return SPATE_OK;
}

static spate_status hold_piece(struct coordinates *from, uint64_t first, uint64_t count) {
  SCOPED_POOL(scratch);
  int64_t *sources;
  int64_t *targets;
  uint32_t *relations;
  double *weights;
  TRY(HOST_ARRAY(&scratch, sources, count));
  TRY(HOST_ARRAY(&scratch, targets, count));
  TRY(HOST_ARRAY(&scratch, relations, count));
  TRY(HOST_ARRAY(&scratch, weights, count));
  if (from->list.has_kinds)
    TRY(read_relations(from, first, count, sources, relations));
  if (from->list.has_weights)
    TRY(matrix_values_read(&from->weights.values, first, count, weights));
  TRY(coordinate_lists_read_end(&from->lists, 0, first, count, sources));
  TRY(coordinate_lists_read_end(&from->lists, 1, first, count, targets));
  for (uint64_t i = 0; i < count; i++)
    TRY(edge_list_add(&from->list, sources[i], targets[i], relations[i], weights[i]));
  return SPATE_OK;
}

static spate_status hold_entries(const struct opening *opening, struct coordinates *from) {
  spate_graph *graph = opening->graph;
  from->list.has_kinds = from->matrix.kinds != NULL;
  from->list.has_weights = from->weights.values.present;

  TRY(edge_list_reserve(&from->list, from->lists.entries));
  for (uint64_t done = 0; done < from->lists.entries; done += ENTRIES_PER_READ)
    TRY(hold_piece(from, done, min_u64(from->lists.entries - done, ENTRIES_PER_READ)));
  uint32_t vertices;
  TRY(number_vertices(graph, &from->list, &vertices));
  if (from->matrix.populations[0]) {
    from->population_ids = graph->ids;
    from->map.count = vertices;
    TRY(name_by_population(graph, from));
  }
  return adopt_edge_list(opening, &from->list, vertices, EDGES_DIRECTED);
}

spate_status open_coordinates(const struct opening *opening, const struct sparse_matrix *matrix) {
  spate_graph *graph = opening->graph;
  struct coordinates *from;
  TRY(HOST_ARRAY(&graph->pool, from, 1));
  *from = (struct coordinates){opening->team, *matrix, .list.pool = &graph->pool};
  TRY(coordinate_lists_open(&graph->file, &from->matrix, &from->lists));
  TRY(matrix_values_open(&graph->file, matrix, from->lists.entries, &from->weights.values));
  from->own = team_share(opening->team, from->lists.entries);
  if (opening->options.vertices)
    TRY(read_lone_vertices(opening, &from->list));
  bool holds;
  TRY(is_worth_holding(from, &holds));
  if (holds)
    return hold_entries(opening, from);
  if (!matrix->has_shape)
    TRY(scan_ids(opening, from));
  graph->info.entries = from->lists.entries;
  graph->edges = (struct edge_source){
      .name = opening->name,
      .vertex_count = (uint32_t)(matrix->has_shape ? matrix->rows : from->map.count),
      .local_count = from->own.count,
      .symmetry = matrix->is_triangle ? EDGES_MIRRORED : EDGES_DIRECTED,
      .has_kinds = matrix->kinds != NULL,
      .has_weights = from->weights.values.present,
      .read = read_entries,
      .state = from,
  };
  if (matrix->kinds)
    TRY(scan_kinds(opening, from));
  return graph->edges.has_weights ? matrix_weights_scan(&from->weights, opening, from->own)
                                  : SPATE_OK;
}
