#include "partition/graph/shared_source.h"

struct sharing {
  const struct edge_source *input;
  struct groups *groups;
  uint64_t shift; /* from this rank's first entry to its first in the group; it may wrap round */
};

static spate_status read_shifted(void *state, uint64_t first, const struct edge_batch *batch) {
  const struct sharing *sharing = state;
  return sharing->input->read(sharing->input->state, first + sharing->shift, batch);
}

/* Entries are dealt to the counterparts in rotation: how many of the entries below `end` are those
 * of one group's. */
static uint64_t entries_from(uint32_t group, uint32_t groups, uint64_t end) {
  return (end + groups - 1 - group) / groups;
}

/* Each rank reads its own into a slot, padded with entries that are no edge, and all swap. */
static spate_status read_gathered(void *state, uint64_t first, const struct edge_batch *batch) {
  SCOPED_POOL(scratch);
  const struct sharing *sharing = state;
  const struct edge_source *input = sharing->input;
  struct groups *groups = sharing->groups;
  struct device *device = &groups->context.device;
  uint64_t end = first + batch->count;
  uint64_t most = divide_up(batch->count, groups->count);
  void *arrays[] = {BATCH_ARRAYS(*batch)};
  uint32_t *slots[COUNT_OF(arrays)] = {0};
  void *own[COUNT_OF(arrays)] = {0};
  for (size_t i = 0; i < COUNT_OF(arrays); i++) {
    if (!arrays[i])
      continue;
    TRY(input->fills_device ? STAGING_ARRAY(device, &scratch, slots[i], most * groups->count)
                            : HOST_ARRAY(&scratch, slots[i], most * groups->count));
    own[i] = memset(slots[i] + most * groups->own, i < 2 ? 0xff : 0, most * sizeof **slots);
  }
  uint64_t from = min_u64(entries_from(groups->own, groups->count, first), input->local_count);
  uint64_t to = min_u64(entries_from(groups->own, groups->count, end), input->local_count);
  struct edge_batch read = {own[0], own[1], own[2], {own[3], own[4]}, to - from};
  TRY(team_agree(&groups->context.team, SPATE_OK));
  spate_status status = input->read(input->state, from, &read);
  TRY(team_agree(groups->everyone, status == SPATE_OK ? device_wait(device) : status));
  for (size_t i = 0; i < COUNT_OF(arrays); i++) {
    if (!slots[i])
      continue;
    TRY(team_gather(&groups->counterparts, slots[i], most * sizeof **slots));
    uint32_t *next = arrays[i];
    for (uint32_t group = 0; group < groups->count; group++) {
      uint64_t count =
          entries_from(group, groups->count, end) - entries_from(group, groups->count, first);
      next = mempcpy(next, slots[i] + most * group, count * sizeof *next);
    }
  }
  return SPATE_OK;
}

spate_status shared_source_open(const struct edge_source *input, struct groups *groups,
                                struct pool *pool, struct edge_source *shared) {
  struct sharing *sharing;
  TRY(HOST_ARRAY(pool, sharing, 1));
  *sharing = (struct sharing){input, groups};
  *shared = *input;
  shared->state = sharing;
  shared->upload = NULL;
  shared->rows = NULL;
  if (input->is_computed) {
    uint64_t before;
    uint64_t total;
    TRY(team_prefix(groups->everyone, input->local_count, &before, &total));
    struct share own = team_share(&groups->context.team, total);
    sharing->shift = own.first - before;
    shared->local_count = own.count;
    shared->read = read_shifted;
    return SPATE_OK;
  }
  TRY(team_max(&groups->counterparts, &shared->local_count));
  shared->local_count *= groups->count;
  shared->read = read_gathered;
  shared->fills_device = shared->has_only_edges = false;
  return SPATE_OK;
}
