/* The ways and weights of the steps of a path by hops.
 *
 * Shards hold kinds, but no weights and no directions. A searcher's first path finds those by a
 * sweep of the input. A second shows that more will come, so then they are noted for every arc. */

#include "kernels/bfs/path_steps.h"
#include "src/algorithms/bfs/tree.h"

struct noting {
  spate_searcher *searcher;
  const struct arc_notes *notes;
  uint32_t way;
};

static spate_status note_message(void *user, const struct message *arcs) {
  const struct noting *noting = user;
  FOR_EACH(noting->searcher->device, note_arcs, arcs->count,
           .shard = *noting->searcher->sharded.shards, .notes = *noting->notes, .edges = *arcs,
           .way = noting->way);
  return SPATE_OK;
}

static spate_status fill_notes(spate_searcher *searcher, const struct arc_notes *notes) {
  SCOPED_POOL(scratch);
  const struct numbering *numbering = &searcher->sharded.numbering;
  struct edge_reader reader;
  TRY(query_reader_open(&reader, &scratch, searcher, READ_WEIGHTS));
  for (uint64_t round = 0; round < reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&reader, round, &batch));
    uint32_t *ends[] = {batch.sources, batch.targets};
    for (int end = 0; end < 2; end++)
      TRY(spread_look_up(&reader.router, &numbering->by_stored, numbering->id_of, ends[end],
                         batch.count, ends[end]));
    for (int start = !follows_forwards(searcher); start <= follows_backwards(searcher); start++) {
      struct message arcs = {batch.count,
                             plain_words(ends[!start]),
                             {plain_words(ends[start]), plain_words(batch.weights.upper),
                              plain_words(batch.weights.lower)}};
      TRY(spread_send(&reader.router, &numbering->by_id, arcs, note_message,
                      &(struct noting){searcher, notes, start ? WAY_AGAINST : WAY_ALONG}));
    }
    edge_reader_report(&reader, round, "noting weights");
  }
  return device_wait(searcher->device);
}

static spate_status make_notes(struct traversal *traversal, struct arc_notes *notes) {
  spate_searcher *searcher = traversal->searcher;
  struct device *device = searcher->device;
  uint64_t arcs = searcher->sharded.shards->arcs;
  uint64_t way_words = divide_up(arcs, WAYS_PER_WORD);
  uint64_t rank_words = arcs << notes->is_wide;
  if (!notes->weight_ranks)
    TRY(DEVICE_ARRAY(device, traversal->tables->pool, notes->weight_ranks, rank_words + way_words));
  notes->ways = notes->weight_ranks + rank_words;
  device_fill(device, notes->weight_ranks, 0xff, rank_words * sizeof(uint32_t));
  device_fill(device, notes->ways, 0, way_words * sizeof(uint32_t));
  return fill_notes(searcher, notes);
}

/* Leaves them unmade for a mask's first path, and if they would take much of the room left. */
static spate_status consider_notes(struct traversal *traversal) {
  spate_searcher *searcher = traversal->searcher;
  bool is_first = !traversal->tables->arc_notes;
  if (is_first) {
    struct arc_notes *made;
    TRY(team_agree(searcher->team, HOST_ARRAY(traversal->tables->pool, made, 1)));
    traversal->tables->arc_notes = made;
  }
  struct arc_notes *notes = traversal->tables->arc_notes;
  notes->is_wide = gives_wide_weights(&searcher->graph->edges);
  if (!is_first && !notes->made &&
      searcher->sharded.largest_shard_arcs * sizeof(float) << notes->is_wide <
          traversal->tables->spare_bytes / 2) {
    TRY(team_agree(searcher->team, make_notes(traversal, notes)));
    notes->made = true;
  }
  return SPATE_OK;
}

static spate_status find_steps(void *user, struct path path, const struct path_steps *steps) {
  struct traversal *traversal = user;
  spate_searcher *searcher = traversal->searcher;
  TRY(consider_notes(traversal));
  if (!traversal->tables->arc_notes->made)
    return sweep_for_steps(searcher, path, steps);
  FOR_EACH(searcher->device, look_up_steps, path.length, .shard = *searcher->sharded.shards,
           .notes = *traversal->tables->arc_notes, .found = *steps);
  return SPATE_OK;
}

spate_status describe_steps(struct traversal *traversal, struct path path) {
  return describe_by_hops(traversal->searcher, path, find_steps, traversal);
}
