/* What the programs share. Each runs on a grid of any size, and its unit of work is the warp. */
#pragma once

#include "kernels/bfs/level.h"
#include "kernels/shard/cuda/warp_rows.cuh"

enum { MOST_THREADS = 1024 };

/* Each warp has a list for the vertices of 32 words. Two spare slots per 32 keep the lanes that
 * fill it out of each other's banks. */
enum { LIST_SLOTS = 32 * 34, LIST_BYTES_PER_THREAD = LIST_SLOTS * sizeof(uint16_t) / 32 };

extern __shared__ __align__(16) uint32_t block_memory[];

DEVICE struct tally warp_total(struct tally tally) {
  if (!lanes_where(tally.found | tally.longest | tally.has_target))
    return tally;
#pragma unroll
  for (uint32_t distance = 16; distance; distance /= 2) {
    bit_id source = lane() ^ distance;
    struct tally other = {from_lane(tally.found, source), from_lane(tally.longest, source),
                          from_lane(tally.edges, source), from_lane(tally.hub_edges, source), 0};
    tally_merge(&tally, &other);
  }
  tally.has_target = lanes_where(tally.has_target) != 0;
  return tally;
}

/* For the whole block: atomics on one address queue up, so each block sends a single sum. */
DEVICE void publish_block_tally(struct header *header, struct tally tally) {
  __shared__ struct tally of_warps[MOST_THREADS / 32];
  tally = warp_total(tally);
  if (lane() == 0)
    of_warps[threadIdx.x >> 5] = tally;
  __syncthreads();
  if (threadIdx.x >= 32)
    return;
  tally = warp_total(lane() < blockDim.x >> 5 ? of_warps[lane()] : (struct tally){});
  if (lane() != 0)
    return;
  /* Unlike tally_publish's, this maximum does not wait for a read. */
  if (tally.longest)
    atomicMax(&in_global(header)->tally.longest, tally.longest);
  tally.longest = 0;
  tally_publish(&in_global(header)->tally, &tally);
}

/* A warp takes bitset words 32 at a time, in groups from all over the bitset. Vertices are in order
 * of degree, so this gives every warp the same mix, and no queue of tasks is needed. Longer groups
 * read memory better, but each warp should have a few. */
DEVICE uint32_t word_in_batch(uint32_t batch, uint32_t words) {
  uint32_t shift = min_u32(bit_width(words / grid_warps() >> 2), 3);

  uint32_t group = batch * (32 >> shift) + (lane() >> shift);
  return ((group * grid_warps() + grid_warp()) << shift) + (lane() & ((1U << shift) - 1));
}

DEVICE uint32_t batches_in(uint32_t words) {
  return (words + grid_threads() - 1) / grid_threads();
}

/* The set bits of the lanes' words, packed so that the warp can work on them without gaps. */
struct bit_list {
  uint16_t *slots;
  uint32_t word;  /* this lane's */
  uint32_t start; /* of this lane's bits */
  uint32_t count;
};

DEVICE struct bit_list list_bits(uint32_t word, uint32_t bits) {
  uint32_t end = running_sum(count_bits(bits));
  struct bit_list list = {(uint16_t *)block_memory + (block_thread() >> 5) * LIST_SLOTS, word,
                          end - count_bits(bits), from_lane(end, 31)};
  __syncwarp();
  for (uint32_t place = list.start; bits; bits &= bits - 1, place++)
    list.slots[place + (place >> 5) * 2] = (uint16_t)(lane() << 5 | lowest_bit(bits));
  __syncwarp();
  return list;
}

/* This lane's item in the list's `chunk`th 32, or NO_VERTEX past the end. */
DEVICE uint32_t listed_item(const struct bit_list &list, uint32_t chunk) {
  bool exists = chunk * 32 + lane() < list.count;
  uint32_t slot = exists ? list.slots[chunk * 34 + lane()] : 0;
  uint32_t item = from_lane(list.word, slot >> 5) << 5 | (slot & 31);
  return exists ? item : NO_VERTEX;
}
