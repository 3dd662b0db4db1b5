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
 * A rank lowers the distances of its own vertices, and keeps a copy of its ghosts'. A step of
 * pushes ends with an all-gather of the border vertices that changed, and of what each rank needs
 * next. All ranks pull together, band by band, and send each band's distances to the ranks that
 * read them.
 *
 * Where few arcs cross between the ranks, a step has many rounds. A rank that ran ahead would have
 * to do much of its work again, so each is on a leash: it stays within three steps' advance of the
 * nearest task of any rank. */
#include <math.h>

#include "base/clock.h"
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
  uint32_t most_changes;
  uint64_t spent;
  distance_key nearest; /* of all ranks' tasks, at the last refill */
  distance_key front;   /* about the same, after the last step */
  double slack;         /* of the leash */
};

/* The vertices below it start about one arc in 64. */
static spate_status choose_floor(struct sssp *sssp, distance_key *floor) {
  *floor = 0;
  if (sssp->search.graph.arcs == 0)
    return SPATE_OK;
  FOR_EACH(sssp->device, sample_arcs, FLOOR_SAMPLES, .search = sssp->search,
           .samples = sssp->samples);
  TRY(exchange_wait(sssp->searcher->exchange));
  for (uint32_t taken = 0; taken < FLOOR_SAMPLES / 64; taken++) {
    distance_key *least = sssp->samples;
    for (distance_key *sample = least; sample < sssp->samples + FLOOR_SAMPLES; sample++)
      least = *sample < *least ? sample : least;
    *floor = *least;
    *least = NO_KEY;
  }
  return SPATE_OK;
}

static void pull_own(struct sssp *sssp, uint32_t first_band, uint32_t end_band, bool lists,
                     const distance_key *floor) {
  const struct layout *layout = &sssp->search.graph.layout;
  uint32_t band_vertices = layout->slice_words / BANDS * 32;
  struct some_vertices own = {.first = min_u32(first_band * band_vertices, layout->owned)};
  uint32_t count = min_u32(end_band * band_vertices, layout->owned) - own.first;
  for (struct tiers tiers = first_tier(sssp, own, count); tiers.items; next_tier(sssp, &tiers)) {
    if (lists)
      tiers.sweep.search.unshared = sssp->search.unshared;
    FOR_EACH(sssp->device, pull_distances, tiers.items, .sweep = tiers.sweep, .floor = floor);
  }
}

/* For that many of the first bands of every rank's vertices. */
static spate_status pull_bands(struct sssp *sssp, uint32_t bands, const distance_key *floor) {
  for (uint32_t band = 0, end; band < bands; band = end) {
    end = min_u32(end_of_bands(sssp, band), bands);
    pull_own(sssp, band, end, false, floor);
    TRY(share_bands(sssp, band, end));
  }
  return SPATE_OK;
}

static spate_status lay_floor(struct sssp *sssp) {
  /* In a skewed graph most paths run through the hubs, which have the lowest ids. It is cheap to
   * let a 32nd of the vertices pull a few times, and then ever more of them. */
  static const uint32_t hub_bands[] = {1, 1, 1, 1, 1, 1, 4, 4, 8};
  const struct weighted_search *search = &sssp->search;
  distance_key floor;
  TRY(choose_floor(sssp, &floor));
  FOR_EACH(sssp->device, start_pull, 1, .search = *search, .piles_changes = false,
           .least_changed = floor);
  for (struct tiers tiers = first_tier(sssp, (struct some_vertices){0}, known_vertices(search));
       tiers.items; next_tier(sssp, &tiers))
    FOR_EACH(sssp->device, push_nearest, tiers.items, .sweep = tiers.sweep, .floor = floor);
  for (size_t i = 0; sssp->searcher->sharded.numbering.skewed && i < COUNT_OF(hub_bands); i++)
    TRY(pull_bands(sssp, hub_bands[i], &search->counters->least_changed));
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
  /* Once the hubs are settled, a second pull changes few enough to list them. */
  bool lists = schedule->pulled && sssp->searcher->sharded.numbering.skewed;
  if (lists)
    pull_own(sssp, 0, BANDS, true, &search->counters->floor);
  else
    TRY(pull_bands(sssp, BANDS, &search->counters->floor));
  /* While a pull changes many distances, another is cheaper than their pushes. */
  schedule->most_changes = (lists ? search->graph.layout.owned : known_vertices(search)) / 32;
  schedule->pulled = !uses_shelf(sssp);
  schedule->spent += (uint64_t)PULL_COST * search->graph.layout.owned;
  schedule->pace.most_tasks = search->pile_capacity;
  schedule->pace.eager_end = uses_shelf(sssp) ? 0 : sssp->counters->round_number + EAGER_ROUNDS;
  return SPATE_OK;
}

static spate_status push(struct sssp *sssp, struct schedule *schedule) {
  struct push_pace *pace = &schedule->pace;
  const struct search_counters *counters = sssp->counters;
  uint32_t piled = piled_tasks(sssp);
  schedule->pulled = false;
  if (piled == 0 || piled > pace->most_tasks)
    return SPATE_OK;
  pace->first_round = counters->round_number;
  if (is_due(pace, counters->round_number, piled)) {
    /* A pile of which the rounds take little is mostly dead weight. */
    uint64_t weight = counters->throttle.share < PILE_SAMPLES / 16 ? 8 : 1;
    schedule->spent += weight * REVIEW_ROUNDS * piled;
    pace->review = counters->round_number + (schedule->spent > sssp->budget ? 1 : REVIEW_ROUNDS);
  }
  FOR_EACH(sssp->device, push_rounds, sssp->device->processors, .search = sssp->search,
           .pace = *pace);
  return SPATE_OK;
}

static struct need_rule need_rule(const struct sssp *sssp, const struct schedule *schedule) {
  struct need_rule rule = {.pulls_over =
                               min_u32(schedule->pace.most_tasks,
                                       schedule->pulled ? schedule->most_changes : UINT32_MAX),
                           .refills_over = sssp->search.pile_capacity,
                           .refills_from = schedule->pace.review};
  if (!uses_shelf(sssp)) {
    rule.refills_over = UINT32_MAX;
    rule.refills_from = schedule->spent > sssp->budget ? 0 : UINT32_MAX;
  }
  return rule;
}

static double advance(distance_key before, distance_key now, bool single) {
  return fmax(key_value(now, single) - key_value(before, single), 0);
}

static void receive_distances(struct sssp *sssp, struct words slots, uint64_t places,
                              const void *user) {
  (void)user;
  FOR_EACH(sssp->device, take_distances, places, .search = sssp->search, .slots = slots);
}

/* Collective. Shares the step's changes, reads the counters, and gives what any rank needs. */
static spate_status end_step(struct sssp *sssp, struct schedule *schedule, uint32_t *needs) {
  const struct search_counters *counters = sssp->counters;
  struct need_rule rule = need_rule(sssp, schedule);
  uint32_t round_number = counters->round_number;
  struct standing standing = {.front = NO_KEY};
  if (has_exchange(sssp->searcher)) {
    TRY(share_list(sssp, (struct sharing){.receive = receive_distances, .rule = rule}, &standing));
  } else {
    TRY(read_counters(sssp));
    TRY(interrupt_poll());
    standing.needs = needs_of(rule, counters);
  }
  *needs = standing.needs | (standing.updates ? NEEDS_STEP : 0U);
  if (counters->round_number > round_number)
    schedule->spent += standing.own_updates + counters->yields[counters->round_number % 3].expanded;
  if (sssp->searcher->team->size == 1 || standing.front == NO_KEY)
    return SPATE_OK;
  bool single = sssp->search.single;
  schedule->slack = fmax(schedule->slack / 2, 3 * advance(schedule->front, standing.front, single));
  schedule->front = standing.front;
  if (is_deep(&schedule->pace, sssp->counters->round_number))
    schedule->pace.leash = key_plus(standing.front, schedule->slack, single);
  return SPATE_OK;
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
  FOR_EACH(sssp->device, find_least_shelved, bitset_words(known_vertices(search)),
           .shelf = search->shelf, .least = &counters->least_shelved);
  TRY(read_counters(sssp));
  *least = sssp->counters->least_shelved;
  return SPATE_OK;
}

/* Collective. Sets the ceiling, and piles the tasks below it. Lost tasks hold it down, so that the
 * pull that finds them again shelves nearly all. */
static spate_status refill(struct sssp *sssp, struct schedule *schedule, uint32_t *needs) {
  struct weighted_search *search = &sssp->search;
  uint64_t words = bitset_words(known_vertices(search));
  if (!uses_shelf(sssp)) {
    device_fill(sssp->device, search->shelf.marks, 0, words * sizeof *search->shelf.marks);
    device_fill(sssp->device, search->shelf.least, 0xff, words * sizeof *search->shelf.least);
  }
  uint64_t least[] = {schedule->nearest, !has_lost_tasks(sssp)};
  if (least[1])
    TRY(shelve_all(sssp, &least[0]));
  TRY(team_reduce(sssp->searcher->team, least, COUNT_OF(least), MPI_UINT64_T, MPI_MIN));
  distance_key nearest = least[0];
  *needs = nearest == NO_KEY ? 0 : least[1] ? NEEDS_STEP : NEEDS_PULL;
  if (!*needs)
    return SPATE_OK;
  search->ceiling =
      key_plus(nearest, 2 * advance(schedule->nearest, nearest, search->single), search->single);
  schedule->pace.leash = NO_KEY;
  schedule->nearest = nearest;
  schedule->pace.crowd = 0;
  schedule->pace.review = sssp->counters->round_number + REVIEW_ROUNDS;
  FOR_EACH(sssp->device, unshelve, words, .search = *search);
  return read_counters(sssp);
}

spate_status sssp_find_distances(struct sssp *sssp) {
  struct schedule schedule = {sssp->pace};
  double start = rough_seconds();
  schedule.pace.review = REVIEW_ROUNDS;
  *sssp->counters = (struct search_counters){.piled = {1}}; /* the first push needs no count */
  for (uint32_t needs = NEEDS_STEP; needs;) {
    TRY((needs & NEEDS_PULL ? pull : push)(sssp, &schedule));
    TRY(end_step(sssp, &schedule, &needs));
    if (needs & NEEDS_REFILL || (!needs && uses_shelf(sssp)))
      TRY(refill(sssp, &schedule, &needs));
    if (rough_seconds() - start > 1) /* or it would crowd out the count of many searches */
      team_progress(sssp->searcher->team, "searching by weight: round %u",
                    sssp->counters->round_number);
  }
  return SPATE_OK;
}
