/* link_rows gives a short row to a thread, a longer one to its warp, and the longest to all. */
#include "kernels/components/forest.h"
#include "kernels/device/cuda/items.cuh"

FOREST_OPERATIONS(DEFINE_OPERATION)

static constexpr uint32_t ALL_LANES = UINT32_MAX;
enum { THREAD_ARCS = 16 };

static __device__ void queue_pieces(const link_rows_args &args, local_index local,
                                    struct arc_range row) {
  uint32_t count = (uint32_t)divide_up(row.length, PIECE_ARCS);
  struct row_piece *pieces = args.pieces + atomicAdd(args.piece_count, count);
  for (uint32_t i = 0; i < count; i++)
    pieces[i] = {row.begin + i * PIECE_ARCS, min_u32(row.length - i * PIECE_ARCS, PIECE_ARCS),
                 local};
}

static __global__ void link_rows_kernel(const __grid_constant__ link_rows_args args,
                                        uint64_t count) {
  uint64_t item = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
  uint32_t lane = threadIdx.x & 31;
  local_index local = (local_index)item;
  struct arc_range row = item < count ? row_to_link(&args, local) : (struct arc_range){};
  if (row.length > PIECE_ARCS)
    queue_pieces(args, local, row);
  else if (row.length <= THREAD_ARCS)
    link_arcs(&args, local, row, 0, 1);
  for (uint32_t lanes =
           __ballot_sync(ALL_LANES, row.length > THREAD_ARCS && row.length <= PIECE_ARCS);
       lanes; lanes &= lanes - 1) {
    int owner = (int)lowest_bit(lanes);
    struct arc_range shared = {__shfl_sync(ALL_LANES, row.begin, owner),
                               __shfl_sync(ALL_LANES, row.length, owner)};
    link_arcs(&args, local - lane + owner, shared, lane, 32);
  }
}

static __global__ void link_pieces_kernel(const __grid_constant__ link_rows_args args) {
  for (uint32_t i = blockIdx.x; i < *args.piece_count; i += gridDim.x) {
    struct row_piece piece = args.pieces[i];
    link_arcs(&args, piece.local, {piece.begin, piece.length}, threadIdx.x, ITEM_THREADS);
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
