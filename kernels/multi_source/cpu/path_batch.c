#include "kernels/multi_source/path_batch.h"

#include "kernels/device/cpu/time_slices.h"

enum { PIECES_PER_TASK = 64 };

static void cross_piece(const struct path_batch *batch, struct row_piece piece, bool goes_back) {
  struct arc_range arcs = arcs_of(piece);
  uint32_t offered = batch->offers[piece.row].lanes;
  double *values = batch->values + (uint64_t)piece.row * batch->lanes;
  double sums[MOST_PATH_LANES] = {0};
  for (uint64_t arc = arcs.begin; arc < arcs.begin + arcs.length; arc++) {
    bit_id id = entered_id(&batch->graph.shard.by_source, arc, &batch->graph.filter);
    uint32_t lanes = lanes_into(batch, id, offered);
    if (!lanes)
      continue;
    double *paths = batch->paths + (uint64_t)batch_local(batch, id) * batch->lanes;
    if (!goes_back)
      arrive(batch, id, lanes);
    for (; lanes; lanes &= lanes - 1)
      if (goes_back)
        sums[lowest_bit(lanes)] += paths[lowest_bit(lanes)];
      else
        atomic_add_double(&paths[lowest_bit(lanes)], values[lowest_bit(lanes)]);
  }
  for (; goes_back && offered; offered &= offered - 1)
    atomic_add_double(&values[lowest_bit(offered)], sums[lowest_bit(offered)]);
}

void cpu_cross_arcs(struct device *device, const struct cross_arcs_args *args, uint64_t count) {
  (void)device;
  count = args->batch.tally->pieces;
  for (struct time_slices slices = {count, PIECES_PER_TASK}; next_slice(&slices);)
#pragma omp parallel if (count > PIECES_PER_TASK)
    for (struct slice_task piece = {0}; next_item(&slices, &piece);)
      cross_piece(&args->batch, args->batch.pieces[piece.item], args->goes_back);
}
