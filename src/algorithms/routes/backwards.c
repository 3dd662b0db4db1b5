/* The routes of many sources to one target, by one search against the arcs, on the host.
 *
 * It must give what a search from each source would. By hops it always does. By weight it adds a
 * route up from the other end, which is the same only if no sum is rounded. Otherwise it goes a
 * little farther, and shows rounded.c the way. */
#include "src/algorithms/routes/backwards.h"

#include <float.h>

#include "base/clock.h"
#include "base/hooks.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/routes/routes.h"

/* How many forward searches one of these must save. It has one thread, and they have the device. */
enum { SAVED_PER_THREAD = 64, SAVED_ON_GPU = 8192 };
/* That is this many times what one of these costs in forward searches. */
enum { CAUTION = 32 };

struct backwards {
  struct pool *pool;
  const struct routing *routing;
  struct route *routes;
  uint32_t job_count;
  uint32_t *first_pairs; /* per job. Pairs count from 1 here, so that 0 ends a list. */
  uint32_t *next_pairs;  /* with the same target */
  double share_of_ties;  /* of the basin, past which a source is better off with a search */
  double deadline;

  struct sorted_pairs pairs; /* on the host, like all that follows */
  double limit;
  struct basin basin;
  bit_id *seen; /* by hops, this is the queue */
  uint32_t seen_count;
  struct heap heap;
  int finest_bit; /* every weight so far is a multiple of 2 to this power */
};

static spate_status offer(struct backwards *search, bit_id id, double distance) {
  struct label *label = &search->basin.labels[id];
  if (label->is_seen && label->distance <= distance)
    return SPATE_OK;
  if (!label->is_seen)
    search->seen[search->seen_count++] = id;
  label->is_seen = true;
  label->distance = distance;
  if (!search->routing->weighted)
    return SPATE_OK;
  return heap_add(search->pool, &search->heap, (struct waiting){bits_of_double(distance), 0, id});
}

static bit_id take_nearest(struct backwards *search) {
  if (search->basin.count == search->seen_count)
    return NO_VERTEX;
  bit_id id = search->seen[search->basin.count];
  if (search->routing->weighted)
    do
      id = heap_take(&search->heap).vertex;
    while (search->basin.labels[id].is_settled);
  return id;
}

static spate_status expand(struct backwards *search, bit_id end, double distance) {
  struct arc_range row = row_into(&search->basin.host, end);
  for (uint64_t place = row.begin; place < row.begin + row.length; place++) {
    struct arc arc = arc_into(&search->basin.host, place);
    if (arc.id == NO_VERTEX)
      continue;
    uint64_t bits = bits_of_double(arc.weight);
    int lowest = (int)(bits >> 52) - 1075 + __builtin_ctzll(bits | 1ULL << 52);
    if (arc.weight > 0 && lowest < search->finest_bit)
      search->finest_bit = lowest;
    TRY(offer(search, arc.id, distance + arc.weight));
  }
  return interrupt_poll();
}

/* Settles all that are no farther than the last of the `wanted`, or the limit, and the margin. That
 * is 0 if no sum is rounded, and infinite if one may overflow.
 *
 * A route has fewer arcs than there are ids, and each sum is off by half an epsilon at most. Six
 * such errors can add up: two routes' from the source, and theirs and an arc's two ends' from here.
 */
static spate_status settle(struct backwards *search, uint32_t wanted) {
  struct basin *basin = &search->basin;
  int exact_bits = (basin->single ? FLT_MANT_DIG : DBL_MANT_DIG) - 1;
  double error = expm1(4.0 * 32 * basin->host.layout.words * ldexp(1, -exact_bits));
  double farthest = 0;
  search->finest_bit = DBL_MAX_EXP;
  for (;;) {
    bit_id id = take_nearest(search);
    if (id != NO_VERTEX && wanted)
      farthest = fmin(basin->labels[id].distance, search->limit);
    basin->margin = farthest < ldexp(1, search->finest_bit + exact_bits) ? 0 : farthest * error;
    if (farthest + basin->margin > (basin->single ? FLT_MAX : DBL_MAX) / 2)
      basin->margin = INFINITY;
    if (id == NO_VERTEX || isinf(basin->margin) ||
        basin->labels[id].distance > farthest + basin->margin)
      return SPATE_OK;
    basin->labels[id].is_settled = true;
    basin->settled[basin->count++] = id;
    wanted -= basin->labels[id].is_wanted;
    TRY(expand(search, id, basin->labels[id].distance));
  }
}

/* A forward search breaks ties by the first tight arc of each row, from the target back, and takes
 * as few arcs of weight zero as it can. If no sum is rounded, that is the route on which this
 * search first meets the source: along tight arcs, depth first, but breadth first over those of
 * zero. */
static spate_status count_vertices(struct basin *basin) {
  SCOPED_POOL(scratch);
  bit_id *queues; /* one for each frame, end to end */
  struct frame {
    uint32_t first, head;
    uint32_t done; /* arcs of the head's row */
  } * stack;
  TRY(HOST_ARRAY(&scratch, queues, basin->count));
  TRY(HOST_ARRAY(&scratch, stack, basin->count));
  queues[0] = basin->settled[0];
  basin->labels[queues[0]].vertices = 1;
  for (uint32_t height = 1, queued = 1, numbered = 1; height;) {
    struct frame *frame = &stack[height - 1];
    const struct label *end = &basin->labels[queues[frame->head]];
    struct arc_range row = row_into(&basin->host, queues[frame->head]);
    if (frame->done == row.length) {
      frame->done = 0;
      if (++frame->head == queued)
        queued = stack[--height].first;
      TRY(interrupt_poll());
      continue;
    }
    struct arc arc = arc_into(&basin->host, row.begin + frame->done++);
    struct label *start = arc.id == NO_VERTEX ? NULL : &basin->labels[arc.id];
    if (!start || !start->is_settled || start->vertices ||
        start->distance != end->distance + arc.weight)
      continue;
    start->vertices = end->vertices + 1;
    start->number = numbered++;
    if (arc.weight > 0)
      stack[height++] = (struct frame){queued, queued};
    queues[queued++] = arc.id;
  }
  return SPATE_OK;
}

static spate_status find_labels(struct backwards *search, bit_id target, uint32_t wanted) {
  enum { CHEAP_TIES = 256 };
  struct basin *basin = &search->basin;
  search->heap.count = search->seen_count = basin->count = 0;
  basin->margin = 0;
  if (target == NO_VERTEX)
    return SPATE_OK;
  TRY(offer(search, target, 0));
  TRY(settle(search, wanted));
  if (!search->routing->weighted || isinf(basin->margin))
    return SPATE_OK;
  TRY(count_vertices(basin));
  if (basin->margin == 0)
    return SPATE_OK;
  return sum_from_sources(basin,
                          (uint64_t)(fmin(search->share_of_ties, 1) * basin->count) + CHEAP_TIES,
                          search->deadline);
}

static struct route route_from(const struct backwards *search, bit_id source) {
  const struct label *label = source == NO_VERTEX ? NULL : &search->basin.labels[source];
  if (isinf(search->basin.margin))
    return (struct route){0};
  if (!label || !label->is_settled)
    return (struct route){NO_ROUTE, INFINITY};
  if (!search->routing->weighted)
    return (struct route){(uint64_t)label->distance + 1, label->distance};
  if (!label->vertices)
    return (struct route){0};
  return label->distance > search->limit ? (struct route){NO_ROUTE, INFINITY}
                                         : (struct route){label->vertices, label->distance};
}

static spate_status search_to(struct backwards *search, uint32_t first_pair) {
  struct label *labels = search->basin.labels;
  const bit_id *sources = search->pairs.sources;
  uint32_t wanted = 0;
  for (uint32_t pair = first_pair; pair; pair = search->next_pairs[pair])
    if (sources[pair - 1] != NO_VERTEX && !labels[sources[pair - 1]].is_wanted) {
      labels[sources[pair - 1]].is_wanted = true;
      wanted++;
    }
  TRY(find_labels(search, search->pairs.targets[first_pair - 1], wanted));
  for (uint32_t pair = first_pair; pair; pair = search->next_pairs[pair]) {
    search->routes[pair - 1] = route_from(search, sources[pair - 1]);
    if (sources[pair - 1] != NO_VERTEX)
      labels[sources[pair - 1]].is_wanted = false;
  }
  for (uint32_t i = 0; i < search->seen_count; i++)
    labels[search->seen[i]] = (struct label){0};
  return SPATE_OK;
}

static spate_status search_next(spate_searcher *copy, struct jobs *jobs, void *user) {
  struct backwards *search = user;
  (void)copy;
  uint32_t first_pair = search->first_pairs[job_place(jobs, jobs->done++)];
  return search->basin.host.are_here ? search_to(search, first_pair) : SPATE_OK;
}

static spate_status equip(spate_searcher *copy, struct backwards *search) {
  enum { BYTES_PER_ID = 64 };
  const struct routing *routing = search->routing;
  struct basin *basin = &search->basin;
  TRY(host_rows_bring(copy, routing->weighted, BYTES_PER_ID, search->pool, &basin->host));
  if (!basin->host.are_here)
    return SPATE_OK;
  basin->single = routing->weighted && routing->options.precision == SPATE_PRECISION_SINGLE;
  search->limit = routing->weighted         ? key_value(routing->limit, basin->single)
                  : copy->mask.allowed_arcs ? copy->query.max_depth
                                            : 0;
  search->pairs = routing->on_device;
  uint64_t bytes = routing->count * sizeof(bit_id);
  TRY(device_bring_to_host(copy->device, search->pool, (void *)&search->pairs.sources, bytes));
  TRY(device_bring_to_host(copy->device, search->pool, (void *)&search->pairs.targets, bytes));
  uint64_t ids = basin->host.layout.words * 32ULL;
  TRY(HOST_ARRAY(search->pool, search->seen, ids));
  TRY(HOST_ARRAY(search->pool, basin->settled, ids));
  return HOST_ARRAY(search->pool, basin->labels, ids);
}

/* A pair saves its share of its source's search. */
static spate_status choose_targets(spate_searcher *searcher, struct backwards *search) {
  SCOPED_POOL(scratch);
  const struct routing *routing = search->routing;
  const struct device *device = searcher->device;
  uint64_t fewest = hook_or(hooks.fewest_saved,
                            device->is_gpu ? SAVED_ON_GPU : SAVED_PER_THREAD * device->processors);
  TRY(team_max(searcher->team, &fewest));
  search->share_of_ties = CAUTION / (double)fewest / max_u32(searcher->groups.count, 1);
  if (routing->run_count < fewest)
    return SPATE_OK;
  struct {
    float saved;
    uint32_t first_pair;
  } * targets;
  TRY(HOST_ARRAY(&scratch, targets, searcher->info.vertices));
  TRY(HOST_ARRAY(search->pool, search->next_pairs, routing->count + 1ULL));
  TRY(HOST_ARRAY(search->pool, search->first_pairs, routing->run_count));
  for (const struct pair_run *run = routing->runs; run < routing->runs + routing->run_count; run++)
    for (uint32_t i = run->first; i < run->first + run->count; i++) {
      targets[routing->targets[i]].saved += 1 / (float)run->count;
      search->next_pairs[i + 1] = targets[routing->targets[i]].first_pair;
      targets[routing->targets[i]].first_pair = i + 1;
    }
  for (uint32_t i = 0; i < routing->count && search->job_count < routing->run_count; i++)
    if (targets[routing->targets[i]].first_pair == i + 1 &&
        targets[routing->targets[i]].saved >= (float)fewest)
      search->first_pairs[search->job_count++] = i + 1;
  return SPATE_OK;
}

spate_status route_backwards(spate_searcher *searcher, const struct routing *routing,
                             struct pool *pool, struct route **routes) {
  SCOPED_POOL(scratch);
  struct backwards search = {&scratch, routing};
  *routes = NULL;
  if (searcher->copy->sharded.simulated)
    return SPATE_OK;
  TRY(choose_targets(searcher, &search));
  if (search.job_count == 0)
    return SPATE_OK;
  TRY(HOST_ARRAY(pool, *routes, routing->count));
  search.routes = *routes;
  search.deadline = /* as other ranks may be waiting */
      searcher->team->size > 1 ? rough_seconds() + searcher->team->timeout_seconds / 2 : INFINITY;
  TRY(team_agree(searcher->team, SPATE_OK));
  TRY(finish_in_group(searcher, equip(searcher->copy, &search)));
  TRY(jobs_run(searcher, search.job_count, "targets", search_next, &search, &(double){0}));
  return team_reduce(searcher->team, *routes, 2ULL * routing->count, MPI_UINT64_T, MPI_BOR);
}
