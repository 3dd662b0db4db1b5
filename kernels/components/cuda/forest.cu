/* link_rows gives a short row to a thread, a longer one to its warp, and the longest to all. */
#include "kernels/components/forest.h"
#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/cuda/warp_rows.cuh"

enum { THREAD_ARCS = 16 };

static __global__ void link_rows_kernel(const __grid_constant__ link_rows_args args,
                                        uint64_t count) {
  uint64_t item = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
  local_index local = (local_index)item;
  struct arc_range row = item < count ? row_to_link(&args, local) : (struct arc_range){};
  if (row.length > PIECE_ARCS)
    queue_pieces(args.pieces, args.piece_count, row, local, PIECE_ARCS);
  else if (row.length <= THREAD_ARCS)
    link_arcs(&args, local, row, 0, 1);
  for (uint32_t lanes = lanes_where(row.length > THREAD_ARCS && row.length <= PIECE_ARCS); lanes;
       lanes &= lanes - 1) {
    uint32_t owner = lowest_bit(lanes);
    link_arcs(&args, local - lane() + owner, row_from_lane(row, owner), lane(), 32);
  }
}

static __global__ void link_pieces_kernel(const __grid_constant__ link_rows_args args) {
  for (uint32_t i = blockIdx.x; i < *args.piece_count; i += gridDim.x) {
    struct row_piece piece = args.pieces[i];
    link_arcs(&args, piece.row, arcs_of(piece), threadIdx.x, ITEM_THREADS);
  }
}

void cuda_link_rows(struct device *device, const link_rows_args *args, uint64_t count) {
  if (count == 0)
    return;
  cudaStream_t stream = stream_of(device);
  link_rows_kernel<<<(unsigned)divide_up(count, ITEM_THREADS), ITEM_THREADS, 0, stream>>>(*args,
                                                                                          count);
  link_pieces_kernel<<<8 * device->processors, ITEM_THREADS, 0, stream>>>(*args);
}
