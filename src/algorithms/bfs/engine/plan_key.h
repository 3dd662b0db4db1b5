/* What names a plan: a graph's shape and a search's settings, never the graph's contents. */
#pragma once

#include "kernels/bfs/level.h"

/* All that any kind of plan may key on. */
struct plan_subject {
  uint32_t node_count;
  uint64_t edge_count;
  uint32_t words;
  uint32_t slice_words;
  uint32_t queue_capacity;
  uint32_t hub_capacity;
  uint32_t hub_degree;
  uint32_t allow_mask;
  uint32_t dense_threshold_pct;
  uint32_t sharing_parts; /* as in plan_shape */
  bool wide_offsets;
  bool has_kinds;
  uint64_t device_features;
};

/* A field that a kind does not depend on is zero. */
struct plan_key {
  uint64_t layout_hash;
  uint32_t node_count;
  uint64_t edge_count;
  uint32_t words;
  uint32_t queue_capacity;
  uint32_t allow_mask;
  uint32_t dense_threshold_pct;
  uint64_t device_features;
  enum program kind;
};

enum { KEYS_ON_QUEUE = 1, KEYS_ON_MASK = 2, KEYS_ON_THRESHOLD = 4, KEYS_ON_HUBS = 8 };

/* Each kind, with its constructor, its name and the optional fields that it keeps. */
#define PLAN_KINDS(X)                                                                              \
  X(PROGRAM_POPCOUNT, popcount, Popcount, 0)                                                       \
  X(PROGRAM_CLEAR_FRONTIER_OUT, clear_frontier_out, ClearFrontierOut, 0)                           \
  X(PROGRAM_SPARSE_DENSE, sparse_dense, SparseDense, KEYS_ON_MASK | KEYS_ON_THRESHOLD)             \
  X(PROGRAM_QUEUE_LEN_INIT, queue_len_init, QueueLenInit, KEYS_ON_QUEUE)                           \
  X(PROGRAM_FRONTIER_TO_QUEUE, frontier_to_queue, FrontierToQueue, KEYS_ON_QUEUE)                  \
  X(PROGRAM_QUEUE_FORWARD, queue_forward, QueueForward, KEYS_ON_QUEUE | KEYS_ON_MASK)              \
  X(PROGRAM_FOUR_RUSSIANS_DENSE, four_russians_dense, FourRussiansDense, 0)                        \
  X(PROGRAM_FRONTIER_WORD_COUNTS, frontier_word_counts, FrontierWordCounts, 0)                     \
  X(PROGRAM_FRONTIER_WORD_PREFIX_QUEUE, frontier_word_prefix_queue, FrontierWordPrefixQueue,       \
    KEYS_ON_QUEUE)                                                                                 \
  X(PROGRAM_FRONTIER_WORD_BLOCK_OFFSETS, frontier_word_block_offsets, FrontierWordBlockOffsets, 0) \
  X(PROGRAM_FRONTIER_WORD_BLOCK_OFFSETS_QUEUE, frontier_word_block_offsets_queue,                  \
    FrontierWordBlockOffsetsQueue, KEYS_ON_QUEUE)                                                  \
  X(PROGRAM_QUEUE_FORWARD_STRIDED, queue_forward_strided, QueueForwardStrided,                     \
    KEYS_ON_QUEUE | KEYS_ON_MASK)                                                                  \
  X(PROGRAM_QUEUE_SPLIT_LOW, queue_split_low, QueueSplitLow,                                       \
    KEYS_ON_QUEUE | KEYS_ON_MASK | KEYS_ON_HUBS)                                                   \
  X(PROGRAM_RESIDENT, resident, Resident,                                                          \
    KEYS_ON_QUEUE | KEYS_ON_MASK | KEYS_ON_THRESHOLD | KEYS_ON_HUBS)

struct plan_key plan_key_for(enum program kind, const struct plan_subject *subject);

/* plan_key_popcount(subject), and so on. */
#define DEFINE_CONSTRUCTOR(kind, function, name, fields)                                           \
  static inline struct plan_key plan_key_##function(const struct plan_subject *subject) {          \
    return plan_key_for(kind, subject);                                                            \
  }
PLAN_KINDS(DEFINE_CONSTRUCTOR)
#undef DEFINE_CONSTRUCTOR

/* The first part of `layout_hash`: the sizes, the kind and its hub settings. */
uint64_t plan_shape_hash(enum program kind, const struct plan_subject *subject);

bool plan_keys_equal(const struct plan_key *a, const struct plan_key *b);
