/* Every vertex learns the first vertex, in a scrambled order, that
 * reaches it and the first that it reaches. Where the two are one, that is the root of its
 * component. The other vertices fall into parts by their two labels, and all parts are flooded
 * again at once, as in Alabandi, Sands, Biros and Burtscher's ECL-SCC. As the order has nothing to
 * do with the graph's shape, parts shrink as they do in a quicksort.
 *
 * Only vertices whose label fell pass it on. Now and then all vertices jump to the label of their
 * label's vertex (pointer jumping), which takes a label down a chain in a logarithmic number of
 * rounds. */
#include "src/algorithms/strong/floods.h"

#include <inttypes.h>

enum { SAMPLINGS = 3 };

/* A jump that queues less than this many times what was queued is followed by ever more rounds
 * without one, up to a limit. */
enum { GAINFUL_JUMP = 2, MOST_ROUNDS_PER_JUMP = 32 };

/* Over the ranks that flood together. */
struct backlog {
  uint64_t queued;
  uint64_t any_open;
};

spate_status floods_equip(spate_searcher *searcher, flood_tag *tags, uint32_t *const spare[WAYS],
                          struct pool *pool, struct floods *floods) {
  struct device *device = searcher->device;
  struct shard_view shard = query_shard(searcher, 0);
  struct flood *flood = &floods->settling.flood;
  *floods = (struct floods){searcher};
  *flood = (struct flood){shard.layout,
                          {shard.by_source, shard.by_destination},
                          searcher->query.filter,
                          searcher->sharded.numbering.skewed};
  for (uint32_t way = 0; way < WAYS; way++) {
    flood->tags[way] = tags + way * round_up(shard.layout.owned, 32);
    TRY(DEVICE_ARRAY(device, pool, flood->queues[0][way], shard.layout.owned));
    TRY(DEVICE_ARRAY(device, pool, floods->settling.pieces[way], most_flood_pieces(shard.arcs)));
    flood->queues[1][way] = spare[way];
  }
  return DEVICE_ZEROS(device, pool, flood->counts, 1);
}

static spate_status read_backlog(const struct floods *floods, struct backlog *backlog) {
  struct flood_counts counts;
  TRY(device_download(floods->searcher->device, &counts, floods->settling.flood.counts,
                      sizeof counts));
  *backlog =
      (struct backlog){(uint64_t)counts.iterations[0].queued[FORWARDS] +
                           counts.iterations[0].queued[BACKWARDS] + counts.iterations[0].pieces,
                       counts.any_open};
  return floods->exchange ? team_reduce(floods->searcher->team, backlog, 2, MPI_UINT64_T, MPI_SUM)
                          : interrupt_poll();
}

static spate_status jump(struct floods *floods) {
  const struct flood *flood = &floods->settling.flood;
  for (uint32_t way = 0; way < WAYS; way++) {
    if (floods->exchange)
      TRY(label_exchange_jump(floods->exchange, way));
    FOR_EACH(floods->searcher->device, jump, flood->layout.owned, .flood = *flood, .way = way);
  }
  return SPATE_OK;
}

static spate_status run_round(struct floods *floods, bool is_first, struct backlog *backlog) {
  spate_searcher *searcher = floods->searcher;
  floods->rounds++;
  floods->settling.pulls = is_first;
  TWIN(searcher->device, settle)(searcher->device, &floods->settling, 1);
  if (floods->exchange)
    TRY(label_exchange_deliver(floods->exchange, is_first));
  team_progress(searcher->team, "strong components: round %" PRIu64, floods->rounds);
  return read_backlog(floods, backlog);
}

static spate_status run_flood(struct floods *floods, struct backlog *backlog) {
  const struct flood *flood = &floods->settling.flood;
  for (uint32_t i = 1; i <= SAMPLINGS; i++)
    FOR_EACH(floods->searcher->device, sample_labels, flood->layout.owned, .flood = *flood,
             .lists = i == SAMPLINGS, .has_ghosts = floods->exchange != NULL);
  for (uint64_t round = 0, next_jump = 0, pause = 1;; round++) {
    TRY(run_round(floods, round == 0, backlog));
    uint64_t queued = backlog->queued;
    if (queued == 0)
      return SPATE_OK;
    if (round < next_jump)
      continue;
    TRY(jump(floods));
    TRY(read_backlog(floods, backlog));
    pause = backlog->queued >= GAINFUL_JUMP * queued ? 1 : min_u64(2 * pause, MOST_ROUNDS_PER_JUMP);
    next_jump = round + pause;
  }
}

/* `closed` is optional, and says that the flood started at the border. */
static spate_status flood_and_split(struct floods *floods, uint32_t *closed, bool *any_open) {
  struct device *device = floods->searcher->device;
  const struct flood *flood = &floods->settling.flood;
  struct backlog backlog;
  TRY(run_flood(floods, &backlog));
  *any_open = backlog.any_open;
  if (*any_open)
    device_fill(device, &flood->counts->any_open, 0, sizeof flood->counts->any_open);
  if (*any_open || closed)
    FOR_EACH(device, split_parts, flood->layout.owned, .flood = *flood, .closed = closed);
  return SPATE_OK;
}

spate_status floods_run_one(struct floods *floods, bool *any_open) {
  return flood_and_split(floods, NULL, any_open);
}

spate_status floods_run_alone(struct floods *floods, struct border border, local_index *links) {
  struct device *device = floods->searcher->device;
  const struct flood *flood = &floods->settling.flood;
  bool any_open;
  FOR_EACH(device, open_tags, flood->layout.owned, .flood = *flood, .border = border);
  if (border.entries)
    device_fill(device, border.entries, 0xff, flood->layout.slice_words * sizeof *border.entries);
  TRY(flood_and_split(floods, border.closed, &any_open));
  if (!links)
    return SPATE_OK;
  while (any_open)
    TRY(floods_run_one(floods, &any_open));
  FOR_EACH(device, read_links, flood->layout.owned, .flood = *flood, .links = links);
  return SPATE_OK;
}
