/* A ROW_OPERATION gives a short row to a thread, a longer one to its warp, and the longest to all.
 */
#pragma once

#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/cuda/warp_rows.cuh"
#include "kernels/shard/row_operation.h"

enum { THREAD_ARCS = 16 };

template <typename Args, auto row_of, auto visit>
static __global__ void rows_kernel(const __grid_constant__ Args args, uint64_t count) {
  uint64_t thread = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
  uint32_t item = (uint32_t)thread;
  struct arc_range row = thread < count ? row_of(&args, item) : (struct arc_range){};
  if (row.length > PIECE_ARCS)
    queue_pieces(args.queue.pieces, args.queue.count, row, item, PIECE_ARCS);
  else if (row.length <= THREAD_ARCS)
    visit(&args, item, row, 0, 1);
  for (uint32_t lanes = lanes_where(row.length > THREAD_ARCS && row.length <= PIECE_ARCS); lanes;
       lanes &= lanes - 1) {
    uint32_t owner = lowest_bit(lanes);
    visit(&args, item - lane() + owner, row_from_lane(row, owner), lane(), 32);
  }
}

template <typename Args, auto visit>
static __global__ void pieces_kernel(const __grid_constant__ Args args) {
  for (uint32_t i = blockIdx.x; i < *args.queue.count; i += gridDim.x) {
    struct row_piece piece = args.queue.pieces[i];
    visit(&args, piece.row, arcs_of(piece), threadIdx.x, ITEM_THREADS);
  }
}

template <typename Args, auto row_of, auto visit>
static void share_rows(struct device *device, const Args *args, uint64_t count) {
  if (count == 0)
    return;
  cudaStream_t stream = stream_of(device);
  unsigned blocks = (unsigned)divide_up(count, ITEM_THREADS);
  device_fill(device, args->queue.count, 0, sizeof *args->queue.count);
  rows_kernel<Args, row_of, visit><<<blocks, ITEM_THREADS, 0, stream>>>(*args, count);
  pieces_kernel<Args, visit><<<8 * device->processors, ITEM_THREADS, 0, stream>>>(*args);
}

#define DEFINE_ROW_OPERATION(name)                                                                 \
  void cuda_##name(struct device *device, const name##_args *args, uint64_t count) {               \
    share_rows<name##_args, name##_row, name##_arcs>(device, args, count);                         \
  }
