/* The user's id of each stored index. Every rank has them all. */
#ifndef SRC_GRAPH_VERTEX_IDS_H
#define SRC_GRAPH_VERTEX_IDS_H

#include "io/hdf5/file.h"
#include "spate/graph.h"

/* All zeros makes the stored indices the ids. */
struct vertex_ids {
  int64_t first;    /* of consecutive numbers, which need no array */
  int64_t *numbers; /* ascending */
  bool are_names;
  struct string_table names;
  struct string_index index; /* made by the first look-up */
};

static inline int64_t vertex_number(const struct vertex_ids *ids, uint64_t vertex) {
  return ids->numbers ? ids->numbers[vertex] : ids->first + (int64_t)vertex;
}

static inline spate_ids vertex_ids_type(const struct vertex_ids *ids) {
  if (ids->are_names)
    return SPATE_IDS_NAMES;
  return ids->numbers || ids->first ? SPATE_IDS_NUMBERS : SPATE_IDS_INDICES;
}

/* Collective. Writes each rank's run of ids as /vertex_ids or /vertex_names; indices need none. */
spate_status vertex_ids_write(const struct vertex_ids *ids, struct hdf5_file *file, uint64_t first,
                              uint64_t count);

/* Local. Reads what vertex_ids_write wrote. */
spate_status vertex_ids_read(struct vertex_ids *ids, struct hdf5_file *file, uint64_t count,
                             struct pool *pool);

/* Local. Takes ascending numbers of the pool, and frees them if they are consecutive. */
void vertex_ids_adopt(struct vertex_ids *ids, int64_t *numbers, uint64_t count, struct pool *pool);

/* Local. Gives NO_VERTEX for an unknown id, and refuses a name that several vertices have. */
spate_status graph_look_up(spate_graph *graph, struct text id, uint32_t *vertex);

/* Collective, with the same arguments on all ranks. A vertex's id for a message, cut to `size`
 * bytes with its terminator; "none" for an index that the graph does not have. */
spate_status graph_describe_vertex(spate_graph *graph, uint32_t vertex, char *text, size_t size);

/* Records the message for an id that graph_look_up did not find. */
spate_status graph_fail_as_unknown(const spate_graph *graph, struct text id);

#endif
