#include "partition/genome/bucket_grid.h"

#include <inttypes.h>

#include "kernels/sketch/genome.h"
#include "partition/ranks/nccl.h"

static uint32_t most_shards(const struct grid_demand *demand) {
  return demand->buckets / GROUP_BUCKETS;
}

static uint64_t bytes_needed(const struct grid_demand *demand, uint32_t shards) {
  return divide_up(most_shards(demand), shards) * GROUP_BUCKETS * demand->bytes_per_bucket +
         demand->other_bytes;
}

static spate_status refuse_memory(const struct grid_demand *demand, uint32_t shards,
                                  uint64_t room) {
  uint32_t enough = shards;
  while (enough < most_shards(demand) && bytes_needed(demand, enough) > room)
    enough++;
  error_set("the sketches do not fit: with %" PRIu32 " bucket shards each rank needs %" PRIu64
            " bytes, and %" PRIu64 " are free",
            shards, bytes_needed(demand, shards), room);
  if (bytes_needed(demand, enough) > room)
    return SPATE_ERROR_MEMORY;
  return FAIL(SPATE_ERROR_MEMORY,
              "%s; %" PRIu32 " ranks as bucket shards, with that much memory each, would do",
              spate_error_message(), enough);
}

/* As many shards as there are `close` ranks, which fast links join. If the sketches do not fit on
 * those, the fewest on which they do, or else the most that there can be. */
static uint32_t default_shards(const struct grid_demand *demand, uint32_t ranks, uint64_t close,
                               uint64_t room) {
  uint32_t chosen = 1;
  for (uint32_t shards = 2; shards <= min_u32(ranks, most_shards(demand)); shards++) {
    if (ranks % shards == 0 && (shards <= close || bytes_needed(demand, chosen) > room))
      chosen = shards;
  }
  return chosen;
}

/* A later call never chooses fewer than the grid has. */
static spate_status choose_shards(spate_context *context, const struct grid_demand *demand,
                                  struct bucket_grid *grid) {
  struct device *device = &context->device;
  uint32_t ranks = (uint32_t)context->team.size;
  if (demand->shards && (ranks % demand->shards || demand->shards > most_shards(demand)))
    return FAIL(SPATE_ERROR_INPUT,
                "%" PRIu32 " bucket shards: their number must divide the %" PRIu32
                " ranks, and be at most %" PRIu32,
                demand->shards, ranks, most_shards(demand));
  enum { CLOSE, ROOM };
  uint64_t least[2] = {
      min_u64((uint64_t)context->node_ranks, (uint64_t)device->genome->close_devices(device))};
  TRY(device_room(device, &least[ROOM]));
  TRY(team_reduce(&context->team, least, COUNT_OF(least), MPI_UINT64_T, MPI_MIN));
  grid->shards = demand->shards ? demand->shards
                                : max_u32(grid->shards,
                                          default_shards(demand, ranks, least[CLOSE], least[ROOM]));
  if (bytes_needed(demand, grid->shards) > least[ROOM])
    return refuse_memory(demand, grid->shards, least[ROOM]);
  grid->spare_bytes = least[ROOM] - bytes_needed(demand, grid->shards);
  return SPATE_OK;
}

static spate_status lay_out(spate_context *context, const struct grid_demand *demand,
                            struct bucket_grid *grid) {
  struct team *team = &context->team;
  grid->shard = (uint32_t)team->rank % grid->shards;
  grid->groups = (uint32_t)team->size / grid->shards;
  grid->group = (uint32_t)team->rank / grid->shards;
  uint64_t first = share_start(most_shards(demand), grid->shard, grid->shards);
  uint64_t end = share_start(most_shards(demand), grid->shard + 1, grid->shards);
  grid->first_bucket = (uint32_t)first * GROUP_BUCKETS;
  grid->buckets = (uint32_t)(end - first) * GROUP_BUCKETS;
  if (grid->groups == 1)
    return context_exchange(context, &grid->exchange);
  if (grid->shards == 1)
    return SPATE_OK;
  TRY(team_split(team, (int)grid->group, &grid->own_team));
  grid->exchange = &grid->own_exchange;
  return exchange_open(grid->exchange, &grid->own_team, &context->device, context->carrier);
}

/* NCCL's connections take memory, after which the sketches may need more shards. */
spate_status bucket_grid_open(spate_context *context, const struct grid_demand *demand,
                              struct bucket_grid *grid) {
  *grid = (struct bucket_grid){.everyone = &context->team};
  TRY(choose_shards(context, demand, grid));
  for (uint32_t laid_out = 0; laid_out != grid->shards;) {
    laid_out = grid->shards;
    bucket_grid_close(grid);
    TRY(lay_out(context, demand, grid));
    if (!grid->exchange || !grid->exchange->nccl)
      break;
    TRY(nccl_connect(grid->exchange, COLLECTIVE_SUM_SCATTER_U64));
    TRY(nccl_connect(grid->exchange, COLLECTIVE_SUM_U64));
    TRY(choose_shards(context, demand, grid));
  }
  return SPATE_OK;
}

void bucket_grid_close(struct bucket_grid *grid) {
  exchange_close(&grid->own_exchange);
  team_close(&grid->own_team);
  grid->own_team = (struct team){0};
}

spate_status bucket_grid_sum(struct bucket_grid *grid, uint64_t *values, uint64_t count) {
  if (!grid->exchange)
    return SPATE_OK;
  TRY(team_agree(grid->everyone, SPATE_OK));
  if (count)
    TRY(exchange_sum(grid->exchange, values, count));
  return exchange_wait(grid->exchange);
}

spate_status bucket_grid_sum_share(struct bucket_grid *grid, uint64_t *values, uint64_t count,
                                   uint64_t *begin, uint64_t *end) {
  uint64_t share = divide_up(count, grid->shards);
  *begin = min_u64(share * grid->shard, count);
  *end = min_u64(*begin + share, count);
  if (!grid->exchange)
    return SPATE_OK;
  TRY(team_agree(grid->everyone, SPATE_OK));
  if (count)
    TRY(exchange_sum_scatter(grid->exchange, values, share));
  return exchange_wait(grid->exchange);
}
