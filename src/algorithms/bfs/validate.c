/* Runs the rules of kernels/traverse/validate.h over the input's edges, read again in rounds. */
#include "kernels/traverse/validate.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/bfs/tree.h"

enum { ID_BYTES = 256 };

static spate_status report(spate_searcher *searcher, const struct violation *on_device) {
  static const char *const causes[] = {
      [SOURCE_IS_NO_ROOT] = "is a source, but not at depth 0 and its own parent; it has parent",
      [ROOT_IS_NO_SOURCE] = "is at depth 0 but is no source; it has parent",
      [UNREACHED_HAS_PARENT] = "is unreached but has parent",
      [OUT_OF_BOUNDS_REACHED] = "is avoided or too deep, but was reached from",
      [PARENT_NOT_ONE_LEVEL_UP] = "is not one level below its parent",
      [EDGE_LEAVES_TREE] = "is unreached, but an edge leads to it from the reached vertex",
      [EDGE_SKIPS_LEVEL] = "is too deep, as an edge leads to it from",
      [PARENT_WITHOUT_EDGE] = "has no edge that may be followed from its parent",
  };
  struct violation violation;
  TRY(device_download(searcher->device, &violation, on_device, sizeof violation));
  struct team *team = searcher->team;
  int finder = violation.rule == NO_RULE_BROKEN ? team->size : team->rank;
  TRY(team_reduce(team, &finder, 1, MPI_INT, MPI_MIN));
  if (finder == team->size)
    return SPATE_OK;
  TRY(team_broadcast(team, &violation, sizeof violation, finder));
  char vertex[ID_BYTES];
  char other[ID_BYTES];
  TRY(graph_describe_vertex(searcher->graph, violation.vertex, vertex, sizeof vertex));
  TRY(graph_describe_vertex(searcher->graph, violation.other, other, sizeof other));
  return FAIL(SPATE_ERROR_VALIDATION, "the search of %s is wrong: vertex %s %s %s",
              searcher->graph->edges.name, vertex, causes[violation.rule], other);
}

static spate_status check_all_edges(spate_searcher *searcher, const struct claimed_tree *tree) {
  SCOPED_POOL(scratch);
  struct edge_reader reader;
  TRY(edge_reader_open(&reader, &scratch, searcher->team, searcher->device, &searcher->graph->edges,
                       0));
  for (uint64_t round = 0; round < reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&reader, round, &batch));
    FOR_EACH(searcher->device, check_edges, batch.count, *tree, batch);
    team_progress(reader.team, "validating: %d%%", (int)(100 * round / reader.rounds));
  }
  return report(searcher, tree->violation);
}

spate_status tree_validate(const struct tree *grown, uint32_t max_depth) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = grown->traversal->searcher;
  struct device *device = searcher->device;
  struct team *team = searcher->team;
  const struct query *query = &searcher->query;
  uint64_t vertices = searcher->info.vertices;
  uint32_t *sources;
  uint32_t *avoided;
  uint32_t *stops;
  TRY(vertex_set_bits(searcher, grown->sources, &scratch, &sources));
  TRY(vertex_set_bits(searcher, &query->avoided, &scratch, &avoided));
  TRY(vertex_set_bits(searcher, &query->stops, &scratch, &stops));
  struct claimed_tree tree = {.entries = (const struct tree_entry *)grown->stored,
                              .vertices = (uint32_t)vertices,
                              .max_depth = max_depth,
                              .allow_mask = query->allow_mask,
                              .forwards = follows_forwards(searcher),
                              .backwards = follows_backwards(searcher),
                              .sources = sources,
                              .avoided = avoided,
                              .stops = stops};
  TRY(DEVICE_ZEROS(device, &scratch, tree.witnessed, bitset_words(vertices)));
  TRY(DEVICE_ZEROS(device, &scratch, tree.violation, 1));
  TRY(check_all_edges(searcher, &tree));
  TRY(device_reduce(team, device, tree.witnessed, bitset_words(vertices), MPI_UINT32_T, MPI_BOR));

  struct share own = team_share(team, vertices);
  FOR_EACH(device, check_vertices, own.count, tree, own.first);
  return report(searcher, tree.violation);
}
