/* Gathers the arcs that the query allows, in sweeps of the input that count, place and weigh them.
 */
#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>

#include "base/atomic.h"
#include "base/clock.h"
#include "base/host.h"
#include "partition/graph/edge_reader.h"
#include "src/algorithms/near_far/validate/recount.h"

enum { ARCS_PER_THREAD = 1 << 14, ROWS_PER_JOB = 256 };
static const double ROUND_SECONDS = 0.2;

struct input_arc {
  stored_index from;
  stored_index to;
  double weight;
};

enum sweep { COUNTING, PLACING, WEIGHING };

spate_status recount_run(struct recount *recount, uint64_t count, const char *work, recount_job job,
                         void *user) {
  struct team *team = recount->searcher->team;
  for (uint64_t done = 0; done < count;) {
    double deadline = rough_seconds() + ROUND_SECONDS;
    if (team->rank == 0) {
#pragma omp parallel num_threads(recount->threads)
      for (uint64_t next; (next = atomic_add_u64(&done, 1)) < count;) {
        job(recount, next, user);
        if (rough_seconds() > deadline)
          break;
      }
    }
    TRY(team_broadcast(team, &done, sizeof done, 0));
    TRY(recount_report(recount));
    if (done < count)
      team_progress(team, "%s: %d%%", work, (int)(100 * done / count));
  }
  return SPATE_OK;
}

uint64_t recount_find_arc(const struct recount *recount, stored_index from, stored_index to) {
  for (uint64_t low = recount->firsts[from], high = recount->ends[from]; low < high;) {
    uint64_t middle = low + (high - low) / 2;
    if (recount->heads[middle] == to)
      return middle;
    if (recount->heads[middle] < to)
      low = middle + 1;
    else
      high = middle;
  }
  return NO_ARC;
}

static uint64_t list_allowed_arcs(const struct recount *recount, const struct edge_batch *batch,
                                  struct input_arc *arcs) {
  const spate_searcher *searcher = recount->searcher;
  const struct query *query = &searcher->query;
  uint64_t count = 0;
  for (uint64_t i = 0; i < batch->count; i++) {
    stored_index source = batch->sources[i];
    stored_index target = batch->targets[i];
    if (source == target ||
        !((batch->kinds ? batch->kinds[i] : DEFAULT_KIND) & query->filter.allow_mask) ||
        vertex_set_has(&query->avoided, source) || vertex_set_has(&query->avoided, target))
      continue;
    double weight = recount->metric->weighted ? fabs(weight_at(batch->weights, i)) : 1;
    if (isinf(weight))
      continue;
    weight = recount->metric->single ? (float)weight : weight;
    if (follows_forwards(searcher))
      arcs[count++] = (struct input_arc){source, target, weight};
    if (follows_backwards(searcher))
      arcs[count++] = (struct input_arc){target, source, weight};
  }
  return count;
}

static void take_arc(const struct recount *recount, enum sweep sweep, struct input_arc arc) {
  if (sweep == COUNTING)
    atomic_add_u64(&recount->ends[arc.from], 1);
  else if (sweep == PLACING)
    recount->heads[atomic_add_u64(&recount->ends[arc.from], 1)] = arc.to;
  else /* weights order as their bits do */
    atomic_min_u64((uint64_t *)&recount->weights[recount_find_arc(recount, arc.from, arc.to)],
                   bits_of_double(arc.weight));
}

static spate_status sweep_round(const struct recount *recount, struct edge_reader *reader,
                                enum sweep sweep, uint64_t round) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = recount->searcher;
  struct edge_batch batch;
  TRY(edge_reader_read(reader, round, &batch));
  uint32_t **arrays[] = {&batch.sources, &batch.targets, &batch.kinds, &batch.weights.upper,
                         &batch.weights.lower};
  for (size_t i = 0; i < COUNT_OF(arrays); i++) {
    const uint32_t *on_device = *arrays[i];
    if (!on_device)
      continue;
    TRY(pool_allocate(&scratch, (void *)arrays[i], batch.count, sizeof *on_device, "edges"));
    TRY(device_download(searcher->device, *arrays[i], on_device, batch.count * sizeof *on_device));
  }
  struct input_arc *own;
  struct input_arc *arcs;
  TRY(HOST_ARRAY(&scratch, own, 2 * batch.count));
  uint64_t count = list_allowed_arcs(recount, &batch, own);
  TRY(team_collect(searcher->team, own, sizeof *own, &scratch, (void *)&arcs, &count));
#pragma omp parallel for if (count > ARCS_PER_THREAD)
  for (uint64_t i = 0; i < count; i++)
    take_arc(recount, sweep, arcs[i]);
  edge_reader_report(reader, round, "reading the edges to validate");
  return SPATE_OK;
}

/* An input may be read by collectives that hold no vote. */
static spate_status sweep_input(const struct recount *recount, struct edge_reader *reader,
                                enum sweep sweep) {
  TRY(team_agree(recount->searcher->team, SPATE_OK));
  for (uint64_t round = 0; round < reader->rounds; round++)
    TRY(sweep_round(recount, reader, sweep, round));
  return SPATE_OK;
}

static int compare_heads(const void *a, const void *b) {
  stored_index left = *(const stored_index *)a;
  stored_index right = *(const stored_index *)b;
  return (left > right) - (left < right);
}

static void sort_rows(struct recount *recount, uint64_t job, void *user) {
  (void)user;
  for (uint64_t v = job * ROWS_PER_JOB; v < min_u64((job + 1) * ROWS_PER_JOB, recount->vertices);
       v++) {
    stored_index *row = recount->heads + recount->firsts[v];
    uint64_t length = recount->ends[v] - recount->firsts[v];
    uint64_t kept = 0;
    qsort(row, length, sizeof *row, compare_heads);
    for (uint64_t i = 0; i < length; i++)
      if (kept == 0 || row[i] != row[kept - 1])
        row[kept++] = row[i];
    recount->ends[v] = recount->firsts[v] + kept;
    for (uint64_t i = 0; recount->weights && i < kept; i++)
      recount->weights[recount->firsts[v] + i] = INFINITY;
  }
}

/* On rank 0. One thread must fit, and the others may take half of what is left. */
static spate_status choose_thread_count(struct recount *recount, const struct edge_reader *reader,
                                        struct recount_needs needs) {
  const spate_searcher *searcher = recount->searcher;
  uint64_t ways = follows_forwards(searcher) && follows_backwards(searcher) ? 2 : 1;
  uint64_t doubles = (uint64_t)recount->metric->weighted + needs.has_arc_sums;
  uint64_t in_round =
      min_u64(reader->total_entries, reader->router.round_keys * (uint64_t)searcher->team->size);
  uint64_t per_thread = recount->vertices * (sizeof(struct label) + 2 * sizeof(stored_index));
  uint64_t needed =
      ways * reader->total_entries * (sizeof(stored_index) + doubles * sizeof(double)) +
      (ways + 2) * in_round * sizeof(struct input_arc) + 2 * recount->vertices * sizeof(uint64_t) +
      per_thread + needs.own_bytes;
  uint64_t room = host_free_bytes("", 1);
  if (needed > room)
    return FAIL(SPATE_ERROR_MEMORY,
                "validating %s of %s takes the whole graph on one host: %" PRIu64
                " bytes, and %" PRIu64 " are free; leave out --validate, or use a larger host",
                recount->claim, searcher->graph->edges.name, needed, room);
  uint64_t wanted = min_u64((uint64_t)omp_get_max_threads(), max_u64(needs.searches, 1));
  recount->threads = (uint32_t)min_u64(wanted, 1 + (room - needed) / 2 / (per_thread + 1));
  return SPATE_OK;
}

static spate_status allocate_arcs(struct recount *recount, bool has_arc_sums) {
  uint64_t arcs = 0;
  for (uint64_t v = 0; v < recount->vertices; v++) {
    recount->firsts[v] = arcs;
    arcs += recount->ends[v];
    recount->ends[v] = recount->firsts[v];
  }
  TRY(HOST_ARRAY(recount->pool, recount->heads, arcs));
  if (recount->metric->weighted)
    TRY(HOST_ARRAY(recount->pool, recount->weights, arcs));
  return has_arc_sums ? HOST_ARRAY(recount->pool, recount->arc_sums, arcs) : SPATE_OK;
}

static double greatest_distance(const spate_searcher *searcher, const struct metric *metric) {
  double most = metric->options.max_distance;
  if (!metric->weighted)
    return searcher->query.max_depth;
  if (metric->options.zero_distance_only)
    return 0;
  return most == 0 ? INFINITY : metric->single ? (float)most : most;
}

spate_status recount_open(struct recount *recount, struct recount_needs needs) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = recount->searcher;
  const struct edge_source *edges = &searcher->graph->edges;
  struct edge_reader reader;
  recount->limit = greatest_distance(searcher, recount->metric);
  TRY(edge_reader_open(&reader, &scratch, searcher->context, edges,
                       recount->metric->weighted ? READ_WEIGHTS : 0));
  if (searcher->team->rank == 0) {
    recount->vertices = edges->vertex_count;
    TRY(choose_thread_count(recount, &reader, needs));
  }
  TRY(HOST_ARRAY(recount->pool, recount->firsts, recount->vertices));
  TRY(HOST_ARRAY(recount->pool, recount->ends, recount->vertices));
  TRY(sweep_input(recount, &reader, COUNTING));
  TRY(allocate_arcs(recount, needs.has_arc_sums));
  TRY(sweep_input(recount, &reader, PLACING));
  TRY(recount_run(recount, divide_up(edges->vertex_count, ROWS_PER_JOB),
                  "sorting the edges to validate", sort_rows, NULL));
  if (recount->metric->weighted)
    TRY(sweep_input(recount, &reader, WEIGHING));
  TRY(HOST_ARRAY(recount->pool, recount->searches, recount->threads));
  for (uint32_t i = 0; i < recount->threads; i++) {
    struct dijkstra *search = &recount->searches[i];
    TRY(HOST_ARRAY(recount->pool, search->labels, recount->vertices));
    TRY(HOST_ARRAY(recount->pool, search->heap, recount->vertices));
    TRY(HOST_ARRAY(recount->pool, search->settled, recount->vertices));
  }
  return SPATE_OK;
}
