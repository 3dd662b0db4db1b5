/* Runs the rules of kernels/bfs/validate.h over the input's edges, read again in rounds. */
#include "kernels/bfs/validate.h"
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
      [ORIGIN_NOT_PARENTS] = "does not have the source that lies beyond its parent",
      [EDGE_LOWERS_ORIGIN] = "is as near to a lower source, by the edge from",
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

struct checker {
  struct device *device;
  struct claimed_tree tree;
};

static spate_status check_message(void *user, const struct message *arcs) {
  const struct checker *checker = user;
  FOR_EACH(checker->device, check_arcs, arcs->count, .tree = checker->tree, .arcs = *arcs);
  return SPATE_OK;
}

/* Each arc asks for its start's depth, and takes that to its end. */
static spate_status check_all_edges(spate_searcher *searcher, struct checker *checker,
                                    const uint32_t *start_depths) {
  SCOPED_POOL(scratch);
  const struct spread *slabs = &checker->tree.vertices;
  struct edge_reader reader;
  uint32_t *depths;
  stored_index *chosen;
  stored_index *origins = NULL;
  TRY(edge_reader_open(&reader, &scratch, searcher->context, &searcher->graph->edges, 0));
  TRY(DEVICE_ARRAY(checker->device, &scratch, depths, reader.loaded.count));
  TRY(DEVICE_ARRAY(checker->device, &scratch, chosen, reader.loaded.count));
  if (checker->tree.origins)
    TRY(DEVICE_ARRAY(checker->device, &scratch, origins, reader.loaded.count));
  for (uint64_t round = 0; round < reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&reader, round, &batch));
    const stored_index *ends[] = {batch.sources, batch.targets};
    for (int start = !follows_forwards(searcher); start <= follows_backwards(searcher); start++) {
      struct message starts = {
          batch.count, plain_words(ends[start]), {plain_words(depths), plain_words(origins)}};
      TRY(spread_fetch(&reader.router, slabs, starts,
                       TABLES(plain_words(start_depths), plain_words(checker->tree.origins))));
      FOR_EACH(checker->device, choose_arcs, batch.count, .start_depths = depths,
               .ends = ends[!start], .kinds = batch.kinds,
               .allow_mask = searcher->query.filter.allow_mask,
               .max_depth = checker->tree.max_depth, .chosen = chosen);
      struct message arcs = {batch.count,
                             plain_words(chosen),
                             {plain_words(ends[start]), plain_words(depths), plain_words(origins)}};
      TRY(spread_send(&reader.router, slabs, arcs, check_message, checker));
    }
    edge_reader_report(&reader, round, "validating");
  }
  return report(searcher, checker->tree.violation);
}

static spate_status check_all_vertices(spate_searcher *searcher, const struct claimed_tree *tree) {
  SCOPED_POOL(scratch);
  const struct spread *slabs = &tree->vertices;
  struct router router = router_for(searcher->context, &scratch, slabs->total);
  uint64_t most = min_u64(router.round_keys, slabs->count);
  uint32_t *depths;
  stored_index *origins = NULL;
  TRY(DEVICE_ARRAY(searcher->device, &scratch, depths, most));
  if (tree->origins)
    TRY(DEVICE_ARRAY(searcher->device, &scratch, origins, most));
  for (uint64_t done = 0; done < divide_up(slabs->total, slabs->ranks); done += router.round_keys) {
    uint64_t count = min_u64(router.round_keys, slabs->count - done);
    struct message parents = {
        count, plain_words(tree->parents + done), {plain_words(depths), plain_words(origins)}};
    TRY(spread_fetch(&router, slabs, parents,
                     TABLES(plain_words(tree->depths), plain_words(tree->origins))));
    FOR_EACH(searcher->device, check_vertices, count, .tree = *tree, .first = done,
             .parent_depths = depths, .parent_origins = origins);
  }
  return report(searcher, tree->violation);
}

spate_status tree_validate(const struct tree *grown, uint32_t max_depth) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = grown->traversal->searcher;
  struct device *device = searcher->device;
  const struct tree_slab *slab = &grown->slab;
  uint32_t *sources;
  uint32_t *avoided;
  uint32_t *stops;
  TRY(vertex_set_bits(searcher, grown->sources, &scratch, &sources));
  TRY(vertex_set_bits(searcher, &searcher->query.avoided, &scratch, &avoided));
  TRY(vertex_set_bits(searcher, &searcher->query.stops, &scratch, &stops));
  struct checker checker = {
      device,
      {slab->vertices, slab->depths, slab->parents, max_depth, sources, avoided, slab->origins}};
  TRY(DEVICE_ZEROS(device, &scratch, checker.tree.witnessed, bitset_words(slab->vertices.count)));
  TRY(DEVICE_ZEROS(device, &scratch, checker.tree.violation, 1));
  uint32_t *start_depths = slab->depths;
  if (stops) {
    TRY(DEVICE_ARRAY(device, &scratch, start_depths, slab->vertices.count));
    FOR_EACH(device, hide_stops, slab->vertices.count, .depths = slab->depths, .stops = stops,
             .start_depths = start_depths);
  }
  TRY(check_all_edges(searcher, &checker, start_depths));
  return check_all_vertices(searcher, &checker.tree);
}
