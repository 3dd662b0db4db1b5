/* The readers behind spate_graph_open. All are collective unless marked. */
#pragma once

#include "io/edge_list.h"
#include "io/hdf5/sparse_matrix.h"
#include "io/text/layout.h"
#include "spate/frames.h"
#include "src/graph/graph.h"

struct opening {
  spate_graph *graph;
  struct team *team;
  const char *path; /* lives as long as the graph */
  const char *name;
  spate_import_options options;
  bool is_for_query;             /* see graph_open */
  const spate_table_head *table; /* for spate_graph_open_columns */
  const spate_frame_column *columns;
};

/* spate_graph_open. The `allow` of a query, which filters the edges itself, picks no relations. */
spate_status graph_open(spate_context *context, const char *path,
                        const spate_import_options *options, bool is_for_query,
                        spate_graph **graph);

static inline bool filters_entries(const spate_import_options *options) {
  return options->drop_zeros || options->has_min_weight;
}

static inline bool drops_entry(const spate_import_options *options, double weight) {
  return (options->drop_zeros && weight == 0) ||
         (options->has_min_weight && !(weight >= options->min_weight));
}

struct weight_tally {
  uint64_t zeros;
  uint64_t missing;
  uint64_t dropped;
};

static inline struct weight_tally tally_of(const spate_import_options *options, double weight) {
  bool is_dropped = drops_entry(options, weight);
  return (struct weight_tally){weight == 0, isnan(weight) && !is_dropped, is_dropped};
}

/* Local. Both add to this rank's counts. */
static inline void add_tally(spate_graph *graph, struct weight_tally tally) {
  graph->info.zeros += tally.zeros;
  graph->missing_weights += tally.missing;
  graph->info.dropped += tally.dropped;
}

static inline void tally_weight(const struct opening *opening, double weight) {
  add_tally(opening->graph, tally_of(&opening->options, weight));
}

spate_status open_text(const struct opening *opening);
spate_status open_columns(const struct opening *opening);
spate_status open_webgraph(const struct opening *opening);
spate_status open_compressed(const struct opening *opening, const struct sparse_matrix *matrix);
spate_status open_coordinates(const struct opening *opening, const struct sparse_matrix *matrix);

/* Local. Whether the path leads to a WebGraph. Refuses a .graph file of bits without properties. */
spate_status recognise_webgraph(const char *path, bool *is_webgraph);

/* Local, on all ranks. Tells the graph which columns are read, and refuses a filter that needs
 * weights if none are. */
spate_status adopt_columns(const struct opening *opening, const struct text_layout *layout);

/* The last step of the readers that collect an edge list, in the graph's pool: turns relations
 * into kinds, drops entries by weight, and makes the list, of stored indices, the graph's edges. */
spate_status adopt_edge_list(const struct opening *opening, struct edge_list *list,
                             uint32_t vertex_count, enum edge_symmetry symmetry);

/* For a reader that does not warn of them row by row. */
spate_status warn_of_missing_weights(const struct opening *opening);

/* Names the graph's kinds, and turns the list's places of relations into the words of entries, or
 * LEFT_OUT for those that --allow does not pick. A graph without relations loses that array. */
#define LEFT_OUT UINT32_MAX
spate_status assign_kinds(const struct opening *opening, struct edge_list *list);

/* Local. Refuses an option that was given, as one that does not apply to this input. */
spate_status refuse_option(const struct opening *opening, bool given, const char *option,
                           const char *why);

/* Local. The same for all that say how to read a table of text. */
spate_status refuse_table_options(const struct opening *opening, const char *why,
                                  const char *why_not_columns);
