/* Pair counts without comparing pairs.
 *
 * For each bucket, 128 queries become a table: their scores in order, and beside each the mask of
 * the queries that score no more. A thread takes one reference, finds its score by bisection, and
 * so gets the outcome against all 128 queries as two masks. It sums masks over the buckets in
 * bit-sliced counters, with carry-save adders, and transposes those into numbers at the end. Two
 * empty buckets look equal to this, so a second kernel takes them out again. */
#include <cuda_pipeline.h>

#include "base/tuning.h"
#include "kernels/cuda/runtime.cuh"
#include "kernels/genome.h"

enum { TABLE_QUERIES = 128, MASK_WORDS = TABLE_QUERIES / 32, THREADS = 256 };
enum { PLANES = 12, SLAB_BUCKETS = 2048 }; /* what the counters can hold */

/* A gap in the middle puts the two halves of a bisection step in different memory banks. */
enum { HALF = TABLE_QUERIES / 2, GAP = 2 };

struct __align__(16) score_table {
  uint4 below[TABLE_QUERIES + GAP + 1]; /* the queries that score no more than the slot before */
  uint16_t sorted[TABLE_QUERIES + 8];
};

struct __align__(16) score_group {
  uint16_t scores[GROUP_BUCKETS];
};

static __device__ score_group load_group(const struct score_store &store, uint32_t sketch,
                                         uint32_t bucket) {
  return *reinterpret_cast<const score_group *>(score_at(&store, sketch, bucket));
}

static __host__ __device__ uint32_t empty_words(const struct score_store &store) {
  return (uint32_t)bitset_words(store.buckets);
}

static uint64_t bucket_bytes(const struct score_store *store) {
  return store->sketches * sizeof *store->scores + store->sketches / 4 +
         divide_up(store->most_queries, TABLE_QUERIES) * sizeof(score_table);
}

/* `empties` holds a row for each word of the sketches' bitsets, and then a row of their unions. */
static spate_status create_store(struct device *device, struct pool *pool,
                                 struct score_store *store) {
  score_table *tables;
  store->sketch_stride = GROUP_BUCKETS;
  store->group_stride = (uint64_t)store->sketches * GROUP_BUCKETS;
  TRY(DEVICE_ARRAY(device, pool, store->scores, (uint64_t)store->sketches * store->buckets));
  TRY(DEVICE_ZEROS(device, pool, store->empties, (empty_words(*store) + 1ULL) * store->sketches));
  TRY(DEVICE_ARRAY(device, pool, tables,
                   divide_up(store->most_queries, TABLE_QUERIES) * store->buckets));
  store->tables = tables;
  return SPATE_OK;
}

static __global__ void load_rows(struct score_store store, const uint16_t *rows, uint32_t first) {
  uint32_t sketch = first + blockIdx.x;
  for (uint32_t bucket = threadIdx.x; bucket < store.buckets; bucket += THREADS) {
    uint16_t score = rows[(uint64_t)blockIdx.x * store.buckets + bucket];
    *score_at(&store, sketch, bucket) = score;
    if (!score) {
      atomicOr(&store.empties[(uint64_t)(bucket / 32) * store.sketches + sketch], bit_of(bucket));
      atomicOr(&store.empties[(uint64_t)empty_words(store) * store.sketches + sketch], 1);
    }
  }
}

static void load(struct device *device, const struct score_store *store, const uint16_t *rows,
                 uint32_t first, uint32_t count) {
  if (count)
    load_rows<<<count, THREADS, 0, stream_of(device)>>>(*store, rows, first);
}

/* A block per table, and a thread per query. */
static __global__ void build_tables(struct score_store store, struct tile tile) {
  __shared__ __align__(16) uint32_t keys[TABLE_QUERIES];
  __shared__ uint32_t sorted[TABLE_QUERIES];
  __shared__ uint4 masks[TABLE_QUERIES];
  uint32_t me = threadIdx.x;
  uint32_t row = min_u32(blockIdx.y * TABLE_QUERIES + me, tile.queries - 1);
  uint32_t score = *score_at(&store, tile.first_query + row, blockIdx.x);
  uint32_t key = keys[me] = score * TABLE_QUERIES + me;
  __syncthreads();

  uint32_t mask[MASK_WORDS] = {};
#pragma unroll
  for (int other = 0; other < TABLE_QUERIES; other++)
    mask[other / 32] |= keys[other] <= key ? bit_of(other) : 0;
  uint32_t place = __popc(mask[0]) + __popc(mask[1]) + __popc(mask[2]) + __popc(mask[3]) - 1;
  sorted[place] = score;
  masks[place] = make_uint4(mask[0], mask[1], mask[2], mask[3]);
  __syncthreads();

  uint32_t last_tie = me;
  for (uint32_t step = HALF; step; step /= 2) {
    if (last_tie + step < TABLE_QUERIES && sorted[last_tie + step] == sorted[me])
      last_tie += step;
  }
  score_table &table =
      static_cast<score_table *>(store.tables)[(uint64_t)blockIdx.y * store.buckets + blockIdx.x];
  uint32_t slot = me < HALF ? me : me + GAP;
  table.sorted[slot] = (uint16_t)sorted[me];
  table.below[slot + 1] = masks[last_tie];
  if (me == 0)
    table.below[0] = make_uint4(0, 0, 0, 0);
  if (me == HALF - 1)
    table.below[HALF + GAP] = masks[last_tie];
}

/* The masks of the queries that score less than the reference, then of those that score no more. */
struct outcome {
  uint32_t words[2 * MASK_WORDS];
};

static __device__ __forceinline__ outcome look_up(const score_table &table, uint32_t score) {
  const char *sorted = reinterpret_cast<const char *>(table.sorted);
  uint32_t at = table.sorted[HALF - 1] < score ? 2 * (HALF + GAP) : 0; /* in bytes */
#pragma unroll
  for (uint32_t step = HALF; step > 2; step /= 2) {
    uint32_t probe = *reinterpret_cast<const uint16_t *>(sorted + at + step - 2);
    asm("{ .reg .pred p; setp.lt.u32 p, %1, %2; @p add.u32 %0, %0, %3; }"
        : "+r"(at)
        : "r"(probe), "r"(score), "r"(step));
  }
  uint32_t two = *reinterpret_cast<const uint32_t *>(sorted + at);
  uint32_t first = two & UINT16_MAX;
  uint32_t second = two >> 16;
  const uint4 *masks =
      reinterpret_cast<const uint4 *>(reinterpret_cast<const char *>(table.below) + 8 * at +
                                      (first < score ? 16 : 0) + (second < score ? 16 : 0));
  uint4 less = masks[0];
  uint4 most = less;
  if (first == score || second == score)
    most = masks[1];
  return {{less.x, less.y, less.z, less.w, most.x, most.y, most.z, most.w}};
}

/* Adds 2^LEVEL buckets into the planes below LEVEL, and gives the carry out of them. */
template <int LEVEL>
static __device__ __forceinline__ outcome add_buckets(outcome *planes, const score_table *tables,
                                                      const uint16_t *scores) {
  if constexpr (LEVEL == 0) {
    return look_up(*tables, *scores);
  } else {
    constexpr int SECOND = 1 << (LEVEL - 1);
    outcome a = add_buckets<LEVEL - 1>(planes, tables, scores);
    outcome b = add_buckets<LEVEL - 1>(planes, tables + SECOND, scores + SECOND);
#pragma unroll
    for (int i = 0; i < 2 * MASK_WORDS; i++) {
      uint32_t &sum = planes[LEVEL - 1].words[i];
      uint32_t carry;
      asm("lop3.b32 %0, %1, %2, %3, 0xE8;"
          : "=r"(carry)
          : "r"(sum), "r"(a.words[i]), "r"(b.words[i]));
      asm("lop3.b32 %0, %0, %1, %2, 0x96;" : "+r"(sum) : "r"(a.words[i]), "r"(b.words[i]));
      a.words[i] = carry;
    }
    return a;
  }
}

static __device__ __forceinline__ void add_group(outcome *planes, const score_table *tables,
                                                 const score_group &group) {
  outcome carry = add_buckets<4>(planes, tables, group.scores);
#pragma unroll
  for (int plane = 4; plane < PLANES; plane++) {
#pragma unroll
    for (int i = 0; i < 2 * MASK_WORDS; i++) {
      uint32_t sum = planes[plane].words[i];
      planes[plane].words[i] = sum ^ carry.words[i];
      carry.words[i] &= sum;
    }
  }
}

static __device__ __forceinline__ void transpose_bits(uint32_t *words) {
  uint32_t low = 0x0000FFFFU;
#pragma unroll
  for (int distance = 16; distance; distance /= 2, low ^= low << distance) {
#pragma unroll
    for (int i = 0; i < 32; i++) {
      if (i & distance)
        continue;
      uint32_t swapped = ((words[i] >> distance) ^ words[i + distance]) & low;
      words[i] ^= swapped << distance;
      words[i + distance] ^= swapped;
    }
  }
}

struct slab {
  uint32_t first_bucket;
  uint32_t buckets;
};

static __device__ __forceinline__ void write_counts(const outcome *planes, const struct tile &tile,
                                                    slab slab, uint64_t *column) {
#pragma unroll
  for (int word = 0; word < MASK_WORDS; word++) {
    uint32_t numbers[32] = {};
#pragma unroll
    for (int plane = 0; plane < PLANES; plane++) {
      numbers[plane] = planes[plane].words[word];
      numbers[16 + plane] = planes[plane].words[MASK_WORDS + word];
    }
    transpose_bits(numbers);
#pragma unroll
    for (int bit = 0; bit < 32; bit++) {
      uint32_t row = blockIdx.x * TABLE_QUERIES + 32 * word + bit;
      uint32_t less = numbers[bit] & UINT16_MAX;
      uint32_t most = numbers[bit] >> 16;
      uint64_t *cell = column + row * tile.pitch;
      if (row < tile.queries)
        *cell =
            pack_counts(less, most - less, slab.buckets - most) + (slab.first_bucket ? *cell : 0);
    }
  }
}

enum { STAGE_BYTES = GROUP_BUCKETS * sizeof(score_table) };

template <int COLUMNS>
static __device__ __forceinline__ void start_copy(score_table *stage, const score_table *tables) {
#pragma unroll
  for (uint32_t done = 0; done < STAGE_BYTES; done += 16 * COLUMNS) {
    uint32_t at = done + 16 * threadIdx.x;
    if (at < STAGE_BYTES)
      __pipeline_memcpy_async(reinterpret_cast<char *>(stage) + at,
                              reinterpret_cast<const char *>(tables) + at, 16);
  }
  __pipeline_commit();
}

/* A block takes one table's queries against COLUMNS references. It copies the next group's tables
 * to shared memory while it works on this one's. */
template <int COLUMNS, int BLOCKS>
static __global__ void __launch_bounds__(COLUMNS, BLOCKS)
    count_block(struct score_store store, struct tile tile, slab slab, uint64_t *counts) {
  extern __shared__ score_table stages[];
  if (tile.first_reference + (blockIdx.y + 1) * COLUMNS <=
      tile.first_query + blockIdx.x * TABLE_QUERIES)
    return;
  uint32_t column = blockIdx.y * COLUMNS + threadIdx.x;
  uint32_t reference = tile.first_reference + min_u32(column, tile.references - 1);
  const score_table *tables = static_cast<const score_table *>(store.tables) +
                              (uint64_t)blockIdx.x * store.buckets + slab.first_bucket;
  outcome planes[PLANES] = {};
  start_copy<COLUMNS>(stages, tables);
  score_group next = load_group(store, reference, slab.first_bucket);
  for (uint32_t done = 0; done < slab.buckets; done += GROUP_BUCKETS) {
    score_group group = next;
    uint32_t ahead = done + GROUP_BUCKETS;
    __pipeline_wait_prior(0);
    __syncthreads();
    if (ahead < slab.buckets) {
      start_copy<COLUMNS>(stages + (ahead & GROUP_BUCKETS), tables + ahead);
      next = load_group(store, reference, slab.first_bucket + ahead);
    }
    add_group(planes, stages + (done & GROUP_BUCKETS), group);
  }
  if (column < tile.references)
    write_counts(planes, tile, slab, counts + column);
}

/* A thread takes one reference against 32 queries. */
static __global__ void discount_empties(struct score_store store, struct tile tile,
                                        uint64_t *counts) {
  uint32_t column = blockIdx.x * THREADS + threadIdx.x;
  uint32_t top = blockIdx.y * 32;
  const uint32_t *references = store.empties + tile.first_reference + column;
  if (column >= tile.references || !references[(uint64_t)empty_words(store) * store.sketches])
    return;
  uint32_t both[32] = {};
  for (uint64_t word = 0; word < empty_words(store); word++) {
    uint32_t empty = references[word * store.sketches];
    const uint32_t *queries = store.empties + word * store.sketches + tile.first_query;
#pragma unroll
    for (int i = 0; i < 32; i++)
      both[i] += __popc(empty & queries[min_u32(top + i, tile.queries - 1)]);
  }
#pragma unroll
  for (int i = 0; i < 32; i++) {
    if (both[i] && top + i < tile.queries)
      counts[(top + i) * tile.pitch + column] -= pack_counts(0, both[i], 0);
  }
}

template <int COLUMNS, int BLOCKS>
static void count_slabs(struct device *device, const struct score_store *store,
                        const struct tile *tile, uint64_t *counts) {
  uint32_t tables = (uint32_t)divide_up(tile->queries, TABLE_QUERIES);
  (void)cudaFuncSetAttribute(count_block<COLUMNS, BLOCKS>,
                             cudaFuncAttributeMaxDynamicSharedMemorySize, 2 * STAGE_BYTES);
  dim3 grid(tables, (uint32_t)divide_up(tile->references, COLUMNS));
  for (uint32_t first = 0; first < store->buckets; first += SLAB_BUCKETS)
    count_block<COLUMNS, BLOCKS><<<grid, COLUMNS, 2 * STAGE_BYTES, stream_of(device)>>>(
        *store, *tile, {first, min_u32(SLAB_BUCKETS, store->buckets - first)}, counts);
}

static void count_tile(struct device *device, const struct score_store *store,
                       const struct tile *tile, uint64_t *counts) {
  if (!tile->queries || !tile->references)
    return;
  uint32_t tables = (uint32_t)divide_up(tile->queries, TABLE_QUERIES);
  build_tables<<<dim3(store->buckets, tables), TABLE_QUERIES, 0, stream_of(device)>>>(*store,
                                                                                      *tile);
  uint32_t variant = 0;
  (void)tuning_read_u32("SPATE_COUNT_VARIANT", 0, 9, &variant);
  if (variant == 0)
    count_slabs<384, 1>(device, store, tile, counts);
  if (variant == 1)
    count_slabs<256, 1>(device, store, tile, counts);
  if (variant == 2)
    count_slabs<192, 2>(device, store, tile, counts);
  dim3 grid((uint32_t)divide_up(tile->references, THREADS), (uint32_t)divide_up(tile->queries, 32));
  discount_empties<<<grid, THREADS, 0, stream_of(device)>>>(*store, *tile, counts);
}

/* A thread per pair. Neighbours mostly share their query. */
static __global__ void count_listed(struct score_store store, struct tile tile,
                                    const uint64_t *cells, uint64_t count, uint64_t *counts) {
  uint64_t item = (uint64_t)blockIdx.x * THREADS + threadIdx.x;
  if (item >= count)
    return;
  uint32_t query = query_of(&tile, cells[item]);
  uint32_t reference = reference_of(&tile, cells[item]);
  uint64_t sum = 0;
#pragma unroll 2
  for (uint32_t bucket = 0; bucket < store.buckets; bucket += GROUP_BUCKETS) {
    score_group left = load_group(store, query, bucket);
    score_group right = load_group(store, reference, bucket);
    sum += count_scores(left.scores, right.scores, GROUP_BUCKETS);
  }
  counts[item] = sum;
}

static void count_cells(struct device *device, const struct score_store *store,
                        const struct tile *tile, const uint64_t *cells, uint64_t count,
                        uint64_t *counts) {
  if (count)
    count_listed<<<(uint32_t)divide_up(count, THREADS), THREADS, 0, stream_of(device)>>>(
        *store, *tile, cells, count, counts);
}

const struct count_operations cuda_count_operations = {
    TABLE_QUERIES, 1 << 27, bucket_bytes, create_store, load, count_tile, count_cells,
};
