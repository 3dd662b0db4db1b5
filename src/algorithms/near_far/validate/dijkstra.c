/* Dijkstra's search with a binary heap, which counts the shortest paths and chooses parents as it
 * goes. Of two ways with one distance, that which ends in fewer flat arcs is the shorter. So every
 * arc of a shortest path leads to a later vertex, even at a weight of zero. A hop weighs 1. */
#include <omp.h>

#include "src/algorithms/near_far/validate/recount.h"

static bool is_shorter(const struct label *a, const struct label *b) {
  return a->distance < b->distance || (a->distance == b->distance && a->flat_arcs < b->flat_arcs);
}

static void put(struct dijkstra *search, uint64_t place, stored_index vertex) {
  search->heap[place] = vertex;
  search->labels[vertex].place = (uint32_t)place;
}

static void rise(struct dijkstra *search, uint64_t place, stored_index vertex) {
  const struct label *labels = search->labels;
  for (; place > 0 && is_shorter(&labels[vertex], &labels[search->heap[(place - 1) / 2]]);
       place = (place - 1) / 2)
    put(search, place, search->heap[(place - 1) / 2]);
  put(search, place, vertex);
}

static stored_index take_nearest(struct dijkstra *search) {
  const struct label *labels = search->labels;
  const stored_index *heap = search->heap;
  stored_index nearest = heap[0];
  stored_index last = heap[--search->waiting];
  uint64_t place = 0;
  for (uint64_t child; (child = 2 * place + 1) < search->waiting; place = child) {
    if (child + 1 < search->waiting && is_shorter(&labels[heap[child + 1]], &labels[heap[child]]))
      child++;
    if (!is_shorter(&labels[heap[child]], &labels[last]))
      break;
    put(search, place, heap[child]);
  }
  put(search, place, last);
  return nearest;
}

static double weight_of(const struct recount *recount, uint64_t arc) {
  return recount->weights ? recount->weights[arc] : 1;
}

static inline struct label way_on(const struct recount *recount, const struct label *from,
                                  uint64_t arc) {
  double weight = weight_of(recount, arc);
  double sum =
      recount->metric->single ? (float)from->distance + (float)weight : from->distance + weight;
  return (struct label){.distance = sum,
                        .flat_arcs = sum == from->distance ? from->flat_arcs + 1 : 0};
}

static bool goes_on(const struct recount *recount, const struct dijkstra *search,
                    stored_index vertex) {
  const struct query *query = &recount->searcher->query;
  const struct label *label = &search->labels[vertex];
  bool is_source = label->distance == 0 && label->flat_arcs == 0;
  return (query->given.leaves_stops && is_source) || !vertex_set_has(&query->stops, vertex);
}

/* Of the parents that tie, a vertex has that with the lightest edge, and then the lowest. */
static void offer(const struct recount *recount, struct dijkstra *search, stored_index from,
                  uint64_t arc) {
  const struct label *start = &search->labels[from];
  struct label *end = &search->labels[recount->heads[arc]];
  struct label way = way_on(recount, start, arc);
  bool is_new = end->paths == 0;
  if (isinf(way.distance) || way.distance > recount->limit || (!is_new && is_shorter(end, &way)))
    return;
  if (is_new || is_shorter(&way, end)) {
    end->distance = way.distance;
    end->flat_arcs = way.flat_arcs;
    end->paths = start->paths;
    rise(search, is_new ? search->waiting++ : end->place, recount->heads[arc]);
  } else {
    double weight = weight_of(recount, arc);
    double lightest = weight_of(recount, end->parent_arc);
    end->paths += start->paths;
    if (weight > lightest || (weight == lightest && from > end->parent))
      return;
  }
  end->parent = from;
  end->parent_arc = arc;
}

struct dijkstra *dijkstra_begin(const struct recount *recount) {
  struct dijkstra *search = &recount->searches[omp_get_thread_num()];
  while (search->settled_count > 0)
    search->labels[search->settled[--search->settled_count]] = (struct label){0};
  while (search->waiting > 0)
    search->labels[search->heap[--search->waiting]] = (struct label){0};
  search->targets = 0;
  return search;
}

void dijkstra_run(const struct recount *recount, struct dijkstra *search, stored_index source) {
  search->labels[source].paths = 1;
  put(search, search->waiting++, source);
  while (search->waiting > 0) {
    stored_index vertex = take_nearest(search);
    search->settled[search->settled_count++] = vertex;
    if (search->labels[vertex].is_target && --search->targets == 0)
      return;
    if (goes_on(recount, search, vertex))
      for (uint64_t arc = recount->firsts[vertex]; arc < recount->ends[vertex]; arc++)
        offer(recount, search, vertex, arc);
  }
}

bool dijkstra_takes(const struct recount *recount, const struct dijkstra *search, stored_index from,
                    uint64_t arc) {
  const struct label *end = &search->labels[recount->heads[arc]];
  struct label way = way_on(recount, &search->labels[from], arc);
  return way.distance == end->distance && way.flat_arcs == end->flat_arcs && end->paths > 0 &&
         goes_on(recount, search, from);
}
