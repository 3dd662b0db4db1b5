/* Seeded graphs, and the plainest answers to questions about them. Every rank holds all of it. */
#pragma once

#include "spate.h"
#include "tests/harness/ranks.h"

struct dice {
  uint64_t state;
};

/* A number below `bound`. */
uint32_t roll(struct dice *dice, uint32_t bound);

struct plain_graph {
  uint32_t vertices;
  uint32_t edges;
  uint32_t capacity;
  spate_vertex *sources;
  spate_vertex *targets;
  uint32_t *kinds; /* NULL for none */
  double *weights;
  bool undirected;
};

struct plain_graph plain_graph(uint32_t vertices, uint32_t most_edges);
void add_edge(struct plain_graph *graph, uint32_t source, uint32_t target);
void add_random_edges(struct plain_graph *graph, struct dice *dice, uint32_t count);
void shuffle_vertices(struct plain_graph *graph, struct dice *dice);
/* Masks of four kinds, zero among them, and weights: whole numbers or tenths. */
void add_kinds(struct plain_graph *graph, struct dice *dice);

struct loaded {
  spate_graph *graph;
  spate_searcher *searcher;
};

/* Collective. Each rank hands in a share of the edges. */
struct loaded load_plain(spate_context *context, const struct plain_graph *graph,
                         spate_direction direction);
void unload(struct loaded loaded);

/* Per vertex; -1 for none. */
struct plain_tree {
  int64_t *depths;
  spate_vertex *lowest_parents;
  uint64_t reached;
  uint64_t max_depth;
  uint64_t depth_sum;
  spate_vertex *origins;        /* the lowest of the nearest sources */
  spate_vertex *origin_parents; /* the lowest parent that has the same */
};

struct plain_tree plain_bfs(const struct plain_graph *graph, spate_direction direction,
                            const spate_query *query);
bool *plain_step(const struct plain_graph *graph, spate_direction direction,
                 const spate_query *query);
spate_vertex *plain_components(const struct plain_graph *graph, const spate_query *query);

struct plain_arc {
  spate_vertex from;
  spate_vertex to;
  double weight;
};

/* Those that the query may follow. */
struct plain_arc *plain_arcs(const struct plain_graph *graph, spate_direction direction,
                             const spate_query *query, uint32_t *count);

/* Whether edge `i` leads from one vertex to the other. */
bool edge_joins(const struct plain_graph *graph, spate_direction direction, uint32_t i,
                spate_vertex from, spate_vertex to);

/* Collective. Runs the query, validated, and compares all of its result with the oracle's. */
void check_bfs(spate_searcher *searcher, const struct plain_graph *graph, spate_direction direction,
               spate_query query);

/* Collective. The same for the components under the search's kinds and avoided vertices. */
void check_components(spate_searcher *searcher, const struct plain_graph *graph,
                      spate_query search);

static inline spate_query query_from(const spate_vertex *source) {
  return (spate_query){.size = sizeof(spate_query), .sources = source, .source_count = 1};
}
