/* Ids that lie close together are marked in a bitmap, where an id's index is the count of marks
 * before it. Ids that lie far apart are hashed and sorted, in far_ids.c. */
#include "src/ids/numeric_ids.h"

#include <inttypes.h>
#include <omp.h>

#include "base/atomic.h"
#include "base/bitset.h"
#include "base/vectorised.h"

/* The bitmap and its counts take a quarter of a byte for each id in the span, on every rank. That
 * may be as much as a rank's own share of the ids takes. */
enum { MOST_SPAN_PER_ID = 16, LEAST_SPAN = 1 << 16, CACHED_SPAN = 1 << 22 };
#define MOST_SPAN (1ULL << 33)
#define SIGN (1ULL << 63)

enum { IDS_PER_THREAD = 1 << 16, LEAST_SHARED_IDS = 1 << 19, WORDS_PER_BLOCK = 1 << 14 };

spate_status id_runs_visit(struct team *team, const struct id_runs *runs, bool in_groups,
                           spate_status (*visit)(const struct id_piece *piece, void *user),
                           void *user) {
  SCOPED_POOL(scratch);
  uint64_t threads = (uint64_t)omp_get_max_threads();
  uint64_t most[] = {runs->counts[0], runs->counts[1], runs->counts[LONE_RUN],
                     max_u64(IDS_PER_THREAD * threads, threads > 1 ? LEAST_SHARED_IDS : 0)};
  TRY(team_reduce(team, most, COUNT_OF(most), MPI_UINT64_T, MPI_MAX));
  uint64_t size = min_u64(most[ID_RUNS], max_u64(max_u64(most[0], most[1]), most[LONE_RUN]));
  struct id_piece piece = {0};
  if (!in_groups || !runs->reads_in_threads)
    TRY(HOST_ARRAY(&scratch, piece.ids, size));
  for (piece.run = 0; piece.run < ID_RUNS; piece.run++)
    for (uint64_t done = 0; done < most[piece.run]; done += size) {
      TRY(interrupt_poll());
      piece.first = min_u64(done, runs->counts[piece.run]);
      piece.count = min_u64(runs->counts[piece.run] - piece.first, size);
      if (piece.ids && piece.count > 0)
        TRY(runs->read(runs->state, piece.run, piece.first, piece.count, piece.ids));
      TRY(visit(&piece, user));
    }
  return SPATE_OK;
}

static spate_status visit_group(const struct id_runs *runs, const struct id_piece *piece,
                                uint64_t start, group_visit visit, void *user) {
  int64_t ids[GROUP_IDS];
  const struct id_piece group = {piece->run, piece->first + start,
                                 min_u64(GROUP_IDS, piece->count - start),
                                 piece->ids ? piece->ids + start : ids};
  if (!piece->ids)
    TRY(runs->read(runs->state, group.run, group.first, group.count, ids));
  visit(&group, user);
  return SPATE_OK;
}

spate_status id_piece_share(const struct id_runs *runs, const struct id_piece *piece,
                            group_visit visit, void *user) {
  uint64_t failed = UINT64_MAX;
#pragma omp parallel for if (piece->count > FEW_IDS) schedule(dynamic) reduction(min : failed)
  for (uint64_t start = 0; start < piece->count; start += GROUP_IDS)
    if (visit_group(runs, piece, start, visit, user) != SPATE_OK)
      failed = min_u64(failed, start);
  /* The message must be this thread's. */
  if (failed < piece->count)
    TRY(visit_group(runs, piece, failed, visit, user));
  return failed < piece->count
             ? FAIL(SPATE_ERROR_INPUT, "the ids changed while they were being read")
             : SPATE_OK;
}

struct sweep {
  const struct id_runs *runs;
  group_visit visit;
  void *user;
};

static spate_status sweep_piece(const struct id_piece *piece, void *user) {
  const struct sweep *sweep = user;
  return id_piece_share(sweep->runs, piece, sweep->visit, sweep->user);
}

static spate_status sweep_ids(struct team *team, struct sweep sweep) {
  return id_runs_visit(team, sweep.runs, true, sweep_piece, &sweep);
}

spate_status check_vertex_count(spate_graph *graph, uint64_t count) {
  if (count > MOST_VERTICES)
    return FAIL(SPATE_ERROR_INPUT, "%s has more vertices than the limit of %" PRIu32,
                graph->edges.name, MOST_VERTICES);
  return SPATE_OK;
}

struct id_range {
  int64_t least;
  int64_t greatest;
};

VECTORISED static struct id_range range_of(const struct id_piece *piece) {
  struct id_range range = {INT64_MAX, INT64_MIN};
  for (uint64_t i = 0; i < piece->count; i++) {
    range.least = piece->ids[i] < range.least ? piece->ids[i] : range.least;
    range.greatest = piece->ids[i] > range.greatest ? piece->ids[i] : range.greatest;
  }
  return range;
}

/* The bounds have their signs flipped, so that they order as unsigned numbers. */
static void widen_bounds(const struct id_piece *group, void *user) {
  uint64_t *bounds = user;
  struct id_range range = range_of(group);
  atomic_min_u64(&bounds[0], (uint64_t)range.least ^ SIGN);
  atomic_max_u64(&bounds[1], (uint64_t)range.greatest ^ SIGN);
}

static uint64_t most_span(uint64_t ids_per_rank) {
  return min_u64(MOST_SPAN, LEAST_SPAN + MOST_SPAN_PER_ID * ids_per_rank);
}

static bool suits_bitmap(struct id_range range, uint64_t ids_per_rank) {
  return (uint64_t)range.greatest - (uint64_t)range.least < most_span(ids_per_rank);
}

bool ids_lie_far_apart(const struct id_piece *sample, uint64_t ids_per_rank) {
  return sample->count > 0 && !suits_bitmap(range_of(sample), ids_per_rank);
}

static inline uint64_t offset_ahead(const struct id_map *map, const int64_t *ids, uint64_t count,
                                    uint64_t i) {
  return (uint64_t)ids[min_u64(i + LOOK_AHEAD_IDS, count - 1)] - (uint64_t)map->least;
}

/* Threads would fight over a small bitmap, so each marks a copy if all the copies may be had. */
struct marking {
  struct id_map map;
  uint32_t *bits;
  uint64_t copies;
  bool is_shared;
};

static void mark_group(const struct id_piece *group, void *user) {
  const struct marking job = *(struct marking *)user;
  const struct id_piece own = *group;
  uint32_t *bits =
      job.bits + (uint64_t)omp_get_thread_num() % job.copies * bitset_words(job.map.span);
  for (uint64_t i = 0; i < own.count; i++) {
    if (job.map.span > CACHED_SPAN)
      __builtin_prefetch(bits + offset_ahead(&job.map, own.ids, own.count, i) / 32);
    uint64_t offset = (uint64_t)own.ids[i] - (uint64_t)job.map.least;
    if (offset >= job.map.span)
      continue;
    if (!job.is_shared)
      bitset_add(bits, offset);
    else if (!(atomic_read_u32(bits + offset / 32) & bit_of(offset)))
      atomic_or_u32(bits + offset / 32, bit_of(offset));
  }
}

static spate_status mark_ids(struct team *team, const struct id_runs *runs,
                             const struct id_map *map, struct pool *pool, uint32_t **bits) {
  uint64_t words = bitset_words(map->span);
  uint64_t threads = runs->counts[0] + runs->counts[1] + runs->counts[LONE_RUN] > FEW_IDS
                         ? (uint64_t)omp_get_max_threads()
                         : 1;
  struct marking job = {*map,
                        .copies = threads * map->span < most_span(runs->counts[0]) ? threads : 1};
  job.is_shared = job.copies < threads;
  TRY(HOST_TOUCHED(pool, job.bits, job.copies * words));
  TRY(sweep_ids(team, (struct sweep){runs, mark_group, &job}));
#pragma omp parallel for if (words > FEW_IDS)
  for (uint64_t word = 0; word < (job.copies > 1 ? words : 0); word++)
    for (uint64_t copy = 1; copy < job.copies; copy++)
      job.bits[word] |= job.bits[copy * words + word];
  *bits = job.bits;
  return team_reduce(team, job.bits, words, MPI_UINT32_T, MPI_BOR);
}

/* Fills the map's words, and this rank's slab. `starts` has the count of marks before each block.
 */
static spate_status adopt_marked(spate_graph *graph, const uint32_t *bits, const uint64_t *starts,
                                 const struct id_map *map) {
  struct pool *pool = &graph->pool;
  struct share own = team_share(&graph->context->team, map->count);
  uint64_t words = bitset_words(map->span);
  int64_t *slab;
  TRY(HOST_TOUCHED(pool, slab, own.count));
#pragma omp parallel for if (words > WORDS_PER_BLOCK)
  for (uint64_t first = 0; first < words; first += WORDS_PER_BLOCK) {
    uint64_t vertex = starts[first / WORDS_PER_BLOCK];
    for (uint64_t word = first; word < min_u64(first + WORDS_PER_BLOCK, words); word++) {
      map->marks[word] = (struct mark_word){bits[word], (uint32_t)vertex};
      if (vertex + 32 <= own.first || vertex >= own.first + own.count)
        vertex += count_bits(bits[word]);
      else
        for (uint32_t rest = bits[word]; rest; rest &= rest - 1, vertex++)
          if (vertex - own.first < own.count)
            slab[vertex - own.first] = map->least + (int64_t)(32 * word + lowest_bit(rest));
    }
  }
  return vertex_ids_adopt_numbers(map->ids, &graph->context->team, pool, slab, map->count);
}

static spate_status number_close_ids(spate_graph *graph, const struct id_runs *runs,
                                     struct pool *pool, struct id_map *map) {
  SCOPED_POOL(scratch);
  uint64_t words = bitset_words(map->span);
  uint64_t blocks = divide_up(words, WORDS_PER_BLOCK);
  uint32_t *bits;
  uint64_t *starts;
  TRY(mark_ids(&graph->context->team, runs, map, &scratch, &bits));
  TRY(HOST_ARRAY(&scratch, starts, blocks + 1));
#pragma omp parallel for if (blocks > 1)
  for (uint64_t block = 0; block < blocks; block++) {
    uint64_t count = 0;
    for (uint64_t word = block * WORDS_PER_BLOCK;
         word < min_u64((block + 1) * WORDS_PER_BLOCK, words); word++)
      count += count_bits(bits[word]);
    starts[block + 1] = count;
  }
  for (uint64_t block = 0; block < blocks; block++)
    starts[block + 1] += starts[block];
  map->count = starts[blocks];
  TRY(check_vertex_count(graph, map->count));
  if (map->count == map->span) {
    *map->ids = (struct vertex_ids){.first = map->least};
    return SPATE_OK;
  }
  TRY(HOST_TOUCHED(pool, map->marks, words));
  return adopt_marked(graph, bits, starts, map);
}

/* For ids that lie close together. */
static void translate_close(const struct id_map map, const int64_t *ids, uint64_t count,
                            uint32_t *indices) {
  for (uint64_t i = 0; i < count; i++) {
    uint64_t id = (uint64_t)ids[i] - (uint64_t)map.least;
    if (id >= map.span || !map.marks) {
      indices[i] = id < map.span ? (uint32_t)id : NO_VERTEX;
      continue;
    }
    if (map.span > CACHED_SPAN)
      __builtin_prefetch(map.marks + offset_ahead(&map, ids, count, i) / 32);
    struct mark_word word = map.marks[id / 32];
    indices[i] =
        word.bits & bit_of(id) ? word.before + count_bits(word.bits & (bit_of(id) - 1)) : NO_VERTEX;
  }
}

spate_status id_map_translate(const struct id_map *map, const int64_t *ids, uint64_t count,
                              uint32_t *indices) {
  if (map->span == 0)
    return vertex_ids_find_numbers(map->ids, map->count, ids, count, indices);
#pragma omp parallel for if (count > FEW_IDS)
  for (uint64_t first = 0; first < count; first += GROUP_IDS)
    translate_close(*map, ids + first, min_u64(GROUP_IDS, count - first), indices + first);
  return SPATE_OK;
}

struct translating {
  const struct id_map *map;
  const struct id_runs *runs;
};

static void translate_group(const struct id_piece *group, void *user) {
  const struct translating *job = user;
  translate_close(*job->map, group->ids, group->count,
                  job->runs->indices[group->run] + group->first);
}

static spate_status translate_piece(const struct id_piece *piece, void *user) {
  const struct translating *job = user;
  return id_map_translate(job->map, piece->ids, piece->count,
                          job->runs->indices[piece->run] + piece->first);
}

spate_status id_map_make(spate_graph *graph, const struct id_runs *runs, struct vertex_ids *ids,
                         struct pool *pool, struct id_map *map) {
  struct team *team = &graph->context->team;
  uint64_t bounds[] = {UINT64_MAX, 0};
  uint64_t total = runs->counts[0] + runs->counts[1] + runs->counts[LONE_RUN];
  TRY(sweep_ids(team, (struct sweep){runs, widen_bounds, bounds}));
  struct id_range range = {(int64_t)(bounds[0] ^ SIGN), (int64_t)(bounds[1] ^ SIGN)};
  TRY(team_reduce(team, &range.least, 1, MPI_INT64_T, MPI_MIN));
  TRY(team_reduce(team, &range.greatest, 1, MPI_INT64_T, MPI_MAX));
  TRY(team_sum(team, &total));
  *map = (struct id_map){ids, .least = range.least, .greatest = range.greatest};
  if (total == 0)
    return SPATE_OK;
  if (suits_bitmap(range, total / (uint64_t)team->size)) {
    map->span = (uint64_t)range.greatest - (uint64_t)range.least + 1;
    TRY(number_close_ids(graph, runs, pool, map));
  } else {
    TRY(number_far_ids(graph, runs, map));
    if (team->size == 1)
      return SPATE_OK;
  }
  if (!runs->indices[0])
    return SPATE_OK;
  struct id_runs ends = *runs;
  ends.counts[LONE_RUN] = 0;
  struct translating job = {map, runs};
  return map->span ? sweep_ids(team, (struct sweep){&ends, translate_group, &job})
                   : id_runs_visit(team, &ends, false, translate_piece, &job);
}

static spate_status read_listed(void *state, int run, uint64_t first, uint64_t count,
                                int64_t *ids) {
  const struct edge_list *list = state;
  id_pairs_copy(run == LONE_RUN ? &list->lone : &list->edges, run % 2, first, count, ids);
  return SPATE_OK;
}

spate_status number_vertices(spate_graph *graph, struct edge_list *list, uint32_t *vertex_count) {
  SCOPED_POOL(scratch);
  TRY(edge_list_reserve(list, 0));
  const struct id_runs runs = {{list->edges.count, list->edges.count, list->lone.count},
                               read_listed,
                               list,
                               {list->edges.low[0], list->edges.low[1]},
                               .reads_in_threads = true};
  struct id_map map;
  TRY(id_map_make(graph, &runs, &graph->ids, &scratch, &map));
  id_pairs_narrow(&list->edges, list->pool);
  id_pairs_free(&list->lone, list->pool);
  *vertex_count = (uint32_t)map.count;
  return SPATE_OK;
}
