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
#include "kernels/sssp/pull.h"
#include "src/algorithms/sssp/sssp.h"

static void receive_distances(struct sssp *sssp, uint64_t places, const void *user) {
  (void)user;
  FOR_EACH(sssp->device, take_news, places, sssp->search, sssp->slots);
}

/* The vertices below it start about one arc in 64. */
static spate_status choose_floor(struct sssp *sssp, distance_key *floor) {
  *floor = 0;
  if (sssp->search.graph.arcs == 0)
    return SPATE_OK;
  FOR_EACH(sssp->device, sample_arcs, FLOOR_SAMPLES, sssp->search, sssp->samples);
  TRY(device_wait(sssp->device));
  for (uint32_t rank = FLOOR_SAMPLES / 64; rank-- > 0;) {
    distance_key *least = sssp->samples;
    for (distance_key *sample = least; sample < sssp->samples + FLOOR_SAMPLES; sample++)
      least = *sample < *least ? sample : least;
    *floor = *least;
    *least = UINT64_MAX;
  }
  return SPATE_OK;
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
  *sssp->counters = (struct search_counters){.piled = {1}}; /* the first push needs no count */
  for (bool busy = true; busy;) {
    uint32_t piled = piled_tasks(sssp);
    /* While a pull changes many distances, another is cheaper than their pushes. */
    bool pulls =
        piled > pace.most_tasks || (pulled && piled > sssp->search.graph.layout.owned / 32);
    if (pulls) {
      TRY(pull(sssp, pulled));
      pace.most_tasks = sssp->search.pile_capacity;
      pace.eager_end = sssp->counters->turn + EAGER_ROUNDS;
    } else if (piled) {
      FOR_EACH(sssp->device, push_rounds, sssp->device->processors, sssp->search, pace);
    }
    pulled = pulls;
    TRY(read_counters(sssp));
    busy = piled_tasks(sssp) > 0;
    if (sssp->search.news.ids) {
      TRY(share_list(sssp, 0, NULL, receive_distances, NULL, &busy));
      TRY(read_counters(sssp));
    }
    team_progress(team, "searching by weight: round %u", sssp->counters->turn);
    TRY(interrupt_poll());
  }
  return SPATE_OK;
}

/* A search that ended well leaves the bitsets clear, and a small one a list of what to forget. */
void sssp_forget(struct sssp *sssp) {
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
  sssp_forget(sssp);
  FOR_EACH(sssp->device, start_at_sources, source_count, sssp->search, sssp->sources);
  TRY(find_distances(sssp));
  sssp->touched_count = sssp->counters->touched;
  sssp->is_listed = sssp->search.touched && sssp->touched_count <= sssp->search.touched_capacity;
  TRY(sssp_grow_tree(sssp, source_count));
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
