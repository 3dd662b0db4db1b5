/* The validator's own automaton, and its search.
 *
 * A *leaf* is a term that takes one edge. A walk's *prospects* are a mask of the leaves that may
 * take its next edge, with MATCHES if it spells the whole pattern. */
#pragma once

#include "src/algorithms/near_far/validate/recount.h"
#include "src/algorithms/pattern/syntax.h"
#include "src/algorithms/pattern/validate.h"

#define MATCHES (1ULL << MOST_PATTERN_NAMES)

/* An arc's *tag* is twice the place of its kind among the pattern's, or of UNNAMED, plus 1 if it
 * runs against its entry. An edge with several kinds gives an arc for each. */
enum { UNNAMED = MOST_NAMED_KINDS, TAG_COUNT = 2 * (UNNAMED + 1) };

struct prospects {
  uint64_t at_start;
  uint64_t after_leaf[MOST_PATTERN_NAMES];
  uint64_t leaves_of_tag[TAG_COUNT];
};

/* thompson.c. */
void find_prospects(const struct pattern *pattern, bool is_inverted, enum edge_symmetry symmetry,
                    struct prospects *prospects);

static inline uint64_t prospects_after(const struct prospects *prospects, uint64_t before,
                                       uint8_t tag) {
  uint64_t after = 0;
  for (uint64_t leaves = before & prospects->leaves_of_tag[tag]; leaves; leaves &= leaves - 1)
    after |= prospects->after_leaf[__builtin_ctzll(leaves)];
  return after;
}

/* A vertex, as one search sees it. It is all zeros between searches. */
struct walk_end {
  uint64_t seen; /* the prospects of the walks to it, as far as the latest level */
  uint64_t fresh;
  uint32_t depth;   /* once it matches */
  uint32_t verdict; /* on its claimed parent */
};

enum { PARENT_FITS = 1, LOWER_FITS = 2 };

/* One thread's search. A lone one shares its wide levels among all threads. */
struct walks {
  struct walk_end *ends;
  stored_index *touched;
  stored_index *frontier;
  uint64_t *frontier_prospects;
  stored_index *found;
  uint64_t touched_count;
  uint64_t found_count;
  struct vertex_set sources;
  const stored_index *claimed_parents; /* optional */
  spate_bfs_result totals;
};

/* Its rows keep loops and repeats, in any order, but only the arcs that some leaf takes. */
struct walk_graph {
  struct recount recount;
  struct pattern pattern;
  struct prospects prospects;
  uint8_t *tags;
  struct walks *searches;
};

/* walks.c. Runs the calling thread's search. An interrupt cuts it short. */
const struct walks *find_walks(const struct walk_graph *graph, struct vertex_set sources,
                               uint32_t max_depth, const stored_index *claimed_parents);

bool walk_goes_on(const struct walk_graph *graph, const struct walks *walks, stored_index vertex);

/* Or -1. */
static inline int64_t match_depth(const struct walks *walks, stored_index vertex) {
  return walks->ends[vertex].seen & MATCHES ? (int64_t)walks->ends[vertex].depth : -1;
}
