/* Gathers the arcs that the query allows, in sweeps of the input that count, place and weigh them.
 */
#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>

#include "base/atomic.h"
#include "base/clock.h"
#include "base/host.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/near_far/validate/recount.h"

enum { ENTRIES_PER_THREAD = 1 << 14, ROWS_PER_JOB = 256 };
static const double ROUND_SECONDS = 0.2;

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

/* Brings one array of a batch to rank 0's host. */
static spate_status collect_words(spate_searcher *searcher, struct pool *pool, uint32_t **words,
                                  uint64_t *count) {
  TRY(device_bring_to_host(searcher->device, pool, words, *count * sizeof **words));
  if (searcher->team->size == 1)
    return SPATE_OK;
  return team_collect(searcher->team, *words, sizeof **words, pool, (void *)words, count);
}

static void take_entries(struct recount *recount, const struct edge_batch *batch, entry_taker take,
                         void *user) {
  const struct query *query = &recount->searcher->query;
#pragma omp parallel for if (batch->count > ENTRIES_PER_THREAD)
  for (uint64_t i = 0; i < batch->count; i++) {
    struct input_entry entry = {batch->sources[i], batch->targets[i],
                                batch->kinds ? batch->kinds[i] : DEFAULT_KIND,
                                batch->weights.upper ? fabs(weight_at(batch->weights, i)) : 1};
    if (entry.source != NO_VERTEX && !vertex_set_has(&query->avoided, entry.source) &&
        !vertex_set_has(&query->avoided, entry.target))
      take(recount, &entry, user);
  }
}

spate_status recount_sweep(struct recount *recount, struct edge_reader *reader, entry_taker take,
                           void *user) {
  /* An input may be read by collectives that hold no vote. */
  TRY(team_agree(recount->searcher->team, SPATE_OK));
  for (uint64_t round = 0; round < reader->rounds; round++) {
    SCOPED_POOL(scratch);
    struct edge_batch batch;
    TRY(edge_reader_read(reader, round, &batch));
    uint32_t **arrays[] = {&batch.sources, &batch.targets, &batch.kinds, &batch.weights.upper,
                           &batch.weights.lower};
    uint64_t own = batch.count;
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
      if (*arrays[i]) {
        batch.count = own;
        TRY(collect_words(recount->searcher, &scratch, arrays[i], &batch.count));
      }
    take_entries(recount, &batch, take, user);
    edge_reader_report(reader, round, "reading the edges to validate");
  }
  return SPATE_OK;
}

static void take_arc(const struct recount *recount, enum sweep sweep, stored_index from,
                     stored_index to, double weight) {
  if (sweep == COUNTING)
    atomic_add_u64(&recount->ends[from], 1);
  else if (sweep == PLACING)
    recount->heads[atomic_add_u64(&recount->ends[from], 1)] = to;
  else /* weights order as their bits do */
    atomic_min_u64((uint64_t *)&recount->weights[recount_find_arc(recount, from, to)],
                   bits_of_double(weight));
}

static void take_arcs(struct recount *recount, const struct input_entry *entry, void *user) {
  const enum sweep *sweep = user;
  if (entry->source == entry->target || isinf(entry->weight))
    return;
  double weight = recount->metric->single ? (float)entry->weight : entry->weight;
  if (follows_forwards(recount->searcher))
    take_arc(recount, *sweep, entry->source, entry->target, weight);
  if (follows_backwards(recount->searcher))
    take_arc(recount, *sweep, entry->target, entry->source, weight);
}

static spate_status sweep_input(struct recount *recount, struct edge_reader *reader,
                                enum sweep sweep) {
  return recount_sweep(recount, reader, take_arcs, &sweep);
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

/* One thread must fit, and the others may take half of what is left. */
spate_status recount_choose_threads(struct recount *recount, const struct edge_reader *reader,
                                    uint64_t searches, uint64_t bytes, uint64_t per_thread) {
  const spate_searcher *searcher = recount->searcher;
  uint64_t in_round =
      min_u64(reader->total_entries, reader->router.round_keys * (uint64_t)searcher->team->size);
  uint64_t needed = bytes + per_thread + 2 * in_round * sizeof(struct input_entry);
  uint64_t room = host_free_bytes("", 1);
  if (needed > room)
    return FAIL(SPATE_ERROR_MEMORY,
                "validating %s of %s takes the whole graph on one host: %" PRIu64
                " bytes, and %" PRIu64 " are free; leave out --validate, or use a larger host",
                recount->claim, searcher->graph->edges.name, needed, room);
  uint64_t wanted = min_u64((uint64_t)omp_get_max_threads(), max_u64(searches, 1));
  recount->threads = (uint32_t)min_u64(wanted, 1 + (room - needed) / 2 / (per_thread + 1));
  return SPATE_OK;
}

static spate_status choose_thread_count(struct recount *recount, const struct edge_reader *reader,
                                        struct recount_needs needs) {
  const spate_searcher *searcher = recount->searcher;
  uint64_t ways = follows_forwards(searcher) && follows_backwards(searcher) ? 2 : 1;
  uint64_t doubles = (uint64_t)recount->metric->weighted + needs.has_arc_sums;
  return recount_choose_threads(
      recount, reader, needs.searches,
      ways * reader->total_entries * (sizeof(stored_index) + doubles * sizeof(double)) +
          2 * recount->vertices * sizeof(uint64_t) + needs.own_bytes,
      recount->vertices * (sizeof(struct label) + 2 * sizeof(stored_index)));
}

uint64_t recount_start_rows(struct recount *recount) {
  uint64_t arcs = 0;
  for (uint64_t v = 0; v < recount->vertices; v++) {
    recount->firsts[v] = arcs;
    arcs += recount->ends[v];
    recount->ends[v] = recount->firsts[v];
  }
  return arcs;
}

static spate_status allocate_arcs(struct recount *recount, bool has_arc_sums) {
  uint64_t arcs = recount_start_rows(recount);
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
  TRY(query_reader_open(&reader, &scratch, searcher, recount->metric->weighted ? READ_WEIGHTS : 0));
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
