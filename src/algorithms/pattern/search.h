/* A breadth-first search of the product of the resident graph and a pattern's automaton. The
 * product is never built: a move reads the shard's rows, by source or by destination. */
#pragma once

#include "kernels/multi_source/reach.h"
#include "kernels/pattern/product.h"
#include "src/searcher/searcher.h"

enum { SAMPLED_ARCS = 512 };

struct product_level {
  struct share own;      /* its nodes in this rank's list */
  uint64_t most;         /* that any rank has */
  struct node_tally all; /* over the ranks */
  spate_level shown;
};

/* Searches that run at once. Lists are on the host, and the same on all ranks. */
struct batch {
  const stored_index *sources;
  uint32_t source_count;
  bool are_apart;          /* each source has a search of its own */
  const uint64_t *targets; /* optional, as in a struct product. It ends once all are found. */
  uint32_t target_count;
  uint32_t *lengths; /* gets those of the targets, or NO_DEPTH */
};

/* The workspace. Its buffers grow with the searches. */
struct pattern_search {
  spate_searcher *searcher;
  struct pool *pool;
  struct automaton automaton;
  uint32_t *classes_of_kinds; /* if they are numbered */
  struct product product;
  struct buffer on_device; /* the automaton */
  struct buffer classes, sources, targets, layers, nodes, outbox, pieces, slots, readings;
  bool has_set_bits; /* in its layers */
  struct router router;
  struct node_tally *tallies; /* of each rank */
  uint32_t *samples;          /* staging memory */
  bool has_samples;

  uint32_t searches;   /* in the latest batch */
  uint32_t batch_size; /* that the next should have */
  uint64_t most_batch_bytes;
  struct product_level *levels; /* the last may be empty */
  uint64_t level_count;
  uint64_t level_capacity;
  uint64_t exchanged_bytes;
};

extern const struct workspace_type pattern_workspace;

/* Collective on a group, once the query is taken. Parses the pattern, and gives the workspace of
 * the group's copy. */
spate_status pattern_prepare(spate_searcher *searcher, struct pattern_search **prepared);

/* Collective on a group. A batch of several searches may grow too large, and is then given up.
 * Either way `batch_size` is set anew. */
spate_status pattern_run(struct pattern_search *search, const struct batch *batch, bool *is_done);

/* Local. The matches of a batch of one search, but for isolated sources. */
struct reach lone_reach(const struct pattern_search *search);

static inline bool takes_empty_walk(const struct pattern_search *search) {
  return search->automaton.accepting & 1;
}

static inline struct node *nodes_of(const struct pattern_search *search) {
  return search->nodes.memory;
}

static inline uint64_t own_node_count(const struct pattern_search *search) {
  struct share last = search->levels[search->level_count - 1].own;
  return last.first + last.count;
}

/* The rest is for this folder. */

/* Local. Points `array` at that many items of one of the workspace's buffers. */
#define RESERVE(search, buffer, array, count)                                                      \
  reserve_array(search, &(search)->buffer, (void *)&(array), (count) * sizeof *(array))
spate_status reserve_array(struct pattern_search *search, struct buffer *buffer, void *pointer,
                           uint64_t bytes);

/* expand.c; all are collective. The first shows the visitor those nodes of a level whose rows of
 * that way this rank has a part of. */
typedef void (*node_visitor)(const struct pattern_search *search, const struct node *nodes,
                             uint64_t count, bool against, void *user);
spate_status visit_level(struct pattern_search *search, const struct product_level *level,
                         bool against, node_visitor visit, void *user);

/* Offers the nodes that follow a level's, by pushes or pulls. */
spate_status expand_level(struct pattern_search *search, struct product_level *level);

/* Local. The most nodes that may be offered from those of a tally. */
uint64_t most_offers(const struct pattern_search *search, const struct node_tally *tally);
