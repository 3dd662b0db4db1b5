/* Test hooks: limits that a test sets to force a rare path on a small input. None changes a result,
 * though search_worth may change which of several ends a diameter names.
 *
 * Each is read from SPATE_ and its name in capitals, once, as the process opens its first team.
 * Ranks whose hooks differ are refused. A test in the same process sets the field instead. */
#pragma once

#include "base/error.h"

/* Name, least and greatest value. The manual shows table_mib and host_percent to users. */
#define HOOKS(X)                                                                                   \
  X(bookmark_work, 1, INT32_MAX)                                                                   \
  X(pass_arcs, 1, INT32_MAX)                                                                       \
  X(sort_by_rows, 0, 1)                                                                            \
  X(staged_edges, 0, 1)                                                                            \
  X(bundle_bits, 0, 16)                                                                            \
  X(host_percent, 0, 100)                                                                          \
  X(wide_offsets, 0, 1)                                                                            \
  X(ball_arcs, 0, 1 << 20)                                                                         \
  X(burst_levels, 0, 1 << 16)                                                                      \
  X(hub_capacity, 1, INT32_MAX)                                                                    \
  X(hub_degree, 1, 1 << 20)                                                                        \
  X(hub_percent, 0, 99)                                                                            \
  X(levels_per_launch, 2, 1 << 20)                                                                 \
  X(listed_edges, 0, INT32_MAX)                                                                    \
  X(pulled_row, 1, 1 << 30)                                                                        \
  X(queue_capacity, 1, INT32_MAX)                                                                  \
  X(relay_after, 1, INT32_MAX)                                                                     \
  X(relay_blocks, 0, 1024)                                                                         \
  X(relay_capacity, 1, 1 << 16)                                                                    \
  X(table_mib, 0, INT32_MAX)                                                                       \
  X(window_ids, 0, 1 << 24)                                                                        \
  X(gathered_trees, 0, INT32_MAX)                                                                  \
  X(floods_own, 0, 1)                                                                              \
  X(fewest_saved, 1, INT32_MAX)                                                                    \
  X(matrix_cells, 1, INT32_MAX)                                                                    \
  X(multi_source_way, 0, 4)                                                                        \
  X(near_far_lanes, 0, 1)                                                                          \
  X(near_far_offers, 1, INT32_MAX)                                                                 \
  X(near_far_slots, 1, INT32_MAX)                                                                  \
  X(pattern_batch_bytes, 1, INT32_MAX)                                                             \
  X(pile_budget, 0, INT32_MAX)                                                                     \
  X(pile_tasks, 1, INT32_MAX)                                                                      \
  X(plain_targets, 0, INT32_MAX)                                                                   \
  X(search_worth, 0, INT32_MAX)                                                                    \
  X(traced_vertices, 0, INT32_MAX)                                                                 \
  X(batch_bytes, 1, 1 << 30)                                                                       \
  X(count_stages, 1, INT32_MAX)                                                                    \
  X(pair_method, 0, 2)                                                                             \
  X(panel_batch, 1, INT32_MAX)                                                                     \
  X(panel_members, 1, INT32_MAX)                                                                   \
  X(panel_queries, 1, INT32_MAX)                                                                   \
  X(sketch_round_ms, 0, 60000)                                                                     \
  X(suspects, 1, 1 << 24)                                                                          \
  X(text_block_scores, 1, INT32_MAX)                                                               \
  X(tile_cells, 1, INT32_MAX)

#define NO_HOOK UINT32_MAX
#define HOOK_FIELD(name, least, most) uint32_t name;
struct hooks {
  HOOKS(HOOK_FIELD)
};

extern struct hooks hooks;

static inline uint32_t hook_or(uint32_t hook, uint32_t usual) {
  return hook == NO_HOOK ? usual : hook;
}

spate_status hooks_read(void);

/* Leaves `*value` alone unless the environment variable is set, to a whole number from `least` to
 * `most`. Anything else in it is an error. */
spate_status environment_number(const char *name, uint64_t least, uint64_t most, uint64_t *value);
