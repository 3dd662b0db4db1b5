/* Launches the passes of kernels/near_far/flows.h, level by level. Going forwards, the ranks tell
 * each other of a level's members, which are then members where they are ghosts too. Going back,
 * such a ghost's share is sent to its owner. */
#include "kernels/near_far/lone_flows.h"

#include "src/algorithms/near_far/searches.h"

enum { MOST_ROUND_PACKETS = 1 << 20, GPU_SPREAD = 32 };

/* Its ghosts follow its own members. */
struct flow_level {
  uint32_t first;
  uint32_t own;
  uint32_t ghosts;
};

struct lone_flows {
  spate_searcher *copy;
  struct pool *pool;
  struct pass_flows_args args;
  struct router router;
  uint64_t slot_packets;
  struct flow_level *levels;
  uint32_t level_count;
  uint64_t level_capacity;
};

uint64_t lone_flows_bytes(uint64_t known_vertices) {
  return known_vertices * (sizeof(struct flow) + sizeof(local_index)) +
         min_u64(known_vertices, MOST_ROUND_PACKETS) * sizeof(struct wide_count);
}

static spate_status equip(struct searches *searches) {
  spate_searcher *copy = searches->copy;
  struct device *device = copy->device;
  struct pool *pool = searches->pool;
  uint64_t ranks = (uint64_t)copy->team->size;
  TRY(HOST_ARRAY(pool, searches->flows, 1));
  struct lone_flows *work = searches->flows;
  struct pass_flows_args *args = &work->args;
  *work = (struct lone_flows){
      copy,
      pool,
      {flow_graph_of(copy), .sums = searches->reading.flows, searches->reading.targets,
       .spread = device->is_gpu && copy->sharded.numbering.skewed ? GPU_SPREAD : 1},
      router_for(copy->context, pool, copy->info.vertices)};
  uint64_t own = first_ghost(&args->graph.ghosts);
  uint64_t known = own + args->graph.ghosts.count;
  uint64_t most = min_u64(MOST_ROUND_PACKETS, copy->team->round_bytes / sizeof *args->packets);
  work->slot_packets = divide_up(min_u64(own, most), ranks);
  TRY(DEVICE_ARRAY(device, pool, args->flows.at, known));
  TRY(DEVICE_ARRAY(device, pool, args->flows.order, known));
  TRY(DEVICE_ARRAY(device, pool, args->packets, ranks > 1 ? work->slot_packets * ranks : 0));
  return DEVICE_ARRAY(device, pool, args->flows.counters, 1);
}

static void launch(struct lone_flows *work, enum flow_pass pass, uint64_t first, uint64_t count) {
  work->args.pass = pass;
  work->args.first = (uint32_t)first;
  TWIN(work->copy->device, pass_flows)(work->copy->device, &work->args, count);
}

static spate_status count_members(const struct lone_flows *work, uint32_t *members) {
  return device_download(work->copy->device, members, &work->args.flows.counters->members,
                         sizeof *members);
}

/* `most` is of any rank. */
static spate_status share_members(struct lone_flows *work, struct flow_level *level,
                                  uint64_t most) {
  spate_searcher *copy = work->copy;
  struct wide_count *packets = work->args.packets;
  for (uint64_t done = 0; done < most; done += work->slot_packets) {
    uint64_t size = min_u64(work->slot_packets, most - done);
    uint64_t first = min_u64(done, level->own);
    work->args.packets = packets + size * (uint64_t)copy->team->rank;
    device_fill(copy->device, work->args.packets, 0xff, size * sizeof *packets);
    launch(work, PACK_PATHS, level->first + first, min_u64(size, level->own - first));
    work->args.packets = packets;
    TRY(exchange_gather(copy->exchange, packets, size * sizeof *packets));
    launch(work, UNPACK_PATHS, 0, size * (uint64_t)copy->team->size);
  }
  uint32_t members;
  TRY(exchange_wait(copy->exchange));
  TRY(count_members(work, &members));
  level->ghosts = members - level->first - level->own;
  return SPATE_OK;
}

/* Pass 2 or 3, from the members so far. */
static spate_status cross_levels(struct lone_flows *work, bool are_flat) {
  struct team *team = work->copy->team;
  work->level_count = 0;
  for (struct flow_level level = {0};;
       level = (struct flow_level){level.first + level.own + level.ghosts}) {
    if (work->level_count == work->level_capacity)
      TRY(HOST_RESIZE(work->pool, work->levels, work->level_capacity += work->level_count + 64));
    TRY(count_members(work, &level.own));
    uint64_t most = level.own -= level.first;
    TRY(team_max(team, &most));
    if (most == 0)
      return SPATE_OK;
    work->args.flat_steps = are_flat ? work->level_count : UNKNOWN_STEPS;
    if (!are_flat && !work->args.sums.has_trips)
      launch(work, ADD_UP_PATHS, level.first, level.own);
    if (team->size > 1)
      TRY(share_members(work, &level, most));
    work->levels[work->level_count++] = level;
    launch(work, are_flat ? CROSS_FLAT_WAYS : CROSS_WAYS, level.first,
           ((uint64_t)level.own + level.ghosts) * work->args.spread);
  }
}

static spate_status take_shares(void *user, const struct message *message) {
  const struct lone_flows *work = user;
  FOR_EACH(work->copy->device, take_shares, message->count,
           .by_id = work->copy->sharded.numbering.by_id, .message = *message,
           .flows = work->args.flows.at);
  return SPATE_OK;
}

static spate_status send_shares(struct lone_flows *work, struct flow_level level) {
  spate_searcher *copy = work->copy;
  uint64_t room = work->slot_packets * (uint64_t)copy->team->size;
  uint64_t most = level.ghosts;
  const struct wide_count *packets = work->args.packets;
  TRY(team_max(copy->team, &most));
  for (uint64_t done = 0; done < most; done += room) {
    uint64_t first = min_u64(done, level.ghosts);
    struct message shares = {min_u64(room, level.ghosts - first),
                             words_of(packets, 4, 3),
                             {words_of(packets, 4, 0), words_of(packets, 4, 1)}};
    launch(work, PACK_SHARES, level.first + level.own + first, shares.count);
    TRY(spread_send(&work->router, &copy->sharded.numbering.by_id, shares, take_shares, work));
  }
  return SPATE_OK;
}

static spate_status trace_steps(struct lone_flows *work, struct pair_run run) {
  SCOPED_POOL(scratch);
  spate_searcher *copy = work->copy;
  struct tracing *traces;
  TRY(HOST_ARRAY(&scratch, traces, run.count));
  TRY(DEVICE_ARRAY(copy->device, &scratch, work->args.traces, run.count));
  for (enum flow_pass pass = START_STEPS;; pass = WRITE_STEPS) {
    launch(work, pass, run.first, run.count);
    TRY(device_download(copy->device, traces, work->args.traces, run.count * sizeof *traces));
    TRY(team_reduce(copy->team, traces, run.count, MPI_UINT64_T, MPI_BOR));
    bool goes_on = false;
    for (uint32_t i = 0; i < run.count; i++)
      goes_on |= traces[i].left > 0;
    if (!goes_on)
      return SPATE_OK;
    device_copy(copy->device, work->args.traces, traces, run.count * sizeof *traces);
  }
}

spate_status read_lone_flows(struct searches *searches, const struct found *found) {
  if (!searches->flows)
    TRY(equip(searches));
  struct lone_flows *work = searches->flows;
  struct flows *flows = &work->args.flows;
  const struct flow_sums *sums = &work->args.sums;
  struct device *device = work->copy->device;
  struct flow_counters counters;
  flows->found = *found;
  device_fill(device, flows->counters, 0, sizeof counters);
  launch(work, COUNT_WAYS, 0, found->count);
  TRY(device_download(device, &counters, flows->counters, sizeof counters));
  TRY(team_reduce(work->copy->team, &counters.has_flat_ways, 1, MPI_UINT32_T, MPI_BOR));
  if (counters.has_flat_ways) {
    launch(work, ENLIST_ENTERED, 0, found->count);
    TRY(cross_levels(work, true));
  }
  struct pair_run run = searches->runs ? searches->runs[found->place] : (struct pair_run){0};
  if (sums->steps)
    TRY(trace_steps(work, run));
  if (sums->has_trips && !sums->arc_scores)
    return SPATE_OK;
  launch(work, ADD_VOLUMES, run.first, run.count);
  counters.members = found->source != NO_VERTEX;
  device_copy(device, flows->counters, &counters, sizeof counters);
  device_copy(device, flows->order, &found->source, sizeof found->source);
  TRY(cross_levels(work, false));
  while (--work->level_count > 0) {
    struct flow_level level = work->levels[work->level_count];
    if (work->copy->team->size > 1)
      TRY(send_shares(work, level));
    launch(work, HAND_BACK, level.first, level.own);
  }
  return SPATE_OK;
}
