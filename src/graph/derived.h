/* A derived graph: some of a parent's vertices, with their ids and in their order, and edges
 * between them, with the parent's kinds. It holds copies, so it may outlive its parent.
 *
 *   struct derivation derived;
 *   TRY(derivation_start(&derived, parent, "the shortest paths", DERIVED_AS_PARENT, graph));
 *   for (each round of an edge_reader) {
 *     (set the source of each entry that is not wanted to NO_VERTEX)
 *     TRY(derivation_keep(&derived, &batch));
 *   }
 *   TRY(derivation_finish(&derived, NULL));
 *
 * A public call that hands the graph out ends in graph_finish, which frees it after a failure. */
#pragma once

#include "src/graph/graph.h"
#include "src/graph/kept_vertices.h"

enum derived_flags {
  DERIVED_AS_PARENT = 0,
  DERIVED_WITHOUT_KINDS = 1,
  DERIVED_WITHOUT_WEIGHTS = 2,
  DERIVED_DIRECTED = 4, /* each entry is one arc, even if the parent is undirected */
};

struct derivation {
  const spate_graph *parent;
  spate_graph *graph;
  enum edge_symmetry symmetry; /* of the entries that are kept; the parent's at first */
  struct edge_batch edges;     /* this rank's, on the host, in the parent's stored indices */
  uint64_t capacity;
};

/* Local. The graph is named "WHAT of PARENT", and no output of it may replace the parent's inputs.
 */
spate_status derivation_start(struct derivation *derived, const spate_graph *parent,
                              const char *what, unsigned flags, spate_graph **graph);

/* Local; any rank may keep any edge, and repeats merge. Keeps the entries of a batch in device
 * memory, but for those whose source is NO_VERTEX. It needs only the arrays that the graph has. */
spate_status derivation_keep(struct derivation *derived, const struct edge_batch *batch);

/* Local. Adds that many entries, which the caller fills in through `added`, on the host. */
spate_status derivation_add(struct derivation *derived, uint64_t count, struct edge_batch *added);

/* Collective. The vertices must include the ends of all edges. NULL stands for just those. */
spate_status derivation_finish(struct derivation *derived, const struct kept_vertices *vertices);
