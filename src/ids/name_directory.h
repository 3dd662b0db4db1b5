/* Numbers names in order of first appearance, without any rank holding them all: each name is kept
 * by the rank that its hash picks. Both calls are collective. */
#pragma once

#include "src/graph/graph.h"

/* Starts as all zeros, but for the first two fields. */
struct name_directory {
  struct team *team;
  struct pool *pool;
  uint64_t count; /* on all ranks */
  struct string_table names;
  struct string_index index;
  uint32_t *vertices; /* of `names` */
  uint64_t capacity;
};

/* Each rank gives distinct names, or none, and gets their stored indices. Those of lower ranks
 * count as earlier. */
spate_status name_directory_number(struct name_directory *directory,
                                   const struct string_table *names, uint32_t *vertices);

/* Moves the names to their slabs, as the graph's ids, and frees the directory. */
spate_status name_directory_finish(struct name_directory *directory, spate_graph *graph);
