/* Routes to one target whose sums are rounded, so that each must be added up from its source.
 *
 * Only the *near* arcs can be on such a route: those that lose no more than the basin's margin.
 * Mostly a vertex has one. Where they fork, a search follows them until they meet again.
 *
 * Sources share that work as follows. Between two powers of two, floats are evenly spaced, so how a
 * sum is rounded depends only on the weight and on the sum's last bit, which breaks a tie. A
 * stretch of the way thus adds the same to all sums that have one exponent and one last bit, and
 * keep that exponent. Such *leaps* are remembered, for stretches of 4, 16, 64 and more times the
 * shortest. A route takes a few of each length for each exponent that its sum goes through. */
#include "src/algorithms/routes/backwards.h"

#include <float.h>

#include "base/clock.h"

enum { SHORTEST_LEAP_BITS = 4, WHOLE_EXPONENT = 63, BITS_PER_LEVEL = 2, VERTICES_PER_LEAP = 4 };

/* Arcs count from 1, so that 0 ends a list. Those into one vertex are in the order of its row. */
struct near_arc {
  double weight;
  uint32_t end;
  uint32_t next; /* with the same start */
};

/* Vertices go by their labels' numbers here. */
struct way {
  double weight;
  uint32_t next;  /* NO_VERTEX at a fork */
  uint32_t depth; /* falls with every step, to 0 at the target */
};

struct arrival {
  struct waiting best;
  uint64_t search; /* that made it */
  uint32_t arc;
  uint32_t edges;
};

struct traveller {
  distance_key key;
  uint32_t at;
  uint64_t edges;
};

struct leap {
  uint64_t tag;
  struct traveller gain; /* but `at` is where it ends */
};

struct sums {
  struct pool *pool;
  bool single;
  uint32_t *first_arcs;
  struct near_arc *arcs;
  struct way *ways;
  struct arrival *arrivals;
  struct heap heap;
  uint64_t searches, work;
  struct leap *leaps; /* by a hash of the tag; the latest stays */
  uint32_t leap_bits;
  struct traveller brink; /* where the last of the shortest leaps began */
};

/* Leaves no arcs if they are over `most`. */
static spate_status list_near_arcs(const struct basin *basin, uint64_t most, struct sums *sums) {
  uint64_t count = 1;
  uint64_t capacity = 0;
  for (uint32_t i = 0; i < basin->count; i++) {
    const struct label *end = &basin->labels[basin->settled[i]];
    struct arc_range row = row_into(&basin->host, basin->settled[i]);
    for (uint64_t place = row.begin; place < row.begin + row.length; place++) {
      struct arc arc = arc_into(&basin->host, place);
      const struct label *start = arc.id == NO_VERTEX ? NULL : &basin->labels[arc.id];
      if (!start || !start->is_settled || start->number == 0 ||
          end->distance + arc.weight > start->distance + basin->margin)
        continue;
      if (count >= most) {
        sums->arcs = NULL;
        return SPATE_OK;
      }
      if (count >= capacity) {
        capacity = min_u64(2 * capacity + 2ULL * basin->count, most);
        TRY(HOST_RESIZE(sums->pool, sums->arcs, capacity));
      }
      sums->arcs[count] =
          (struct near_arc){arc.weight, end->number, sums->first_arcs[start->number]};
      sums->first_arcs[start->number] = (uint32_t)count++;
    }
    TRY(interrupt_poll());
  }
  return SPATE_OK;
}

/* No route goes where the only way on is back, as over an undirected edge of weight zero. */
static void drop_dead_ends(const struct basin *basin, struct sums *sums) {
  for (uint32_t i = basin->count; i-- > 1;) {
    uint32_t start = basin->labels[basin->settled[i]].number;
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
 * mesh of equal weights. So vertices whose ways agree are *alike*, and one stands for all. */
static spate_status find_ways(const struct basin *basin, struct sums *sums) {
  SCOPED_POOL(scratch);
  struct {
    uint32_t alike;
    uint32_t feeder; /* the last whose way leads here; equal weights come one after another */
  } * kin;
  TRY(HOST_ARRAY(&scratch, kin, basin->count));
  for (uint32_t vertex = 0; vertex < basin->count; vertex++)
    kin[vertex].alike = vertex;
  for (uint32_t i = 1; i < basin->count; i++) {
    const struct label *label = &basin->labels[basin->settled[i]];
    const struct near_arc *arc = &sums->arcs[sums->first_arcs[label->number]];
    struct way way = {arc->weight, kin[arc->end].alike, label->vertices - 1};
    while (arc->next) {
      arc = &sums->arcs[arc->next];
      if (arc->weight != way.weight || kin[arc->end].alike != way.next)
        way.next = NO_VERTEX;
    }
    sums->ways[label->number] = way;
    if (way.next == NO_VERTEX)
      continue;
    uint32_t *feeder = &kin[way.next].feeder;
    if (!*feeder || sums->ways[*feeder].weight != way.weight)
      *feeder = label->number;
    kin[label->number].alike = *feeder;
    TRY(interrupt_poll());
  }
  return SPATE_OK;
}

/* Dijkstra's search from a fork, until all that goes on passes one vertex. Parents are those of
 * sssp: by the first arc of the row, among those that end the shortest run of flat ones. */
static spate_status cross_fork(struct sums *sums, struct traveller *traveller) {
  struct waiting from = {traveller->key, 0, traveller->at};
  sums->arrivals[from.vertex] =
      (struct arrival){from, ++sums->searches, 0, (uint32_t)traveller->edges};
  sums->heap.count = 0;
  for (uint32_t open = 0;; open--, sums->work++) {
    for (uint32_t i = sums->first_arcs[from.vertex]; i; i = sums->arcs[i].next) {
      distance_key key = key_plus(from.key, sums->arcs[i].weight, sums->single);
      struct waiting offer = {key, key == from.key ? from.wave + 1 : 0, sums->arcs[i].end};
      struct arrival *arrival = &sums->arrivals[offer.vertex];
      bool is_new = arrival->search != sums->searches;
      open += is_new;
      if (is_new || comes_before(offer, arrival->best))
        TRY(heap_add(sums->pool, &sums->heap, offer));
      else if (comes_before(arrival->best, offer) || arrival->arc < i)
        continue;
      *arrival = (struct arrival){offer, sums->searches, i, sums->arrivals[from.vertex].edges + 1};
    }
    do
      from = heap_take(&sums->heap);
    while (comes_before(sums->arrivals[from.vertex].best, from));
    if (open == 1 || from.vertex == 0)
      break;
    TRY(interrupt_poll());
  }
  *traveller = (struct traveller){from.key, from.vertex, sums->arrivals[from.vertex].edges};
  return SPATE_OK;
}

static uint64_t exponent_of(const struct sums *sums, distance_key key) {
  return key >> (sums->single ? FLT_MANT_DIG - 1 : DBL_MANT_DIG - 1);
}

static uint64_t tag_of(const struct sums *sums, struct traveller start, uint32_t bits) {
  return (uint64_t)start.at << 32 | exponent_of(sums, start.key) << 8 | bits << 1 | (start.key & 1);
}

static struct leap *leap_at(const struct sums *sums, uint64_t tag) {
  return &sums->leaps[tag * 0x9E3779B97F4A7C15U >> (64 - sums->leap_bits)];
}

static inline bool repeat_leap(const struct sums *sums, uint32_t bits, struct traveller *now) {
  uint64_t tag = tag_of(sums, *now, bits);
  const struct leap *known = leap_at(sums, tag);
  distance_key key = now->key + known->gain.key;
  if (known->tag != tag || exponent_of(sums, key) != exponent_of(sums, now->key))
    return false;
  *now = (struct traveller){key, known->gain.at, now->edges + known->gain.edges};
  return true;
}

static void note_leap(struct sums *sums, uint32_t bits, struct traveller start,
                      struct traveller end) {
  uint64_t tag = tag_of(sums, start, bits);
  if (exponent_of(sums, end.key) == exponent_of(sums, start.key))
    *leap_at(sums, tag) =
        (struct leap){tag, {end.key - start.key, end.at, end.edges - start.edges}};
}

/* Goes on until the depth is down to a multiple of 2^`bits`. With none, crosses a fork. Stops early
 * after the shortest leap that changes the exponent. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as there are lengths of leaps
static spate_status leap(struct sums *sums, uint32_t bits, struct traveller *traveller) {
  const struct traveller start = *traveller;
  struct traveller now = start;
  uint64_t goal = (sums->ways[start.at].depth - 1ULL) >> bits << bits;
  uint32_t lesser = bits > SHORTEST_LEAP_BITS ? bits - BITS_PER_LEVEL : 0;
  for (struct way way; (way = sums->ways[now.at]).depth > goal;)
    if (!lesser && way.next != NO_VERTEX) {
      now =
          (struct traveller){key_plus(now.key, way.weight, sums->single), way.next, now.edges + 1};
    } else if (!bits || !repeat_leap(sums, lesser, &now)) {
      *traveller = now;
      TRY(bits ? leap(sums, lesser, traveller) : cross_fork(sums, traveller));
      now = *traveller;
      if (lesser && exponent_of(sums, now.key) != exponent_of(sums, start.key))
        return SPATE_OK;
    }
  if (bits == SHORTEST_LEAP_BITS)
    sums->brink = start;
  note_leap(sums, bits, start, now);
  *traveller = now;
  return SPATE_OK;
}

/* The next source mostly leaves an exponent at the same place, and then gets there in one leap. */
static spate_status travel(struct sums *sums, struct traveller *now) {
  while (now->at) {
    const struct traveller start = *now;
    uint64_t exponent = exponent_of(sums, start.key);
    repeat_leap(sums, WHOLE_EXPONENT, now);
    for (uint32_t bits = SHORTEST_LEAP_BITS; now->at && exponent_of(sums, now->key) == exponent;
         bits += BITS_PER_LEVEL)
      if (!repeat_leap(sums, bits, now))
        TRY(leap(sums, bits, now));
    note_leap(sums, WHOLE_EXPONENT, start,
              exponent_of(sums, now->key) == exponent ? *now : sums->brink);
  }
  return SPATE_OK;
}

spate_status sum_from_sources(const struct basin *basin, uint64_t most_work, double deadline) {
  SCOPED_POOL(scratch);
  enum { BYTES_PER_VERTEX = 96, FREE_SEARCHES = 4 };
  struct sums sums = {&scratch, basin->single};
  uint64_t bytes = (uint64_t)BYTES_PER_VERTEX * basin->count;
  uint64_t room = basin->host.spare_bytes;
  bit_id *ids = NULL; /* by number, so that sources in turn go much the same way */
  if (bytes < room) {
    TRY(HOST_ARRAY(&scratch, sums.first_arcs, basin->count));
    TRY(list_near_arcs(basin, min_u64((room - bytes) / sizeof *sums.arcs, UINT32_MAX), &sums));
  }
  if (sums.arcs) {
    sums.leap_bits = bit_width(basin->count / VERTICES_PER_LEAP + 4096);
    TRY(HOST_ARRAY(&scratch, sums.leaps, 1ULL << sums.leap_bits));
    TRY(HOST_ARRAY(&scratch, sums.ways, basin->count));
    TRY(HOST_ARRAY(&scratch, sums.arrivals, basin->count));
    TRY(HOST_ARRAY(&scratch, ids, basin->count));
    drop_dead_ends(basin, &sums);
    TRY(find_ways(basin, &sums));
  }
  for (uint32_t i = 0; i < basin->count; i++) {
    struct label *label = &basin->labels[basin->settled[i]];
    label->vertices = 0;
    if (ids)
      ids[label->number] = label->is_wanted ? basin->settled[i] : NO_VERTEX;
  }
  uint64_t allowed = (uint64_t)FREE_SEARCHES * basin->count;
  for (uint32_t source = 1; ids && source < basin->count && sums.work <= allowed; source++) {
    if (ids[source] == NO_VERTEX)
      continue;
    struct traveller traveller = {0, source, 0};
    TRY(travel(&sums, &traveller));
    basin->labels[ids[source]].distance = key_value(traveller.key, basin->single);
    basin->labels[ids[source]].vertices = (uint32_t)traveller.edges + 1;
    allowed = rough_seconds() < deadline ? allowed + most_work : 0;
    TRY(interrupt_poll());
  }
  return SPATE_OK;
}
