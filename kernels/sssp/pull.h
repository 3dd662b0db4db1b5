/* The search without a pile: every vertex looks for a better distance among its lightest arcs. */
#pragma once

#include "kernels/sssp/sweep.h"

/* Per sample: the distance at the start of a random arc. */
struct sample_arcs_args {
  struct weighted_search search;
  distance_key *samples;
};

OPERATION(sample_arcs, i) {
  const struct weighted_view *graph = &args->search.graph;
  local_index vertex = graph->by_destination.arcs[random_u64(0, i) % graph->arcs].id;
  args->samples[i] = distance_of(&args->search, vertex, args->search.single);
}

/* One item. Empties the pile, or leaves it as lost so that nothing is added. */
struct start_pull_args {
  struct weighted_search search;
  bool piles_changes;
  distance_key least_changed;
};

OPERATION(start_pull, item) {
  struct search_counters *counters = args->search.counters + item;
  counters->piled[counters->round_number % 3] =
      args->piles_changes ? 0 : args->search.pile_capacity + 1;
  counters->floor = counters->least_changed;
  counters->least_changed = args->least_changed;
}

SPECIALISED void offer_distance(const struct weighted_search *search, local_index vertex,
                                distance_key offer, bool single) {
  distance_key before = lower_item(search->distances, vertex, offer, single);
  if (offer >= before)
    return;
  note_nearer(search, vertex, before, single);
  note_pending(search, vertex, offer);
}

/* Over all vertices: relaxes all arcs of the vertices nearer than `floor`. */
struct push_nearest_args {
  struct sweep sweep;
  distance_key floor;
};

SPECIALISED bool push_nearest_row(const void *given, local_index vertex, uint32_t lane,
                                  bool single) {
  const struct push_nearest_args *args = (const struct push_nearest_args *)given;
  const struct weighted_search *search = &args->sweep.search;
  distance_key distance = distance_of(search, vertex, single);
  if (distance >= args->floor || is_stopped_here(search, vertex))
    return false;
  distance_key bound = distance_bound(search, single);
  struct lane_arcs row = lane_arcs_of(&args->sweep, &search->graph.by_source, vertex, lane);
  for (struct arc_offer offer; next_offer(&row, distance, bound, single, &offer);)
    if (offer.distance < distance_of(search, offer.vertex, single) &&
        !is_avoided_here(search, offer.vertex))
      offer_distance(search, offer.vertex, offer.distance, single);
  return row.goes_on;
}

OPERATION(push_nearest, item) {
  sweep_rows(&args->sweep, item, push_nearest_row, args);
}

/* Loads of this many arcs are in flight together. */
enum { ARCS_AT_ONCE = 4 };

/* Over own vertices. */
struct pull_distances_args {
  struct sweep sweep;
  const distance_key *floor;
};

SPECIALISED bool pull_distances_row(const void *given, local_index vertex, uint32_t lane,
                                    bool single) {
  const struct pull_distances_args *args = (const struct pull_distances_args *)given;
  const struct weighted_search *search = &args->sweep.search;
  distance_key floor = *args->floor;
  distance_key before = distance_of(search, vertex, single);
  if (before <= floor || is_avoided_here(search, vertex))
    return false;
  struct lane_arcs row = lane_arcs_of(&args->sweep, &search->graph.by_destination, vertex, lane);
  distance_key to_beat = min_u64(before, distance_bound(search, single) + 1);
  distance_key best = to_beat;
  bool may_gain = true;
  for (; may_gain && row.at < row.end; row.at += (uint64_t)ARCS_AT_ONCE * row.step) {
    struct arc arcs[ARCS_AT_ONCE];
    distance_key starts[ARCS_AT_ONCE];
    load_arcs(&row, ARCS_AT_ONCE, single, arcs);
    for (uint32_t k = 0; k < ARCS_AT_ONCE; k++)
      starts[k] = key_plus(floor, arcs[k].weight, single) < best
                      ? distance_of(search, arcs[k].id, single)
                      : unreached_key(single);
    for (uint32_t k = 0; k < ARCS_AT_ONCE; k++) {
      distance_key offer = key_plus(starts[k], arcs[k].weight, single);
      if (offer < best && !is_stopped_here(search, arcs[k].id))
        best = offer;
    }
    may_gain = key_plus(floor, arcs[ARCS_AT_ONCE - 1].weight, single) < best;
  }
  if (best < to_beat && row.step > 1) {
    offer_distance(search, vertex, best, single);
  } else if (best < to_beat) {
    set_item(search->distances, vertex, best, single);
    note_nearer(search, vertex, before, single);
    note_pending(search, vertex, best);
  }
  return may_gain && row.goes_on;
}

OPERATION(pull_distances, item) {
  sweep_rows(&args->sweep, item, pull_distances_row, args);
}
