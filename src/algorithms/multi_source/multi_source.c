#include "src/algorithms/multi_source/multi_source.h"

#include "base/hooks.h"
#include "src/algorithms/bfs/tree.h"
#include "src/algorithms/multi_source/costs.h"
#include "src/algorithms/multi_source/totals.h"
#include "src/algorithms/pattern/pattern.h"

/* Single searches sample the graph, until they have seen this share of it or are this many. */
enum { SAMPLED_SHARE = 8, MOST_SAMPLES = 8 };

/* Beside this many sources, it matters little if those samples are slow. */
enum { LONG_LIST = 512 };

/* Below this many sources, a sharded graph is searched from one at a time. So is a skewed one of
 * which this much has spilled, as only a batch reads the hubs' rows. */
enum { LEAST_SHARDED_BATCH = 4, SPILLED_HUBS_PERCENT = 5 };

spate_status distance_counts_extend(struct distance_counts *distances, uint64_t depth) {
  if (depth < distances->capacity)
    return SPATE_OK;
  uint64_t capacity = 2 * depth + 1;
  TRY(HOST_RESIZE(distances->pool, distances->counts, capacity));
  memset(distances->counts + distances->capacity, 0,
         (capacity - distances->capacity) * sizeof *distances->counts);
  distances->capacity = capacity;
  return SPATE_OK;
}

spate_status distance_counts_add(struct distance_counts *distances, spate_searcher *copy,
                                 uint64_t *on_device, uint64_t depths) {
  SCOPED_POOL(scratch);
  uint64_t *counts;
  TRY(HOST_ARRAY(&scratch, counts, depths));
  TRY(device_download(copy->device, counts, on_device, depths * sizeof *counts));
  device_fill(copy->device, on_device, 0, depths * sizeof *counts);
  TRY(team_reduce(copy->team, counts, depths, MPI_UINT64_T, MPI_SUM));
  TRY(distance_counts_extend(distances, depths));
  for (uint64_t depth = 1; depth < depths; depth++)
    distances->counts[depth] += counts[depth];
  return SPATE_OK;
}

stored_index multi_source_source(const struct multi_source *multi, uint64_t place) {
  return multi->sources ? (stored_index)multi->sources[place]
                        : kept_vertex(&multi->searcher->query.avoided, place);
}

uint64_t multi_source_kept_place(const struct multi_source *multi, uint64_t kept) {
  const struct team *group = multi->searcher->copy->team;
  struct jobs jobs = jobs_of_group(multi->searcher, multi->count);
  return job_place(&jobs, kept * (uint64_t)group->size + (uint64_t)group->rank);
}

static spate_status equip_chunk(spate_searcher *copy, struct pool *pool, void *workspace) {
  struct chunk *chunk = workspace;
  uint64_t most = MOST_CHUNK_SOURCES;
  TRY(HOST_ARRAY(pool, chunk->sources, most));
  TRY(HOST_ARRAY(pool, chunk->reaches, most));
  return DEVICE_ARRAY(copy->device, pool, chunk->ids, most);
}

static const struct workspace_type chunk_workspace = {sizeof(struct chunk), equip_chunk};

spate_status multi_source_next_chunk(const struct multi_source *multi, struct jobs *jobs,
                                     uint64_t most, struct chunk *chunk) {
  spate_searcher *copy = multi->searcher->copy;
  const struct chunk *arrays;
  TRY(searcher_workspace(copy, &chunk_workspace, (void *)&arrays));
  *chunk = *arrays;
  chunk->count = (uint32_t)min_u64(min_u64(most, MOST_CHUNK_SOURCES), jobs->count - jobs->done);
  for (uint32_t i = 0; i < chunk->count; i++)
    chunk->sources[i] = multi_source_source(multi, job_place(jobs, jobs->done++));
  memset(chunk->reaches, 0, chunk->count * sizeof *chunk->reaches);
  device_copy(copy->device, chunk->ids, chunk->sources, chunk->count * sizeof *chunk->ids);
  return find_ids(copy, chunk->ids, chunk->count, chunk->ids);
}

spate_status search_by_levels(spate_searcher *copy, stored_index source, bool checks_tree,
                              struct reach *reach, struct distance_counts *distances) {
  struct vertex_set sources = {1, &source};
  struct tree tree = {0};
  TRY(traversal_prepare(copy, 1, &tree.traversal));
  tree.traversal->goal.only_counts = !checks_tree;
  TRY(tree_grow(&tree, &sources));
  uint64_t max_depth = tree.traversal->course.totals.max_depth;
  if (distances)
    TRY(distance_counts_extend(distances, max_depth));
  for (uint32_t depth = 0; depth <= max_depth; depth++) {
    uint32_t found = (uint32_t)traversal_level(tree.traversal, depth).frontier;
    reach_add_level(reach, depth, found);
    if (distances && depth > 0)
      distances->counts[depth] += found;
  }
  if (!checks_tree)
    return SPATE_OK;
  TRY(tree_export(&tree));
  return tree_validate(&tree, copy->query.max_depth);
}

static enum way cheapest_way(const spate_searcher *copy, const struct search_totals *so_far,
                             uint64_t left) {
  if (sets_strategy(&copy->query))
    return WAY_SINGLE;
  bool hubs_have_spilled =
      copy->sharded.numbering.skewed && copy->spilled_percent >= SPILLED_HUBS_PERCENT;
  if (copy->team->size > 1)
    return left < LEAST_SHARDED_BATCH || hubs_have_spilled ? WAY_SINGLE : WAY_BATCH;
  /* A single search starts by making tables of all rows, which a processor would feel. */
  if (so_far->searches == 0 && !copy->device->is_gpu && copy->query.max_depth < UINT32_MAX &&
      left > LONG_LIST)
    return WAY_WALKS;
  if (so_far->searches == 0 ||
      (so_far->searches < MOST_SAMPLES &&
       so_far->reached * SAMPLED_SHARE < copy->sharded.numbering.facts.vertices))
    return WAY_SINGLE;
  double bits = bit_batch_seconds(copy, so_far, left);
  double walks = walk_seconds(copy, so_far, left);
  double single = single_seconds(copy, so_far);
  if (lane_seconds(copy, so_far, left) < fmin(fmin(bits, walks), single))
    return WAY_LANES;
  if (single < bits && single < walks)
    return WAY_SINGLE;
  return bits < walks ? WAY_BATCH : WAY_WALKS;
}

/* A way that has no room gives place to single searches. */
static spate_status choose_way(spate_searcher *copy, const struct search_totals *so_far,
                               uint64_t left, enum way *way, uint64_t *sources) {
  uint32_t forced = hook_or(hooks.multi_source_way, WAY_CHEAPEST);
  uint32_t at_once = 0;
  *way = cheapest_way(copy, so_far, left);
  if (forced && so_far->searches > 0 && copy->team->size == 1)
    *way = (enum way)forced;
  if (*way == WAY_LANES)
    return SPATE_OK;
  if (*way == WAY_BATCH)
    TRY(bit_batch_prepare(copy, left, &at_once));
  /* A narrower batch than was priced reads the rows on the host more often. */
  if (*way == WAY_BATCH && at_once && copy->spilled_percent && copy->team->size == 1 && !forced &&
      single_seconds(copy, so_far) < bit_batch_seconds(copy, so_far, min_u64(left, at_once)))
    at_once = 0;
  if (*way == WAY_WALKS)
    TRY(walks_prepare(copy, so_far, left, false, &at_once));
  *way = at_once ? *way : WAY_SINGLE;
  *sources = max_u32(at_once, 1);
  if (*way == WAY_WALKS)
    *sources = so_far->searches == 0 ? MOST_SAMPLES
                                     : walks_per_chunk(walk_seconds(copy, so_far, left), at_once);
  /* The searches so far may all have been tiny, so they vouch only for so many more. */
  if (*way == WAY_WALKS && copy->query.max_depth == UINT32_MAX)
    *sources =
        min_u64(*sources, max_u64(MOST_SAMPLES * (uint64_t)so_far->searches, 4ULL * at_once));
  return SPATE_OK;
}

static void keep(struct multi_source *multi, uint64_t job, struct reach *reach) {
  reach_by_metric(multi->metric, reach);
  const struct team *group = multi->searcher->copy->team;
  struct search_totals *so_far = &multi->so_far;
  so_far->searches++;
  so_far->reached += reach->reached;
  so_far->depth_sum += (double)reach->depth_sum;
  so_far->max_depths += reach->max_depth;
  so_far->greatest_depth = max_u32(so_far->greatest_depth, reach->max_depth);
  if (job % (uint64_t)group->size == (uint64_t)group->rank)
    multi->kept[multi->kept_count++] = *reach;
}

/* Once near-far searches have taken over, they do all that is left. */
struct running {
  struct multi_source *multi;
  struct pool *pool;
  struct parts rest;
  struct pattern_search *pattern;
};

static spate_status search_rest(struct running *running, struct jobs *jobs) {
  SCOPED_POOL(scratch);
  struct multi_source *multi = running->multi;
  struct parts *rest = &running->rest;
  const struct searches *part = &rest->part;
  struct reach *reaches;
  if (!part->copy)
    TRY(totals_start(multi, running->pool, &rest->reading));
  TRY(parts_work(multi->searcher->copy, jobs, rest));
  if (part->done < part->count)
    return SPATE_OK;
  TRY(HOST_ARRAY(&scratch, reaches, min_u32(part->count, MOST_CHUNK_SOURCES)));
  for (struct share places = {0}; (places.first += places.count) < part->count;) {
    places.count = min_u64(part->count - places.first, MOST_CHUNK_SOURCES);
    TRY(totals_read(rest, places, reaches));
    for (uint64_t i = 0; i < places.count; i++)
      keep(multi, rest->first + places.first + i, &reaches[i]);
  }
  return totals_count_depths(rest, multi->so_far.greatest_depth, &multi->distances);
}

static spate_status search_chunk(spate_searcher *copy, struct jobs *jobs, void *user) {
  struct running *running = user;
  struct multi_source *multi = running->multi;
  uint64_t first = jobs->done;
  enum way way = WAY_LANES;
  uint64_t most;
  struct reach reach = {0};
  struct chunk chunk = {1, .reaches = &reach};
  if (!running->rest.part.copy && !needs_near_far(multi))
    TRY(choose_way(copy, &multi->so_far, jobs->count - first, &way, &most));
  if (way == WAY_LANES)
    return search_rest(running, jobs);
  if (way == WAY_SINGLE) {
    stored_index source = multi_source_source(multi, job_place(jobs, jobs->done++));
    TRY(search_by_levels(copy, source, false, &reach, &multi->distances));
  } else {
    TRY(multi_source_next_chunk(multi, jobs, most, &chunk));
    TRY((way == WAY_BATCH ? bit_batch_search : walks_search)(copy, &chunk, &multi->distances));
  }
  for (uint32_t i = 0; i < chunk.count; i++)
    keep(multi, first + i, &chunk.reaches[i]);
  return SPATE_OK;
}

static spate_status search_by_pattern(spate_searcher *copy, struct jobs *jobs, void *user) {
  (void)copy;
  enum { BATCHES = 16 };
  struct running *running = user;
  uint64_t first = jobs->done;
  struct chunk chunk;
  TRY(multi_source_next_chunk(running->multi, jobs,
                              (uint64_t)BATCHES * running->pattern->batch_size, &chunk));
  TRY(pattern_reach(running->pattern, &chunk));
  for (uint32_t i = 0; i < chunk.count; i++)
    keep(running->multi, first + i, &chunk.reaches[i]);
  return SPATE_OK;
}

spate_status multi_source_run(struct multi_source *multi) {
  SCOPED_POOL(scratch);
  SCOPED_POOL(of_part);
  struct running running = {multi, &scratch, {multi, multi->metric, &of_part}};
  spate_searcher *searcher = multi->searcher;
  struct pool *pool = multi->distances.pool = &searcher->result.pool;
  uint64_t jobs = jobs_of_group(searcher, multi->count).count;
  TRY(HOST_ARRAY(pool, multi->kept, divide_up(jobs, (uint64_t)searcher->copy->team->size)));
  if (searcher->query.given.pattern)
    TRY(finish_in_group(searcher, pattern_prepare(searcher, &running.pattern)));
  TRY(jobs_run(searcher, multi->count, "sources",
               running.pattern ? search_by_pattern : search_chunk, &running, &multi->seconds));
  pool_release(&of_part);
  pool_release(&scratch);
  /* A pattern's validator takes the finished rows. */
  return searcher->query.given.validates && !running.pattern
             ? multi_source_validate(multi, UINT64_MAX)
             : SPATE_OK;
}

/* Searches side by side may take half of the room, before one alone has taken its own. */
spate_status dry_multi_source(struct dry_run *run) {
  SCOPED_POOL(pool);
  const struct device *device = &run->context.device;
  TRY(equip_chunk(&run->searcher, &pool, &(struct chunk){0}));
  TRY(dry_bfs(run));
  return dry_take(run, &pool, 2 * device->peak_bytes - device->bytes_in_use);
}
