#include "partition/ranks/placement.h"

#include <limits.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hooks.h"
#include "base/launcher.h"
#include "base/watchdog.h"
#include "partition/ranks/nccl.h"
#include "partition/ranks/threads.h"

static spate_status find_node(spate_context *context) {
  struct team *team = &context->team;
  MPI_Comm node;
  TRY(team_agree(team, SPATE_OK));
  TEAM_WATCH(team, "MPI");
  if (MPI_Comm_split_type(team->comm, MPI_COMM_TYPE_SHARED, team->rank, MPI_INFO_NULL, &node) !=
      MPI_SUCCESS)
    return FAIL(SPATE_ERROR_COMMUNICATION, "MPI could not group the ranks by node");
  MPI_Comm_size(node, &context->node_ranks);
  context->node = team->rank;
  MPI_Bcast(&context->node, 1, MPI_INT, 0, node);
  MPI_Comm_free(&node);
  context->info.nodes = context->node == team->rank;
  return team_reduce(team, &context->info.nodes, 1, MPI_INT, MPI_SUM);
}

static int gpu_by_launcher(const struct placement *placement) {
  return placement->local_rank % placement->visible_gpus;
}

/* Only the launcher knows of the node's tasks outside this team. But where its places would put two
 * of the team on one GPU, the team's own order does at least as well. */
int choose_gpu(const struct placement *all, int ranks, int rank) {
  int node_rank = 0;
  bool follows_launcher = true;
  for (int one = 0; one < ranks; one++) {
    if (all[one].node != all[rank].node)
      continue;
    node_rank += one < rank;
    follows_launcher &= all[one].local_rank >= 0;
    for (int other = 0; follows_launcher && other < one; other++)
      follows_launcher = all[other].node != all[one].node ||
                         gpu_by_launcher(&all[other]) != gpu_by_launcher(&all[one]);
  }
  return follows_launcher ? gpu_by_launcher(&all[rank]) : node_rank % all[rank].visible_gpus;
}

/* Under per-task binding every rank sees only a device 0, so ordinals cannot show sharing. */
struct sharers count_sharers(const struct placement *all, int ranks, int rank) {
  const struct placement *own = &all[rank];
  struct sharers sharers = {0};
  for (const struct placement *other = all; other < all + ranks; other++) {
    bool shares_memory = memcmp(other->uuid, own->uuid, sizeof own->uuid) == 0;
    sharers.of_memory += shares_memory;
    sharers.of_card += shares_memory || (other->node == own->node &&
                                         strcmp(other->address.text, own->address.text) == 0);
  }
  return sharers;
}

static spate_status open_gpu(spate_context *context, const spate_context_options *options,
                             uint64_t *most_sharers) {
  SCOPED_POOL(scratch);
  struct team *team = &context->team;
  struct device *device = &context->device;
  struct placement *all;
  TRY(HOST_ARRAY(&scratch, all, (uint64_t)team->size));
  struct placement *own = &all[team->rank];
  *own = (struct placement){context->node, launcher_local_rank(), context->visible_gpus};
  TRY(team_gather(team, all, sizeof *all));
  TRY(cuda_device_open(device, options->picks_device ? options->device
                                                     : choose_gpu(all, team->size, team->rank)));
  memcpy(own->uuid, device->uuid, sizeof own->uuid);
  TRY(device->gpu->find_address(device, &own->address));
  TRY(team_gather(team, all, sizeof *all));
  struct sharers sharers = count_sharers(all, team->size, team->rank);
  device->sharers = sharers.of_memory;
  *most_sharers = (uint64_t)sharers.of_card;
  return team_max(team, most_sharers);
}

/* Whether the user has reason to expect a GPU. A device list may name none on purpose. */
static bool has_sign_of_gpu(void) {
  const char *listed = getenv("CUDA_VISIBLE_DEVICES");
  if (listed)
    return *listed && *listed != '-' && strcmp(listed, "NoDevFiles") != 0;
  return access("/dev/nvidiactl", F_OK) == 0;
}

static spate_status open_device(spate_context *context, const spate_context_options *options,
                                uint64_t *most_sharers) {
  struct team *team = &context->team;
  spate_backend wanted = options->backend;
  if (options->picks_device && wanted == SPATE_BACKEND_CPU)
    return FAIL(SPATE_ERROR_INPUT, "GPU %d was picked, but the back end is the CPU",
                options->device);
  if (options->picks_device)
    wanted = SPATE_BACKEND_CUDA;
  const char *why_none = "";
  int gpus = wanted == SPATE_BACKEND_CPU ? 0 : cuda_device_count(&why_none);
  if (wanted == SPATE_BACKEND_CUDA && gpus == 0)
    return FAIL(SPATE_ERROR_DEVICE, "the CUDA back end needs a GPU: %s", why_none);
  if (options->picks_device && (options->device < 0 || options->device >= gpus))
    return FAIL(SPATE_ERROR_INPUT, "there is no GPU %d: the visible ones are numbered 0 to %d",
                options->device, gpus - 1);
  context->visible_gpus = gpus;
  uint64_t ranks_with_gpu = gpus > 0;
  TRY(team_sum(team, &ranks_with_gpu));
  if (gpus > 0 && ranks_with_gpu == (uint64_t)team->size)
    return open_gpu(context, options, most_sharers);
  if (ranks_with_gpu > 0)
    team_warn(team, "only %d of %d ranks see a GPU, so all use the CPU", (int)ranks_with_gpu,
              team->size);
  else if (wanted == SPATE_BACKEND_AUTO && has_sign_of_gpu())
    team_warn(team, "no GPU can be used, so this runs on the CPU: %s", why_none);
  cpu_device_open(&context->device);
  context->device.sharers = context->node_ranks;
  return SPATE_OK;
}

static spate_status choose_exchange(spate_context *context, spate_exchange wanted,
                                    uint64_t most_sharers) {
  struct team *team = &context->team;
  bool on_gpus = context->device.is_gpu;
  if (wanted == SPATE_EXCHANGE_NCCL && !on_gpus)
    return FAIL(SPATE_ERROR_INPUT, "the NCCL exchange needs the CUDA back end, on a GPU");
  if (wanted == SPATE_EXCHANGE_NONE && team->size > 1)
    return FAIL(SPATE_ERROR_INPUT, "%d ranks need an exchange", team->size);

  context->info.exchange = wanted;
  if (wanted != SPATE_EXCHANGE_AUTO)
    return SPATE_OK;
  context->info.exchange = team->size == 1 ? SPATE_EXCHANGE_NONE : SPATE_EXCHANGE_MPI;
  if (team->size == 1 || !on_gpus)
    return SPATE_OK;
  if (most_sharers > 1)
    team_warn(team,
              "%d ranks share a GPU, so they exchange by MPI; one rank per GPU is faster (Slurm: "
              "give --ntasks-per-node and --gpus-per-node the same value)",
              (int)most_sharers);
  else if (nccl_version() == 0)
    team_warn(team, "this build has no NCCL, so GPUs exchange by MPI, which is slower");
  else
    context->info.exchange = SPATE_EXCHANGE_NCCL;
  return SPATE_OK;
}

static spate_status check_peers(const spate_context *context) {
  if (!context->device.is_gpu)
    return FAIL(SPATE_ERROR_INPUT, "the peer exchange needs the CUDA back end, on a GPU");
  if (context->info.nodes > 1)
    return FAIL(SPATE_ERROR_INPUT,
                "the peer exchange works within one node, and these ranks are on %d",
                context->info.nodes);
  if (context->team.size > MOST_PEERS)
    return FAIL(SPATE_ERROR_INPUT, "the peer exchange takes up to %d ranks, not %d", MOST_PEERS,
                context->team.size);
  return SPATE_OK;
}

static void describe_place(spate_context *context) {
  static const char *const exchange_names[] = {"auto", "nccl", "mpi", "none", "peer"};
  spate_context_info *info = &context->info;
  info->rank = context->team.rank;
  info->ranks = context->team.size;
  info->backend = context->device.is_gpu ? SPATE_BACKEND_CUDA : SPATE_BACKEND_CPU;
  info->backend_name = context->device.is_gpu ? "cuda" : "cpu";
  info->exchange_name = exchange_names[info->exchange];
  info->device_name = context->device.name;
  info->device = context->device.is_gpu ? context->device.ordinal : -1;
  info->stream = context->device.stream;
  info->threads = omp_get_max_threads();
}

static void allow_spill(spate_context *context, const spate_context_options *options) {
  struct device *device = &context->device;
  uint64_t most_bytes = options->host_row_bytes ? options->host_row_bytes : UINT64_MAX;
  context->spill = (struct spill){options->no_host_rows ? 0 : most_bytes,
                                  (uint64_t)context->node_ranks, &context->info.host_row_bytes};
  if (!options->no_host_rows &&
      (device->is_gpu ? device->granule_bytes > 0 : hooks.host_percent != NO_HOOK))
    device->spill = &context->spill;
}

static spate_status take_device(spate_context *context, const spate_context_options *options,
                                uint64_t idle_cores) {
  uint64_t most_sharers = 0; /* of one card */
  TRY(open_device(context, options, &most_sharers));
  allow_spill(context, options);
  if (idle_cores > 0 && !context->device.is_gpu)
    team_warn(
        &context->team,
        "this rank is pinned to one core, and %d of the node's are unused; add --bind-to none "
        "to mpirun, or --cpus-per-task to srun",
        (int)idle_cores);
  bool between_peers = options->exchange == SPATE_EXCHANGE_PEER;
  if (between_peers)
    TRY(check_peers(context));
  TRY(choose_exchange(context, between_peers ? SPATE_EXCHANGE_AUTO : options->exchange,
                      most_sharers));
  context->carrier = context->info.exchange;
  if (between_peers)
    context->info.exchange = SPATE_EXCHANGE_PEER;
  describe_place(context);
  return SPATE_OK;
}

struct gpu_start {
  pthread_t thread;
  spate_context_options options;
  uint64_t idle_cores;
};

/* CUDA keeps what this has started. take_device meets any failure again, and reports it. */
static void *start_gpu(void *unused) {
  const char *why_none;
  struct placement own = {0, launcher_local_rank(), cuda_device_count(&why_none)};
  struct device device;
  if (own.visible_gpus > 0 && cuda_device_open(&device, choose_gpu(&own, 1, 0)) == SPATE_OK) {
    (void)cuda_swap_context(device.driver_context);
    device.memory->close(&device);
  }
  return unused;
}

spate_status place_rank(spate_context *context, const spate_context_options *options) {
  if ((unsigned)options->backend > SPATE_BACKEND_CPU ||
      (unsigned)options->exchange > SPATE_EXCHANGE_PEER)
    return FAIL(SPATE_ERROR_INPUT, "unknown back end or exchange");
  TRY(find_node(context));
  uint64_t idle_cores;
  TRY(choose_threads(context, (int)min_u32(options->threads, INT_MAX), &idle_cores));
  if (!options->defers_gpu || context->team.size > 1 || options->backend == SPATE_BACKEND_CPU ||
      options->picks_device || !has_sign_of_gpu())
    return take_device(context, options, idle_cores);
  struct gpu_start *start;
  TRY(HOST_ARRAY(&context->pool, start, 1));
  *start = (struct gpu_start){.options = *options, .idle_cores = idle_cores};
  if (pthread_create(&start->thread, NULL, start_gpu, NULL) != 0)
    return take_device(context, options, idle_cores);
  context->gpu_start = start;
  cpu_device_open(&context->device);
  describe_place(context);
  return SPATE_OK;
}

void join_gpu_start(spate_context *context) {
  if (context->gpu_start)
    pthread_join(context->gpu_start->thread, NULL);
  context->gpu_start = NULL;
}

spate_status take_deferred_gpu(spate_context *context) {
  const struct gpu_start *start = context->gpu_start;
  join_gpu_start(context);
  if (!start)
    return SPATE_OK;
  omp_set_num_threads(context->info.threads);
  return team_finish(&context->team, take_device(context, &start->options, start->idle_cores));
}
