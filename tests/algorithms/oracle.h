/* Seeded graphs, and the plainest answers to questions about them. Every rank holds all of it. */
#pragma once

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
  spate_direction direction; /* in which it is searched */
};

struct plain_graph plain_graph(uint32_t vertices, uint32_t most_edges);
void add_edge(struct plain_graph *graph, uint32_t source, uint32_t target);
void add_weighted_edge(struct plain_graph *graph, uint32_t source, uint32_t target, double weight);
void add_path(struct plain_graph *graph, uint32_t first, uint32_t last);
void add_random_edges(struct plain_graph *graph, struct dice *dice, uint32_t count);
void shuffle_vertices(struct plain_graph *graph, struct dice *dice);
/* Masks of four kinds, zero among them, and weights: whole numbers or tenths. */
void add_kinds(struct plain_graph *graph, struct dice *dice);

struct plain_graph uniform_graph(struct dice *dice, uint32_t vertices, uint32_t edges);
struct plain_graph listed_graph(uint32_t vertices, const uint32_t (*edges)[2], size_t count);
/* 0 -> 1 -> 2 ... */
struct plain_graph line_graph(uint32_t vertices);
struct plain_graph weighted_line(uint32_t vertices, double weight);

struct loaded {
  spate_graph *graph;
  spate_searcher *searcher;
};

/* Collective. Each rank hands in a share of the edges. */
struct loaded load_plain(spate_context *context, const struct plain_graph *graph);
struct loaded load_generated(spate_context *context, spate_generate_options options);
void unload(struct loaded *loaded);

/* Is unloaded when its block ends. */
#define SCOPED_LOADED __attribute__((cleanup(unload))) struct loaded

/* Collective. A searcher for which each `shards` ranks hold a copy of the graph. */
spate_searcher *load_copies(spate_graph *graph, spate_direction direction, uint64_t shards);

/* The oracles. Their arrays are by vertex, with -1 for none. */
struct plain_tree {
  int64_t *depths;
  spate_vertex *lowest_parents;
  uint64_t reached;
  uint64_t max_depth;
  uint64_t depth_sum;
  spate_vertex *origins;        /* the lowest of the nearest sources */
  spate_vertex *origin_parents; /* the lowest parent that has the same */
};

struct plain_tree plain_bfs(const struct plain_graph *graph, const spate_query *query);
bool *plain_step(const struct plain_graph *graph, const spate_query *query);
spate_vertex *plain_components(const struct plain_graph *graph, const spate_query *query);
spate_vertex *plain_strong(const struct plain_graph *graph, const spate_query *query);

struct plain_arc {
  spate_vertex from;
  spate_vertex to;
  double weight;
};

/* Those that the query may follow, grouped by `from`. */
struct plain_arc *plain_arcs(const struct plain_graph *graph, const spate_query *query,
                             uint32_t *count);

/* Whether edge `i` leads from one vertex to the other. */
bool edge_joins(const struct plain_graph *graph, uint32_t i, spate_vertex from, spate_vertex to);
bool edge_is_allowed(const struct plain_graph *graph, uint32_t i, const spate_query *query);

/* From these sources. It lasts until its block ends. */
#define QUERY_FROM(...)                                                                            \
  ((spate_query){sizeof(spate_query), (const spate_vertex[]){__VA_ARGS__},                         \
                 COUNT_OF(((const spate_vertex[]){__VA_ARGS__}))})
