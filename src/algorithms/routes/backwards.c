/* A search against the arcs must give what a search from each source would. By hops it always does.
 * By weight it adds a route up from the other end, which is the same only if no sum is rounded.
 * Otherwise it goes a little farther, and rounded.c adds its routes up from their sources. */
#include "src/algorithms/routes/backwards.h"

#include <float.h>

static spate_status offer(struct backward_search *search, bit_id id, double distance) {
  struct label *label = &search->labels[id];
  if (label->is_seen && label->distance <= distance)
    return SPATE_OK;
  if (!label->is_seen)
    search->seen[search->seen_count++] = id;
  label->is_seen = true;
  label->distance = distance;
  if (!search->weighted)
    return SPATE_OK;
  return heap_add(search->pool, &search->heap, (struct arrival){bits_of_double(distance), 0, id});
}

static bit_id take_nearest(struct backward_search *search) {
  if (search->count == search->seen_count)
    return NO_VERTEX;
  bit_id id = search->seen[search->count];
  if (search->weighted)
    do
      id = heap_take(&search->heap).vertex;
    while (search->labels[id].is_settled);
  return id;
}

static spate_status expand(struct backward_search *search, bit_id end, double distance) {
  struct arc_range row = row_into(&search->host, end);
  for (uint64_t place = row.begin; place < row.begin + row.length; place++) {
    struct arc arc = arc_into(&search->host, place);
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
static spate_status settle(struct backward_search *search, uint32_t wanted) {
  int exact_bits = (search->single ? FLT_MANT_DIG : DBL_MANT_DIG) - 1;
  double error = expm1(4.0 * 32 * search->host.layout.words * ldexp(1, -exact_bits));
  double farthest = 0;
  search->finest_bit = DBL_MAX_EXP;
  for (;;) {
    bit_id id = take_nearest(search);
    if (id != NO_VERTEX && wanted)
      farthest = fmin(search->labels[id].distance, search->limit);
    search->margin = farthest < ldexp(1, search->finest_bit + exact_bits) ? 0 : farthest * error;
    if (farthest + search->margin > (search->single ? FLT_MAX : DBL_MAX) / 2)
      search->margin = INFINITY;
    if (id == NO_VERTEX || isinf(search->margin) ||
        search->labels[id].distance > farthest + search->margin)
      return SPATE_OK;
    search->labels[id].is_settled = true;
    search->settled[search->count++] = id;
    wanted -= search->labels[id].is_wanted;
    TRY(expand(search, id, search->labels[id].distance));
  }
}

/* If no sum is rounded, the route that kernels/shard/parent_rule.h gives a forward search is the
 * one on which this search first meets the source: along tight arcs in the order of their rows,
 * depth first, but breadth first over the flat ones. */
static spate_status count_vertices(struct backward_search *search) {
  SCOPED_POOL(scratch);
  bit_id *queues; /* one for each frame, end to end */
  struct frame {
    uint32_t first, head;
    uint32_t done; /* arcs of the head's row */
  } * stack;
  TRY(HOST_ARRAY(&scratch, queues, search->count));
  TRY(HOST_ARRAY(&scratch, stack, search->count));
  queues[0] = search->settled[0];
  search->labels[queues[0]].vertices = 1;
  for (uint32_t height = 1, queued = 1, numbered = 1; height;) {
    struct frame *frame = &stack[height - 1];
    const struct label *end = &search->labels[queues[frame->head]];
    struct arc_range row = row_into(&search->host, queues[frame->head]);
    if (frame->done == row.length) {
      frame->done = 0;
      if (++frame->head == queued)
        queued = stack[--height].first;
      TRY(interrupt_poll());
      continue;
    }
    struct arc arc = arc_into(&search->host, row.begin + frame->done++);
    struct label *start = arc.id == NO_VERTEX ? NULL : &search->labels[arc.id];
    if (!start || !start->is_settled || start->vertices ||
        !is_tight(bits_of_double(end->distance), arc.weight, bits_of_double(start->distance),
                  false))
      continue;
    start->vertices = end->vertices + 1;
    start->number = numbered++;
    if (arc.weight > 0)
      stack[height++] = (struct frame){queued, queued};
    queues[queued++] = arc.id;
  }
  return SPATE_OK;
}

spate_status search_backwards(struct backward_search *search, bit_id target, uint32_t wanted) {
  search->heap.count = search->seen_count = search->count = 0;
  search->margin = 0;
  if (target == NO_VERTEX)
    return SPATE_OK;
  TRY(offer(search, target, 0));
  TRY(settle(search, wanted));
  if (!search->weighted || isinf(search->margin))
    return SPATE_OK;
  TRY(count_vertices(search));
  return search->margin == 0 ? SPATE_OK : sum_from_sources(search);
}

struct route route_from(const struct backward_search *search, bit_id source) {
  const struct label *label = source == NO_VERTEX ? NULL : &search->labels[source];
  if (isinf(search->margin))
    return (struct route){0};
  if (!label || !label->is_settled)
    return (struct route){NO_ROUTE, INFINITY};
  if (!search->weighted)
    return (struct route){(uint64_t)label->distance + 1, label->distance};
  if (!label->vertices)
    return (struct route){0};
  return label->distance > search->limit ? (struct route){NO_ROUTE, INFINITY}
                                         : (struct route){label->vertices, label->distance};
}
