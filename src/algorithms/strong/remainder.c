#include "src/algorithms/strong/remainder.h"

#include "src/algorithms/strong/depth_first.h"

/* What rank 0 holds: an arc as listed, as received and in its row; a vertex's offset, id and root,
 * and the search's own. */
enum { ARC_BYTES = 20, VERTEX_BYTES = 16 + DEPTH_FIRST_VERTEX_BYTES };

struct remainder {
  struct device host;
  struct open_arc *arcs;
  uint64_t arc_count;
  struct id_set set; /* of the arcs' destinations, which its numbers stand for in `graph` */
  struct host_graph graph;
};

static spate_status number_destinations(struct remainder *rest, uint64_t words, struct pool *pool) {
  uint64_t blocks = words / SET_BLOCK_WORDS;
  TRY(HOST_ARRAY(pool, rest->set.bits, words));
  TRY(HOST_ARRAY(pool, rest->set.before, blocks + 1));
  for (uint64_t i = 0; i < rest->arc_count; i++)
    id_set_add(&rest->set, rest->arcs[i].destination);
  FOR_EACH(&rest->host, count_members, blocks, .set = rest->set);
  TRY(rest->host.sort->scan(&rest->host, rest->set.before, blocks + 1));
  rest->graph.vertices = (uint32_t)rest->set.before[blocks];
  return SPATE_OK;
}

/* An arc from a vertex that is no destination is on no cycle, and becomes a loop. */
static spate_status make_rows(struct remainder *rest, struct pool *pool) {
  uint64_t *offsets;
  uint32_t *sources;
  TRY(HOST_ARRAY(pool, offsets, rest->graph.vertices + 2ULL));
  TRY(HOST_ARRAY(pool, sources, rest->arc_count));
  for (uint64_t i = 0; i < rest->arc_count; i++)
    offsets[id_set_number(&rest->set, rest->arcs[i].destination) + 1]++;
  TRY(rest->host.sort->scan(&rest->host, offsets, rest->graph.vertices + 2ULL));
  for (uint64_t i = 0; i < rest->arc_count; i++) {
    struct open_arc arc = rest->arcs[i];
    uint32_t row = id_set_number(&rest->set, arc.destination);
    sources[offsets[row + 1]++] =
        bitset_has(rest->set.bits, arc.source) ? id_set_number(&rest->set, arc.source) : row;
  }
  rest->graph.rows = (struct rows){.wide_offsets = offsets, .ids = sources};
  return SPATE_OK;
}

/* The other ranks have no arcs by now, and only receive. */
static spate_status solve(struct label_exchange *exchange, struct remainder *rest, bit_id *roots) {
  SCOPED_POOL(scratch);
  uint64_t words = exchange->changes.flood.layout.words;
  bit_id *ids;
  bit_id *found;
  TRY(number_destinations(rest, words, &scratch));
  TRY(make_rows(rest, &scratch));
  uint32_t count = rest->graph.vertices;
  TRY(STAGING_ARRAY(exchange->router.device, &scratch, ids, count));
  TRY(STAGING_ARRAY(exchange->router.device, &scratch, found, count));
  TRY(search_depth_first(exchange->router.team, &rest->host, &rest->graph, found));
  FOR_EACH(&rest->host, list_members, words, .set = rest->set, .members = ids);
  for (uint32_t i = 0; i < count; i++)
    found[i] = ids[found[i]];
  return spread_store(&exchange->router, &exchange->searcher->sharded.numbering.by_id,
                      (struct message){count, plain_words(ids), {plain_words(found)}},
                      TABLES(plain_words(roots)));
}

/* `arcs` is optional. */
static spate_status list_open(const struct label_exchange *exchange, struct open_arc *arcs,
                              struct open_counts *counts) {
  struct device *device = exchange->router.device;
  const struct flood *flood = &exchange->changes.flood;
  device_fill(device, &flood->counts->open, 0, sizeof *counts);
  FOR_EACH(device, list_open_arcs, flood->layout.owned, .flood = *flood, .arcs = arcs);
  return device_download(device, counts, &flood->counts->open, sizeof *counts);
}

spate_status finish_remainder(struct label_exchange *exchange, bit_id *roots, bool *fitted) {
  SCOPED_POOL(scratch);
  struct team *team = exchange->router.team;
  struct open_counts own;
  TRY(list_open(exchange, NULL, &own));
  uint64_t bytes = own.vertices * VERTEX_BYTES + own.arcs * ARC_BYTES;
  TRY(team_sum(team, &bytes));
  *fitted = bytes <= team->round_bytes;
  if (!*fitted)
    return SPATE_OK;

  struct remainder rest = {0};
  struct open_arc *listed;
  cpu_device_open(&rest.host);
  TRY(STAGING_ARRAY(exchange->router.device, &scratch, listed, own.arcs));
  TRY(list_open(exchange, listed, &own));
  rest.arc_count = own.arcs;
  TRY(team_collect(team, listed, sizeof *listed, &scratch, (void **)&rest.arcs, &rest.arc_count));
  FOR_EACH(exchange->router.device, read_roots, exchange->changes.flood.layout.owned,
           .flood = exchange->changes.flood, .roots = roots);
  return solve(exchange, &rest, roots);
}
