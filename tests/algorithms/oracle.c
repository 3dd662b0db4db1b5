#include "tests/algorithms/oracle.h"

uint32_t roll(struct dice *dice, uint32_t bound) {
  dice->state = dice->state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (uint32_t)((dice->state >> 32) * bound >> 32);
}

struct plain_graph plain_graph(uint32_t vertices, uint32_t most_edges) {
  return (struct plain_graph){.vertices = vertices,
                              .capacity = most_edges,
                              .sources = test_array(most_edges + 1, sizeof(spate_vertex)),
                              .targets = test_array(most_edges + 1, sizeof(spate_vertex))};
}

void add_edge(struct plain_graph *graph, uint32_t source, uint32_t target) {
  CHECK(graph->edges < graph->capacity);
  graph->sources[graph->edges] = source;
  graph->targets[graph->edges++] = target;
}

void add_weighted_edge(struct plain_graph *graph, uint32_t source, uint32_t target, double weight) {
  if (!graph->weights)
    graph->weights = test_array(graph->capacity, sizeof *graph->weights);
  graph->weights[graph->edges] = weight;
  add_edge(graph, source, target);
}

void add_path(struct plain_graph *graph, uint32_t first, uint32_t last) {
  for (uint32_t vertex = first; vertex < last; vertex++)
    add_edge(graph, vertex, vertex + 1);
}

void add_random_edges(struct plain_graph *graph, struct dice *dice, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    uint32_t source = roll(dice, graph->vertices);
    add_edge(graph, source, roll(dice, graph->vertices));
  }
}

void shuffle_vertices(struct plain_graph *graph, struct dice *dice) {
  uint32_t *order = test_array(graph->vertices, sizeof *order);
  for (uint32_t v = 0; v < graph->vertices; v++) {
    uint32_t other = roll(dice, v + 1);
    order[v] = order[other];
    order[other] = v;
  }
  for (uint32_t i = 0; i < graph->edges; i++) {
    graph->sources[i] = order[graph->sources[i]];
    graph->targets[i] = order[graph->targets[i]];
  }
}

void add_kinds(struct plain_graph *graph, struct dice *dice) {
  graph->kinds = test_array(graph->edges + 1, sizeof *graph->kinds);
  graph->weights = test_array(graph->edges + 1, sizeof *graph->weights);
  for (uint32_t i = 0; i < graph->edges; i++) {
    graph->kinds[i] = roll(dice, 16);
    graph->weights[i] = (roll(dice, 100) - 50.0) / (graph->edges % 2 ? 10 : 1);
  }
}

struct plain_graph uniform_graph(struct dice *dice, uint32_t vertices, uint32_t edges) {
  struct plain_graph graph = plain_graph(vertices, edges);
  add_random_edges(&graph, dice, edges);
  return graph;
}

struct plain_graph listed_graph(uint32_t vertices, const uint32_t (*edges)[2], size_t count) {
  struct plain_graph graph = plain_graph(vertices, (uint32_t)count);
  for (size_t i = 0; i < count; i++)
    add_edge(&graph, edges[i][0], edges[i][1]);
  return graph;
}

struct plain_graph line_graph(uint32_t vertices) {
  struct plain_graph graph = plain_graph(vertices, vertices);
  add_path(&graph, 0, vertices - 1);
  return graph;
}

struct plain_graph weighted_line(uint32_t vertices, double weight) {
  struct plain_graph graph = plain_graph(vertices, vertices);
  for (uint32_t vertex = 1; vertex < vertices; vertex++)
    add_weighted_edge(&graph, vertex - 1, vertex, weight);
  return graph;
}

struct loaded load_plain(spate_context *context, const struct plain_graph *graph) {
  const spate_context_info *info = spate_context_get_info(context);
  size_t first = (size_t)graph->edges * (size_t)info->rank / (size_t)info->ranks;
  size_t end = (size_t)graph->edges * (size_t)(info->rank + 1) / (size_t)info->ranks;
  uint64_t count = end - first;
  spate_edge_views views = {.size = sizeof views,
                            .vertex_count = graph->vertices,
                            .sources = {graph->sources + first, count, 1, SPATE_TYPE_INT64},
                            .targets = {graph->targets + first, count, 1, SPATE_TYPE_INT64},
                            .undirected = graph->undirected};
  if (graph->kinds)
    views.kinds = (spate_array){graph->kinds + first, count, 1, SPATE_TYPE_UINT32};
  if (graph->weights)
    views.weights = (spate_array){graph->weights + first, count, 1, SPATE_TYPE_FLOAT64};
  spate_searcher_options options = {.size = sizeof options, .direction = graph->direction};
  struct loaded loaded;
  CHECK_OK(spate_graph_from_views(context, &views, &loaded.graph));
  CHECK_OK(spate_searcher_create(loaded.graph, &options, &loaded.searcher));
  return loaded;
}

struct loaded load_generated(spate_context *context, spate_generate_options options) {
  struct loaded loaded;
  options.size = sizeof options;
  CHECK_OK(spate_graph_generate(context, &options, &loaded.graph));
  CHECK_OK(spate_searcher_create(loaded.graph, NULL, &loaded.searcher));
  return loaded;
}

void unload(struct loaded *loaded) {
  spate_searcher_free(loaded->searcher);
  spate_graph_free(loaded->graph);
}

spate_searcher *load_copies(spate_graph *graph, spate_direction direction, uint64_t shards) {
  spate_searcher_options options = {sizeof options, direction, .graph_shards = shards};
  spate_searcher *searcher;
  CHECK_OK(spate_searcher_create(graph, &options, &searcher));
  return searcher;
}

static bool goes(const struct plain_graph *graph, bool backwards) {
  return graph->undirected || graph->direction == SPATE_DIRECTION_UNDIRECTED ||
         backwards == (graph->direction == SPATE_DIRECTION_REVERSE);
}

bool edge_joins(const struct plain_graph *graph, uint32_t i, spate_vertex from, spate_vertex to) {
  return (goes(graph, false) && graph->sources[i] == from && graph->targets[i] == to) ||
         (goes(graph, true) && graph->targets[i] == from && graph->sources[i] == to);
}

bool edge_is_allowed(const struct plain_graph *graph, uint32_t i, const spate_query *query) {
  uint32_t mask = query->allow_mask || query->allows_none ? query->allow_mask : UINT32_MAX;
  return (graph->kinds ? graph->kinds[i] : 1) & mask;
}

static bool *flags_of(const struct plain_graph *graph, const spate_vertex *list, uint64_t count) {
  bool *flags = test_array(graph->vertices + 1, sizeof *flags);
  for (uint64_t i = 0; i < count; i++)
    flags[list[i]] = true;
  return flags;
}

/* The arcs that a query may follow, as a linked list per vertex. Zero ends a list. */
struct adjacency {
  uint32_t *heads;
  uint32_t *next;
  spate_vertex *ends;
};

static struct adjacency followed_arcs(const struct plain_graph *graph, const spate_query *query) {
  bool *avoided = flags_of(graph, query->avoid, query->avoid_count);
  bool *stops = flags_of(graph, query->stop_at, query->stop_count);
  for (uint64_t i = 0; query->leaves_stops && i < query->source_count; i++)
    stops[query->sources[i]] = false;
  struct adjacency arcs = {test_array(graph->vertices + 1, sizeof(uint32_t)),
                           test_array(2 * graph->edges + 1, sizeof(uint32_t)),
                           test_array(2 * graph->edges + 1, sizeof(spate_vertex))};
  for (uint32_t arc = 1; arc <= 2 * graph->edges; arc++) {
    uint32_t i = (arc - 1) / 2;
    bool backwards = arc % 2;
    spate_vertex from = backwards ? graph->targets[i] : graph->sources[i];
    spate_vertex to = backwards ? graph->sources[i] : graph->targets[i];
    if (!goes(graph, backwards) || !edge_is_allowed(graph, i, query) || avoided[from] ||
        avoided[to] || stops[from])
      continue;
    arcs.next[arc] = arcs.heads[from];
    arcs.heads[from] = arc;
    arcs.ends[arc] = to;
  }
  return arcs;
}

static int64_t *all_none(const struct plain_graph *graph) {
  int64_t *values = test_array(graph->vertices + 1, sizeof *values);
  for (uint32_t vertex = 0; vertex < graph->vertices; vertex++)
    values[vertex] = -1;
  return values;
}

struct plain_tree plain_bfs(const struct plain_graph *graph, const spate_query *query) {
  struct adjacency arcs = followed_arcs(graph, query);
  struct plain_tree tree = {all_none(graph), all_none(graph), .origins = all_none(graph),
                            .origin_parents = all_none(graph)};
  spate_vertex *queue = all_none(graph);
  int64_t limit = query->max_depth || query->sources_only ? query->max_depth : INT64_MAX;
  for (uint64_t i = 0; i < query->source_count; i++) {
    spate_vertex source = query->sources[i];
    if (tree.depths[source] < 0)
      queue[tree.reached++] = source;
    tree.depths[source] = 0;
    tree.lowest_parents[source] = tree.origins[source] = tree.origin_parents[source] = source;
  }
  for (uint64_t done = 0; done < tree.reached; done++) {
    spate_vertex from = queue[done];
    int64_t depth = tree.depths[from];
    tree.max_depth = (uint64_t)depth;
    tree.depth_sum += (uint64_t)depth;
    for (uint32_t arc = arcs.heads[from]; arc && depth < limit; arc = arcs.next[arc]) {
      spate_vertex to = arcs.ends[arc];
      if (tree.depths[to] < 0) {
        tree.depths[to] = depth + 1;
        tree.lowest_parents[to] = from;
        queue[tree.reached++] = to;
      } else if (tree.depths[to] == depth + 1 && from < tree.lowest_parents[to]) {
        tree.lowest_parents[to] = from;
      }
      if (tree.depths[to] == depth + 1 &&
          (tree.origins[to] < 0 || tree.origins[from] < tree.origins[to] ||
           (tree.origins[from] == tree.origins[to] && from < tree.origin_parents[to]))) {
        tree.origins[to] = tree.origins[from];
        tree.origin_parents[to] = from;
      }
    }
  }
  return tree;
}

bool *plain_step(const struct plain_graph *graph, const spate_query *query) {
  struct adjacency arcs = followed_arcs(graph, query);
  bool *hit = flags_of(graph, NULL, 0);
  for (uint64_t i = 0; i < query->source_count && !query->sources_only; i++)
    for (uint32_t arc = arcs.heads[query->sources[i]]; arc; arc = arcs.next[arc])
      hit[arcs.ends[arc]] = true;
  return hit;
}

spate_vertex *plain_components(const struct plain_graph *graph, const spate_query *query) {
  struct plain_graph both_ways = *graph;
  both_ways.undirected = true;
  struct adjacency arcs = followed_arcs(&both_ways, query);
  bool *avoided = flags_of(graph, query->avoid, query->avoid_count);
  spate_vertex *labels = all_none(graph);
  spate_vertex *stack = all_none(graph);
  for (spate_vertex name = 0; name < graph->vertices; name++) {
    if (labels[name] >= 0 || avoided[name])
      continue;
    labels[name] = stack[0] = name;
    for (size_t height = 1; height > 0;)
      for (uint32_t arc = arcs.heads[stack[--height]]; arc; arc = arcs.next[arc])
        if (labels[arcs.ends[arc]] < 0) {
          labels[arcs.ends[arc]] = name;
          stack[height++] = arcs.ends[arc];
        }
  }
  return labels;
}

/* Tarjan's search. The graphs here are shallow enough for its recursion. */
struct tarjan {
  struct adjacency arcs;
  int64_t *numbers, *low_links;
  spate_vertex *stack, *labels; /* a vertex is on the stack from its number until its label */
  int64_t count, height;
};

static void strong_connect(struct tarjan *search, spate_vertex v) {
  int64_t base = search->height;
  search->numbers[v] = search->low_links[v] = search->count++;
  search->stack[search->height++] = v;
  for (uint32_t arc = search->arcs.heads[v]; arc; arc = search->arcs.next[arc]) {
    spate_vertex w = search->arcs.ends[arc];
    if (search->numbers[w] < 0)
      strong_connect(search, w);
    if (search->labels[w] < 0 && search->low_links[w] < search->low_links[v])
      search->low_links[v] = search->low_links[w];
  }
  if (search->low_links[v] != search->numbers[v])
    return;
  spate_vertex lowest = v;
  for (int64_t i = base; i < search->height; i++)
    lowest = search->stack[i] < lowest ? search->stack[i] : lowest;
  while (search->height > base)
    search->labels[search->stack[--search->height]] = lowest;
}

spate_vertex *plain_strong(const struct plain_graph *graph, const spate_query *query) {
  struct tarjan search = {followed_arcs(graph, query), all_none(graph), all_none(graph),
                          all_none(graph), all_none(graph)};
  bool *avoided = flags_of(graph, query->avoid, query->avoid_count);
  for (uint32_t v = 0; v < graph->vertices; v++)
    if (search.numbers[v] < 0 && !avoided[v])
      strong_connect(&search, v);
  return search.labels;
}

struct plain_arc *plain_arcs(const struct plain_graph *graph, const spate_query *query,
                             uint32_t *count) {
  struct adjacency lists = followed_arcs(graph, query);
  struct plain_arc *arcs = test_array(2 * graph->edges + 1, sizeof *arcs);
  *count = 0;
  for (uint32_t from = 0; from < graph->vertices; from++)
    for (uint32_t arc = lists.heads[from]; arc; arc = lists.next[arc])
      arcs[(*count)++] = (struct plain_arc){from, lists.ends[arc], graph->weights[(arc - 1) / 2]};
  return arcs;
}
