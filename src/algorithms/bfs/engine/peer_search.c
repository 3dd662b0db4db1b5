/* Launching the search that runs in one kernel on every rank, and meets its peers there. */
#include <string.h>

#include "base/fault.h"
#include "kernels/device/gpu.h"
#include "src/algorithms/bfs/engine/traversal.h"

/* Parts on one card cannot be slow to come, only unable to start. */
static const double CONCURRENT_WAIT_SECONDS = 5;

static spate_status reserve_peer_buffers(struct traversal *traversal) {
  spate_searcher *searcher = traversal->searcher;
  struct peer_buffers *peer_buffers = &searcher->exchange->peer_buffers;
  TRY(peer_buffers_reserve(peer_buffers, searcher->team, traversal->device,
                           peer_buffer_bytes(traversal->sharded->numbering.layout.slice_words)));
  memcpy(traversal->slots.peer_buffers, peer_buffers->of_rank, sizeof peer_buffers->of_rank);
  return SPATE_OK;
}

spate_status equip_peers(struct traversal *traversal) {
  struct device *device = traversal->device;
  if (!traversal->sharded->simulated)
    return reserve_peer_buffers(traversal);
  for (uint32_t index = 0; index < traversal->sharded->count; index++) {
    char *peer_buffer;
    TRY(DEVICE_ZEROS(device, traversal->pool, peer_buffer,
                     peer_buffer_bytes(traversal->sharded->numbering.layout.slice_words)));
    traversal->slots.peer_buffers[index] = (struct mailbox *)peer_buffer;
    if (index > 0)
      TRY(device->gpu->create_stream(traversal->pool, &traversal->parts[index].stream));
  }
  return SPATE_OK;
}

static struct device device_of(const struct traversal *traversal, const struct part *part) {
  struct device own = *traversal->device;
  own.stream = part->stream ? part->stream : own.stream;
  return own;
}

/* Streams may share a hardware queue, so all kernels are queued before anything waits for one. */
static void launch_parts(struct traversal *traversal, const struct launch_order *order) {
  struct device *device = traversal->device;
  for (struct part *part = traversal->parts; part < parts_end(traversal); part++) {
    struct device own = device_of(traversal, part);
    if (part->stream)
      device->gpu->follow_mark(&own, traversal->searcher->marks[0]);
    programs_of(device)->run_superstep(&own, part->plans, &part->shared, order);
  }
  for (struct part *part = traversal->parts + 1; part < parts_end(traversal); part++) {
    struct device own = device_of(traversal, part);
    device->memory->set_mark(&own, part->marks[0][0]);
    device->gpu->follow_mark(device, part->marks[0][0]);
  }
  searcher_mark(traversal->searcher, 1);
}

static spate_status report_lost_peer(struct traversal *traversal) {
  struct team *team = traversal->searcher->team;
  if (!traversal->sharded->simulated)
    return team_time_out(team);
  error_set("%s did not run the kernels of %u shards at once; try fewer", traversal->device->name,
            traversal->sharded->count);
  return team_break(team);
}

spate_status run_peer_search(struct traversal *traversal, const struct policy *policy) {
  spate_searcher *searcher = traversal->searcher;
  uint32_t *stamps_used = &searcher->exchange->peer_buffers.stamps_used;
  double wait_seconds =
      traversal->sharded->simulated ? CONCURRENT_WAIT_SECONDS : searcher->team->timeout_seconds;
  if (!traversal->sharded->simulated)
    TRY(reserve_peer_buffers(traversal));
  TRY(team_agree(searcher->team, prepare_shared_search(traversal, policy)));
  for (struct part *part = traversal->parts; part < parts_end(traversal); part++) {
    part->shared.first_stamp = *stamps_used;
    part->shared.wait_nanoseconds = (uint64_t)(1e9 * wait_seconds);
  }
  (void)fault_strikes("peer");
  searcher_mark(searcher, 0);
  spate_status failure = SPATE_OK; /* this rank goes on, so that its peers are not left waiting */
  struct superstep_state state = {0};
  for (struct launch_order order = {.starts = true}; state.sequel != THEN_END;
       order = (struct launch_order){.side = order.side ^ 1}) {
    launch_parts(traversal, &order);
    TRY(exchange_wait_for_kernels(searcher->exchange, NULL, 0));
    TRY(read_shared_state(traversal, order.side, &state));
    if (traversal->report->supersteps.gave_up_in)
      return report_lost_peer(traversal);
    spate_status taken = take_shared_records(traversal, &state);
    failure = failure == SPATE_OK ? taken : failure;
    if (state.sequel != THEN_END && searcher->team->is_interruptible &&
        (failure = vote_to_continue(traversal, failure)) != SPATE_OK)
      break;
  }
  *stamps_used += state.exchanges;
  traversal->course.exchanges = state.exchanges;
  traversal->course.waiting_seconds =
      1e-9 * (double)traversal->report->supersteps.waited_nanoseconds;
  traversal->course.totals.seconds = searcher_seconds(searcher);
  return failure;
}
