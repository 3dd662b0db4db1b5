/* As many walkers of kernels/multi_source/walk.h as the device can run and hold. */
#include "kernels/multi_source/walk.h"
#include "src/algorithms/multi_source/chunk.h"
#include "src/searcher/arena.h"

enum { LEAST_THREADS = 128, MOST_THREADS = 1024 };

struct walk_workspace {
  struct arena arena;
  struct walk_args args;
  bool scores;
};

static const struct workspace_type walk_workspace = {sizeof(struct walk_workspace), equip_arena};

static uint64_t depths_in(const struct filtered_shard *graph) {
  return min_u64(graph->max_depth, graph->shard.layout.owned) + 1;
}

static void lay_out(const spate_searcher *copy, void *workspace) {
  struct walk_workspace *work = workspace;
  struct arena *arena = &work->arena;
  struct walk_args *args = &work->args;
  struct walkers *walkers = &args->walkers;
  uint64_t words = (uint64_t)walkers->count * args->graph.shard.layout.words;
  ARENA_ARRAY(arena, args->taken, 1);
  if (copy->device->is_gpu) {
    args->short_rows_in = ARENA_ARRAY(arena, args->short_rows_out, args->graph.shard.layout.owned);
    if (work->scores && !copy->sharded.undirected)
      ARENA_ARRAY(arena, args->short_rows_in, args->graph.shard.layout.owned);
  }
  ARENA_ARRAY(arena, walkers->visited, words);
  ARENA_ARRAY(arena, walkers->queue, 32 * words);
  if (work->scores) {
    ARENA_ARRAY(arena, walkers->places, 32 * words);
    ARENA_ARRAY(arena, walkers->level_ends, 32 * words);
    ARENA_ARRAY(arena, walkers->paths, 32 * words);
  } else {
    ARENA_ARRAY(arena, args->reaches, MOST_CHUNK_SOURCES);
    ARENA_ARRAY(arena, args->distance_counts, depths_in(&args->graph));
  }
}

/* About a thread for each vertex of a level. */
static uint32_t threads_for(const struct search_totals *so_far) {
  double width = so_far->reached / (so_far->max_depths + so_far->searches + 1);
  uint32_t threads = LEAST_THREADS;
  while (threads < MOST_THREADS && threads < width)
    threads *= 2;
  return threads;
}

static spate_status fit_walkers(spate_searcher *copy, struct walk_workspace *work,
                                uint64_t sources) {
  struct device *device = copy->device;
  struct walk_args *args = &work->args;
  uint32_t *count = &args->walkers.count;
  *count = (uint32_t)min_u64(TWIN(device, most_walkers)(device, args, work->scores), sources);
  TRY(arena_fit(&work->arena, copy, (struct slot_plan){lay_out, count, .sixteenths = 15}));
  if (*count == 0)
    return SPATE_OK;
  const struct shard_view *shard = &args->graph.shard;
  if (args->short_rows_out)
    FOR_EACH(device, list_short_rows, shard->layout.owned, .rows = shard->by_source,
             .allow_mask = args->graph.filter.allow_mask, .table = args->short_rows_out);
  if (args->short_rows_in != args->short_rows_out)
    FOR_EACH(device, list_short_rows, shard->layout.owned, .rows = shard->by_destination,
             .allow_mask = args->graph.filter.allow_mask, .table = args->short_rows_in);
  uint64_t words = (uint64_t)*count * shard->layout.words;
  device_fill(device, args->walkers.visited, 0, words * sizeof(uint32_t));
  if (work->scores)
    device_fill(device, args->walkers.places, 0, 32 * words * sizeof(uint32_t));
  else
    device_fill(device, args->distance_counts, 0, depths_in(&args->graph) * sizeof(uint64_t));
  return SPATE_OK;
}

spate_status walks_prepare(spate_searcher *copy, const struct search_totals *so_far,
                           uint64_t sources, bool scores, uint32_t *most) {
  struct walk_workspace *work;
  TRY(searcher_workspace(copy, &walk_workspace, (void *)&work));
  if (work->arena.prepared_query != copy->queries || work->scores != scores) {
    work->args = (struct walk_args){.graph = filtered_shard_of(copy),
                                    .walkers = {.threads = threads_for(so_far)}};
    work->scores = scores;
    TRY(fit_walkers(copy, work, sources));
    work->arena.prepared_query = copy->queries;
  }
  *most = work->args.walkers.count;
  return SPATE_OK;
}

static const struct walk_args *start_walks(spate_searcher *copy, const struct chunk *chunk,
                                           double *scores) {
  struct walk_workspace *work = searcher_latest_workspace(copy, &walk_workspace);
  work->args.sources = chunk->ids;
  work->args.scores = scores;
  device_fill(copy->device, work->args.taken, 0, sizeof *work->args.taken);
  TWIN(copy->device, walk)(copy->device, &work->args, chunk->count);
  return &work->args;
}

spate_status walks_score(spate_searcher *copy, const struct chunk *chunk, double *scores) {
  start_walks(copy, chunk, scores);
  TRY(interrupt_status());
  return device_wait(copy->device);
}

spate_status walks_search(spate_searcher *copy, const struct chunk *chunk,
                          struct distance_counts *distances) {
  struct device *device = copy->device;
  const struct walk_args *args = start_walks(copy, chunk, NULL);
  TRY(interrupt_status());
  TRY(device_download(device, chunk->reaches, args->reaches, chunk->count * sizeof *args->reaches));
  uint64_t depths = 1;
  for (uint32_t i = 0; i < chunk->count; i++)
    depths = max_u64(depths, chunk->reaches[i].max_depth + 1ULL);
  return distance_counts_add(distances, copy, args->distance_counts, depths);
}
