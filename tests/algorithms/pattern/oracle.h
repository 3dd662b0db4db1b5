/* Seeded patterns, and their plainest meaning: a part of a pattern turns the fewest edges to each
 * vertex before it into those after it. There is no parser here, and no automaton. */
#pragma once

#include "tests/algorithms/oracle.h"

/* Its `kinds` are masks, or with over 32 kinds numbers. They are called k0, k1, ... */
struct kind_graph {
  struct plain_graph plain;
  uint32_t kind_count;
};

/* Patterns name only the first few kinds of a graph, counted from both ends. */
enum { POPULAR_KINDS = 3 };
uint32_t popular_kind(const struct kind_graph *graph, uint32_t which);

/* Most edges get a popular kind. Of masks, some have several kinds and some none. */
struct kind_graph with_kinds(struct plain_graph plain, uint32_t kind_count, struct dice *dice);
bool edge_has_kind(const struct kind_graph *graph, uint32_t edge, uint32_t kind);

/* Collective. */
spate_graph *open_kind_graph(spate_context *context, const struct kind_graph *graph);

struct part {
  char sign; /* an operator; or 'k' for a name */
  const struct part *left;
  const struct part *right;
  uint32_t names[2]; /* popular kinds as bits: along, and for '!' also against */
  const char *text;
};

const struct part *random_pattern(const struct kind_graph *graph, struct dice *dice, int depth);

/* `banned` is a kind that the query does not allow, or -1. */
struct question {
  const struct kind_graph *graph;
  const struct part *pattern;
  spate_query query;
  int64_t banned;
};

/* It has no origins. */
struct plain_tree plain_matches(const struct question *question);

/* Whether the vertex may be the parent of a match at that depth. */
bool plain_parent_fits(const struct question *question, spate_vertex vertex, spate_vertex parent,
                       int64_t depth);
