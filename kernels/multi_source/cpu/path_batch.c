#include "kernels/multi_source/path_batch.h"

#include "kernels/device/cpu/items.h"
#include "kernels/device/cpu/time_slices.h"

PATH_BATCH_OPERATIONS(DEFINE_OPERATION)

enum { SEGMENTS_PER_TASK = 64 };

static void cross_segment(const struct path_batch *batch, struct row_segment segment,
                          bool goes_back) {
  struct arc_range arcs = offered_arcs(batch, segment);
  uint32_t offered = batch->offers[segment.row].lanes;
  double *values = batch->values + (uint64_t)segment.row * batch->lanes;
  double sums[MOST_PATH_LANES] = {0};
  for (uint64_t arc = arcs.begin; arc < arcs.begin + arcs.length; arc++) {
    bit_id id = batch->graph.shard.by_source.ids[arc];
    uint32_t lanes = lanes_across(batch, arc, id, offered);
    double *paths = batch->paths + (uint64_t)batch_local(batch, id) * batch->lanes;
    if (lanes && !goes_back)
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
  count = args->batch.tally->segments;
  for (struct time_slices slices = {count, SEGMENTS_PER_TASK}; next_slice(&slices);)
#pragma omp parallel if (count > SEGMENTS_PER_TASK)
    for (struct slice_task segment = {0}; next_item(&slices, &segment);)
      cross_segment(&args->batch, args->batch.segments[segment.item], args->goes_back);
}
