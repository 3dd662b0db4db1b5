#include "src/graph/derived.h"

#include "kernels/subgraph/pack.h"
#include "partition/ranks/device_arrays.h"

enum { EDGES_PER_THREAD = 1 << 14 };

static void inherit_weights(spate_graph *graph, const spate_graph *parent) {
  graph->info.rounded_weights = parent->info.rounded_weights;
  graph->lost_weights = parent->lost_weights;
  graph->float_weights = parent->float_weights;
}

static spate_status copy_optional(spate_graph *graph, const char *text, const char **copy) {
  return text ? text_copy(&graph->pool, whole_text(text), copy) : SPATE_OK;
}

spate_status derivation_start(struct derivation *derived, const spate_graph *parent,
                              const char *what, unsigned flags, spate_graph **graph) {
  TRY(graph_create(parent->context, graph));
  spate_graph *made = *graph;
  struct pool *pool = &made->pool;
  struct edge_batch *edges = &derived->edges;
  char name[ERROR_MESSAGE_BYTES] = "";
  *derived = (struct derivation){
      parent, made, flags & DERIVED_DIRECTED ? EDGES_DIRECTED : parent->edges.symmetry};
  TRACK_INPUTS(&made->inputs);
  TRY(inputs_inherit(&parent->inputs, false));
  text_append(name, sizeof name, "%s of %s", what, parent->edges.name);
  TRY(copy_optional(made, name, &made->edges.name));
  made->info.format = "derived";
  TRY(HOST_ARRAY(pool, edges->sources, 0));
  TRY(HOST_ARRAY(pool, edges->targets, 0));
  if (parent->edges.has_kinds && !(flags & DERIVED_WITHOUT_KINDS)) {
    TRY(HOST_ARRAY(pool, edges->kinds, 0));
    TRY(graph_name_kinds(made, parent->info.kind_names, parent->info.kind_count));
    if (parent->info.thresholds)
      graph_set_thresholds(made, parent->info.thresholds);
  }
  if (flags & DERIVED_WITHOUT_WEIGHTS)
    return SPATE_OK;
  inherit_weights(made, parent);
  if (parent->edges.has_weights)
    TRY(HOST_ARRAY(pool, edges->weights.upper, 0));
  if (parent->edges.has_weights && gives_wide_weights(&parent->edges))
    TRY(HOST_ARRAY(pool, edges->weights.lower, 0));
  for (size_t i = 0; i < COUNT_OF(made->unread); i++)
    TRY(copy_optional(made, parent->unread[i], &made->unread[i]));
  TRY(copy_optional(made, parent->weight_advice, &made->weight_advice));
  return copy_optional(made, parent->info.weight, &made->info.weight);
}

static spate_status resize(struct derivation *derived, uint64_t capacity) {
  struct edge_batch *edges = &derived->edges;
  uint32_t **arrays[] = {&edges->sources, &edges->targets, &edges->kinds, &edges->weights.upper,
                         &edges->weights.lower};
  for (size_t i = 0; i < COUNT_OF(arrays); i++)
    if (*arrays[i])
      TRY(pool_resize(&derived->graph->pool, (void *)arrays[i], capacity, sizeof(uint32_t),
                      "the edges that are kept"));
  derived->capacity = capacity;
  return SPATE_OK;
}

spate_status derivation_add(struct derivation *derived, uint64_t count, struct edge_batch *added) {
  struct edge_batch *edges = &derived->edges;
  uint64_t first = edges->count;
  if (first + count > derived->capacity)
    TRY(resize(derived, max_u64(first + count, first + first / 2)));
  edges->count += count;
  *added = (struct edge_batch){edges->sources + first, edges->targets + first,
                               edges->kinds ? edges->kinds + first : NULL,
                               weights_from(edges->weights, first), count};
  return SPATE_OK;
}

spate_status derivation_keep(struct derivation *derived, const struct edge_batch *batch) {
  SCOPED_POOL(scratch);
  struct device *device = &derived->graph->context->device;
  uint64_t runs = divide_up(batch->count, ENTRIES_PER_MARK);
  uint64_t *marks;
  uint64_t count;
  uint32_t *packed = NULL;
  struct edge_batch added;
  TRY(DEVICE_ZEROS(device, &scratch, marks, 2 * runs + 1));
  uint64_t *places = marks + runs;
  FOR_EACH(device, mark_edges, runs, .batch = *batch, .marks = marks, .counts = places);
  TRY(device_scan(device, places, runs, &count));
  TRY(derivation_add(derived, count, &added));
  if (device->is_gpu)
    TRY(DEVICE_ARRAY(device, &scratch, packed, count));
  const uint32_t *from[] = {BATCH_ARRAYS(*batch)};
  uint32_t *to[] = {BATCH_ARRAYS(added)};
  for (size_t i = 0; count && i < COUNT_OF(to); i++) {
    if (to[i])
      FOR_EACH(device, pack_edges, runs, .from = from[i], .marks = marks, .places = places,
               .to = packed ? packed : to[i]);
    if (to[i] && packed)
      TRY(device_download(device, to[i], packed, count * sizeof *packed));
  }
  return SPATE_OK;
}

/* Weights are wide only if one of the graph's own needs it. */
static spate_status narrow_weights(spate_graph *graph, struct edge_batch *edges) {
  const struct weights wide = edges->weights;
  uint64_t needs = 0;
  for (uint64_t i = 0; wide.lower && !needs && i < edges->count; i++)
    needs = needs_wide(weight_at(wide, i));
  TRY(team_max(&graph->context->team, &needs));
  if (needs || !wide.lower)
    return SPATE_OK;
  edges->weights.lower = NULL;
  for (uint64_t i = 0; i < edges->count; i++)
    put_weight(edges->weights, i, weight_at(wide, i));
  pool_free(&graph->pool, wide.lower);
  return SPATE_OK;
}

static spate_status inherit_ids(const struct derivation *derived,
                                const struct kept_vertices *kept) {
  SCOPED_POOL(scratch);
  spate_graph *graph = derived->graph;
  struct team *team = &graph->context->team;
  struct share slab = team_share(team, kept->count);
  stored_index *vertices;
  struct id_list ids;
  TRY(HOST_ARRAY(&scratch, vertices, slab.count));
  kept_vertices_list(kept, slab, vertices);
  TRY(vertex_ids_fetch(&derived->parent->ids, vertices, slab.count, &graph->pool, &ids));
  if (ids.numbers)
    return vertex_ids_adopt_numbers(&graph->ids, team, &graph->pool, ids.numbers, kept->count);
  return vertex_ids_adopt_names(&graph->ids, team, &graph->pool, &ids.names, kept->count);
}

spate_status derivation_finish(struct derivation *derived, const struct kept_vertices *vertices) {
  SCOPED_POOL(scratch);
  spate_graph *graph = derived->graph;
  struct edge_batch *edges = &derived->edges;
  uint32_t parents = derived->parent->edges.vertex_count;
  struct kept_vertices kept;
  TRY(resize(derived, edges->count));
  if (vertices)
    kept = *vertices;
  else
    TRY(kept_vertices_unite(
        &graph->context->team, parents,
        VERTEX_RUNS({edges->sources, edges->count}, {edges->targets, edges->count}), &scratch,
        &kept));
  uint64_t moved = kept.count < parents ? edges->count : 0;
#pragma omp parallel for if (moved > EDGES_PER_THREAD)
  for (uint64_t i = 0; i < moved; i++) {
    edges->sources[i] = kept_place(&kept, edges->sources[i]);
    edges->targets[i] = kept_place(&kept, edges->targets[i]);
  }
  TRY(narrow_weights(graph, edges));
  TRY(graph_use_edges(graph, graph->edges.name, (uint32_t)kept.count, derived->symmetry, edges));
  return inherit_ids(derived, &kept);
}
