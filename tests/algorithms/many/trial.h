/* Seeded trials of jobs of many searches: a graph, a searcher, a query and the engine's hooks; and
 * the plainest answers to them. */
#pragma once

#include "tests/algorithms/checks.h"
#include "tests/algorithms/plain_weights.h"

struct trial {
  const char *name; /* for messages */
  struct dice dice;
  struct plain_graph graph;
  spate_searcher *searcher;
  spate_query query; /* without sources */
  spate_sssp_options options;
  const spate_sssp_options *weighted; /* those, or NULL */
  bool *avoided;
  bool *stops;
  uint32_t kept;         /* the vertices that are not avoided */
  uint32_t most_sources; /* that a check can afford */
};

/* Collective. Runs the check on graphs of all shapes and weights, each with several queries. */
void run_trials(spate_context *context, void (*check)(struct trial *trial));

/* Neighbours in stored order or not, and with repeats. */
spate_vertex *roll_vertices(struct trial *trial, uint32_t count, bool may_be_avoided);
spate_values roll_values(struct trial *trial, double **by_vertex);

/* Hops count as weights of 1. An avoided source reaches nothing. */
struct plain_distances plain_from(const struct trial *trial, spate_vertex source);

/* Each vertex's distance to the target, against the searcher's direction. */
const double *plain_towards(const struct trial *trial, spate_vertex target);

/* The rows of a table of edges, each with a sum. */
struct plain_edges {
  const struct plain_graph *graph;
  uint64_t count;
  uint64_t *rows; /* a source above a target */
  double *sums;
};

struct plain_edges plain_edges(const struct trial *trial);
void add_to_arc(const struct plain_edges *edges, spate_vertex from, spate_vertex to, double amount);

/* Collective. */
void check_edge_table(const struct trial *trial, const char *table, const char *column,
                      const struct plain_edges *edges, double factor);

static inline bool goes_both_ways(const struct plain_graph *graph) {
  return graph->undirected || graph->direction == SPATE_DIRECTION_UNDIRECTED;
}

/* The tolerance is relative, but no finer than for a value of `least_scale`. */
void check_close(const struct trial *trial, const char *what, uint64_t row, double actual,
                 double expected, double least_scale);
#define CHECK_CLOSE(trial, values, row, expected, least_scale)                                     \
  check_close(trial, #values, (uint64_t)(row), (double)(values)[row], (double)(expected),          \
              least_scale)

/* Tries one way after another to run many searches, as in for (way = 0; force_way(way); way++). */
bool force_way(uint32_t way);

/* Undirected, with one weight. */
struct plain_graph weighted_grid(uint32_t width, uint32_t length, double weight);
