/* A warp takes a piece. Its lanes first test an arc each, and then stand for the sources. */
#include "kernels/multi_source/cuda/launch.cuh"
#include "kernels/multi_source/path_batch.h"

enum { ARCS_PER_STEP = 4 };

template <bool GOES_BACK>
static __global__ void cross_pieces(const __grid_constant__ path_batch batch) {
  uint32_t count = batch.tally->pieces;
  for (uint32_t i = grid_warp(); i < count; i += grid_warps()) {
    struct row_piece piece = batch.pieces[i];
    struct arc_range arcs = arcs_of(piece);
    uint32_t offered = batch.offers[piece.row].lanes;
    double *value = &batch.values[(uint64_t)piece.row * batch.lanes + lane()];
    double carried = !GOES_BACK && offered & bit_of(lane()) ? *value : 0;
    for (uint32_t offset = lane(); offset - lane() < arcs.length; offset += 32) {
      bit_id id = offset < arcs.length ? entered_id(&batch.graph.shard.by_source,
                                                    arcs.begin + offset, &batch.graph.filter)
                                       : NO_VERTEX;
      uint32_t lanes = lanes_into(&batch, id, offered);
      local_index local = batch_local(&batch, id);
      if (!GOES_BACK && lanes)
        arrive(&batch, id, lanes);
      for (uint32_t crossed = lanes_where(lanes); crossed;) {
        double shares[ARCS_PER_STEP] = {};
#pragma unroll
        for (uint32_t k = 0; k < ARCS_PER_STEP; k++, crossed &= crossed - 1) {
          uint32_t arc = crossed ? lowest_bit(crossed) : 0;
          double *paths = &batch.paths[(uint64_t)from_lane(local, arc) * batch.lanes + lane()];
          bool crosses = from_lane(lanes, arc) & bit_of(lane()) && crossed;
          if (crosses && GOES_BACK)
            shares[k] = *paths;
          else if (crosses)
            atomicAdd(paths, carried);
        }
#pragma unroll
        for (uint32_t k = 0; GOES_BACK && k < ARCS_PER_STEP; k++)
          carried += shares[ARCS_PER_STEP - 1 - k]; /* last first, so all loads go out together */
      }
    }
    if (GOES_BACK && carried > 0)
      atomicAdd(value, carried);
  }
}

void cuda_cross_arcs(struct device *device, const cross_arcs_args *args, uint64_t) {
  fill_device(device, args->goes_back ? cross_pieces<true> : cross_pieces<false>, args->batch);
}
