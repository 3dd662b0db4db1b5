/* The lengths of many paths in the tree of a search by weight. */
#pragma once

#include "kernels/shard/path.h"
#include "kernels/sssp/search.h"

struct route_trace {
  struct trace trace;
  distance_key key;
};

/* Per pair of a run. An unreached target has no vertex to trace, and only its owner knows that. */
struct start_traces_args {
  struct weighted_search search;
  const bit_id *targets;
  struct route_trace *routes;
};

OPERATION(start_traces, i) {
  const struct weighted_search *search = &args->search;
  bit_id id = args->targets[i];
  local_index own = local_if_own(&search->graph.layout, id);
  distance_key key = own == NO_VERTEX && id != NO_VERTEX ? 0 : final_distance(search, own);
  struct route_trace route = {{key != unreached_key(search->single) ? id : NO_VERTEX, 0}, key};
  args->routes[i] = route;
}

/* Pointer jumping. Each of a rank's reached vertices has a trace of its own, and a round fetches
 * the trace from where that ends. */
struct jump {
  struct trace trace;
  uint32_t further; /* the vertices of that next trace, or NO_ITEM */
};

/* Per own vertex: takes the first step, or else adds what was fetched. */
struct extend_jumps_args {
  struct weighted_search search;
  struct some_vertices vertices;
  struct parent_table table;
  bool is_first;
  struct jump *jumps;
  struct trace *traces; /* the same, by local index */
  uint32_t *goes_on;
};

OPERATION(extend_jumps, i) {
  const struct weighted_search *search = &args->search;
  local_index own = vertex_at(&args->vertices, i);
  struct trace trace = {NO_VERTEX, 0};
  if (!args->is_first) {
    struct jump jump = args->jumps[i];
    if (jump.further == NO_ITEM)
      return;
    trace = jump.trace;
    trace.vertices += jump.further;
  } else if (final_distance(search, own) != unreached_key(search->single)) {
    trace.at = own_id(&search->graph.layout, own);
    trace = follow_parents(&args->table, trace, 1, NULL);
  }
  args->jumps[i].trace = trace;
  if (own != NO_VERTEX)
    args->traces[own] = trace;
  if (trace.at != NO_VERTEX && !atomic_read_u32(args->goes_on))
    atomic_or_u32(args->goes_on, 1);
}

/* Per pair of a run. All but the rank that moves a trace leave zeros, so that the ranks' bits can
 * be joined. */
struct trace_routes_args {
  struct parent_table table;
  const struct trace *finished; /* optional, by local index: these go the rest of the way at once */
  uint32_t most_vertices;
  struct route_trace *routes;
};

OPERATION(trace_routes, i) {
  struct trace trace = args->routes[i].trace;
  if (trace.at == NO_VERTEX)
    return;
  if (!is_here(&args->table, trace)) {
    trace.at = trace.vertices = 0;
  } else if (args->finished) {
    trace.vertices += args->finished[spread_index(&args->table.vertices, trace.at)].vertices;
    trace.at = NO_VERTEX;
  } else {
    trace = follow_parents(&args->table, trace, args->most_vertices, NULL);
  }
  args->routes[i].trace = trace;
}
