/* The two passes of kernels/multi_source/path_batch.h. A rank holds lanes only for its own
 * vertices, and a level is offered in rounds, so nothing is replicated. */
#include "kernels/multi_source/path_batch.h"

#include "partition/ranks/all_to_all.h"
#include "src/algorithms/multi_source/chunk.h"
#include "src/searcher/arena.h"

enum { MOST_ROUND_OFFERS = 1 << 20 };

struct path_workspace {
  struct arena arena;
  struct path_batch batch;
  uint32_t slot_offers;
  double *collected; /* the ranks' values for this one's slot */
};

static const struct workspace_type path_workspace = {sizeof(struct path_workspace), equip_arena};

static void lay_out(const spate_searcher *copy, void *workspace) {
  struct path_workspace *work = workspace;
  struct arena *arena = &work->arena;
  struct path_batch *batch = &work->batch;
  const struct layout *layout = &batch->graph.shard.layout;
  uint64_t own = layout->slice_words * 32ULL;
  uint64_t most = copy->team->round_bytes / sizeof(double) / MOST_PATH_LANES;
  work->slot_offers =
      (uint32_t)max_u64(min_u64(min_u64(own, MOST_ROUND_OFFERS), most) / layout->ranks, 1);
  uint64_t offers = (uint64_t)work->slot_offers * layout->ranks;
  ARENA_ARRAY(arena, batch->marks, own);
  ARENA_ARRAY(arena, batch->paths, own * batch->lanes);
  ARENA_ARRAY(arena, batch->members, own * batch->lanes);
  ARENA_ARRAY(arena, batch->offers, offers);
  ARENA_ARRAY(arena, batch->pieces, offers + copy->sharded.largest_shard_arcs / PIECE_ARCS);
  ARENA_ARRAY(arena, batch->tally, 1);
  work->collected = ARENA_ARRAY(arena, batch->values, offers * batch->lanes);
  if (layout->ranks > 1)
    ARENA_ARRAY(arena, work->collected, offers * batch->lanes);
}

uint64_t path_batch_least_bytes(const spate_searcher *copy) {
  struct path_workspace work = {.batch = {.graph.shard = *copy->sharded.shards, .lanes = 1}};
  lay_out(copy, &work);
  return work.arena.laid_out;
}

spate_status path_batch_prepare(spate_searcher *copy, uint64_t sources, uint32_t *most) {
  struct path_workspace *work;
  TRY(searcher_workspace(copy, &path_workspace, (void *)&work));
  struct path_batch *batch = &work->batch;
  if (work->arena.prepared_query != copy->queries) {
    batch->graph = filtered_shard_of(copy);
    batch->lanes = (uint32_t)min_u64(MOST_PATH_LANES, 1ULL << bit_width(sources - 1));
    TRY(arena_fit(&work->arena, copy,
                  (struct slot_plan){lay_out, &batch->lanes, .sixteenths = 8, .least = 1}));
    device_fill(copy->device, batch->marks, 0,
                (uint64_t)((char *)batch->members - (char *)batch->marks));
    work->arena.prepared_query = copy->queries;
  }
  *most = batch->lanes;
  return SPATE_OK;
}

/* This rank's members of a level, and the most that any rank has. */
struct member_level {
  uint64_t first;
  uint64_t count;
  uint64_t most;
};

struct passes {
  spate_searcher *copy;
  const struct path_workspace *work;
  struct share *slots;
  struct member_level *levels;
  uint64_t level_count;
  uint64_t members;
};

static struct member_round round_of(const struct passes *passes, struct member_level level,
                                    uint64_t done) {
  uint64_t slot = min_u64(passes->work->slot_offers, level.most - done);
  uint64_t first = min_u64(done, level.count);
  return (struct member_round){level.first + first, (uint32_t)min_u64(slot, level.count - first),
                               (uint32_t)slot};
}

static spate_status offer(const struct passes *passes, struct member_round round, bool goes_back) {
  spate_searcher *copy = passes->copy;
  const struct path_batch *batch = &passes->work->batch;
  uint64_t values = (uint64_t)round.slot * batch->lanes;
  FOR_EACH(copy->device, offer_members, goes_back ? round.slot : values, .batch = *batch,
           .round = round, .goes_back = goes_back);
  if (goes_back)
    device_fill(copy->device, batch->values, 0, values * sizeof(double) * (size_t)copy->team->size);
  if (copy->team->size == 1)
    return SPATE_OK;
  TRY(team_agree(copy->team, SPATE_OK));
  TRY(exchange_gather(copy->exchange, batch->offers, round.slot * sizeof *batch->offers));
  if (!goes_back)
    TRY(exchange_gather(copy->exchange, batch->values, values * sizeof(double)));
  return exchange_wait(copy->exchange);
}

static spate_status cross(const struct passes *passes, struct member_round round, bool goes_back) {
  struct device *device = passes->copy->device;
  const struct path_batch *batch = &passes->work->batch;
  device_fill(device, &batch->tally->pieces, 0, sizeof batch->tally->pieces);
  FOR_EACH(device, cut_offers, (uint64_t)round.slot * batch->graph.shard.layout.ranks,
           .batch = *batch);
  FOR_EACH(device, cross_arcs, 0, .batch = *batch, .goes_back = goes_back);
  return interrupt_poll();
}

static spate_status go_forwards(struct passes *passes, struct pool *pool, bool *overflowed) {
  spate_searcher *copy = passes->copy;
  const struct path_batch *batch = &passes->work->batch;
  for (uint64_t depth = 0;; depth++) {
    struct path_tally tally;
    TRY(device_download(copy->device, &tally, batch->tally, sizeof tally));
    uint64_t most[] = {tally.members - passes->members, tally.overflowed};
    TRY(team_reduce(copy->team, most, COUNT_OF(most), MPI_UINT64_T, MPI_MAX));
    struct member_level level = {passes->members, tally.members - passes->members, most[0]};
    FOR_EACH(copy->device, mark_members, level.count, .batch = *batch, .first = level.first,
             .opens = false);
    passes->members = tally.members;
    *overflowed = most[1];
    if (level.most == 0 || *overflowed)
      return SPATE_OK;
    if ((depth & (depth + 1)) == 0)
      TRY(HOST_RESIZE(pool, passes->levels, 2 * depth + 1));
    passes->levels[passes->level_count++] = level;
    for (uint64_t done = 0; done < level.most; done += passes->work->slot_offers) {
      TRY(offer(passes, round_of(passes, level, done), false));
      if (depth < batch->graph.max_depth)
        TRY(cross(passes, round_of(passes, level, done), false));
    }
  }
}

static spate_status collect(struct passes *passes, struct member_round round) {
  const struct path_workspace *work = passes->work;
  uint64_t ranks = (uint64_t)passes->copy->team->size;
  TRY(offer(passes, round, true));
  TRY(cross(passes, round, true));
  if (ranks == 1)
    return SPATE_OK;
  for (uint64_t rank = 0; rank < ranks; rank++)
    passes->slots[rank] = (struct share){rank * round.slot, round.slot};
  return all_to_all(passes->copy->context, (const uint32_t *)work->batch.values, passes->slots,
                    (uint32_t *)work->collected, passes->slots, 2 * work->batch.lanes,
                    round.slot * ranks);
}

static spate_status go_back(struct passes *passes) {
  struct device *device = passes->copy->device;
  const struct path_workspace *work = passes->work;
  for (uint64_t depth = passes->level_count; depth-- > 1;) {
    struct member_level level = passes->levels[depth];
    bool is_last = depth + 1 == passes->level_count;
    for (uint64_t done = 0; done < level.most; done += work->slot_offers) {
      struct member_round round = round_of(passes, level, done);
      if (!is_last)
        TRY(collect(passes, round));
      FOR_EACH(device, score_members, round.count, .batch = work->batch, .round = round,
               .collected = is_last ? NULL : work->collected);
    }
    FOR_EACH(device, mark_members, level.count, .batch = work->batch, .first = level.first,
             .opens = true);
  }
  return SPATE_OK;
}

spate_status path_batch_score(spate_searcher *copy, const struct chunk *chunk, double *scores,
                              bool *overflowed) {
  SCOPED_POOL(scratch);
  struct device *device = copy->device;
  struct path_workspace *work = searcher_latest_workspace(copy, &path_workspace);
  struct path_batch *batch = &work->batch;
  struct passes passes = {copy, work};
  TRY(HOST_ARRAY(&scratch, passes.slots, (uint64_t)copy->team->size));
  batch->scores = scores;
  device_fill(device, batch->tally, 0, sizeof *batch->tally);
  FOR_EACH(device, plant_paths, chunk->count, .batch = *batch, .sources = chunk->ids);
  TRY(go_forwards(&passes, &scratch, overflowed));
  if (!*overflowed)
    TRY(go_back(&passes));
  FOR_EACH(device, clear_members, passes.members * batch->lanes, .batch = *batch);
  return device_wait(device);
}
