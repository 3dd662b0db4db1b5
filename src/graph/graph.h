/* The inside of a spate_graph, and how to make one:
 *
 *   TRY(graph_create(context, graph));
 *   TRY(graph_use_edges(*graph, "the similarity graph", genomes, EDGES_MIRRORED, &my_edges));
 *   TRY(graph_name_kinds(*graph, tier_names, tier_count));
 *   TRY(graph_name_vertices(*graph, &genome_names));
 *   graph_set_thresholds(*graph, &thresholds);
 *
 * A public call that hands the graph out ends in graph_finish. */
#pragma once

#include "io/hdf5/file.h"
#include "partition/graph/edge_source.h"
#include "partition/ranks/context.h"
#include "spate/searcher.h"
#include "src/graph/kind_names.h"
#include "src/ids/vertex_ids.h"

struct spate_graph {
  struct pool pool; /* holds the graph itself, and all that it owns */
  spate_context *context;
  struct input_list inputs; /* with the lists that were read for its queries */
  struct edge_source edges;
  struct vertex_ids ids;
  spate_graph_info info; /* spate_graph_get_info adds what `edges` and `ids` say */
  struct kind_names kinds;
  spate_generate_options generated; /* all zeros unless it was */
  spate_thresholds thresholds;
  hdf5_visitor write_more; /* optional: adds to its file, and is given `more` */
  void *more;
  bool is_shared;            /* a group's view of a graph of all ranks (src/searcher/copies.h) */
  uint64_t earlier_repeats;  /* merged before our own weighted file was written */
  uint64_t missing_weights;  /* NaN, among the entries that are kept */
  const char *weight_advice; /* optional: why no weights were read, and how they could be */
  const char
      *unread[2]; /* optional: the warnings of unread weights and kinds that a query was spared */
  bool lost_weights;  /* a file of version 1 may have merged parallel edges of different kinds */
  bool float_weights; /* its file, or one before it, held them as floats that need not be exact */

  struct hdf5_file file; /* open while `edges` reads from it */
  char *kind_list;       /* the latest answer of spate_graph_kind_list */
  uint32_t *found_kinds; /* of spate_graph_find_kinds */
  char *id_texts;        /* and of spate_graph_vertex_ids */
};

/* Local. An empty graph whose ids are its stored indices; the caller fills `edges`. */
spate_status graph_create(spate_context *context, spate_graph **graph);

/* Local. The graph as another team sees it (context_like), as yet without edges. Ids that are
 * spread over the first team are out of its reach, so its messages then give stored indices. */
spate_graph graph_like(const spate_graph *graph, spate_context *context);

/* Collective. The last step of a public call that makes a graph. A failure frees it. */
spate_status graph_finish(spate_context *context, spate_status status, spate_graph **graph);

/* Collective. Takes this rank's edges, in host memory, without copying or checking them. They and
 * the name must outlive the graph, as what `graph->pool` holds does. A rank without edges may
 * leave its arrays NULL. If any rank has wide weights, the others widen theirs in place. */
spate_status graph_use_edges(spate_graph *graph, const char *name, uint32_t vertex_count,
                             enum edge_symmetry symmetry, struct edge_batch *edges);

/* Collective. Every rank gives all the names, and copies its slab of them. */
spate_status graph_name_vertices(spate_graph *graph, const struct string_table *names);

/* Local, with the same arguments on all ranks. Each copies what it is given. With over MASK_KINDS
 * of them, the words of the edges are numbers. */
spate_status graph_add_kind(spate_graph *graph, struct text name);
spate_status graph_name_kinds(spate_graph *graph, const char *const *names, uint32_t count);
spate_status graph_number_kinds(spate_graph *graph, uint32_t count); /* kind0, kind1, ... */
/* A kind named aniX is then refused if X is below `min_ani`. */
void graph_set_thresholds(spate_graph *graph, const spate_thresholds *thresholds);

/* Local. The kind of this name, or the only one that differs from it in letter case. An
 * incomplete tier of ANI is refused. */
spate_status graph_find_kind(const spate_graph *graph, struct text name, uint32_t *kind);

/* Local. Only by the exact name. */
static inline bool graph_has_kind(const spate_graph *graph, struct text name) {
  return place_in(&graph->kinds.set, name) != NO_STRING;
}

/* Local. The entries that a query allows, for an edge source's `filter`. The mask is all ones if
 * the kinds are numbered, and there is a bitset only if some are left out. */
spate_status graph_filter_kinds(const spate_graph *graph, const spate_query *given,
                                struct pool *pool, struct entry_filter *filter);

/* Local. Adds one text to the table: the names of these kinds, parted by commas. */
spate_status graph_join_kinds(const spate_graph *graph, const uint32_t *kinds, uint64_t count,
                              struct pool *pool, struct string_table *texts);

/* Local. Refuses a graph of numbered kinds. */
spate_status graph_check_masks(const spate_graph *graph);

/* For a similarity graph whose lighter edges are left out. Warns of a cut that it cannot give. */
void graph_cut_at_ani(spate_graph *graph, double ani);

/* Collective. spate_check_output without its last vote. */
spate_status graph_check_output(struct team *team, const char *path, spate_output type);
