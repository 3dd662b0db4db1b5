#include "tests/algorithms/random_cases.h"

static struct plain_graph mesh(struct dice *dice, uint32_t most_side) {
  uint32_t width = 1 + roll(dice, most_side);
  CHECK(width > 0);
  uint32_t vertices = width * (2 + roll(dice, most_side));
  struct plain_graph graph = plain_graph(vertices, 2 * vertices);
  for (uint32_t vertex = 1; vertex < vertices; vertex++) {
    if (vertex % width && roll(dice, 10))
      add_edge(&graph, vertex - 1, vertex);
    if (vertex >= width)
      add_edge(&graph, vertex - width, vertex);
  }
  return graph;
}

struct plain_graph random_graph(struct dice *dice, enum shape shape, uint32_t most_side) {
  static const uint32_t sizes[] = {
      [SPARSE] = 3000, [SKEWED] = 9000, [DENSE] = 100, [STAR] = 6000, [CRUMBS] = 2000, [TINY] = 3};
  static const uint32_t edges_per_vertex[] = {
      [SPARSE] = 6, [SKEWED] = 8, [DENSE] = 90, [STAR] = 3, [CRUMBS] = 1, [TINY] = 2};
  if (shape == MESH)
    return mesh(dice, most_side);
  uint32_t vertices = sizes[shape] - (shape == TINY ? 2 : 0) + roll(dice, sizes[shape]);
  uint32_t edges = vertices * edges_per_vertex[shape];
  struct plain_graph graph = plain_graph(vertices, edges);
  for (uint32_t i = 0; shape == SKEWED && i < edges; i++) {
    uint32_t source = roll(dice, 1 + roll(dice, 1 + roll(dice, 1 + roll(dice, vertices))));
    uint32_t target = roll(dice, 1 + roll(dice, 1 + roll(dice, vertices)));
    add_edge(&graph, source * 7919 % vertices, target * 7919 % vertices);
  }
  for (uint32_t leaf = 0; shape == STAR && leaf < vertices; leaf++) {
    add_edge(&graph, vertices / 2, leaf);
    add_edge(&graph, leaf, vertices / 3);
  }
  edges = shape == TINY ? roll(dice, edges) : edges - graph.edges;
  add_random_edges(&graph, dice, shape == CRUMBS ? edges / 3 : edges);
  return graph;
}

/* Vertices of one parity, so that sources and avoided vertices can be kept apart. */
static spate_vertex *random_list(struct dice *dice, uint32_t vertices, uint32_t parity,
                                 uint64_t count) {
  spate_vertex *list = test_array(count + 1, sizeof *list);
  for (uint64_t i = 0; i < count; i++)
    list[i] = 2 * roll(dice, (vertices + 1 - parity) / 2) + parity;
  return list;
}

spate_query random_query(struct dice *dice, uint32_t vertices) {
  spate_query query = SPATE_QUERY_INIT;
  query.source_count = roll(dice, 3) ? 1 : 1 + roll(dice, roll(dice, 2) ? 4 : vertices / 4 + 1);
  query.sources = random_list(dice, vertices, 0, query.source_count);
  query.avoid_count = roll(dice, 3) || vertices < 2 ? 0 : 1 + roll(dice, vertices / 8 + 1);
  query.avoid = random_list(dice, vertices, 1, query.avoid_count);
  query.stop_count = roll(dice, 3) ? 0 : 1 + roll(dice, vertices / 8 + 1);
  spate_vertex *stops = random_list(dice, vertices, 0, query.stop_count);
  query.stop_at = stops;
  query.leaves_stops = query.stop_count % 2;
  if (query.leaves_stops)
    stops[0] = query.sources[0];
  if (roll(dice, 2)) {
    query.allow_mask = roll(dice, 16);
    query.allows_none = query.allow_mask == 0;
  }
  if (roll(dice, 5) == 0) {
    query.max_depth = roll(dice, 4);
    query.sources_only = query.max_depth == 0;
  }
  query.strategy = roll(dice, 2) ? SPATE_STRATEGY_AUTO
                                 : (spate_strategy)(1 + roll(dice, vertices < 1500 ? 3 : 2));
  query.dense_threshold_pct = roll(dice, 6) ? 0 : 1 + roll(dice, 30);
  query.reproducible = roll(dice, 2);
  return query;
}
