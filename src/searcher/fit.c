#include "src/searcher/fit.h"

#include <inttypes.h>
#include <math.h>

#include "partition/ranks/all_to_all.h"

/* Twice the headroom also allows for whole chunks. */
spate_status job_in_room(const struct team *team, const struct graph_shape *shape, uint32_t ranks,
                         dry_job job, struct rank_bytes room, struct rank_bytes *taken) {
  *taken = (struct rank_bytes){0};
  TRY(job_bytes(team, shape, ranks, job, &taken->device));
  if (taken->device <= room.device || room.host == 0)
    return SPATE_OK;
  struct graph_shape spilled = *shape;
  uint64_t slack = 2 * spill_headroom(room.device);
  uint64_t staying;
  spilled.has_spilled = true;
  TRY(job_bytes(team, &spilled, ranks, job, &staying));
  uint64_t on_device = max_u64(staying + slack, room.device);
  *taken = (struct rank_bytes){on_device, taken->device + slack - on_device};
  return SPATE_OK;
}

spate_status fewest_ranks(const struct team *team, const struct graph_shape *shape, dry_job job,
                          struct rank_bytes room, uint32_t *ranks) {
  uint32_t too_few = 0;
  *ranks = 0;
  for (uint32_t tried = 1; tried <= MOST_RANKS && *ranks != too_few + 1;) {
    struct rank_bytes taken;
    TRY(job_in_room(team, shape, tried, job, room, &taken));
    *(is_within(taken, room) ? ranks : &too_few) = tried;
    tried = *ranks ? (too_few + *ranks) / 2 : 2 * tried;
  }
  return SPATE_OK;
}

spate_status estimate_shape(spate_graph *graph, spate_direction direction,
                            struct graph_shape *shape) {
  const struct edge_source *source = &graph->edges;
  uint64_t entries = source->local_count;
  TRY(team_sum(&graph->context->team, &entries));
  *shape = shape_of_counts(source->vertex_count, entries, source->symmetry,
                           form_of_direction(direction), source->has_kinds);
  shape->has_wide_weights = gives_wide_weights(source);
  return SPATE_OK;
}

static spate_status sweep_shape(spate_graph *graph, spate_direction direction, struct pool *pool,
                                struct graph_shape *shape) {
  TRY(estimate_shape(graph, direction, shape));
  return sample_shape(graph->context, &graph->edges, form_of_direction(direction), pool, shape);
}

/* A generated graph too large to sweep is scaled up from a smaller one of its kind. */
spate_status measure_shape(spate_graph *graph, spate_direction direction, struct pool *pool,
                           struct graph_shape *shape) {
  enum { MOST_SWEPT_ENTRIES = 1 << 23, LEAST_VERTICES = 1 << 10 };
  /* Of the generators only Kronecker's is skewed, and its hub gains 1.52 times when it doubles. */
  const double hub_growth = 0.61;
  struct graph_shape whole;
  TRY(estimate_shape(graph, direction, &whole));
  if (!graph->generated.size || whole.entries <= MOST_SWEPT_ENTRIES)
    return sweep_shape(graph, direction, pool, shape);
  spate_generate_options options = graph->generated;
  options.scale = 0;
  options.vertices = max_u64(whole.vertices >> bit_width((whole.entries - 1) / MOST_SWEPT_ENTRIES),
                             min_u64(LEAST_VERTICES, whole.vertices));
  spate_graph *small;
  TRY(team_agree(&graph->context->team, spate_graph_generate(graph->context, &options, &small)));
  spate_status status =
      team_agree(&graph->context->team, sweep_shape(small, direction, pool, shape));
  spate_graph_free(small);
  TRY(status);
  double factor = (double)whole.vertices / (double)shape->vertices;
  shape->connected = min_u64(whole.connected, (uint64_t)(factor * (double)shape->connected));
  double growth = shape->skewed ? pow(factor, hub_growth) : 2;
  shape->longest_in = (uint64_t)(growth * (double)shape->longest_in);
  shape->longest_out = (uint64_t)(growth * (double)shape->longest_out);
  shape->vertices = whole.vertices;
  shape->entries = whole.entries;
  shape->arcs = whole.arcs;
  return SPATE_OK;
}

static spate_status least_room(spate_context *context, uint64_t *room) {
  TRY(device_room(&context->device, room));
  return team_reduce(&context->team, room, 1, MPI_UINT64_T, MPI_MIN);
}

/* Copies of a graph talk among all ranks only for some results, so they spare NCCL the time to
 * connect those while it has room to do so later. */
spate_status measure_room(spate_context *context, const struct graph_shape *shape, uint32_t ranks,
                          uint64_t needed, uint64_t *room) {
  TRY(least_room(context, room));
  if (context->carrier != SPATE_EXCHANGE_NCCL ||
      (ranks < (uint32_t)context->team.size && needed <= *room / 2))
    return SPATE_OK;
  TRY(all_to_all_connect(context, shape->vertices + shape->arcs));
  return least_room(context, room);
}

/* The rows of other searchers make way, as far as the host can take them. */
static spate_status add_host_room(spate_context *context, struct rank_bytes *room) {
  uint64_t host = spill_host_room(&context->device);
  uint64_t moved = spill_room(&context->device);
  uint64_t least[] = {moved, host - moved};
  TRY(team_reduce(&context->team, least, COUNT_OF(least), MPI_UINT64_T, MPI_MIN));
  *room = (struct rank_bytes){room->device + least[0], least[1]};
  return SPATE_OK;
}

static spate_status refuse(const spate_graph *graph, const struct graph_shape *shape,
                           struct rank_bytes needed, struct rank_bytes room) {
  const struct device *device = &graph->context->device;
  uint32_t ranks;
  TRY(fewest_ranks(&graph->context->team, shape, dry_bfs, room, &ranks));
  bool is_for_the_host = needed.device <= room.device;
  error_set("%s does not fit: %" PRIu64 " bytes needed per rank%s, %" PRIu64 " free on %s",
            graph->edges.name, needed.device + (is_for_the_host ? needed.host : 0),
            room.host && !is_for_the_host ? " even with its rows in host memory" : "", room.device,
            device->name);
  if (is_for_the_host)
    error_set("%s, and host memory may take only %" PRIu64 " of its rows", spate_error_message(),
              room.host);
  else if (device->is_gpu && !device->granule_bytes)
    error_set("%s, whose driver cannot keep rows in host memory", spate_error_message());
  if (ranks == 0)
    return FAIL(SPATE_ERROR_MEMORY,
                "%s; no rank count would do, as each needs about a byte per vertex and its buffers",
                spate_error_message());
  return FAIL(SPATE_ERROR_MEMORY, "%s; %u ranks with that much each would do",
              spate_error_message(), ranks);
}

/* The counts alone must allow for every vertex having an edge. A file is sampled only if they would
 * refuse it, as no row spills until it must. */
spate_status check_graph_fits(spate_graph *graph, const spate_searcher_options *options,
                              uint32_t ranks, struct fit *fit) {
  SCOPED_POOL(scratch);
  struct team *team = &graph->context->team;
  struct graph_shape shape;
  struct rank_bytes needed;
  struct rank_bytes room = {0};
  TRY(estimate_shape(graph, options->direction, &shape));
  TRY(job_bytes(team, &shape, ranks, dry_bfs, &needed.device));
  TRY(measure_room(graph->context, &shape, ranks, needed.device, &room.device));
  uint64_t on_device = room.device;
  if (needed.device <= on_device) {
    *fit = (struct fit){on_device - needed.device};
    return SPATE_OK;
  }
  if (!options->no_host_rows)
    TRY(add_host_room(graph->context, &room));
  TRY(job_in_room(team, &shape, ranks, dry_bfs, room, &needed));
  bool may_fit = shape.arcs * sizeof(bit_id) / ranks < room.device + room.host;
  if (graph->generated.size || (!is_within(needed, room) && may_fit)) {
    TRY(measure_shape(graph, options->direction, &scratch, &shape));
    TRY(job_in_room(team, &shape, ranks, dry_bfs, room, &needed));
  }
  uint64_t total = needed.device + needed.host;
  *fit = (struct fit){on_device - min_u64(total, on_device)};
  if (total > on_device && (ranks == 1 || shape.sample)) /* or else the route is much overrated */
    fit->search_bytes = total - footprint_of(&shape, ranks, team->round_bytes).resident_bytes;
  return is_within(needed, room) ? SPATE_OK : refuse(graph, &shape, needed, room);
}
