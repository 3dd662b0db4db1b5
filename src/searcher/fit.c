#include "src/searcher/fit.h"

#include <inttypes.h>
#include <math.h>

#include "kernels/device/counting_device.h"
#include "partition/ranks/all_to_all.h"
#include "src/algorithms/bfs/engine/traversal.h"

enum { SMALL_ARRAYS_BYTES = 1 << 18 };

/* Equips the search itself, on a device that only counts, so that this cannot drift from it. */
static spate_status search_workspace_bytes(const struct team *team, const struct graph_shape *shape,
                                           const struct footprint *footprint, uint64_t *bytes) {
  struct plan_cache no_plans = {0};
  spate_context context = {
      .team = team_alone(team), .info.exchange = SPATE_EXCHANGE_MPI, .plan_cache = &no_plans};
  SCOPED_POOL(scratch);
  counting_device_open(&context.device);
  uint64_t known = max_u64(shape->longest_in, shape->longest_out);
  uint32_t longest = known ? (uint32_t)min_u64(known, UINT32_MAX) : UINT32_MAX;
  struct shard_view shard = {.layout = footprint->layout, .arcs = footprint->arcs};
  struct sharded_graph sharded = {
      .numbering = {.layout = shard.layout,
                    .facts = {(uint32_t)shape->connected, shard.layout.words, longest, longest},
                    .by_id.count = (uint64_t)shard.layout.slice_words * 32},
      .largest_shard_arcs = shard.arcs,
      .count = 1,
      .shards = &shard};
  spate_searcher searcher = {
      .context = &context, .team = &context.team, .device = &context.device, .sharded = sharded};
  struct traversal traversal;
  TRY(traversal_workspace.equip(&searcher, &scratch, &traversal));
  /* Where the search is resident, it keeps a second frontier and queue. */
  uint64_t resident = (uint64_t)shard.layout.words * sizeof(uint32_t) +
                      traversal.settings.queue_capacity * sizeof(bit_id);
  /* It may push by windows, of half the cache, which is up to 128 MiB on today's cards. */
  uint64_t ids = 32ULL * shard.layout.words;
  if (!shape->skewed && shape->arcs > SHORT_ROW * ids)
    resident += min_u64(ids * sizeof(bit_id), 64 << 20);
  /* A GPU's relays are wider than those of this device. */
  uint64_t relay = 2 * sizeof(bit_id) * gathered_relay_ids(&shard.layout);
  *bytes = context.device.peak_bytes + (shard.layout.ranks == 1 ? resident : relay) +
           mask_table_bytes(&shard.layout, shape->connected, shape->arcs);
  return SPATE_OK;
}

spate_status search_bytes(const struct team *team, const struct graph_shape *shape, uint32_t ranks,
                          uint64_t *bytes) {
  const struct footprint loading = footprint_of(shape, ranks, team->round_bytes);
  const struct footprint *footprint = &loading;
  uint64_t workspace;
  TRY(search_workspace_bytes(team, shape, footprint, &workspace));
  uint64_t tree = footprint->slab * (sizeof(uint32_t) + sizeof(stored_index));
  uint64_t export_keys = min_u64(
      router_round_keys(team->round_bytes, HURRIED * shape->vertices, ranks), footprint->slab);
  uint64_t exporting = routing_bytes(footprint, export_keys, 0, 2);
  uint64_t validating = footprint->slab / 4 + footprint->batch_bytes +
                        footprint->entry_keys * 2 * sizeof(uint32_t) +
                        routing_bytes(footprint, footprint->entry_keys, 2, 1);
  *bytes = SMALL_ARRAYS_BYTES +
           max_u64(footprint->peak_bytes,
                   footprint->resident_bytes + workspace + tree + max_u64(exporting, validating));
  return SPATE_OK;
}

spate_status weighted_search_bytes(const struct team *team, const struct graph_shape *shape,
                                   uint32_t ranks, uint64_t *bytes) {
  enum { BYTES_PER_ID = 9, BYTES_PER_OWN_VERTEX = 72 }; /* its piles, tree and table */
  const struct footprint footprint = footprint_of(shape, ranks, team->round_bytes);
  uint64_t ids = footprint.layout.words * 32ULL;
  uint64_t source_rows = shape->undirected && ranks == 1 ? 0 : min_u64(ids, footprint.arcs);
  TRY(search_bytes(team, shape, ranks, bytes));
  *bytes +=
      weighted_graph_bytes(footprint.arcs, footprint.slab, source_rows, shape->has_wide_weights) +
      BYTES_PER_ID * ids + BYTES_PER_OWN_VERTEX * footprint.slab;
  return SPATE_OK;
}

spate_status fewest_ranks(const struct team *team, const struct graph_shape *shape, job_bytes job,
                          uint64_t room, uint32_t *ranks) {
  uint32_t too_few = 0;
  *ranks = 0;
  for (uint32_t tried = 1; tried <= MOST_RANKS && *ranks != too_few + 1;) {
    uint64_t bytes;
    TRY(job(team, shape, tried, &bytes));
    *(bytes <= room ? ranks : &too_few) = tried;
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

/* A generated graph too large to sweep is scaled up from a smaller one of its kind. */
spate_status measure_shape(spate_graph *graph, spate_direction direction, struct pool *pool,
                           struct graph_shape *shape) {
  enum { MOST_SWEPT_ENTRIES = 1 << 23, LEAST_VERTICES = 1 << 10 };
  /* Of the generators only Kronecker's is skewed, and its hub gains 1.52 times when it doubles. */
  const double hub_growth = 0.61;
  enum arc_form form = form_of_direction(direction);
  struct graph_shape whole;
  TRY(estimate_shape(graph, direction, &whole));
  if (!graph->generated.size || whole.entries <= MOST_SWEPT_ENTRIES)
    return shape_of_source(graph->context, &graph->edges, form, pool, shape);
  spate_generate_options options = graph->generated;
  options.scale = 0;
  options.vertices = max_u64(whole.vertices >> bit_width((whole.entries - 1) / MOST_SWEPT_ENTRIES),
                             min_u64(LEAST_VERTICES, whole.vertices));
  spate_graph *small;
  TRY(team_agree(&graph->context->team, spate_graph_generate(graph->context, &options, &small)));
  spate_status status = team_agree(
      &graph->context->team, shape_of_source(graph->context, &small->edges, form, pool, shape));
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

/* The counts alone must allow for every vertex having an edge. Only if that is too much are the
 * edges read. */
spate_status check_graph_fits(spate_graph *graph, spate_direction direction, uint32_t ranks,
                              uint64_t *spare_bytes) {
  SCOPED_POOL(scratch);
  struct team *team = &graph->context->team;
  struct device *device = &graph->context->device;
  struct graph_shape shape;
  uint64_t needed;
  uint64_t room;
  TRY(estimate_shape(graph, direction, &shape));
  TRY(search_bytes(team, &shape, ranks, &needed));
  TRY(measure_room(graph->context, &shape, ranks, needed, &room));
  if (needed > room && (graph->generated.size || shape.arcs * sizeof(bit_id) / ranks < room)) {
    TRY(measure_shape(graph, direction, &scratch, &shape));
    TRY(search_bytes(team, &shape, ranks, &needed));
  }
  *spare_bytes = room - min_u64(needed, room);
  if (needed <= room)
    return SPATE_OK;
  TRY(fewest_ranks(team, &shape, search_bytes, room, &ranks));
  error_set("%s does not fit: %" PRIu64 " bytes needed per rank, %" PRIu64 " free on %s",
            graph->edges.name, needed, room, device->name);
  if (ranks == 0)
    return FAIL(SPATE_ERROR_MEMORY,
                "%s; no rank count would do, as each needs about a byte per vertex and its buffers",
                spate_error_message());
  return FAIL(SPATE_ERROR_MEMORY, "%s; %u ranks with that much each would do",
              spate_error_message(), ranks);
}
