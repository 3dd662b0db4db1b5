/* Runs the rules of kernels/shard/validate.h over the input's edges, read again in rounds. */
#include "src/searcher/validate.h"

struct validator {
  spate_searcher *searcher;
  struct tree_check check;
};

/* By hops, the depths and sources of the two vertices tell a cause more exactly. */
static spate_status refine_cause(const struct validator *validator, struct violation violation,
                                 const char **cause) {
  spate_context *context = validator->searcher->context;
  const struct claimed_tree *tree = &validator->check.tree;
  const stored_index vertices[] = {violation.vertex, violation.other};
  uint32_t depths[] = {UINT32_MAX, UINT32_MAX};
  stored_index sources[] = {0, 0};
  for (int i = 0; i < 2 && vertices[i] < tree->vertices.total; i++) {
    TRY(spread_share(context, &tree->vertices, tree->distances, vertices[i], &depths[i]));
    if (tree->nearest)
      TRY(spread_share(context, &tree->vertices, tree->nearest, vertices[i], &sources[i]));
  }
  if (violation.rule == EDGE_IS_SHORTER)
    *cause = depths[0] == UINT32_MAX
                 ? "is unreached, but an edge leads to it from the reached vertex"
                 : "is too deep, as an edge leads to it from";
  else if (violation.rule == PARENT_OFFERS_OTHER)
    *cause = depths[0] == 0               ? "is at depth 0 but is no source; it has parent"
             : depths[1] != depths[0] - 1 ? "is not one level below its parent"
             : sources[1] != sources[0]   ? "does not have the source that lies beyond its parent"
                                          : "has no edge that may be followed from its parent";
  return SPATE_OK;
}

static spate_status report(const struct validator *validator) {
  static const char *const causes[] = {
      [SOURCE_IS_NO_ROOT] = "is a source, but no root at distance 0; it has parent",
      [UNREACHED_HAS_PARENT] = "is unreached but has parent",
      [UNREACHED_HAS_SOURCE] = "is unreached but has the source",
      [OUT_OF_BOUNDS_REACHED] = "is avoided or too far, but was reached from",
      [EDGE_IS_SHORTER] = "has a shorter way by the edge from",
      [EDGE_HAS_LOWER_SOURCE] = "is as near to a lower source, by the edge from",
      [PARENT_OFFERS_OTHER] = "does not get its distance and source by an edge from its parent",
      [PARENTS_MISS_SOURCES] = "has ancestors that form a cycle, from its parent",
  };
  spate_searcher *searcher = validator->searcher;
  struct team *team = searcher->team;
  struct violation violation;
  TRY(device_download(searcher->device, &violation, validator->check.violation, sizeof violation));
  int finder = violation.rule == NO_RULE_BROKEN ? team->size : team->rank;
  TRY(team_reduce(team, &finder, 1, MPI_INT, MPI_MIN));
  if (finder == team->size)
    return SPATE_OK;
  TRY(team_broadcast(team, &violation, sizeof violation, finder));
  const char *cause = causes[violation.rule];
  if (validator->check.tree.type == IN_HOPS)
    TRY(refine_cause(validator, violation, &cause));
  char vertex[MOST_QUOTED + 1];
  char other[MOST_QUOTED + 1];
  TRY(graph_describe_vertex(searcher->graph, violation.vertex, vertex, sizeof vertex));
  TRY(graph_describe_vertex(searcher->graph, violation.other, other, sizeof other));
  return FAIL(SPATE_ERROR_VALIDATION, "the search of %s is wrong: vertex %s %s %s",
              searcher->graph->edges.name, vertex, cause, other);
}

static spate_status check_message(void *user, const struct message *arcs) {
  const struct validator *validator = user;
  FOR_EACH(validator->searcher->device, check_offers, arcs->count, .check = validator->check,
           .arcs = *arcs);
  return SPATE_OK;
}

/* The values, or tables, that distances and their optional sources make. */
static void list_words(uint32_t width, const uint32_t *distances, const stored_index *sources,
                       struct words words[MOST_VALUES]) {
  for (uint32_t k = 0; k < width; k++)
    words[k] = words_of(distances, width, k);
  words[width] = plain_words(sources);
}

/* Each arc asks for its start's distance, and takes an offer to its end. */
static spate_status check_edges(struct validator *validator, const uint32_t *start_distances) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = validator->searcher;
  struct device *device = searcher->device;
  const struct claimed_tree *tree = &validator->check.tree;
  uint32_t width = words_per_distance(tree->type);
  struct edge_reader reader;
  uint32_t *offers;
  stored_index *chosen;
  stored_index *sources = NULL;
  TRY(query_reader_open(&reader, &scratch, searcher, tree->type == IN_HOPS ? 0 : READ_WEIGHTS));
  TRY(DEVICE_ARRAY(device, &scratch, offers, reader.loaded.count * width));
  TRY(DEVICE_ARRAY(device, &scratch, chosen, reader.loaded.count));
  if (tree->nearest)
    TRY(DEVICE_ARRAY(device, &scratch, sources, reader.loaded.count));
  struct words tables[MOST_VALUES] = {0};
  list_words(width, start_distances, tree->nearest, tables);
  for (uint64_t round = 0; round < reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&reader, round, &batch));
    const stored_index *ends[] = {batch.sources, batch.targets};
    for (int start = !follows_forwards(searcher); start <= follows_backwards(searcher); start++) {
      struct message arcs = {batch.count, plain_words(ends[start])};
      list_words(width, offers, sources, arcs.values);
      TRY(spread_fetch(&reader.router, &tree->vertices, arcs, tables));
      FOR_EACH(device, make_offers, batch.count, .batch = batch, .ends = ends[!start],
               .type = tree->type, .limit = validator->check.limit, .offers = offers,
               .chosen = chosen);
      arcs.values[START_VALUE] = arcs.keys;
      arcs.keys = plain_words(chosen);
      TRY(spread_send(&reader.router, &tree->vertices, arcs, check_message, validator));
    }
    edge_reader_report(&reader, round, "validating");
  }
  return report(validator);
}

/* Each jump to the ancestor's ancestor doubles the way up, which ends unless there is a cycle. */
static spate_status check_for_cycles(const struct validator *validator) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = validator->searcher;
  struct device *device = searcher->device;
  const struct spread *slabs = &validator->check.tree.vertices;
  struct router router = router_for(searcher->context, &scratch, slabs->total);
  stored_index *ancestors[2];
  uint32_t *flag;
  TRY(DEVICE_ARRAY(device, &scratch, ancestors[0], slabs->count));
  TRY(DEVICE_ARRAY(device, &scratch, ancestors[1], slabs->count));
  TRY(DEVICE_ARRAY(device, &scratch, flag, 1));
  device_copy(device, ancestors[0], validator->check.tree.parents, slabs->count * sizeof *flag);
  for (uint32_t jumps = 0;; jumps++) {
    stored_index *latest = ancestors[jumps & 1];
    bool is_last = jumps > bit_width(slabs->total);
    uint32_t any;
    device_fill(device, flag, 0, sizeof *flag);
    FOR_EACH(device, check_ancestors, slabs->count, .check = validator->check, .ancestors = latest,
             .is_last = is_last, .any = flag);
    TRY(device_download(device, &any, flag, sizeof any));
    TRY(team_reduce(searcher->team, &any, 1, MPI_UINT32_T, MPI_MAX));
    if (!any || is_last)
      return report(validator);
    TRY(spread_look_up(&router, slabs, latest, latest, slabs->count, ancestors[~jumps & 1]));
  }
}

static uint64_t distance_bits(enum distance_type type, double distance) {
  return type == IN_HOPS     ? (uint64_t)fmin(distance, UINT32_MAX)
         : type == IN_FLOATS ? bits_of_float((float)distance)
                             : bits_of_double(distance);
}

spate_status validate_tree(spate_searcher *searcher, const struct vertex_set *sources,
                           struct claimed_tree tree) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  uint64_t count = tree.vertices.count;
  uint32_t *source_bits;
  uint32_t *avoided;
  uint32_t *stops;
  uint32_t *starts = NULL;
  TRY(vertex_set_bits(searcher, sources, &scratch, &source_bits));
  TRY(vertex_set_bits(searcher, &searcher->query.avoided, &scratch, &avoided));
  TRY(vertex_set_bits(searcher, &searcher->query.stops, &scratch, &stops));
  uint64_t unreached = distance_bits(tree.type, INFINITY);
  uint64_t limit = min_u64(distance_bits(tree.type, tree.limit), unreached - 1);
  struct validator validator = {searcher, {tree, unreached, limit, source_bits, avoided}};
  TRY(DEVICE_ZEROS(device, &scratch, validator.check.witnessed, bitset_words(count)));
  TRY(DEVICE_ZEROS(device, &scratch, validator.check.violation, 1));
  if (stops) {
    uint64_t words = count * words_per_distance(tree.type);
    TRY(DEVICE_ARRAY(device, &scratch, starts, words));
    FOR_EACH(device, hide_stops, words, .tree = tree, .stops = stops,
             .left = searcher->query.given.leaves_stops ? source_bits : NULL, .starts = starts);
  }
  TRY(check_edges(&validator, stops ? starts : tree.distances));
  FOR_EACH(device, check_vertices, count, .check = validator.check);
  TRY(report(&validator));
  /* Depths fall towards the parent, which rules out cycles. Distances may stay the same. */
  return tree.type == IN_HOPS ? SPATE_OK : check_for_cycles(&validator);
}
