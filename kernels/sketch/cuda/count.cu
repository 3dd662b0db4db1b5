/* Pair counts without comparing pairs.
 *
 * For each bucket, 128 queries become a table: their scores in order, and beside each the mask of
 * the queries that score no more. A thread takes one reference, finds its score by bisection, and
 * so gets the outcome against all 128 queries as two masks. It sums masks over the buckets in
 * bit-sliced counters, with carry-save adders, and transposes those into numbers at the end. Two
 * empty buckets look equal to this, so a second kernel takes them out again. */
#include <cuda_pipeline.h>

#include "base/hooks.h"
#include "kernels/device/cuda/runtime.cuh"
#include "kernels/sketch/genome.h"

enum { TABLE_QUERIES = 128, MASK_WORDS = TABLE_QUERIES / 32, THREADS = 256 };
enum { PLANES = 12, SLAB_BUCKETS = 2048 }; /* what the counters can hold */

/* The best on an H100. More low planes spill registers, and fewer send a thread to memory often. */
enum { COLUMNS = 512, LOW_PLANES = 8, WIDTH = 4 };

/* A gap in the middle puts the two halves of a bisection step in different memory banks. */
enum { HALF = TABLE_QUERIES / 2, GAP = 2 };

struct __align__(16) score_table {
  uint4 below[TABLE_QUERIES + GAP + 1]; /* the queries that score no more than the slot before */
  uint16_t sorted[TABLE_QUERIES + 8];
};

enum { STAGE_BYTES = GROUP_BUCKETS * sizeof(score_table) };

/* In whole words, so that a load ahead is not awaited just to be unpacked. */
struct __align__(16) score_group {
  uint32_t twos[GROUP_BUCKETS / 2];

  __device__ void unpack(uint16_t * scores) const {
#pragma unroll
    for (int i = 0; i < GROUP_BUCKETS; i++)
      scores[i] = (uint16_t)(twos[i / 2] >> (16 * (i % 2)));
  }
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
  int shared_bytes;
  TRY_CUDA(cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                                  device->ordinal));
  store->stages = min_u32(hooks.count_stages, shared_bytes < 2 * STAGE_BYTES ? 1 : 2);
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
struct __align__(16) outcome {
  uint32_t words[2 * MASK_WORDS];
};

/* As a predicated instruction, which the compiler would make a selection and a sum. */
static __device__ __forceinline__ void add_if_less(uint32_t &sum, uint32_t left, uint32_t right,
                                                   uint32_t amount) {
  asm("{ .reg .pred p; setp.lt.u32 p, %1, %2; @p add.u32 %0, %0, %3; }"
      : "+r"(sum)
      : "r"(left), "r"(right), "r"(amount));
}

/* Where a score's masks are in its table. */
struct finding {
  uint32_t place; /* in bytes */
  uint32_t tied;
};

/* WIDTH bisections go in step, so that their loads overlap; volatile keeps them so. */
static __device__ __forceinline__ void bisect(const score_table *tables, const uint16_t *scores,
                                              finding *found) {
  uint32_t places[WIDTH]; /* bytes of the sorted scores */
#pragma unroll
  for (int i = 0; i < WIDTH; i++)
    places[i] = tables[i].sorted[HALF - 1] < scores[i] ? 2 * (HALF + GAP) : 0;
#pragma unroll
  for (uint32_t step = HALF; step > 2; step /= 2) {
    uint32_t probes[WIDTH];
#pragma unroll
    for (int i = 0; i < WIDTH; i++)
      probes[i] = *reinterpret_cast<const volatile uint16_t *>(
          reinterpret_cast<const char *>(tables[i].sorted) + places[i] + step - 2);
#pragma unroll
    for (int i = 0; i < WIDTH; i++)
      add_if_less(places[i], probes[i], scores[i], step);
  }
  uint32_t twos[WIDTH];
#pragma unroll
  for (int i = 0; i < WIDTH; i++)
    twos[i] = *reinterpret_cast<const volatile uint32_t *>(
        reinterpret_cast<const char *>(tables[i].sorted) + places[i]);
#pragma unroll
  for (int i = 0; i < WIDTH; i++) {
    uint32_t first = twos[i] & UINT16_MAX;
    uint32_t second = twos[i] >> 16;
    found[i].place = places[i] * (uint32_t)(sizeof(uint4) / sizeof(uint16_t));
    add_if_less(found[i].place, first, scores[i], sizeof(uint4));
    add_if_less(found[i].place, second, scores[i], sizeof(uint4));
    asm("{ .reg .pred p; setp.eq.u32 p, %1, %3; setp.eq.or.u32 p, %2, %3, p;"
        " selp.u32 %0, 1, 0, p; }"
        : "=r"(found[i].tied)
        : "r"(first), "r"(second), "r"((uint32_t)scores[i]));
  }
}

static __device__ __forceinline__ outcome look_up(const score_table &table, finding found) {
  const uint4 *masks =
      reinterpret_cast<const uint4 *>(reinterpret_cast<const char *>(table.below) + found.place);
  uint4 less = masks[0];
  uint4 most = less;
  if (found.tied)
    most = masks[1];
  return {{less.x, less.y, less.z, less.w, most.x, most.y, most.z, most.w}};
}

/* Adds 2^LEVEL buckets into the planes below LEVEL, and gives the carry out of them. */
template <int LEVEL>
static __device__ __forceinline__ outcome add_buckets(outcome *planes, const score_table *tables,
                                                      const uint16_t *scores, finding *found) {
  if constexpr (1 << LEVEL == WIDTH)
    bisect(tables, scores, found);
  if constexpr (LEVEL == 0) {
    return look_up(*tables, *found);
  } else {
    constexpr int SECOND = 1 << (LEVEL - 1);
    outcome a = add_buckets<LEVEL - 1>(planes, tables, scores, found);
    outcome b =
        add_buckets<LEVEL - 1>(planes, tables + SECOND, scores + SECOND, found + SECOND % WIDTH);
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

static __device__ __forceinline__ void add_carry(outcome &plane, outcome &carry) {
#pragma unroll
  for (int i = 0; i < 2 * MASK_WORDS; i++) {
    uint32_t sum = plane.words[i];
    plane.words[i] = sum ^ carry.words[i];
    carry.words[i] &= sum;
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

static __device__ __forceinline__ void write_counts(const outcome *planes, const outcome *high,
                                                    const struct tile &tile, slab slab,
                                                    uint64_t *column) {
#pragma unroll
  for (int word = 0; word < MASK_WORDS; word++) {
    uint32_t numbers[32] = {};
#pragma unroll
    for (int plane = 0; plane < PLANES; plane++) {
      const outcome &bits = plane < LOW_PLANES ? planes[plane] : high[plane - LOW_PLANES];
      numbers[plane] = bits.words[word];
      numbers[16 + plane] = bits.words[MASK_WORDS + word];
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

/* A block takes one table's queries against COLUMNS references. With two stages, it copies the next
 * group's tables to shared memory while it works on this one's. */
template <int STAGES>
static __global__ void __launch_bounds__(COLUMNS, 1)
    count_block(struct score_store store, struct tile tile, slab slab, uint64_t *counts) {
  extern __shared__ score_table stages[];
  if (tile.first_reference + (blockIdx.y + 1) * COLUMNS <=
      tile.first_query + blockIdx.x * TABLE_QUERIES)
    return;
  uint32_t column = blockIdx.y * COLUMNS + threadIdx.x;
  uint32_t reference = tile.first_reference + min_u32(column, tile.references - 1);
  const score_table *tables = static_cast<const score_table *>(store.tables) +
                              (uint64_t)blockIdx.x * store.buckets + slab.first_bucket;
  outcome planes[LOW_PLANES] = {};
  outcome overflow = {};
  outcome high[PLANES - LOW_PLANES] = {}; /* in memory, as its loop is not unrolled whole */
  start_copy(stages, tables);
  score_group next = load_group(store, reference, slab.first_bucket);
  for (uint32_t done = 0; done < slab.buckets; done += GROUP_BUCKETS) {
    uint16_t scores[GROUP_BUCKETS];
    next.unpack(scores);
    uint32_t ahead = done + GROUP_BUCKETS;
    if (STAGES == 1 && done) {
      __syncthreads();
      start_copy(stages, tables + done);
    }
    __pipeline_wait_prior(0);
    __syncthreads();
    if (ahead < slab.buckets) {
      if (STAGES == 2)
        start_copy(stages + (ahead & GROUP_BUCKETS), tables + ahead);
      next = load_group(store, reference, slab.first_bucket + ahead);
    }
    finding found[WIDTH];
    outcome carry = add_buckets<4>(planes, stages + done % (STAGES * GROUP_BUCKETS), scores, found);
#pragma unroll
    for (int plane = 4; plane < LOW_PLANES; plane++)
      add_carry(planes[plane], carry);
    add_carry(overflow, carry);
    /* A counter overflows at most once in so many buckets. */
    if (ahead % (1 << LOW_PLANES) && ahead < slab.buckets)
      continue;
#pragma unroll 2
    for (int plane = 0; plane < PLANES - LOW_PLANES; plane++)
      add_carry(high[plane], overflow);
  }
  if (column < tile.references)
    write_counts(planes, high, tile, slab, counts + column);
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

static void count_tile(struct device *device, const struct score_store *store,
                       const struct tile *tile, uint64_t *counts) {
  if (!tile->queries || !tile->references)
    return;
  uint32_t tables = (uint32_t)divide_up(tile->queries, TABLE_QUERIES);
  build_tables<<<dim3(store->buckets, tables), TABLE_QUERIES, 0, stream_of(device)>>>(*store,
                                                                                      *tile);
  auto kernel = store->stages == 2 ? count_block<2> : count_block<1>;
  uint32_t shared_bytes = store->stages * STAGE_BYTES;
  (void)cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             (int)shared_bytes);
  dim3 blocks(tables, (uint32_t)divide_up(tile->references, COLUMNS));
  for (uint32_t first = 0; first < store->buckets; first += SLAB_BUCKETS)
    kernel<<<blocks, COLUMNS, shared_bytes, stream_of(device)>>>(
        *store, *tile, {first, min_u32(SLAB_BUCKETS, store->buckets - first)}, counts);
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
    uint16_t left[GROUP_BUCKETS], right[GROUP_BUCKETS];
    load_group(store, query, bucket).unpack(left);
    load_group(store, reference, bucket).unpack(right);
    sum += count_scores(left, right, GROUP_BUCKETS);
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
