/* The weights and ways of a path's edges, from the arcs that made the parents. */
#pragma once

#include "kernels/shard/path.h"
#include "kernels/sssp/parents.h"

/* Per edge of the path. */
struct weigh_steps_args {
  struct weighted_view graph;
  struct ghosts ghosts;
  const parent_arc *parents;
  struct path_steps steps;
};

OPERATION(weigh_steps, i) {
  const struct weighted_view *graph = &args->graph;
  const struct path_steps *steps = &args->steps;
  if (!owns_step(&graph->layout, steps, i + 1))
    return;
  local_index local = own_local(&graph->layout, steps->ids[i + 1]);
  struct arc_range row = rows_at(&graph->by_destination.bounds, local);
  uint64_t first = row.begin + (args->parents[local] >> 32);
  note_step_weight(steps, i + 1, arc_at(&graph->by_destination, first, false).weight);
  uint32_t ways = 0;
  for (uint64_t arc = first; graph->against && arc < row.begin + row.length; arc++)
    if (id_of_local(&args->ghosts, graph->by_destination.arcs[arc].id) == steps->ids[i])
      ways |= bitset_has(graph->against, arc) ? WAY_AGAINST : WAY_ALONG;
  steps->ways[i + 1] = ways;
}
