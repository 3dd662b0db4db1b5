/* Routes to one target whose sums are rounded, so that each must be added up from its source.
 *
 * Only *candidate* arcs can be on such a route: those that lose no more than the search's margin.
 * Mostly a vertex has one. Where they fork, a search follows them until they meet again.
 *
 * Sources share that work as follows. Between two powers of two, floats are evenly spaced, so how a
 * sum is rounded depends only on the weight and on the sum's last bit, which breaks a tie. A
 * stretch of the way thus adds the same to all sums that have one exponent and one last bit, and
 * keep that exponent. That gain is remembered as a *shortcut*, for stretches of 4, 16, 64 and more
 * times the shortest. A route takes a few of each length for each exponent that its sum goes
 * through. */
#include "src/algorithms/routes/backwards.h"

#include <float.h>

#include "base/clock.h"

enum {
  SHORTEST_SHORTCUT_BITS = 4,
  WHOLE_EXPONENT = 63,
  BITS_PER_LEVEL = 2,
  VERTICES_PER_SHORTCUT = 4
};

/* Arcs count from 1, so that 0 ends a list. Those into one vertex are in the order of its row. */
struct candidate_arc {
  double weight;
  uint32_t end;
  uint32_t next; /* with the same start */
};

/* Vertices go by their labels' numbers here. */
struct next_step {
  double weight;
  uint32_t next;  /* NO_VERTEX at a fork */
  uint32_t depth; /* falls with every step, to 0 at the target */
};

struct best_arrival {
  struct arrival best;
  uint64_t search; /* that made it */
  uint32_t arc;
  uint32_t edges;
};

/* A route from its source, as far as it has been added up. */
struct partial_sum {
  distance_key key;
  uint32_t at;
  uint64_t edges;
};

struct shortcut {
  uint64_t tag;
  struct partial_sum gain; /* but `at` is where it ends */
};

struct sums {
  struct pool *pool;
  bool single;
  uint32_t *first_arcs;
  struct candidate_arc *arcs;
  struct next_step *steps;
  struct best_arrival *arrivals;
  struct heap heap;
  uint64_t searches, work;
  struct shortcut *shortcuts; /* by a hash of the tag; the latest stays */
  uint32_t shortcut_bits;
  struct partial_sum last_start; /* where the last of the shortest shortcuts began */
};

/* Leaves no arcs if they are over `most`. */
static spate_status list_candidate_arcs(const struct backward_search *search, uint64_t most,
                                        struct sums *sums) {
  uint64_t count = 1;
  uint64_t capacity = 0;
  for (uint32_t i = 0; i < search->count; i++) {
    const struct label *end = &search->labels[search->settled[i]];
    struct arc_range row = row_into(&search->host, search->settled[i]);
    for (uint64_t place = row.begin; place < row.begin + row.length; place++) {
      struct arc arc = arc_into(&search->host, place);
      const struct label *start = arc.id == NO_VERTEX ? NULL : &search->labels[arc.id];
      if (!start || !start->is_settled || start->number == 0 ||
          end->distance + arc.weight > start->distance + search->margin)
        continue;
      if (count >= most) {
        sums->arcs = NULL;
        return SPATE_OK;
      }
      if (count >= capacity) {
        capacity = min_u64(2 * capacity + 2ULL * search->count, most);
        TRY(HOST_RESIZE(sums->pool, sums->arcs, capacity));
      }
      sums->arcs[count] =
          (struct candidate_arc){arc.weight, end->number, sums->first_arcs[start->number]};
      sums->first_arcs[start->number] = (uint32_t)count++;
    }
    TRY(interrupt_poll());
  }
  return SPATE_OK;
}

/* No route goes where the only way on is back, as over an undirected edge of weight zero. */
static void drop_dead_ends(const struct backward_search *search, struct sums *sums) {
  for (uint32_t i = search->count; i-- > 1;) {
    uint32_t start = search->labels[search->settled[i]].number;
    for (uint32_t *link = &sums->first_arcs[start]; *link;) {
      uint32_t onward = sums->first_arcs[sums->arcs[*link].end];
      if (onward && !sums->arcs[onward].next && sums->arcs[onward].end == start)
        *link = sums->arcs[*link].next;
      else
        link = &sums->arcs[*link].next;
    }
  }
}

/* A fork is none if its branches have the same weights in the same order until they meet, as in a
 * mesh of equal weights. So vertices whose next steps agree are *alike*, and one stands for all. */
static spate_status find_next_steps(const struct backward_search *search, struct sums *sums) {
  SCOPED_POOL(scratch);
  struct {
    uint32_t alike;
    uint32_t latest; /* the last whose step leads here; equal weights come one after another */
  } * classes;
  TRY(HOST_ARRAY(&scratch, classes, search->count));
  for (uint32_t vertex = 0; vertex < search->count; vertex++)
    classes[vertex].alike = vertex;
  for (uint32_t i = 1; i < search->count; i++) {
    const struct label *label = &search->labels[search->settled[i]];
    const struct candidate_arc *arc = &sums->arcs[sums->first_arcs[label->number]];
    struct next_step step = {arc->weight, classes[arc->end].alike, label->vertices - 1};
    while (arc->next) {
      arc = &sums->arcs[arc->next];
      if (arc->weight != step.weight || classes[arc->end].alike != step.next)
        step.next = NO_VERTEX;
    }
    sums->steps[label->number] = step;
    if (step.next == NO_VERTEX)
      continue;
    uint32_t *latest = &classes[step.next].latest;
    if (!*latest || sums->steps[*latest].weight != step.weight)
      *latest = label->number;
    classes[label->number].alike = *latest;
    TRY(interrupt_poll());
  }
  return SPATE_OK;
}

/* Dijkstra's search from a fork, until all that goes on passes one vertex. It keeps the parents of
 * kernels/shard/parent_rule.h. */
static spate_status cross_fork(struct sums *sums, struct partial_sum *sum) {
  struct arrival from = {sum->key, 0, sum->at};
  sums->arrivals[from.vertex] =
      (struct best_arrival){from, ++sums->searches, 0, (uint32_t)sum->edges};
  sums->heap.count = 0;
  for (uint32_t open = 0;; open--, sums->work++) {
    for (uint32_t i = sums->first_arcs[from.vertex]; i; i = sums->arcs[i].next) {
      struct arrival offer = arrive_by(from, sums->arcs[i].weight, sums->arcs[i].end, sums->single);
      struct best_arrival *arrival = &sums->arrivals[offer.vertex];
      bool is_new = arrival->search != sums->searches;
      open += is_new;
      if (is_new || comes_before(offer, arrival->best))
        TRY(heap_add(sums->pool, &sums->heap, offer));
      else if (comes_before(arrival->best, offer) || arrival->arc < i)
        continue;
      *arrival =
          (struct best_arrival){offer, sums->searches, i, sums->arrivals[from.vertex].edges + 1};
    }
    do
      from = heap_take(&sums->heap);
    while (comes_before(sums->arrivals[from.vertex].best, from));
    if (open == 1 || from.vertex == 0)
      break;
    TRY(interrupt_poll());
  }
  *sum = (struct partial_sum){from.key, from.vertex, sums->arrivals[from.vertex].edges};
  return SPATE_OK;
}

static uint64_t exponent_of(const struct sums *sums, distance_key key) {
  return key >> (sums->single ? FLT_MANT_DIG - 1 : DBL_MANT_DIG - 1);
}

static uint64_t tag_of(const struct sums *sums, struct partial_sum start, uint32_t bits) {
  return (uint64_t)start.at << 32 | exponent_of(sums, start.key) << 8 | bits << 1 | (start.key & 1);
}

static struct shortcut *shortcut_at(const struct sums *sums, uint64_t tag) {
  return &sums->shortcuts[tag * 0x9E3779B97F4A7C15U >> (64 - sums->shortcut_bits)];
}

static inline bool repeat_shortcut(const struct sums *sums, uint32_t bits,
                                   struct partial_sum *now) {
  uint64_t tag = tag_of(sums, *now, bits);
  const struct shortcut *known = shortcut_at(sums, tag);
  distance_key key = now->key + known->gain.key;
  if (known->tag != tag || exponent_of(sums, key) != exponent_of(sums, now->key))
    return false;
  *now = (struct partial_sum){key, known->gain.at, now->edges + known->gain.edges};
  return true;
}

static void note_shortcut(struct sums *sums, uint32_t bits, struct partial_sum start,
                          struct partial_sum end) {
  uint64_t tag = tag_of(sums, start, bits);
  if (exponent_of(sums, end.key) == exponent_of(sums, start.key))
    *shortcut_at(sums, tag) =
        (struct shortcut){tag, {end.key - start.key, end.at, end.edges - start.edges}};
}

/* Goes on until the depth is down to a multiple of 2^`bits`. With none, crosses a fork. Stops early
 * after the shortest shortcut that changes the exponent. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as there are lengths of shortcuts
static spate_status advance(struct sums *sums, uint32_t bits, struct partial_sum *sum) {
  const struct partial_sum start = *sum;
  struct partial_sum now = start;
  uint64_t goal = (sums->steps[start.at].depth - 1ULL) >> bits << bits;
  uint32_t lesser = bits > SHORTEST_SHORTCUT_BITS ? bits - BITS_PER_LEVEL : 0;
  for (struct next_step step; (step = sums->steps[now.at]).depth > goal;)
    if (!lesser && step.next != NO_VERTEX) {
      now = (struct partial_sum){key_plus(now.key, step.weight, sums->single), step.next,
                                 now.edges + 1};
    } else if (!bits || !repeat_shortcut(sums, lesser, &now)) {
      *sum = now;
      TRY(bits ? advance(sums, lesser, sum) : cross_fork(sums, sum));
      now = *sum;
      if (lesser && exponent_of(sums, now.key) != exponent_of(sums, start.key))
        return SPATE_OK;
    }
  if (bits == SHORTEST_SHORTCUT_BITS)
    sums->last_start = start;
  note_shortcut(sums, bits, start, now);
  *sum = now;
  return SPATE_OK;
}

/* The next source mostly leaves an exponent at the same place, and gets there in one shortcut. */
static spate_status add_up_route(struct sums *sums, struct partial_sum *now) {
  while (now->at) {
    const struct partial_sum start = *now;
    uint64_t exponent = exponent_of(sums, start.key);
    repeat_shortcut(sums, WHOLE_EXPONENT, now);
    for (uint32_t bits = SHORTEST_SHORTCUT_BITS; now->at && exponent_of(sums, now->key) == exponent;
         bits += BITS_PER_LEVEL)
      if (!repeat_shortcut(sums, bits, now))
        TRY(advance(sums, bits, now));
    note_shortcut(sums, WHOLE_EXPONENT, start,
                  exponent_of(sums, now->key) == exponent ? *now : sums->last_start);
  }
  return SPATE_OK;
}

spate_status sum_from_sources(const struct backward_search *search) {
  SCOPED_POOL(scratch);
  enum { BYTES_PER_VERTEX = 96, FREE_SEARCHES = 4, CHEAP_TIES = 256 };
  struct sums sums = {&scratch, search->single};
  uint64_t bytes = (uint64_t)BYTES_PER_VERTEX * search->count;
  uint64_t room = search->host.spare_bytes;
  bit_id *ids = NULL; /* by number, so that one source and the next go much the same way */
  if (bytes < room) {
    TRY(HOST_ARRAY(&scratch, sums.first_arcs, search->count));
    TRY(list_candidate_arcs(search, min_u64((room - bytes) / sizeof *sums.arcs, UINT32_MAX),
                            &sums));
  }
  if (sums.arcs) {
    sums.shortcut_bits = bit_width(search->count / VERTICES_PER_SHORTCUT + 4096);
    TRY(HOST_ARRAY(&scratch, sums.shortcuts, 1ULL << sums.shortcut_bits));
    TRY(HOST_ARRAY(&scratch, sums.steps, search->count));
    TRY(HOST_ARRAY(&scratch, sums.arrivals, search->count));
    TRY(HOST_ARRAY(&scratch, ids, search->count));
    drop_dead_ends(search, &sums);
    TRY(find_next_steps(search, &sums));
  }
  for (uint32_t i = 0; i < search->count; i++) {
    struct label *label = &search->labels[search->settled[i]];
    label->vertices = 0;
    if (ids)
      ids[label->number] = label->is_wanted ? search->settled[i] : NO_VERTEX;
  }
  uint64_t most_work = (uint64_t)(fmin(search->share_of_ties, 1) * search->count) + CHEAP_TIES;
  uint64_t allowed = (uint64_t)FREE_SEARCHES * search->count;
  for (uint32_t source = 1; ids && source < search->count && sums.work <= allowed; source++) {
    if (ids[source] == NO_VERTEX)
      continue;
    struct partial_sum sum = {0, source, 0};
    TRY(add_up_route(&sums, &sum));
    search->labels[ids[source]].distance = key_value(sum.key, search->single);
    search->labels[ids[source]].vertices = (uint32_t)sum.edges + 1;
    allowed = rough_seconds() < search->deadline ? allowed + most_work : 0;
    TRY(interrupt_poll());
  }
  return SPATE_OK;
}
