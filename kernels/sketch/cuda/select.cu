/* Finds the pairs worth counting from the index, and the counted pairs worth keeping. */
#include "kernels/device/cuda/runtime.cuh"
#include "kernels/device/cuda/warp.cuh"
#include "kernels/sketch/genome.h"

enum { LANES = 32, THREADS = 256 };

template <typename Body> static __global__ void run_each(uint64_t count, Body body) {
  uint64_t stride = (uint64_t)gridDim.x * THREADS;
  for (uint64_t item = (uint64_t)blockIdx.x * THREADS + threadIdx.x; item < count; item += stride)
    body(item);
}

template <typename Body> static void for_each(struct device *device, uint64_t count, Body body) {
  uint32_t blocks = (uint32_t)min_u64(divide_up(count, THREADS), 64ULL * device->processors);
  if (blocks)
    run_each<<<blocks, THREADS, 0, stream_of(device)>>>(count, body);
}

static __global__ void write_each_key(struct score_store store, struct index_slice slice) {
  uint32_t sketch = blockIdx.x * THREADS + threadIdx.x;
  if (sketch < store.sketches)
    write_index_key(&store, &slice, blockIdx.y, sketch);
}

static __global__ void write_each_posting(struct score_store store, struct index_slice slice,
                                          struct score_index index) {
  uint32_t place = blockIdx.x * THREADS + threadIdx.x;
  if (place < store.sketches)
    write_posting(&store, &slice, &index, blockIdx.y, place);
}

static dim3 slice_grid(const struct score_store *store, const struct index_slice *slice) {
  return dim3((uint32_t)divide_up(store->sketches, THREADS), slice->buckets);
}

static void write_keys(struct device *device, const struct score_store *store,
                       const struct index_slice *slice) {
  write_each_key<<<slice_grid(store, slice), THREADS, 0, stream_of(device)>>>(*store, *slice);
}

static void write_postings(struct device *device, const struct score_store *store,
                           const struct index_slice *slice, const struct score_index *index) {
  write_each_posting<<<slice_grid(store, slice), THREADS, 0, stream_of(device)>>>(*store, *slice,
                                                                                  *index);
}

/* A warp takes 32 buckets of one query, and walks each of their runs 32 postings at a time. Few
 * queries are in flight, so their rows of matches stay in the cache. */
static __global__ void walk_runs(struct score_store store, struct score_index index,
                                 struct tile tile, uint32_t *matches) {
  uint32_t lane = threadIdx.x % LANES;
  uint32_t bucket = blockIdx.x * THREADS + threadIdx.x;
  uint64_t query = tile.first_query + blockIdx.y;
  uint32_t partner =
      bucket < store.buckets ? index.partners[query * store.buckets + bucket] : NO_PARTNER;
  uint32_t *row = matches + blockIdx.y * tile.pitch / 2;
  for (uint32_t runs = __ballot_sync(ALL_LANES, partner != NO_PARTNER); runs; runs &= runs - 1) {
    uint32_t run = lowest_bit(runs);
    const uint32_t *postings = index.postings + (uint64_t)(bucket - lane + run) * store.sketches +
                               __shfl_sync(ALL_LANES, partner, run);
    for (uint32_t ends = 0; !ends; postings += LANES) {
      uint32_t posting = postings[lane];
      uint32_t column = (posting & ~ENDS_RUN) - tile.first_reference;
      ends = __ballot_sync(ALL_LANES, posting & ENDS_RUN);
      if (!(ends & (bit_of(lane) - 1)))
        atomicAdd(&row[column / 2], 1U << (16 * (column % 2)));
    }
  }
}

static void add_matches(struct device *device, const struct score_store *store,
                        const struct score_index *index, const struct tile *tile,
                        uint64_t *matches) {
  dim3 grid((uint32_t)divide_up(store->buckets, THREADS), tile->queries);
  if (tile->queries)
    walk_runs<<<grid, THREADS, 0, stream_of(device)>>>(*store, *index, *tile,
                                                       reinterpret_cast<uint32_t *>(matches));
}

struct candidate_lister {
  const uint64_t *matches;
  uint32_t least;
  struct cell_list candidates;
  __device__ void operator()(uint64_t word) const {
    list_word_candidates(matches, word, least, &candidates);
  }
};

static void list_candidates(struct device *device, const uint64_t *matches, uint64_t words,
                            uint32_t least, const struct cell_list *candidates) {
  for_each(device, words, candidate_lister{matches, least, *candidates});
}

struct selector {
  struct selection from;
  enum selection_step step;
  __device__ void operator()(uint64_t item) const {
    select_item(&from, step, from.begin + item);
  }
};

static void select_items(struct device *device, const struct selection *from,
                         enum selection_step step) {
  for_each(device, from->end - from->begin, selector{*from, step});
}

const struct select_operations cuda_select_operations = {
    3000, 400, 60, write_keys, write_postings, add_matches, list_candidates, select_items,
};
