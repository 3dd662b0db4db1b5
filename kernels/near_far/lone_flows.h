/* The passes of flows.h for a search that has a whole device, or several. */
#pragma once

#include "kernels/near_far/flows.h"

enum flow_pass {
  /* Per vertex of the search. */
  COUNT_WAYS,
  ENLIST_ENTERED,
  /* Per member from `first`; the two that cross have `spread` items for each. */
  CROSS_FLAT_WAYS,
  CROSS_WAYS,
  ADD_UP_PATHS,
  HAND_BACK,
  PACK_PATHS,
  PACK_SHARES,
  /* Per packet. */
  UNPACK_PATHS,
  /* Per pair from `first`. */
  ADD_VOLUMES,
  START_STEPS,
  WRITE_STEPS,
};

struct pass_flows_args {
  struct flow_graph graph;
  struct flows flows;
  struct flow_sums sums;
  const bit_id *targets;
  struct wide_count *packets; /* a number for a vertex, by its id */
  struct tracing *traces;
  enum flow_pass pass;
  uint32_t first;
  uint32_t spread;
  uint32_t flat_steps; /* of the level of pass 2, or UNKNOWN_STEPS in pass 3 */
};

/* Another rank's member becomes one here if it is a ghost. */
PORTABLE void unpack_paths(const struct pass_flows_args *args, struct wide_count packet) {
  local_index ghost = local_of_id(&args->graph.ghosts, packet.id);
  if (ghost == NO_VERTEX || ghost < first_ghost(&args->graph.ghosts))
    return;
  struct flow *flow = &args->flows.at[ghost];
  flow->paths = packet;
  flow->share = 0;
  if (args->flat_steps != UNKNOWN_STEPS)
    flow->flat_steps = args->flat_steps;
  else if (!args->flows.counters->has_flat_ways)
    flow->flat_steps = 0;
  enlist(&args->flows, ghost);
}

PORTABLE void pass_member(const struct pass_flows_args *args, uint64_t i) {
  const struct flow_graph *graph = &args->graph;
  const struct flows *flows = &args->flows;
  local_index member = flows->order[args->first + i];
  if (args->pass == ADD_UP_PATHS) {
    add_up_paths(graph, flows, member);
  } else if (args->pass == HAND_BACK) {
    hand_back(graph, flows, &args->sums, member);
  } else {
    struct wide_count packet = flows->at[member].paths;
    packet.id = id_of_local(&graph->ghosts, member);
    if (args->pass == PACK_SHARES)
      packet.value = flows->at[member].share;
    args->packets[i] = packet;
  }
}

/* All but the rank that moves a trace leave zeros, so that the ranks' bits can be joined. */
PORTABLE void pass_pair(const struct pass_flows_args *args, uint64_t i) {
  uint32_t pair = args->first + (uint32_t)i;
  if (args->pass == ADD_VOLUMES) {
    add_volume(&args->graph, &args->flows, args->sums.volumes[pair], args->targets[pair]);
    return;
  }
  struct tracing none = {0, 0};
  struct tracing trace = {args->targets[pair], args->sums.step_ranges[pair].count};
  if (args->pass == WRITE_STEPS)
    trace = args->traces[i];
  args->traces[i] = local_if_own(&args->graph.view.layout, trace.at) == NO_VERTEX
                        ? none
                        : write_steps(&args->graph, &args->flows, &args->sums, pair, trace);
}

OPERATION(pass_flows, i) {
  const struct flows *flows = &args->flows;
  if (args->pass == COUNT_WAYS)
    count_ways(&args->graph, flows, vertex_at(&flows->found.vertices, i));
  else if (args->pass == ENLIST_ENTERED)
    enlist_if_entered(flows, vertex_at(&flows->found.vertices, i));
  else if (args->pass <= CROSS_WAYS)
    cross_ways(&args->graph, flows, flows->order[args->first + i / args->spread],
               args->pass == CROSS_FLAT_WAYS, (uint32_t)(i % args->spread), args->spread);
  else if (args->pass < UNPACK_PATHS)
    pass_member(args, i);
  else if (args->pass == UNPACK_PATHS)
    unpack_paths(args, args->packets[i]);
  else
    pass_pair(args, i);
}

/* Per key of a message, which is an id, with the halves of a share. */
struct take_shares_args {
  struct spread by_id;
  struct message message;
  struct flow *flows;
};

OPERATION(take_shares, i) {
  uint32_t key = *word_at(args->message.keys, i);
  if (key < args->by_id.total)
    atomic_add_double(&args->flows[spread_index(&args->by_id, key)].share,
                      double_of_halves(&args->message, i));
}
