/* The levels of kernels/multi_source/bit_batch.h. On a sharded graph every rank has one word for
 * each vertex, and the ranks swap lists of those that changed. */
#include "kernels/multi_source/bit_batch.h"

#include "src/algorithms/multi_source/chunk.h"
#include "src/searcher/arena.h"

/* A push pays this many times more for an arc than a pull that finds its end idle. */
enum { PUSH_COST = 12 };
/* A pull asks which ends are in the frontier, unless this share of them is. */
enum { UNFILTERED_PERCENT = 75 };

enum { MOST_ROUND_CHANGES = 1 << 20 };

struct bit_workspace {
  struct arena arena;
  struct bit_batch batch;
  uint64_t zeroed_bytes; /* at the arena's start: the arrays that a batch leaves all zeros */
  uint64_t clean_bytes;
  struct batch_tally *tally; /* staging memory */
  struct bit_change *changes;
  struct bit_change *slots;
  uint64_t slot_changes;
};

static spate_status equip(spate_searcher *copy, struct pool *pool, void *workspace) {
  struct bit_workspace *work = workspace;
  TRY(STAGING_ARRAY(copy->device, pool, work->tally, 1));
  return equip_arena(copy, pool, workspace);
}

static const struct workspace_type bit_workspace = {sizeof(struct bit_workspace), equip};

static void lay_out(const spate_searcher *copy, void *workspace) {
  struct bit_workspace *work = workspace;
  struct arena *arena = &work->arena;
  struct bit_batch *batch = &work->batch;
  const struct layout *layout = &batch->graph.shard.layout;
  uint64_t arcs = copy->sharded.largest_shard_arcs;
  uint64_t ids = layout->words * 32ULL;
  uint64_t own = layout->slice_words * 32ULL;
  ARENA_ARRAY(arena, batch->changed, layout->words);
  ARENA_ARRAY(arena, batch->complete, layout->words);
  ARENA_ARRAY(arena, batch->touched, layout->words);
  ARENA_ARRAY(arena, batch->known, ids * batch->width);
  ARENA_ARRAY(arena, batch->found, own * batch->width);
  work->zeroed_bytes = arena->laid_out;
  ARENA_ARRAY(arena, batch->frontier, layout->words);
  ARENA_ARRAY(arena, batch->tally, 1);
  if (copy->device->is_gpu)
    ARENA_ARRAY(arena, batch->pieces, arcs / PIECE_ARCS + min_u64(ids, arcs / FIRST_PUSHED_ARCS));
  if (layout->ranks == 1)
    return;
  work->slot_changes = divide_up(
      min_u64(min_u64(own, MOST_ROUND_CHANGES), copy->team->round_bytes / sizeof *work->slots),
      layout->ranks);
  ARENA_ARRAY(arena, work->changes, own);
  ARENA_ARRAY(arena, work->slots, work->slot_changes * layout->ranks);
}

spate_status bit_batch_prepare(spate_searcher *copy, uint64_t sources, uint32_t *most) {
  struct bit_workspace *work;
  TRY(searcher_workspace(copy, &bit_workspace, (void *)&work));
  struct bit_batch *batch = &work->batch;
  if (work->arena.prepared_query != copy->queries) {
    batch->graph = filtered_shard_of(copy);
    batch->width = copy->team->size > 1 ? 1 : MOST_BATCH_WORDS;
    while (batch->width > 1 && sources <= 64 * batch->width / BATCH_WORDS_STEP)
      batch->width /= BATCH_WORDS_STEP;
    uint64_t arena_bytes = work->arena.bytes;
    uint64_t clean_bytes = work->clean_bytes;
    work->clean_bytes = 0;
    TRY(arena_fit(&work->arena, copy,
                  (struct slot_plan){lay_out, &batch->width, .sixteenths = 16 / BATCH_WORDS_STEP}));
    if (batch->width && (work->arena.bytes != arena_bytes || clean_bytes < work->zeroed_bytes))
      device_fill(copy->device, work->arena.memory, 0, work->zeroed_bytes);
    work->clean_bytes = batch->width ? work->zeroed_bytes : 0;
    work->arena.prepared_query = copy->queries;
  }
  *most = 64 * batch->width;
  return SPATE_OK;
}

static spate_status swap_changes(spate_searcher *copy, struct bit_workspace *work) {
  struct device *device = copy->device;
  const struct bit_batch *batch = &work->batch;
  uint64_t ranks = (uint64_t)copy->team->size;
  uint32_t own;
  FOR_EACH(device, list_changes, batch->graph.shard.layout.slice_words, .batch = *batch,
           .changes = work->changes);
  TRY(device_download(device, &own, &batch->tally->changes, sizeof own));
  uint64_t most = own;
  TRY(team_max(copy->team, &most));
  for (uint64_t done = 0; done < most; done += work->slot_changes) {
    uint64_t size = min_u64(work->slot_changes, most - done);
    uint64_t first = min_u64(done, own);
    struct bit_change *slot = work->slots + size * (uint64_t)copy->team->rank;
    device_fill(device, slot, 0xff, size * sizeof *slot);
    device_copy(device, slot, work->changes + first, min_u64(size, own - first) * sizeof *slot);
    TRY(exchange_gather(copy->exchange, work->slots, size * sizeof *slot));
    FOR_EACH(device, apply_changes, size * ranks, .batch = *batch, .changes = work->slots);
  }
  return exchange_wait(copy->exchange);
}

static spate_status take_stock(spate_searcher *copy, struct bit_workspace *work) {
  const struct bit_batch *batch = &work->batch;
  FOR_EACH(copy->device, take_stock, batch->graph.shard.layout.words / STOCK_WORDS,
           .batch = *batch);
  TRY(device_download(copy->device, work->tally, batch->tally, sizeof *work->tally));
  device_fill(copy->device, batch->tally, 0, sizeof *batch->tally);
  return team_reduce(copy->team, work->tally->found, 64ULL * batch->width, MPI_UINT32_T, MPI_SUM);
}

/* Each rank picks its own way, as both end in the same bits. */
static spate_status run_level(spate_searcher *copy, struct bit_workspace *work) {
  struct device *device = copy->device;
  const struct bit_batch *batch = &work->batch;
  const struct layout *layout = &batch->graph.shard.layout;
  uint64_t frontier_arcs = 0;
  uint64_t open_arcs = 0;
  for (int slot = 0; slot < STOCK_SLOTS; slot++) {
    frontier_arcs += work->tally->frontier_arcs[slot];
    open_arcs += work->tally->open_arcs[slot];
  }
  bool is_sparse = frontier_arcs * 100 < copy->sharded.numbering.facts.edges * UNFILTERED_PERCENT;
  if (frontier_arcs * PUSH_COST < open_arcs * layout->ranks)
    FOR_EACH(device, push_sources, layout->words, .batch = *batch);
  else
    FOR_EACH(device, pull_sources, layout->slice_words, .batch = *batch,
             .filters = is_sparse || batch->graph.filter.stopped);
  TRY(interrupt_status());
  FOR_EACH(device, settle_sources, layout->slice_words, .batch = *batch);
  if (layout->ranks > 1)
    TRY(swap_changes(copy, work));
  return take_stock(copy, work);
}

/* Gives how many vertices the level found in all. */
static uint64_t note_level(struct bit_workspace *work, const struct chunk *chunk, uint32_t depth) {
  uint64_t total = 0;
  memset(work->batch.live, 0, sizeof work->batch.live);
  for (uint32_t i = 0; i < chunk->count; i++) {
    uint32_t found = depth ? work->tally->found[i] : 1;
    if (found == 0)
      continue;
    reach_add_level(&chunk->reaches[i], depth, found);
    work->batch.live[i / 64] |= 1ULL << i % 64;
    total += found;
  }
  return total;
}

spate_status bit_batch_search(spate_searcher *copy, const struct chunk *chunk,
                              struct distance_counts *distances) {
  struct bit_workspace *work = searcher_latest_workspace(copy, &bit_workspace);
  struct device *device = copy->device;
  const struct bit_batch *batch = &work->batch;
  uint32_t words = batch->graph.shard.layout.words;
  work->clean_bytes = 0;
  device_fill(device, batch->tally, 0, sizeof *batch->tally);
  FOR_EACH(device, plant_bits, chunk->count, .batch = *batch, .sources = chunk->ids);
  TRY(take_stock(copy, work));
  uint64_t found = note_level(work, chunk, 0);
  for (uint32_t depth = 1; found && depth <= batch->graph.max_depth; depth++) {
    TRY(run_level(copy, work));
    found = note_level(work, chunk, depth);
    TRY(distance_counts_extend(distances, depth));
    distances->counts[depth] += found;
  }
  FOR_EACH(device, clear_sources, words, .batch = *batch);
  device_fill(device, batch->complete, 0, words * sizeof *batch->complete);
  device_fill(device, batch->touched, 0, words * sizeof *batch->touched);
  TRY(device_wait(device));
  work->clean_bytes = work->zeroed_bytes;
  return SPATE_OK;
}
