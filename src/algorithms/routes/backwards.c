/* The routes of many sources to one target, by one search against the arcs, on the host.
 *
 * It must give what a search from each source would. By hops it always does. By weight it adds a
 * route up from the other end, which is the same only if no sum is rounded, so it gives up unless
 * it can tell that none is. A forward search breaks ties by the first tight arc of each row, from
 * the target back. Without weights of zero, that is the route on which a depth-first search from
 * the target, along the tight arcs, first meets the source. */
#include <float.h>

#include "base/host.h"
#include "base/tuning.h"
#include "kernels/routes/solo.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/routes/routes.h"

/* How many forward searches one of these must save. It has one thread, and they have the device. */
enum { SAVED_PER_THREAD = 64, SAVED_ON_GPU = 8192 };

struct label {
  double distance;
  uint32_t vertices; /* on its route, once that is known */
  bool is_seen;
  bool is_settled;
  bool is_wanted;
};

struct waiting {
  double distance;
  bit_id id;
};

struct backwards {
  struct pool *pool;
  const struct routing *routing;
  struct route *routes;
  uint32_t job_count;
  uint32_t *first_pairs; /* per job. Pairs count from 1 here, so that 0 ends a list. */
  uint32_t *next_pairs;  /* with the same target */

  struct sorted_pairs pairs; /* on the host, like all that follows */
  struct rows rows;          /* by destination */
  struct weighted_rows weighted;
  const uint32_t *muted;
  uint32_t allow_mask;
  double limit;

  struct label *labels; /* by id; NULL if there is no room */
  bit_id *seen;
  uint32_t seen_count;
  struct waiting *queue; /* a heap by weight, and by hops in order of arrival */
  uint64_t queue_first, queue_end, queue_capacity;
  int finest_bit; /* every weight so far is a multiple of 2 to this power */
};

static spate_status enqueue(struct backwards *search, struct waiting item) {
  if (search->queue_end == search->queue_capacity) {
    search->queue_capacity = 2 * search->queue_capacity + 1024;
    TRY(HOST_RESIZE(search->pool, search->queue, search->queue_capacity));
  }
  struct waiting *heap = search->queue;
  uint64_t place = search->queue_end++;
  for (; place && heap[(place - 1) / 2].distance > item.distance; place = (place - 1) / 2)
    heap[place] = heap[(place - 1) / 2];
  heap[place] = item;
  return SPATE_OK;
}

static struct waiting dequeue(struct backwards *search) {
  struct waiting *heap = search->queue;
  if (!search->routing->weighted)
    return heap[search->queue_first++];
  struct waiting least = heap[0];
  struct waiting last = heap[--search->queue_end];
  uint64_t place = 0;
  for (uint64_t child; (child = 2 * place + 1) < search->queue_end; place = child) {
    child += heap[child + 1].distance < heap[child].distance;
    if (last.distance <= heap[child].distance)
      break;
    heap[place] = heap[child];
  }
  heap[place] = last;
  return least;
}

/* Its id is NO_VERTEX if it may not be followed. */
static struct arc arc_into(const struct backwards *search, uint64_t place) {
  struct arc arc = {NO_VERTEX, 1};
  if (search->routing->weighted)
    arc = arc_at(&search->weighted, place, false);
  else if (arc_allowed(&search->rows, place, search->allow_mask))
    arc.id = search->rows.ids[place];
  if (arc.id != NO_VERTEX && is_in(search->muted, arc.id))
    arc.id = NO_VERTEX;
  return arc;
}

static spate_status offer(struct backwards *search, bit_id id, double distance) {
  struct label *label = &search->labels[id];
  if (label->is_seen && label->distance <= distance)
    return SPATE_OK;
  if (!label->is_seen)
    search->seen[search->seen_count++] = id;
  label->is_seen = true;
  label->distance = distance;
  return enqueue(search, (struct waiting){distance, id});
}

/* Raises `*farthest` to the limit if that cuts an arc off, and to infinity at a weight of zero. */
static spate_status expand(struct backwards *search, struct waiting end, double *farthest) {
  struct arc_range row = rows_at(&search->rows, end.id);
  for (uint64_t place = row.begin; place < row.begin + row.length; place++) {
    struct arc arc = arc_into(search, place);
    if (arc.id == NO_VERTEX)
      continue;
    uint64_t bits = bits_of_double(arc.weight);
    int lowest = (int)(bits >> 52) - 1075 + __builtin_ctzll(bits | 1ULL << 52);
    search->finest_bit = lowest < search->finest_bit ? lowest : search->finest_bit;
    if (arc.weight == 0)
      *farthest = INFINITY;
    else if (end.distance + arc.weight > search->limit)
      *farthest = fmax(*farthest, search->limit);
    else
      TRY(offer(search, arc.id, end.distance + arc.weight));
  }
  return interrupt_poll();
}

/* Settles all that are no farther than the last of the `wanted`. */
static spate_status settle(struct backwards *search, uint32_t wanted, bool *is_exact) {
  bool single = search->routing->options.precision == SPATE_PRECISION_SINGLE;
  int exact_bits = (single ? FLT_MANT_DIG : DBL_MANT_DIG) - 1;
  double latest = 0;
  double farthest = 0;
  for (*is_exact = true; *is_exact && search->queue_first < search->queue_end;) {
    struct waiting next = dequeue(search);
    struct label *label = &search->labels[next.id];
    if (wanted == 0 && next.distance > latest)
      break;
    if (label->is_settled)
      continue;
    label->is_settled = true;
    wanted -= label->is_wanted;
    latest = next.distance;
    farthest = fmax(farthest, latest);
    TRY(expand(search, next, &farthest));
    *is_exact = farthest < fmin(ldexp(1, search->finest_bit + exact_bits), FLT_MAX);
  }
  return SPATE_OK;
}

static spate_status count_vertices(struct backwards *search, bit_id target) {
  SCOPED_POOL(scratch);
  struct {
    bit_id id;
    uint32_t done; /* arcs of its row */
  } * stack;
  TRY(HOST_ARRAY(&scratch, stack, search->seen_count));
  stack->id = target;
  for (uint32_t height = search->labels[target].vertices = 1; height;) {
    bit_id end = stack[height - 1].id;
    struct arc_range row = rows_at(&search->rows, end);
    if (stack[height - 1].done == row.length) {
      height--;
      continue;
    }
    struct arc arc = arc_into(search, row.begin + stack[height - 1].done++);
    struct label *start = &search->labels[arc.id == NO_VERTEX ? end : arc.id];
    if (start->is_settled && !start->vertices &&
        start->distance == search->labels[end].distance + arc.weight) {
      stack[height].id = arc.id;
      stack[height].done = 0;
      start->vertices = ++height;
      TRY(interrupt_poll());
    }
  }
  return SPATE_OK;
}

static spate_status search_to(struct backwards *search, uint32_t first_pair) {
  bit_id target = search->pairs.targets[first_pair - 1];
  const bit_id *sources = search->pairs.sources;
  uint32_t wanted = 0;
  for (uint32_t pair = first_pair; pair; pair = search->next_pairs[pair])
    if (sources[pair - 1] != NO_VERTEX && !search->labels[sources[pair - 1]].is_wanted) {
      search->labels[sources[pair - 1]].is_wanted = true;
      wanted++;
    }
  search->queue_first = search->queue_end = search->seen_count = 0;
  search->finest_bit = DBL_MAX_EXP;
  bool is_exact = true;
  if (target != NO_VERTEX) {
    TRY(offer(search, target, 0));
    TRY(settle(search, wanted, &is_exact));
    if (is_exact && search->routing->weighted)
      TRY(count_vertices(search, target));
  }
  for (uint32_t pair = first_pair; pair; pair = search->next_pairs[pair]) {
    struct route route = {NO_ROUTE, INFINITY};
    if (sources[pair - 1] != NO_VERTEX) {
      struct label *label = &search->labels[sources[pair - 1]];
      label->is_wanted = false;
      if (label->is_settled)
        route = (struct route){label->vertices ? label->vertices : (uint64_t)label->distance + 1,
                               label->distance};
    }
    if (is_exact)
      search->routes[pair - 1] = route;
  }
  for (uint32_t i = 0; i < search->seen_count; i++)
    search->labels[search->seen[i]] = (struct label){0};
  return SPATE_OK;
}

static spate_status search_next(spate_searcher *copy, struct jobs *jobs, void *user) {
  struct backwards *search = user;
  (void)copy;
  uint32_t first_pair = search->first_pairs[job_place(jobs, jobs->done++)];
  return search->labels ? search_to(search, first_pair) : SPATE_OK;
}

#define BRING(array, count)                                                                        \
  TRY(device_bring_to_host(copy->device, search->pool, (void *)&(array),                           \
                           (uint64_t)(count) * sizeof *(array)))

static spate_status equip(spate_searcher *copy, struct backwards *search) {
  enum { BYTES_PER_ID = 56, BYTES_PER_ARC = 12 };
  const struct routing *routing = search->routing;
  const struct weighted_view *weighted = &copy->weights.graph.view;
  struct shard_view shard = query_shard(copy, 0);
  uint64_t ids = shard.layout.words * 32ULL;
  uint64_t arcs = routing->weighted ? weighted->arcs : shard.arcs;
  if (BYTES_PER_ID * ids + (copy->device->is_gpu ? BYTES_PER_ARC * arcs : 0) >
      host_free_bytes("", (uint64_t)copy->context->node_ranks))
    return SPATE_OK;
  search->allow_mask = copy->query.allow_mask;
  search->muted = copy->query.muted_ids;
  search->rows = shard.by_destination;
  search->limit = copy->mask.allowed_arcs ? copy->query.max_depth : 0;
  if (routing->weighted) {
    search->weighted = weighted->by_destination;
    search->rows = weighted->by_destination.bounds;
    search->limit = key_value(routing->limit, routing->options.precision == SPATE_PRECISION_SINGLE);
  }
  BRING(search->muted, shard.layout.words);
  BRING(search->rows.narrow_offsets, shard.layout.owned + 1ULL);
  BRING(search->rows.wide_offsets, shard.layout.owned + 1ULL);
  BRING(search->rows.ids, arcs);
  BRING(search->rows.kinds, arcs);
  BRING(search->weighted.arcs, arcs);
  BRING(search->weighted.lower, arcs);
  search->pairs = routing->on_device;
  BRING(search->pairs.sources, routing->count);
  BRING(search->pairs.targets, routing->count);
  TRY(HOST_ARRAY(search->pool, search->seen, ids));
  return HOST_ARRAY(search->pool, search->labels, ids);
}

/* A pair saves its share of its source's search. */
static spate_status choose_targets(spate_searcher *searcher, struct backwards *search) {
  SCOPED_POOL(scratch);
  const struct routing *routing = search->routing;
  const struct device *device = searcher->device;
  uint64_t fewest = device->is_gpu ? SAVED_ON_GPU : SAVED_PER_THREAD * (uint64_t)device->processors;
  TRY(tuning_read("SPATE_FEWEST_SAVED", 1, UINT32_MAX, &fewest));
  TRY(team_max(searcher->team, &fewest));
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
  if (searcher->copy->sharded.numbering.layout.ranks > 1)
    return SPATE_OK;
  TRY(choose_targets(searcher, &search));
  if (search.job_count == 0)
    return SPATE_OK;
  TRY(HOST_ARRAY(pool, *routes, routing->count));
  search.routes = *routes;
  TRY(equip(searcher->copy, &search));
  TRY(jobs_run(searcher, search.job_count, "targets", search_next, &search, &(double){0}));
  return jobs_join(searcher, *routes, 2ULL * routing->count);
}
