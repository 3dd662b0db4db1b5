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
 * Both are cheap only while most of what they touch gets settled. In a deep graph with many far
 * tasks, each round would carry them all, and each pull would lower them all a little. So they have
 * a budget that grows with the graph. Past it, the far tasks go to a shelf (kernels/sssp/shelf.h),
 * from which the pile is refilled with the nearest every few rounds.
 *
 * Every rank has all distances, and lowers only those of its own vertices. After each round or
 * pull, an all-gather brings the changes to the others. */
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
  uint32_t refill_words; /* about how many a refill takes from; 0 until the shelf is in use */
};

static void receive_distances(struct sssp *sssp, uint64_t places, const void *user) {
  (void)user;
  FOR_EACH(sssp->device, take_news, places, sssp->search, sssp->slots);
}

/* Waits for the samples, and gives the `rank`th least, counting from 1. */
static spate_status pick_sample(struct sssp *sssp, uint32_t count, uint32_t rank,
                                distance_key *key) {
  TRY(device_wait(sssp->device));
  while (rank-- > 0) {
    distance_key *least = sssp->samples;
    for (distance_key *sample = least; sample < sssp->samples + count; sample++)
      least = *sample < *least ? sample : least;
    *key = *least;
    *least = NO_KEY;
  }
  return SPATE_OK;
}

/* The vertices below it start about one arc in 64. */
static spate_status choose_floor(struct sssp *sssp, distance_key *floor) {
  *floor = 0;
  if (sssp->search.graph.arcs == 0)
    return SPATE_OK;
  FOR_EACH(sssp->device, sample_arcs, FLOOR_SAMPLES, sssp->search, sssp->samples);
  return pick_sample(sssp, FLOOR_SAMPLES, FLOOR_SAMPLES / 64, floor);
}

static spate_status lay_floor(struct sssp *sssp) {
  /* In a skewed graph most paths run through the hubs, which have the lowest ids. It is cheap to
   * let a 32nd of the vertices pull a few times, and then ever more of them. */
  static const int hub_shifts[] = {5, 5, 5, 5, 3, 3, 3, 2, 1};
  const struct weighted_search *search = &sssp->search;
  const struct layout *layout = &search->graph.layout;
  distance_key floor;
  TRY(choose_floor(sssp, &floor));
  FOR_EACH(sssp->device, start_pull, 1, *search, false, floor);
  SWEEP(sssp, push_nearest, (struct some_ids){0}, layout->words * 32ULL, floor);
  for (size_t i = 0; sssp->searcher->sharded.numbering.skewed && i < COUNT_OF(hub_shifts); i++)
    SWEEP(sssp, pull_distances, (struct some_ids){.own = true}, layout->owned >> hub_shifts[i],
          &search->counters->least_changed);
  return SPATE_OK;
}

static spate_status pull(struct sssp *sssp, bool follows_pull) {
  const struct weighted_search *search = &sssp->search;
  if (!follows_pull)
    TRY(lay_floor(sssp));
  /* The first changes nearly all distances, so another will follow unless they are shelved. */
  FOR_EACH(sssp->device, start_pull, 1, *search, follows_pull || search->shelf.marks,
           unreached_key(search->single));
  SWEEP(sssp, pull_distances, (struct some_ids){.own = true}, search->graph.layout.owned,
        &search->counters->floor);
  return SPATE_OK;
}

static uint32_t piled_tasks(const struct sssp *sssp) {
  return sssp->counters->piled[sssp->counters->turn % 3];
}

static void clear_shelf_once(struct sssp *sssp, struct schedule *schedule) {
  uint64_t words = sssp->search.graph.layout.words;
  if (schedule->refill_words)
    return;
  device_fill(sssp->device, sssp->shelf.marks, 0, words * sizeof *sssp->shelf.marks);
  device_fill(sssp->device, sssp->shelf.least, 0xff, words * sizeof *sssp->shelf.least);
  schedule->refill_words = 1;
}

/* Shelves the pile, and makes a new one of the nearest tasks: more of them if the last did not
 * last, and fewer if it did. */
static spate_status refill(struct sssp *sssp, struct schedule *schedule, uint32_t piled) {
  const struct weighted_search *search = &sssp->search;
  struct push_pace *pace = &schedule->pace;
  uint64_t words = search->graph.layout.words;
  uint32_t turn = sssp->counters->turn;
  uint32_t wanted = schedule->refill_words;
  wanted = turn >= pace->review                        ? wanted / 2
           : turn - pace->refilled < REVIEW_ROUNDS / 4 ? wanted * 2
                                                       : wanted;
  /* Odd, so that a mesh's regular front does not slip between the samples. */
  wanted = min_u32(max_u32(wanted, pace->least_tasks / 2), search->pile_capacity / 64) | 1;
  schedule->refill_words = wanted;
  FOR_EACH(sssp->device, shelve_pile, piled, *search, sssp->shelf, search->piles[turn & 1]);
  device_fill(sssp->device, &search->counters->piled[turn % 3], 0, sizeof piled);
  FOR_EACH(sssp->device, sample_shelf, SHELF_SAMPLES, sssp->shelf, words, wanted, sssp->samples);
  TRY(pick_sample(sssp, SHELF_SAMPLES, SHELF_SAMPLES / 2, &pace->ceiling));
  FOR_EACH(sssp->device, unshelve, words, *search, sssp->shelf, pace->ceiling, 16 * wanted);
  pace->refilled = turn;
  pace->review = turn + REVIEW_ROUNDS;
  return SPATE_OK;
}

static spate_status take_pull(struct sssp *sssp, struct schedule *schedule) {
  bool shelves = schedule->spent > sssp->budget;
  if (shelves) {
    clear_shelf_once(sssp, schedule);
    sssp->search.shelf = sssp->shelf;
  }
  spate_status status = pull(sssp, schedule->pulled);
  sssp->search.shelf = (struct shelf){0};
  schedule->pulled = !shelves;
  schedule->spent += (uint64_t)PULL_COST * sssp->search.graph.layout.owned;
  schedule->pace.most_tasks = sssp->search.pile_capacity;
  schedule->pace.eager_end = shelves ? 0 : sssp->counters->turn + EAGER_ROUNDS;
  return status == SPATE_OK && shelves ? refill(sssp, schedule, 0) : status;
}

static spate_status take_pushes(struct sssp *sssp, struct schedule *schedule, uint32_t piled) {
  struct push_pace *pace = &schedule->pace;
  const struct search_counters *counters = sssp->counters;
  schedule->pulled = false;
  if (is_due(pace, counters->turn, piled, counters->yields[counters->turn % 3])) {
    /* A pile of which the rounds take little is mostly dead weight. */
    uint64_t weight = counters->throttle.share < PILE_SAMPLES / 16 ? 8 : 1;
    schedule->spent += weight * REVIEW_ROUNDS * piled;
    if (schedule->spent > sssp->budget) {
      clear_shelf_once(sssp, schedule);
      TRY(refill(sssp, schedule, piled));
    } else {
      pace->review = counters->turn + REVIEW_ROUNDS;
    }
  } else if (piled == 0) {
    return SPATE_OK;
  }
  FOR_EACH(sssp->device, push_rounds, sssp->device->processors, sssp->search, *pace);
  return SPATE_OK;
}

spate_status sssp_find_distances(struct sssp *sssp) {
  struct schedule schedule = {sssp->pace};
  schedule.pace.review = REVIEW_ROUNDS;
  *sssp->counters = (struct search_counters){.piled = {1}}; /* the first push needs no count */
  for (bool busy = true; busy;) {
    uint32_t piled = piled_tasks(sssp);
    /* While a pull changes many distances, another is cheaper than their pushes. */
    bool pulls = piled > schedule.pace.most_tasks ||
                 (schedule.pulled && piled > sssp->search.graph.layout.owned / 32);
    TRY(pulls ? take_pull(sssp, &schedule) : take_pushes(sssp, &schedule, piled));
    TRY(read_counters(sssp));
    busy = piled_tasks(sssp) > 0 || schedule.pace.ceiling != NO_KEY;
    if (sssp->search.news.ids) {
      TRY(share_list(sssp, 0, NULL, receive_distances, NULL, &busy));
      TRY(read_counters(sssp));
    }
    team_progress(sssp->searcher->team, "searching by weight: round %u", sssp->counters->turn);
    TRY(interrupt_poll());
  }
  return SPATE_OK;
}
