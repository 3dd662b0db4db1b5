/* Runs the rules of kernels/sssp/validate.h over the input's edges, read again in rounds. */
#include "kernels/sssp/validate.h"
#include "src/algorithms/sssp/sssp.h"

static spate_status report(spate_searcher *searcher, const struct broken_distance *on_device) {
  static const char *const causes[] = {
      [SOURCE_HAS_DISTANCE] = "is a source, but no root at distance 0; it has parent",
      [PARENT_OF_UNREACHED] = "is unreached but has a source, or has parent",
      [REACHED_OUT_OF_BOUNDS] = "is avoided or too far, but was reached from",
      [EDGE_IS_SHORTER] = "has a shorter way by the edge from",
      [EDGE_HAS_LOWER_SOURCE] = "is as near to a lower source, by the edge from",
      [PARENT_OFFERS_OTHER] = "does not get its distance and source by an edge from its parent",
      [PARENTS_MISS_SOURCES] = "has ancestors that form a cycle, from its parent",
  };
  struct team *team = searcher->team;
  struct broken_distance broken;
  TRY(device_download(searcher->device, &broken, on_device, sizeof broken));
  int finder = broken.rule == ALL_RULES_HOLD ? team->size : team->rank;
  TRY(team_reduce(team, &finder, 1, MPI_INT, MPI_MIN));
  if (finder == team->size)
    return SPATE_OK;
  TRY(team_broadcast(team, &broken, sizeof broken, finder));
  char names[2][MOST_QUOTED + 1];
  TRY(graph_describe_vertex(searcher->graph, broken.vertex, names[0], sizeof *names));
  TRY(graph_describe_vertex(searcher->graph, broken.other, names[1], sizeof *names));
  return FAIL(SPATE_ERROR_VALIDATION, "the distances in %s are wrong: vertex %s %s %s",
              searcher->graph->edges.name, names[0], causes[broken.rule], names[1]);
}

struct checker {
  struct device *device;
  struct claimed_distances claim;
};

static spate_status check_message(void *user, const struct message *arcs) {
  const struct checker *checker = user;
  FOR_EACH(checker->device, check_offers, arcs->count, .claim = checker->claim, .arcs = *arcs);
  return SPATE_OK;
}

/* Each arc asks for its start's distance, and takes an offer to its end. */
static spate_status check_edges(spate_searcher *searcher, struct checker *checker) {
  SCOPED_POOL(scratch);
  struct device *device = checker->device;
  const struct claimed_distances *claim = &checker->claim;
  struct edge_reader reader;
  double *starts;
  double *offers;
  stored_index *chosen;
  stored_index *sources = NULL;
  TRY(edge_reader_open(&reader, &scratch, searcher->context, &searcher->graph->edges,
                       READ_WEIGHTS));
  TRY(DEVICE_ARRAY(device, &scratch, starts, claim->vertices.count));
  TRY(DEVICE_ARRAY(device, &scratch, offers, reader.loaded.count));
  TRY(DEVICE_ARRAY(device, &scratch, chosen, reader.loaded.count));
  if (claim->nearest)
    TRY(DEVICE_ARRAY(device, &scratch, sources, reader.loaded.count));
  FOR_EACH(device, note_starts, claim->vertices.count, .claim = *claim, .starts = starts);
  for (uint64_t round = 0; round < reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&reader, round, &batch));
    const stored_index *ends[] = {batch.sources, batch.targets};
    for (int start = !follows_forwards(searcher); start <= follows_backwards(searcher); start++) {
      struct message asked = {
          batch.count, plain_words(ends[start]), {HALVES(offers), plain_words(sources)}};
      TRY(spread_fetch(&reader.router, &claim->vertices, asked,
                       TABLES(HALVES(starts), plain_words(claim->nearest))));
      FOR_EACH(device, make_offers, batch.count, .batch = batch, .ends = ends[!start],
               .allow_mask = searcher->query.filter.allow_mask, .single = claim->single,
               .limit = claim->limit, .offers = offers, .chosen = chosen);
      struct message arcs = {batch.count,
                             plain_words(chosen),
                             {HALVES(offers), plain_words(ends[start]), plain_words(sources)}};
      TRY(spread_send(&reader.router, &claim->vertices, arcs, check_message, checker));
    }
    edge_reader_report(&reader, round, "validating");
  }
  return report(searcher, claim->broken);
}

/* Each jump to the ancestor's ancestor doubles the way up, which ends unless there is a cycle. */
static spate_status check_vertices(spate_searcher *searcher,
                                   const struct claimed_distances *claim) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  const struct spread *slabs = &claim->vertices;
  struct router router = router_for(searcher->context, &scratch, slabs->total);
  stored_index *ancestors[2];
  uint32_t *flag;
  TRY(DEVICE_ARRAY(device, &scratch, ancestors[0], slabs->count));
  TRY(DEVICE_ARRAY(device, &scratch, ancestors[1], slabs->count));
  TRY(DEVICE_ARRAY(device, &scratch, flag, 1));
  FOR_EACH(device, check_distances, slabs->count, .claim = *claim, .ancestors = ancestors[0]);
  TRY(report(searcher, claim->broken));
  uint32_t any = 1;
  for (uint32_t jumps = 0; any && jumps <= bit_width(slabs->total); jumps++) {
    const stored_index *from = ancestors[jumps & 1];
    const stored_index *to = ancestors[~jumps & 1];
    TRY(spread_look_up(&router, slabs, from, from, slabs->count, to));
    device_fill(device, flag, 0, sizeof *flag);
    FOR_EACH(device, check_ancestors, slabs->count, .claim = *claim, .ancestors = to,
             .is_last = jumps == bit_width(slabs->total), .any = flag);
    TRY(device_download(device, &any, flag, sizeof any));
    TRY(team_reduce(searcher->team, &any, 1, MPI_UINT32_T, MPI_MAX));
  }
  return report(searcher, claim->broken);
}

spate_status sssp_validate(spate_searcher *searcher, const struct distance_slab *slab,
                           double limit) {
  SCOPED_POOL(scratch);
  const struct query *query = &searcher->query;
  uint32_t *sources;
  uint32_t *avoided;
  uint32_t *stops;
  TRY(vertex_set_bits(searcher, &query->sources, &scratch, &sources));
  TRY(vertex_set_bits(searcher, &query->avoided, &scratch, &avoided));
  TRY(vertex_set_bits(searcher, &query->stops, &scratch, &stops));
  struct checker checker = {searcher->device,
                            {slab->vertices, slab->single, slab->distances, slab->parents,
                             slab->nearest, limit, sources, avoided, stops}};
  TRY(DEVICE_ZEROS(checker.device, &scratch, checker.claim.witnessed,
                   bitset_words(slab->vertices.count)));
  TRY(DEVICE_ZEROS(checker.device, &scratch, checker.claim.broken, 1));
  TRY(check_edges(searcher, &checker));
  return check_vertices(searcher, &checker.claim);
}
