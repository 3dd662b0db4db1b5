#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/views.h"

/* A warp takes a stretch of a view together, so that its reads coalesce. */
enum { LANES = 32, STRETCH = 1024 };

struct decode_stretch_args {
  struct decode_view_args view;
  uint64_t count;
};

static __device__ void decode_stretch_at(const decode_stretch_args *args, uint64_t item) {
  uint64_t first = item / LANES * STRETCH;
  decode_view_range(&args->view, first + item % LANES, min_u64(first + STRETCH, args->count),
                    LANES);
}

struct weights_stretch_args {
  struct decode_weights_args view;
  uint64_t count;
};

static __device__ void weights_stretch_at(const weights_stretch_args *args, uint64_t item) {
  uint64_t first = item / LANES * STRETCH;
  decode_weights_range(&args->view, first + item % LANES, min_u64(first + STRETCH, args->count),
                       LANES);
}

struct expand_run_args {
  struct expand_offsets_args offsets;
  uint64_t count;
};

static __device__ void expand_run_at(const expand_run_args *args, uint64_t run) {
  expand_offsets_range(&args->offsets, run * ENTRIES_PER_RUN,
                       min_u64((run + 1) * ENTRIES_PER_RUN, args->count));
}

DEFINE_OPERATION(decode_stretch)
DEFINE_OPERATION(weights_stretch)
DEFINE_OPERATION(expand_run)

void cuda_decode_view(struct device *device, const decode_view_args *args, uint64_t count) {
  decode_stretch_args stretches = {*args, count};
  cuda_decode_stretch(device, &stretches, divide_up(count, STRETCH) * LANES);
}

void cuda_decode_weights(struct device *device, const decode_weights_args *args, uint64_t count) {
  weights_stretch_args stretches = {*args, count};
  cuda_weights_stretch(device, &stretches, divide_up(count, STRETCH) * LANES);
}

void cuda_expand_offsets(struct device *device, const expand_offsets_args *args, uint64_t count) {
  expand_run_args runs = {*args, count};
  cuda_expand_run(device, &runs, divide_up(count, ENTRIES_PER_RUN));
}
