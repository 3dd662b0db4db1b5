/* The user's id of each stored index.
 *
 * Consecutive numbers need no table. Of other numbers and of names, a rank holds its slab: those of
 * the stored indices team_share(team, count). */
#pragma once

#include "io/hdf5/file.h"
#include "spate/graph.h"

/* The ids of some vertices: names if `numbers` is NULL. */
struct id_list {
  int64_t *numbers;
  struct string_table names;
};

/* All zeros makes the stored indices the ids. */
struct vertex_ids {
  enum { IDS_CONSECUTIVE, IDS_WITH_GAPS, IDS_NAMED } form;
  int64_t first; /* the least number */

  /* The rest is for ids that need a table. */
  struct team *team;
  struct pool *pool;
  uint64_t count;
  struct share held; /* the stored indices whose ids are in `table` */
  struct id_list table;
  int64_t *slab_lasts; /* for each rank, the greatest number up to its slab's end */
  bool is_unordered;   /* the numbers do not ascend, so any rank may hold any */
  uint64_t longest_name;
  char first_name[MOST_QUOTED + 1]; /* for messages */

  /* Made by the first search of the table. */
  struct string_index index;
  uint32_t *number_slots; /* a hash table of places in `table`, counted from 1 */
  uint64_t slot_mask;
  uint32_t *repeated; /* a bit for each id that comes again */
};

/* Local. The id of a vertex whose id this rank holds. */
static inline int64_t held_number(const struct vertex_ids *ids, uint64_t vertex) {
  return ids->form == IDS_CONSECUTIVE ? ids->first + (int64_t)vertex
                                      : ids->table.numbers[vertex - ids->held.first];
}

static inline struct text held_name(const struct vertex_ids *ids, uint64_t vertex) {
  return string_table_get(&ids->table.names, vertex - ids->held.first);
}

/* Whether a look-up needs other ranks. It is the same on all. */
static inline bool ids_are_spread(const struct vertex_ids *ids) {
  return ids->form != IDS_CONSECUTIVE && ids->team->size > 1;
}

static inline spate_ids vertex_ids_type(const struct vertex_ids *ids) {
  if (ids->form == IDS_NAMED)
    return SPATE_IDS_NAMES;
  return ids->form == IDS_WITH_GAPS || ids->first ? SPATE_IDS_NUMBERS : SPATE_IDS_INDICES;
}

/* Collective. Each takes over this rank's slab of `count` ids, which belongs to the pool. Numbers
 * are freed if they count up by one. */
spate_status vertex_ids_adopt_numbers(struct vertex_ids *ids, struct team *team, struct pool *pool,
                                      int64_t *slab, uint64_t count);
spate_status vertex_ids_adopt_names(struct vertex_ids *ids, struct team *team, struct pool *pool,
                                    const struct string_table *slab, uint64_t count);

/* Collective. Every rank gives all the numbers, and copies its slab of them. */
spate_status graph_number_vertices(spate_graph *graph, const int64_t *numbers, uint64_t count);

/* Collective. Write and read /vertex_ids or /vertex_names; indices need neither. */
spate_status graph_write_ids(const spate_graph *graph, struct hdf5_file *file);
spate_status graph_read_ids(spate_graph *graph);
/* The same for names in any list of strings of the graph's file. */
spate_status graph_read_names(spate_graph *graph, const char *dataset);

/* Look-ups are collective, and each rank asks for its own, or for none. They are local too if the
 * ids are consecutive. */

/* The ids of stored indices, into new arrays of the pool. NO_VERTEX gives 0 or an empty name. */
spate_status vertex_ids_fetch(const struct vertex_ids *ids, const uint32_t *vertices,
                              uint64_t count, struct pool *pool, struct id_list *fetched);
/* The same for a caller's indices, which it checks. */
spate_status graph_fetch_ids(const spate_graph *graph, const spate_vertex *vertices, uint64_t count,
                             struct pool *pool, struct id_list *fetched);
/* Local. The same for vertices of this rank's slab. */
spate_status vertex_ids_fetch_own(const struct vertex_ids *ids, const uint32_t *vertices,
                                  uint64_t count, struct pool *pool, struct id_list *fetched);

/* Local. The same for all of the slab. */
spate_status vertex_ids_copy_slab(const struct vertex_ids *ids, struct share slab,
                                  struct pool *pool, struct id_list *fetched);

/* Local. Refuses an index that the graph does not have. */
spate_status graph_check_vertex(const spate_graph *graph, spate_vertex vertex);

/* The stored indices of numbers, among `vertex_count`; NO_VERTEX for an unknown one. */
spate_status vertex_ids_find_numbers(struct vertex_ids *ids, uint64_t vertex_count,
                                     const int64_t *numbers, uint64_t count, uint32_t *vertices);

/* The same for a graph whose ids are numbers, and for any ids as text. Each refuses an id that
 * several vertices have. */
spate_status graph_find_numbers(spate_graph *graph, const int64_t *numbers, uint64_t count,
                                uint32_t *vertices);
spate_status graph_find_texts(spate_graph *graph, const struct text *texts, uint64_t count,
                              uint32_t *vertices);
spate_status graph_look_up(spate_graph *graph, const struct string_table *texts,
                           uint32_t *vertices);

/* Local. Records the message for an id that graph_look_up did not find. */
spate_status graph_fail_as_unknown(const spate_graph *graph, struct text id);

/* Collective, with the same arguments on all ranks. A vertex's id for a message, cut to `size`
 * bytes with its terminator; "none" for an index that the graph does not have. */
spate_status graph_describe_vertex(spate_graph *graph, uint32_t vertex, char *text, size_t size);
