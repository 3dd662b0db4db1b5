/* One rank's edges in the user's ids, as a reader collects them. */
#pragma once

#include "base/weights.h"
#include "io/string_table.h"

/* Far above the relations of any knowledge graph, and reached soon by a wrong column. */
enum { MOST_RELATIONS = 1 << 20 };

/* Pairs of 64-bit ids. Most ids fit 32 bits, so upper halves are kept only once one does not. */
struct id_pairs {
  uint64_t count;
  uint64_t capacity;
  uint32_t *low[2];
  uint32_t *high[2];
};

static inline int64_t id_at(const struct id_pairs *pairs, int end, uint64_t i) {
  return (int64_t)((pairs->high[end] ? (uint64_t)pairs->high[end][i] << 32 : 0) |
                   pairs->low[end][i]);
}

void id_pairs_copy(const struct id_pairs *pairs, int end, uint64_t first, uint64_t count,
                   int64_t *ids);

/* Makes room for `more` pairs, and for their upper halves if they are wide. */
spate_status id_pairs_reserve(struct id_pairs *pairs, struct pool *pool, uint64_t more,
                              bool are_wide);

/* Frees the upper halves, or all. */
void id_pairs_narrow(struct id_pairs *pairs, struct pool *pool);
void id_pairs_free(struct id_pairs *pairs, struct pool *pool);

/* Starts as all zeros, but for the first three fields. */
struct edge_list {
  struct pool *pool;
  bool has_kinds;
  bool has_weights;
  struct id_pairs edges;
  uint32_t *relations_of; /* places in `relations` */
  struct weights weights; /* they turn wide when one needs it */
  struct id_pairs lone;   /* as loops: vertices that were named apart from any edge */
  uint64_t passed_on;     /* pairs of either sort that edge_list_restart has dropped */

  /* Once an id is no plain integer, all ids are places in `names`. */
  bool has_names;
  struct string_table names;
  struct string_index name_index;
  struct string_table relations;
  struct string_index relation_index;
};

static inline bool edge_list_has_had_ids(const struct edge_list *list) {
  return list->edges.count + list->lone.count + list->passed_on > 0;
}

/* Makes room for `more` edges. */
spate_status edge_list_reserve(struct edge_list *list, uint64_t more);

spate_status edge_list_add(struct edge_list *list, int64_t source, int64_t target,
                           uint32_t relation, double weight);
spate_status edge_list_add_vertex(struct edge_list *list, int64_t id);

/* Makes host weights wide, with room for `capacity`, unless they are. They belong to the pool. */
spate_status weights_widen(struct weights *weights, struct pool *pool, uint64_t count,
                           uint64_t capacity);

/* Turns the ids so far into names, in order of first appearance. */
spate_status edge_list_use_names(struct edge_list *list);

/* The same for a run of any pairs, whose lower halves become places in the list's names. */
spate_status edge_list_name_pairs(struct edge_list *list, const struct id_pairs *pairs,
                                  struct share run);

spate_status edge_list_relation(struct edge_list *list, struct text name, uint32_t *place);

/* For the relations of all ranks, and meanwhile for those that one has met. `name` is the input's.
 */
spate_status check_relation_count(const char *name, uint64_t count);

/* Scratch that serves one edge_list_append after another. Starts as all zeros, but for its pool. */
struct append_room {
  struct pool *pool;
  uint64_t capacity;
  struct text *texts;
  uint32_t *places;
};

/* So few are not worth waking the threads. */
enum { FEW_PIECES = 8 };

/* Adds what the lists hold, in their order, on all threads. They have kinds, weights and names
 * if this one has. Their names and relations may repeat. */
spate_status edge_list_append(struct edge_list *list, const struct edge_list *pieces,
                              uint64_t count, struct append_room *room);

/* Drops the pairs and the names, but keeps their memory, and the relations. */
void edge_list_restart(struct edge_list *list);

/* Frees the pairs of both sorts and the relations, and keeps the names. */
void edge_list_clear(struct edge_list *list);
