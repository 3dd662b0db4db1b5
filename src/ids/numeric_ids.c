/* Ids that lie close together are marked in a bitmap, where an id's index is the count of marks
 * before it. Ids that lie far apart are hashed and sorted, in far_ids.c. */
#include "src/ids/numeric_ids.h"

#include <inttypes.h>
#include <omp.h>

#include "base/atomic.h"
#include "base/bitset.h"

/* The bitmap and its counts take a quarter of a byte for each id in the span, on every rank. That
 * may be as much as a rank's own share of the ids takes. */
enum { MOST_SPAN_PER_ID = 16, LEAST_SPAN = 1 << 16 };
#define MOST_SPAN (1ULL << 33)

/* A thread's part of a piece stays in its cache from one loop to the next. */
enum { IDS_PER_THREAD = 1 << 16, LOOK_AHEAD = 32 };

static spate_status read_piece(const struct id_runs *runs, const struct id_piece *piece) {
  bool is_read = runs->reads_in_threads && piece->count > FEW_IDS;
  if (is_read) {
    uint64_t parts = (uint64_t)omp_get_max_threads();
#pragma omp parallel for reduction(&& : is_read)
    for (uint64_t part = 0; part < parts; part++) {
      uint64_t first = share_start(piece->count, part, parts);
      uint64_t count = share_start(piece->count, part + 1, parts) - first;
      if (runs->read(runs->state, piece->run, piece->first + first, count, piece->ids + first))
        is_read = false;
    }
  }
  return is_read || piece->count == 0
             ? SPATE_OK
             : runs->read(runs->state, piece->run, piece->first, piece->count, piece->ids);
}

spate_status id_runs_visit(struct team *team, const struct id_runs *runs,
                           spate_status (*visit)(const struct id_piece *piece, void *user),
                           void *user) {
  SCOPED_POOL(scratch);
  uint64_t most[] = {runs->counts[0], runs->counts[1], runs->counts[LONE_RUN],
                     IDS_PER_THREAD * (uint64_t)omp_get_max_threads()};
  TRY(team_reduce(team, most, COUNT_OF(most), MPI_UINT64_T, MPI_MAX));
  uint64_t size = min_u64(most[ID_RUNS], max_u64(max_u64(most[0], most[1]), most[LONE_RUN]));
  struct id_piece piece;
  TRY(HOST_UNSET(&scratch, piece.ids, size));
  for (piece.run = 0; piece.run < ID_RUNS; piece.run++)
    for (uint64_t done = 0; done < most[piece.run]; done += size) {
      TRY(interrupt_poll());
      piece.first = min_u64(done, runs->counts[piece.run]);
      piece.count = min_u64(runs->counts[piece.run] - piece.first, size);
      TRY(read_piece(runs, &piece));
      TRY(visit(&piece, user));
    }
  return SPATE_OK;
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

static spate_status widen_range(const struct id_piece *piece, void *user) {
  struct id_range *range = user;
  int64_t least = range->least;
  int64_t greatest = range->greatest;
  const int64_t *ids = piece->ids;
#pragma omp parallel for if (piece->count > FEW_IDS) reduction(min                                 \
                                                               : least) reduction(max              \
                                                                                  : greatest)
  for (uint64_t i = 0; i < piece->count; i++) {
    least = ids[i] < least ? ids[i] : least;
    greatest = ids[i] > greatest ? ids[i] : greatest;
  }
  *range = (struct id_range){least, greatest};
  return SPATE_OK;
}

static uint64_t most_span(uint64_t ids_per_rank) {
  return min_u64(MOST_SPAN, LEAST_SPAN + MOST_SPAN_PER_ID * ids_per_rank);
}

static bool suits_bitmap(struct id_range range, uint64_t ids_per_rank) {
  return (uint64_t)range.greatest - (uint64_t)range.least < most_span(ids_per_rank);
}

bool ids_lie_far_apart(const struct id_piece *sample, uint64_t ids_per_rank) {
  struct id_range range = {INT64_MAX, INT64_MIN};
  (void)widen_range(sample, &range);
  return sample->count > 0 && !suits_bitmap(range, ids_per_rank);
}

/* Threads would fight over a small bitmap, so each marks a copy if all the copies may be had. */
struct marking {
  const struct id_map *map;
  uint64_t copies;
};

static spate_status mark_piece(const struct id_piece *piece, void *user) {
  const struct marking *job = user;
#pragma omp parallel if (piece->count > FEW_IDS)
  {
    const struct id_map map = *job->map;
    const struct id_piece own = *piece;
    bool is_shared = job->copies < (uint64_t)omp_get_num_threads();
    uint32_t *marks =
        map.marks + (uint64_t)omp_get_thread_num() % job->copies * bitset_words(map.span);
#pragma omp for nowait
    for (uint64_t i = 0; i < own.count; i++) {
      uint64_t offset = (uint64_t)own.ids[i] - (uint64_t)map.least;
      uint64_t ahead =
          (uint64_t)own.ids[min_u64(i + LOOK_AHEAD, own.count - 1)] - (uint64_t)map.least;
      __builtin_prefetch(marks + ahead / 32);
      if (offset >= map.span)
        continue;
      if (!is_shared)
        bitset_add(marks, offset);
      else if (!(atomic_read_u32(marks + offset / 32) & bit_of(offset)))
        atomic_or_u32(marks + offset / 32, bit_of(offset));
    }
  }
  return SPATE_OK;
}

static spate_status mark_ids(struct team *team, const struct id_runs *runs, struct pool *pool,
                             struct id_map *map) {
  uint64_t words = bitset_words(map->span);
  uint64_t threads = (uint64_t)omp_get_max_threads();
  uint64_t copies = threads * map->span < most_span(runs->counts[0]) ? threads : 1;
  TRY(HOST_ARRAY(pool, map->marks, copies * words));
  TRY(id_runs_visit(team, runs, mark_piece, &(struct marking){map, copies}));
#pragma omp parallel for if (words > FEW_IDS)
  for (uint64_t word = 0; word < words; word++)
    for (uint64_t copy = 1; copy < copies; copy++)
      map->marks[word] |= map->marks[copy * words + word];
  TRY(HOST_RESIZE(pool, map->marks, words));
  return team_reduce(team, map->marks, words, MPI_UINT32_T, MPI_BOR);
}

static spate_status adopt_marked(spate_graph *graph, const struct id_map *map) {
  struct pool *pool = &graph->pool;
  struct share own = team_share(&graph->context->team, map->count);
  int64_t *slab;
  TRY(HOST_ARRAY(pool, slab, own.count));
#pragma omp parallel for if (own.count > FEW_IDS)
  for (uint64_t word = 0; word < bitset_words(map->span); word++) {
    uint64_t vertex = map->before[word];
    if (vertex + 32 <= own.first || vertex >= own.first + own.count)
      continue;
    for (uint32_t rest = map->marks[word]; rest; rest &= rest - 1, vertex++)
      if (vertex - own.first < own.count)
        slab[vertex - own.first] = map->least + (int64_t)(32 * word + lowest_bit(rest));
  }
  return vertex_ids_adopt_numbers(map->ids, &graph->context->team, pool, slab, map->count);
}

static spate_status number_close_ids(spate_graph *graph, const struct id_runs *runs,
                                     struct pool *pool, struct id_map *map) {
  uint64_t words = bitset_words(map->span);
  TRY(mark_ids(&graph->context->team, runs, pool, map));
  TRY(HOST_ARRAY(pool, map->before, words));
  for (uint64_t word = 0; word < words; word++) {
    map->before[word] = (uint32_t)map->count;
    map->count += count_bits(map->marks[word]);
  }
  TRY(check_vertex_count(graph, map->count));
  if (map->count < map->span)
    return adopt_marked(graph, map);
  *map->ids = (struct vertex_ids){.first = map->least};
  pool_free(pool, map->marks);
  pool_free(pool, map->before);
  map->marks = map->before = NULL;
  return SPATE_OK;
}

spate_status id_map_translate(const struct id_map *map, const int64_t *ids, uint64_t count,
                              uint32_t *indices) {
  if (!map->marks)
    return vertex_ids_find_numbers(map->ids, map->count, ids, count, indices);
  const struct id_map own = *map;
#pragma omp parallel for if (count > FEW_IDS) firstprivate(own)
  for (uint64_t i = 0; i < count; i++) {
    uint64_t id = (uint64_t)ids[i] - (uint64_t)own.least;
    uint64_t ahead = (uint64_t)ids[min_u64(i + LOOK_AHEAD, count - 1)] - (uint64_t)own.least;
    __builtin_prefetch(own.marks + ahead / 32);
    __builtin_prefetch(own.before + ahead / 32);
    indices[i] = id < own.span && bitset_has(own.marks, id)
                     ? own.before[id / 32] + count_bits(own.marks[id / 32] & (bit_of(id) - 1))
                     : NO_VERTEX;
  }
  return SPATE_OK;
}

struct translating {
  const struct id_map *map;
  const struct id_runs *runs;
};

static spate_status translate_piece(const struct id_piece *piece, void *user) {
  const struct translating *job = user;
  return id_map_translate(job->map, piece->ids, piece->count,
                          job->runs->indices[piece->run] + piece->first);
}

spate_status id_map_make(spate_graph *graph, const struct id_runs *runs, struct vertex_ids *ids,
                         struct pool *pool, struct id_map *map) {
  struct team *team = &graph->context->team;
  struct id_range range = {INT64_MAX, INT64_MIN};
  uint64_t total = runs->counts[0] + runs->counts[1] + runs->counts[LONE_RUN];
  TRY(id_runs_visit(team, runs, widen_range, &range));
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
  return id_runs_visit(team, &ends, translate_piece, &(struct translating){map, runs});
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
