/* A processor takes a view in blocks, and the usual types by loops that vectorise. */
#include "kernels/shard/views.h"
#include "base/vectorised.h"

enum { BLOCK = 256, TASK = 1 << 15, LOOK_AHEAD = 4 * BLOCK, NUMBERS_PER_LINE = 16 };

/* False for a block that must go the plain way: of another type, or with a number past 32 bits. */
static inline bool narrow_block(const struct decode_view_args *args, uint64_t first, uint32_t count,
                                uint32_t *numbers) {
  spate_type type = args->array.type;
  bool is_narrow = type == SPATE_TYPE_INT32 || type == SPATE_TYPE_UINT32;
  if (is_narrow && args->array.stride == 1) {
    const uint32_t *narrow = (const uint32_t *)args->array.data + first;
    bool has_more = first + LOOK_AHEAD + BLOCK <= args->array.count;
    for (uint32_t i = 0; has_more && i < BLOCK; i += NUMBERS_PER_LINE)
      __builtin_prefetch(narrow + LOOK_AHEAD + i);
    memcpy(numbers, narrow, count * sizeof *numbers);
    return true;
  }
  if (type != SPATE_TYPE_INT64 && type != SPATE_TYPE_UINT64)
    return false;
  const int64_t stride = args->array.stride;
  const uint64_t *wide = (const uint64_t *)args->array.data + (int64_t)first * stride;
  uint64_t all = 0;
  for (int64_t i = 0; i < count; i++) {
    all |= wide[i * stride];
    numbers[i] = (uint32_t)wide[i * stride];
  }
  return all >> 32 == 0;
}

VECTORISED static void decode_task(const struct decode_view_args *args, uint64_t begin,
                                   uint64_t end) {
  uint64_t limit = min_u64(args->limit, args->array.type == SPATE_TYPE_INT32 ? 1U << 31 : ~0ULL);
  uint64_t checksum = 0;
  uint32_t most = 0;
  for (uint64_t done = begin; done < end; done += BLOCK) {
    uint32_t spare[BLOCK];
    uint32_t *numbers = args->to ? args->to + done : spare;
    uint32_t count = (uint32_t)min_u64(BLOCK, end - done);
    uint32_t position = (uint32_t)(args->first + done);
    uint32_t highest = 0;
    uint64_t sum = 0;
    bool is_narrowed = narrow_block(args, args->first + done, count, numbers);
    for (uint32_t i = 0; i < (is_narrowed ? count : 0); i++) {
      highest = max_u32(highest, numbers[i]);
      sum += checksum_term(numbers[i], position + i);
    }
    if (!is_narrowed || highest >= limit) {
      decode_view_range(args, done, done + count, 1);
      continue;
    }
    checksum += sum;
    most = max_u32(most, highest);
    for (uint32_t i = 0; args->table && i < count; i++)
      numbers[i] = args->table[numbers[i]];
  }
  atomic_add_u64(args->findings->checksums, checksum);
  atomic_raise_u32(&args->findings->highest, most);
}

void cpu_decode_view(struct device *device, const struct decode_view_args *args, uint64_t count) {
  (void)device;
#pragma omp parallel for schedule(dynamic) if (count > TASK)
  for (uint64_t first = 0; first < count; first += TASK) {
    const struct decode_view_args own = *args; /* no store can alias a local copy */
    decode_task(&own, first, min_u64(first + TASK, count));
  }
}

/* As decode_weights_range, a block at a time. */
VECTORISED static void decode_weights_task(const struct decode_weights_args *args, uint64_t begin,
                                           uint64_t end) {
  const struct decode_weights_args own = *args; /* no store can alias a local copy */
  uint64_t checksum = 0;
  uint32_t has_wide = 0;
  for (uint64_t done = begin; done < end; done += BLOCK) {
    double weights[BLOCK];
    uint32_t count = (uint32_t)min_u64(BLOCK, end - done);
    uint64_t first = own.first + done;
    if (own.array.stride == 1 && own.array.type == SPATE_TYPE_FLOAT64)
      memcpy(weights, (const double *)own.array.data + first, count * sizeof *weights);
    else if (own.array.stride == 1 && own.array.type == SPATE_TYPE_FLOAT32)
      for (uint32_t i = 0; i < count; i++)
        weights[i] = ((const float *)own.array.data + first)[i];
    else
      for (uint32_t i = 0; i < count; i++)
        weights[i] = real_in(&own.array, first + i);
    for (uint32_t i = 0; i < count; i++) {
      checksum += weight_checksum_term(weights[i], (uint32_t)first + i);
      has_wide |= needs_wide(weights[i]);
    }
    if (own.to.upper)
      put_weights(weights_from(own.to, done), weights, count);
  }
  atomic_add_u64(own.findings->checksums, checksum);
  atomic_raise_u32(&own.findings->has_wide, has_wide);
}

void cpu_decode_weights(struct device *device, const struct decode_weights_args *args,
                        uint64_t count) {
  (void)device;
#pragma omp parallel for schedule(dynamic) if (count > TASK)
  for (uint64_t first = 0; first < count; first += TASK)
    decode_weights_task(args, first, min_u64(first + TASK, count));
}

/* Writes a whole group for every row, however short, which spares a branch that cannot be foreseen.
 */
VECTORISED static void expand_task(const struct expand_offsets_args *args, uint64_t begin,
                                   uint64_t end) {
  enum { GROUP = 8 };
  const struct expand_offsets_args own = *args; /* no store can alias a local copy */
  uint64_t last = row_holding(&own.offsets, 0, own.first + end - 1);
  uint64_t i = begin;
  for (uint64_t row = row_holding(&own.offsets, 0, own.first + begin); row < last; row++) {
    uint64_t stop = max_u64(integer_in(&own.offsets, row + 1), own.first + i) - own.first;
    if (stop > end || stop + GROUP > end)
      break;
    uint32_t vertex = own.table ? own.table[row] : own.first_vertex + (uint32_t)row;
    do {
      for (uint32_t k = 0; k < GROUP; k++)
        (own.to + i)[k] = vertex;
      i += GROUP;
    } while (i < stop);
    i = stop;
  }
  expand_offsets_range(&own, i, end);
}

void cpu_expand_offsets(struct device *device, const struct expand_offsets_args *args,
                        uint64_t count) {
  (void)device;
#pragma omp parallel for schedule(dynamic) if (count > TASK)
  for (uint64_t first = 0; first < count; first += TASK)
    expand_task(args, first, min_u64(first + TASK, count));
}
