/* Shortest distances by weight.
 *
 * Distances only fall, and any order of relaxing arcs ends at the same ones, as rounding keeps the
 * order of sums. So the schedule is free to be rough, and at first each rank follows its own.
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
 * Both are cheap only while most of what they touch gets settled. In a deep graph with many far
 * tasks, each round would carry them all, each pull would lower them all a little, and a rank with
 * no near task would do its far ones again and again. So all that has a budget that grows with the
 * graph. Past it, the ranks share a ceiling, and farther tasks wait on a shelf
 * (kernels/sssp/shelf.h). Every few rounds the ceiling is set ahead of the nearest task of any
 * rank, by twice as much as that has advanced meanwhile. What lies below it is thus soon settled.
 *
 * Every rank has all distances, and lowers only those of its own vertices. After each round or
 * pull, an all-gather brings the changes to the others. */
#include <math.h>

#include "kernels/sssp/pull.h"
#include "kernels/sssp/shelf.h"
#include "src/algorithms/sssp/sssp.h"

enum {
  REVIEW_ROUNDS = 32, /* enough to pass through the tree of any row's segments */
  PULL_COST = 4,      /* of the budget, for each own vertex */
};

/* Where this rank's search stands. */
struct schedule {
  struct push_pace pace;
  bool pulled; /* in the last step */
  uint64_t spent;
  distance_key nearest; /* of all ranks' tasks, at the last refill */
};

static void receive_distances(struct sssp *sssp, uint64_t places, const void *user) {
  (void)user;
  FOR_EACH(sssp->device, take_updates, places, .search = sssp->search, .slots = sssp->slots);
}

/* The vertices below it start about one arc in 64. */
static spate_status choose_floor(struct sssp *sssp, distance_key *floor) {
  *floor = 0;
  if (sssp->search.graph.arcs == 0)
    return SPATE_OK;
  FOR_EACH(sssp->device, sample_arcs, FLOOR_SAMPLES, .search = sssp->search,
           .samples = sssp->samples);
  TRY(device_wait(sssp->device));
  for (uint32_t taken = 0; taken < FLOOR_SAMPLES / 64; taken++) {
    distance_key *least = sssp->samples;
    for (distance_key *sample = least; sample < sssp->samples + FLOOR_SAMPLES; sample++)
      least = *sample < *least ? sample : least;
    *floor = *least;
    *least = NO_KEY;
  }
  return SPATE_OK;
}

/* For the first `count` of this rank's vertices. */
static void pull_own(struct sssp *sssp, uint64_t count, const distance_key *floor) {
  struct some_ids own = {.own = true};
  for (struct tiers tiers = first_tier(sssp, own, count); tiers.items; next_tier(sssp, &tiers))
    FOR_EACH(sssp->device, pull_distances, tiers.items, .sweep = tiers.sweep, .floor = floor);
}

static spate_status lay_floor(struct sssp *sssp) {
  /* In a skewed graph most paths run through the hubs, which have the lowest ids. It is cheap to
   * let a 32nd of the vertices pull a few times, and then ever more of them. */
  static const int hub_shifts[] = {5, 5, 5, 5, 3, 3, 3, 2, 1};
  const struct weighted_search *search = &sssp->search;
  const struct layout *layout = &search->graph.layout;
  distance_key floor;
  TRY(choose_floor(sssp, &floor));
  FOR_EACH(sssp->device, start_pull, 1, .search = *search, .piles_changes = false,
           .least_changed = floor);
  for (struct tiers tiers = first_tier(sssp, (struct some_ids){0}, layout->words * 32ULL);
       tiers.items; next_tier(sssp, &tiers))
    FOR_EACH(sssp->device, push_nearest, tiers.items, .sweep = tiers.sweep, .floor = floor);
  for (size_t i = 0; sssp->searcher->sharded.numbering.skewed && i < COUNT_OF(hub_shifts); i++)
    pull_own(sssp, layout->owned >> hub_shifts[i], &search->counters->least_changed);
  return SPATE_OK;
}

static bool uses_shelf(const struct sssp *sssp) {
  return sssp->search.ceiling != NO_KEY;
}

static uint32_t piled_tasks(const struct sssp *sssp) {
  return sssp->counters->piled[sssp->counters->round_number % 3];
}

static bool has_lost_tasks(const struct sssp *sssp) {
  return piled_tasks(sssp) > sssp->search.pile_capacity;
}

static spate_status pull(struct sssp *sssp, struct schedule *schedule) {
  const struct weighted_search *search = &sssp->search;
  if (!schedule->pulled)
    TRY(lay_floor(sssp));
  /* The first changes nearly all distances, so another will follow unless they are shelved. */
  FOR_EACH(sssp->device, start_pull, 1, .search = *search,
           .piles_changes = schedule->pulled || uses_shelf(sssp),
           .least_changed = unreached_key(search->single));
  pull_own(sssp, search->graph.layout.owned, &search->counters->floor);
  schedule->pulled = !uses_shelf(sssp);
  schedule->spent += (uint64_t)PULL_COST * search->graph.layout.owned;
  schedule->pace.most_tasks = search->pile_capacity;
  schedule->pace.eager_end = uses_shelf(sssp) ? 0 : sssp->counters->round_number + EAGER_ROUNDS;
  return SPATE_OK;
}

/* Takes a pull or some rounds of pushes, and reads the counters. */
static spate_status take_step(struct sssp *sssp, struct schedule *schedule) {
  struct push_pace *pace = &schedule->pace;
  const struct search_counters *counters = sssp->counters;
  uint32_t piled = piled_tasks(sssp);
  /* While a pull changes many distances, another is cheaper than their pushes. */
  if (piled > pace->most_tasks ||
      (schedule->pulled && piled > sssp->search.graph.layout.owned / 32)) {
    TRY(pull(sssp, schedule));
    return read_counters(sssp);
  }
  schedule->pulled = false;
  if (piled == 0)
    return SPATE_OK;
  if (is_due(pace, counters->round_number, piled)) {
    /* A pile of which the rounds take little is mostly dead weight. */
    uint64_t weight = counters->throttle.share < PILE_SAMPLES / 16 ? 8 : 1;
    schedule->spent += weight * REVIEW_ROUNDS * piled;
    pace->review = counters->round_number + (schedule->spent > sssp->budget ? 1 : REVIEW_ROUNDS);
  }
  FOR_EACH(sssp->device, push_rounds, sssp->device->processors, .search = sssp->search,
           .pace = *pace);
  TRY(read_counters(sssp));
  schedule->spent += counters->listed[0] + counters->yields[counters->round_number % 3].expanded;
  return SPATE_OK;
}

static enum need own_need(const struct sssp *sssp, const struct schedule *schedule) {
  if (uses_shelf(sssp)
          ? sssp->counters->round_number >= schedule->pace.review || has_lost_tasks(sssp)
          : schedule->spent > sssp->budget)
    return NEEDS_REFILL;
  return piled_tasks(sssp) ? NEEDS_STEP : NEEDS_NOTHING;
}

/* Moves the pile to the shelf, and gives the least key there. */
static spate_status shelve_all(struct sssp *sssp, distance_key *least) {
  const struct weighted_search *search = &sssp->search;
  struct search_counters *counters = search->counters;
  uint32_t round_number = sssp->counters->round_number;
  FOR_EACH(sssp->device, shelve_pile, piled_tasks(sssp), .search = *search,
           .pile = search->piles[round_number & 1]);
  device_fill(sssp->device, &counters->piled[round_number % 3], 0, sizeof *counters->piled);
  device_fill(sssp->device, &counters->least_shelved, 0xff, sizeof *least);
  FOR_EACH(sssp->device, find_least_shelved, search->graph.layout.words, .shelf = search->shelf,
           .least = &counters->least_shelved);
  TRY(read_counters(sssp));
  *least = sssp->counters->least_shelved;
  return SPATE_OK;
}

/* Collective. Sets the ceiling, and piles the tasks below it. Lost tasks hold it down, so that the
 * pull that finds them again shelves nearly all. */
static spate_status refill(struct sssp *sssp, struct schedule *schedule, enum need *need) {
  struct weighted_search *search = &sssp->search;
  uint64_t words = search->graph.layout.words;
  if (!uses_shelf(sssp)) {
    device_fill(sssp->device, search->shelf.marks, 0, words * sizeof *search->shelf.marks);
    device_fill(sssp->device, search->shelf.least, 0xff, words * sizeof *search->shelf.least);
  }
  distance_key nearest = schedule->nearest;
  if (!has_lost_tasks(sssp))
    TRY(shelve_all(sssp, &nearest));
  TRY(team_reduce(sssp->searcher->team, &nearest, 1, MPI_UINT64_T, MPI_MIN));
  *need = nearest == NO_KEY ? NEEDS_NOTHING : NEEDS_STEP;
  if (*need == NEEDS_NOTHING)
    return SPATE_OK;
  double advance =
      key_value(nearest, search->single) - key_value(schedule->nearest, search->single);
  search->ceiling = key_plus(nearest, fmax(2 * advance, 0), search->single);
  schedule->nearest = nearest;
  schedule->pace.crowd = 0;
  schedule->pace.review = sssp->counters->round_number + REVIEW_ROUNDS;
  FOR_EACH(sssp->device, unshelve, words, .search = *search);
  return read_counters(sssp);
}

spate_status sssp_find_distances(struct sssp *sssp) {
  struct schedule schedule = {sssp->pace};
  schedule.pace.review = REVIEW_ROUNDS;
  *sssp->counters = (struct search_counters){.piled = {1}}; /* the first push needs no count */
  for (enum need need = NEEDS_STEP; need != NEEDS_NOTHING;) {
    TRY(take_step(sssp, &schedule));
    need = own_need(sssp, &schedule);
    if (sssp->search.unshared.ids) {
      TRY(share_list(sssp, 0, NULL, receive_distances, NULL, &need));
      TRY(read_counters(sssp));
    }
    if (need == NEEDS_REFILL || (need == NEEDS_NOTHING && uses_shelf(sssp)))
      TRY(refill(sssp, &schedule, &need));
    team_progress(sssp->searcher->team, "searching by weight: round %u",
                  sssp->counters->round_number);
    TRY(interrupt_poll());
  }
  return SPATE_OK;
}
