#include "partition/ranks/peer_buffers.h"

#include "base/fault.h"
#include "kernels/device/gpu.h"
#include "partition/ranks/nccl.h"

static spate_status refuse_mapping(const struct team *team, int peer) {
  return FAIL(SPATE_ERROR_DEVICE,
              "rank %d cannot map the GPU memory of rank %d, which the peer exchange needs: %s; "
              "%s--exchange nccl works without",
              team->rank, peer, spate_error_message(),
              slurm_hides_gpus() ? "Slurm's binding per task hides the node's other GPUs, so ask "
                                   "for --gpus-per-node instead; "
                                 : "");
}

/* Stamps order the data between GPUs, which CUDA promises only where atomics are native. */
static spate_status check_links(struct team *team, struct device *device) {
  struct pci_address addresses[MOST_PEERS] = {0};
  struct pci_address *own = &addresses[team->rank];
  TRY(device->gpu->find_address(device, own));
  TRY(team_gather(team, addresses, sizeof *addresses));
  for (int rank = 0; rank < team->size; rank++) {
    bool is_atomic = strcmp(addresses[rank].text, own->text) == 0;
    if (!is_atomic &&
        device->gpu->has_peer_atomics(device, &addresses[rank], &is_atomic) != SPATE_OK)
      return refuse_mapping(team, rank);
    if (!is_atomic)
      return FAIL(
          SPATE_ERROR_DEVICE,
          "the link from the GPU of rank %d to that of rank %d has no atomic operations, which the "
          "peer exchange needs: NVLink has them, and PCIe has not; --exchange nccl works without",
          team->rank, rank);
  }
  return SPATE_OK;
}

static spate_status map_all(struct peer_buffers *peer_buffers, struct team *team,
                            struct device *device, uint64_t bytes) {
  struct memory_handle handles[MOST_PEERS];
  char *peer_buffer;
  TRY(team_agree(team, check_links(team, device)));
  TRY(DEVICE_ZEROS(device, &peer_buffers->own, peer_buffer, bytes));
  TRY(device_wait(device));
  if (team->size > 1 && device->gpu->export_memory(peer_buffer, &handles[team->rank]) != SPATE_OK)
    return FAIL(SPATE_ERROR_DEVICE,
                "rank %d cannot share its GPU memory, which the peer exchange needs: %s",
                team->rank, spate_error_message());
  TRY(team_gather(team, handles, sizeof *handles));
  for (int rank = 0; rank < team->size; rank++) {
    void *mapped = peer_buffer;
    if (rank != team->rank && fault_strikes("mapping"))
      handles[rank] = (struct memory_handle){{0}};
    if (rank != team->rank &&
        device->gpu->import_memory(&handles[rank], &peer_buffers->mapped, &mapped) != SPATE_OK)
      return refuse_mapping(team, rank);
    peer_buffers->of_rank[rank] = mapped;
  }
  return SPATE_OK;
}

spate_status peer_buffers_reserve(struct peer_buffers *peer_buffers, struct team *team,
                                  struct device *device, uint64_t bytes) {
  if (bytes <= peer_buffers->bytes && peer_buffers->stamps_used <= INT32_MAX)
    return SPATE_OK;
  TRY(team_agree(team, SPATE_OK));
  peer_buffers_close(peer_buffers, team);
  spate_status status = team_agree(team, map_all(peer_buffers, team, device, bytes));
  if (status == SPATE_OK)
    peer_buffers->bytes = bytes;
  else
    peer_buffers_close(peer_buffers, team);
  return status;
}

void peer_buffers_close(struct peer_buffers *peer_buffers, struct team *team) {
  pool_release(&peer_buffers->mapped);
  if (peer_buffers->bytes && !team->broken) /* CUDA wants all to let go before the owner frees */
    (void)team_agree(team, SPATE_OK);
  pool_release(&peer_buffers->own);
  *peer_buffers = (struct peer_buffers){0};
}
