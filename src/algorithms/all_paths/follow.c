/* Each rank follows the arcs as far back as its own vertices go, and then sends the owners of the
 * other starts a note. The lists grow as they fill, so a narrow bundle of paths takes little. */
#include "src/algorithms/all_paths/all_paths.h"

enum { FIRST_ROOM = 1 << 14, GPU_FEW_ARCS = 24, CPU_FEW_ARCS = 1 << 12, POLLED_MEMBERS = 1 << 16 };

struct follow_work {
  struct device *device;
  struct pool *pool;
  struct follower follower;
  struct piece_queue queue;
  struct follow_counters counters; /* as they were last read */
};

static spate_status read_counters(struct follow_work *work) {
  return device_download(work->device, &work->counters, work->follower.counters,
                         sizeof work->counters);
}

/* For this many more arcs. The old lists stay, as a message may still lie in one. */
static spate_status make_room(struct follow_work *work, uint64_t arcs) {
  struct device *device = work->device;
  struct follower *follower = &work->follower;
  const struct follow_counters *used = &work->counters;
  const struct follower old = *follower;
  uint64_t needed = max_u64(used->found, used->notes) + arcs;
  if (needed <= old.room)
    return SPATE_OK;
  uint64_t room = follower->room = max_u64(needed, 2 * old.room);
  TRY(DEVICE_ARRAY(device, work->pool, follower->members, min_u64(room + 1, old.layout.owned)));
  TRY(DEVICE_ARRAY(device, work->pool, follower->found, room));
  TRY(DEVICE_ARRAY(device, work->pool, follower->notes, old.layout.ranks > 1 ? room : 0));
  TRY(DEVICE_ARRAY(device, work->pool, work->queue.pieces,
                   most_pieces(room, PIECE_ARCS, PIECE_ARCS)));
  if (old.room == 0)
    return SPATE_OK;
  device_copy(device, follower->members, old.members, used->members * sizeof *old.members);
  device_copy(device, follower->found, old.found, used->found * sizeof *old.found);
  device_copy(device, follower->notes, old.notes, used->notes * sizeof *old.notes);
  return SPATE_OK;
}

static spate_status follow_own(struct follow_work *work) {
  struct device *device = work->device;
  const struct follow_counters *counters = &work->counters;
  while (counters->followed < counters->members) {
    TRY(make_room(work, counters->member_arcs - counters->followed_arcs));
    FOR_EACH(device, follow_members, counters->members - counters->followed,
             .follower = work->follower, .first = counters->followed, .queue = work->queue);
    FOR_EACH(device, follow_few, 1, .follower = work->follower, .done = *counters,
             .few_arcs = device->is_gpu ? GPU_FEW_ARCS : CPU_FEW_ARCS,
             .most_members = POLLED_MEMBERS);
    TRY(read_counters(work));
    TRY(interrupt_poll());
  }
  return SPATE_OK;
}

static spate_status receive_notes(void *user, const struct message *message) {
  struct follow_work *work = user;
  TRY(make_room(work, message->count));
  FOR_EACH(work->device, take_notes, message->count, .follower = work->follower,
           .message = *message);
  return read_counters(work);
}

static spate_status send_notes(struct follow_work *work, struct router *router,
                               const struct spread *by_id) {
  const struct arc_note *notes = work->follower.notes;
  struct message message = {
      work->counters.notes, words_of(notes, 3, 0), {words_of(notes, 3, 1), words_of(notes, 3, 2)}};
  work->counters.notes = 0;
  device_fill(work->device, &work->follower.counters->notes, 0, sizeof work->counters.notes);
  return spread_send(router, by_id, message, receive_notes, work);
}

spate_status follow_back(spate_searcher *searcher, struct follower follower, bit_id target,
                         struct pool *pool, struct arc_list *arcs) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  const struct numbering *numbering = &searcher->sharded.numbering;
  struct router router = router_for(searcher->context, &scratch, searcher->sharded.arcs);
  follower.layout = searcher->sharded.shards->layout;
  follower.stored_of = numbering->stored_of;
  TRY(DEVICE_ZEROS(device, &scratch, follower.is_member, follower.layout.slice_words));
  TRY(DEVICE_ZEROS(device, &scratch, follower.counters, 1));
  struct follow_work work = {device, &scratch, follower};
  TRY(DEVICE_ARRAY(device, &scratch, work.queue.count, 1));
  TRY(make_room(&work, min_u64(FIRST_ROOM, divide_up(searcher->team->round_bytes, 256))));
  local_index own = local_if_own(&follower.layout, target);
  FOR_EACH(device, enlist_target, own != NO_VERTEX, .follower = work.follower, .target = own);
  TRY(read_counters(&work));
  for (;;) {
    TRY(follow_own(&work));
    uint64_t most = work.counters.notes;
    TRY(team_max(searcher->team, &most));
    if (most == 0)
      return arc_list_download(device, work.follower.found, work.counters.found, pool, arcs);
    TRY(send_notes(&work, &router, &numbering->by_id));
  }
}
