/* Shortest distances by weight.
 *
 * Distances only fall, and any order of relaxing arcs ends at the same ones, as rounding keeps the
 * order of sums. So the schedule is free to be rough, and each rank follows its own.
 *
 * Pushes (kernels/sssp/push.h) take the nearest part of a pile of tasks in each round. That part is
 * found by rank, as in Dong, Gu, Sun and Zhang's rho-stepping, so the weights' scale and law do not
 * matter. Rows are in order of weight, and heavy arcs wait until the search gets that far.
 *
 * In a graph of low diameter the pile soon overflows. It is then dropped, and with it most arcs,
 * which would have led to vertices that are nearer already. The very nearest vertices push their
 * whole rows, which leaves a floor under all that is pending. Each vertex then pulls, only along
 * arcs that are lighter than its distance less the floor. Once a pull changes few distances, those
 * start a new pile.
 *
 * Every rank has all distances, and lowers only those of its own vertices. After each round or
 * pull, an all-gather brings the changes to the others. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/tuning.h"
#include "kernels/sssp/pull.h"
#include "src/algorithms/sssp/sssp.h"

enum { FLOOR_SAMPLES = 1024 };

spate_status read_counters(struct sssp *sssp) {
  return device_download(sssp->device, sssp->counters, sssp->search.counters,
                         sizeof *sssp->counters);
}

struct some_ids touched_ids(const struct sssp *sssp, bool own, uint64_t *count) {
  const struct layout *layout = &sssp->search.graph.layout;
  *count = sssp->is_listed ? sssp->touched_count : own ? layout->owned : layout->words * 32ULL;
  return (struct some_ids){plain_words(sssp->is_listed ? sssp->touched : NULL), own};
}

static void aim_tier(const struct sssp *sssp, struct tiers *tiers) {
  struct sweep *sweep = &tiers->sweep;
  sweep->from = sweep->to;
  sweep->to = tiers->tier < 2 ? sssp->tier_ends[tiers->tier] : UINT32_MAX;
  sweep->longer = sssp->long_rows[tiers->tier & 1];
  sweep->longer_count = &sssp->search.counters->long_rows[tiers->tier & 1];
}

static bool has_rows_over(const struct sssp *sssp, uint32_t length) {
  const struct graph_facts *facts = &sssp->searcher->sharded.numbering.facts;
  return max_u32(facts->longest_in, facts->longest_out) > length;
}

struct tiers first_tier(const struct sssp *sssp, struct some_ids ids, uint64_t count) {
  struct tiers tiers = {{sssp->search, ids, .lanes = 1, .teams = 1}, count};
  aim_tier(sssp, &tiers);
  if (has_rows_over(sssp, tiers.sweep.to))
    device_fill(sssp->device, tiers.sweep.longer_count, 0, sizeof sssp->counters->long_rows);
  return tiers;
}

void next_tier(const struct sssp *sssp, struct tiers *tiers) {
  enum { THREADS_PER_PROCESSOR = 2048 };
  static const uint32_t lanes[] = {32, 2048};
  struct sweep *sweep = &tiers->sweep;
  tiers->items = 0;
  if (!has_rows_over(sssp, sweep->to))
    return;
  sweep->ids = (struct some_ids){plain_words(sweep->longer)};
  sweep->listed = sweep->longer_count;
  sweep->lanes = lanes[tiers->tier++];
  tiers->items = (uint64_t)sssp->device->processors * THREADS_PER_PROCESSOR;
  sweep->teams = (uint32_t)(tiers->items / sweep->lanes);
  aim_tier(sssp, tiers);
}

spate_status share_list(struct sssp *sssp, int which, const uint32_t *labels, news_receiver receive,
                        const void *user, bool *busy) {
  spate_searcher *searcher = sssp->searcher;
  const struct layout *layout = &sssp->search.graph.layout;
  struct own_list list = sssp->lists[which];
  uint64_t count = sssp->counters->listed[which];
  uint64_t most[] = {count, *busy};
  bool exchanges = searcher->context->info.exchange != SPATE_EXCHANGE_NONE;
  double start = clock_seconds();
  TRY(team_reduce(searcher->team, most, COUNT_OF(most), MPI_UINT64_T, MPI_MAX));
  sssp->exchange_seconds += exchanges ? clock_seconds() - start : 0;
  *busy = most[0] || most[1];
  for (uint64_t done = 0; done < most[0]; done += sssp->slot_capacity) {
    uint64_t places = min_u64(sssp->slot_capacity, most[0] - done);
    list.ids = sssp->lists[which].ids + done;
    FOR_EACH(sssp->device, pack_news, places, sssp->search, list, count - min_u64(count, done),
             labels, sssp->slots + layout->rank * places);
    if (exchanges) {
      start = clock_seconds();
      TRY(exchange_gather(searcher->exchange, sssp->slots, places * sizeof *sssp->slots));
      TRY(exchange_wait(searcher->exchange));
      sssp->exchange_seconds += clock_seconds() - start;
      sssp->exchanged_bytes += layout->ranks * places * sizeof *sssp->slots;
    }
    receive(sssp, layout->ranks * places, user);
  }
  if (count)
    device_fill(sssp->device, list.count, 0, sizeof *list.count);
  return SPATE_OK;
}

static void receive_distances(struct sssp *sssp, uint64_t places, const void *user) {
  (void)user;
  FOR_EACH(sssp->device, take_news, places, sssp->search, sssp->slots);
}

static uint32_t tune(const char *name, uint32_t value) {
  (void)tuning_read_u32(name, 0, UINT32_MAX, &value);
  return value;
}

static void trace(struct sssp *sssp, const char *what) {
  static double last;
  if (!getenv("W_TRACE"))
    return;
  (void)read_counters(sssp);
  double now = clock_seconds();
  fprintf(stderr, "  %s %.0fus turn %u pile %u floor %g;", what, 1e6 * (now - last),
          sssp->counters->turn, sssp->counters->piled[sssp->counters->turn % 3],
          key_value(sssp->counters->floor, sssp->search.single));
  last = clock_seconds();
}

/* The vertices below it start about one arc in a hundred. */
static spate_status choose_floor(struct sssp *sssp, distance_key *floor) {
  *floor = 0;
  if (sssp->search.graph.arcs == 0)
    return SPATE_OK;
  FOR_EACH(sssp->device, sample_arcs, FLOOR_SAMPLES, sssp->search, sssp->samples);
  TRY(device_wait(sssp->device));
  for (uint32_t rank = tune("W_FLOOR", 8); rank-- > 0;) {
    distance_key *least = sssp->samples;
    for (distance_key *sample = least; sample < sssp->samples + FLOOR_SAMPLES; sample++)
      least = *sample < *least ? sample : least;
    *floor = *least;
    *least = UINT64_MAX;
  }
  return SPATE_OK;
}

static int floor_digits(uint32_t x) {
  return (int)log10(x);
}

static spate_status pull(struct sssp *sssp, bool follows_pull) {
  const struct weighted_search *search = &sssp->search;
  if (!follows_pull) {
    distance_key floor;
    TRY(choose_floor(sssp, &floor));
    FOR_EACH(sssp->device, start_pull, 1, *search, false, floor);
    SWEEP(sssp, push_nearest, (struct some_ids){0}, search->graph.layout.words * 32ULL, floor);
    trace(sssp, "flush");
    if (sssp->searcher->sharded.numbering.skewed)
      for (uint32_t plan = tune("W_HUBS", 66644422); plan;
           plan %= (uint32_t)pow(10, floor_digits(plan)))
        SWEEP(sssp, pull_distances, (struct some_ids){.own = true},
              search->graph.layout.owned >> (plan / (uint32_t)pow(10, floor_digits(plan))),
              &search->counters->least_changed);
    trace(sssp, "hubs");
  }
  /* The first changes nearly all distances, so another will follow anyway. */
  FOR_EACH(sssp->device, start_pull, 1, *search, follows_pull, unreached_key(search->single));
  SWEEP(sssp, pull_distances, (struct some_ids){.own = true}, search->graph.layout.owned,
        &search->counters->floor);
  return SPATE_OK;
}

static uint32_t piled_tasks(const struct sssp *sssp) {
  return sssp->counters->piled[sssp->counters->turn % 3];
}

static spate_status find_distances(struct sssp *sssp) {
  struct team *team = sssp->searcher->team;
  bool pulled = false;
  struct push_pace pace = sssp->pace;
  *sssp->counters = (struct search_counters){.piled = {1}}; /* a push checks that for itself */
  for (bool busy = true; busy;) {
    uint32_t piled = piled_tasks(sssp);
    bool pulls = piled > pace.most_tasks ||
                 (pulled && piled > min_u32(sssp->pull_again_tasks, pace.most_tasks));
    if (pulls) {
      TRY(pull(sssp, pulled));
      pace.most_tasks = sssp->search.pile_capacity;
      pace.share = tune("W_SHARE2", 128);
      pace.steps = tune("W_STEPS2", pace.steps);
      pace.least_tasks = tune("W_LEAST2", pace.least_tasks);
    } else if (piled)
      FOR_EACH(sssp->device, push_rounds, sssp->pace.blocks, sssp->search, pace);
    pulled = pulls;
    TRY(read_counters(sssp));
    trace(sssp, pulls ? "pull" : "push");
    busy = piled_tasks(sssp) > 0;
    if (sssp->search.news.ids) {
      TRY(share_list(sssp, 0, NULL, receive_distances, NULL, &busy));
      TRY(read_counters(sssp));
    }
    team_progress(team, "searching by weight: round %u", sssp->counters->turn);
  }
  return SPATE_OK;
}

/* A search that ended well leaves the bitsets clear, and a small one a list of what to forget. */
static void forget_last_search(struct sssp *sssp) {
  struct weighted_search *search = &sssp->search;
  uint64_t count;
  struct some_ids ids = touched_ids(sssp, false, &count);
  FOR_EACH(sssp->device, forget_distances, count, *search, ids);
  if (!sssp->is_listed) {
    uint64_t bytes = search->graph.layout.words * sizeof(uint32_t);
    device_fill(sssp->device, sssp->lists->listed, 0, bytes);
    device_fill(sssp->device, sssp->tree.orphans, 0, bytes);
  }
  device_fill(sssp->device, search->counters, 0, sizeof *search->counters);
  sssp->is_listed = sssp->exported = false;
  sssp->exchanged_bytes = 0;
  sssp->exchange_seconds = 0;
}

static spate_status search_and_grow(struct sssp *sssp, uint32_t source_count) {
  searcher_mark(sssp->searcher, 0);
  trace(sssp, "\n");
  forget_last_search(sssp);
  FOR_EACH(sssp->device, start_at_sources, source_count, sssp->search, sssp->sources);
  TRY(find_distances(sssp));
  sssp->touched_count = sssp->counters->touched;
  sssp->is_listed = sssp->search.touched && sssp->touched_count <= sssp->search.touched_capacity;
  TRY(sssp_grow_tree(sssp, source_count));
  trace(sssp, "tree");
  searcher_mark(sssp->searcher, 1);
  return device_wait(sssp->device);
}

spate_status sssp_run(struct sssp *sssp, const struct vertex_set *sources, bit_id target) {
  spate_context *context = sssp->searcher->context;
  const struct numbering *numbering = &sssp->searcher->sharded.numbering;
  struct weighted_search *search = &sssp->search;
  sssp->sources =
      (struct weighted_sources){sources->ids, sources->on_device, .only_vertex = sources->items[0]};
  if (!sources->ids)
    TRY(spread_share(context, &numbering->by_stored, numbering->id_of, sources->items[0],
                     &sssp->sources.only_id));
  bool may_be_small = target != NO_VERTEX || search->limit + 1 < unreached_key(search->single);
  search->target = target;
  search->touched = may_be_small ? sssp->touched : NULL;
  search->news =
      context->info.exchange != SPATE_EXCHANGE_NONE ? sssp->lists[0] : (struct own_list){0};
  spate_status status = search_and_grow(sssp, sources->count);
  sssp->is_listed &= status == SPATE_OK;
  return status;
}
