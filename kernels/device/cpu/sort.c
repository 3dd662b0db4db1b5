/* Radix sort and prefix sum. Each thread takes one part of the array. */
#include <string.h>

#include "base/interrupt.h"
#include "kernels/device/tables.h"

enum { MOST_DIGIT_BITS = 11, ITEMS_PER_PART = 1 << 15 };

static uint64_t parts_for(const struct device *device, uint64_t count) {
  return min_u64(device->processors, count / ITEMS_PER_PART + 1);
}

static void sort_by_digit(struct sort_arrays *arrays, uint64_t count, uint32_t shift, uint32_t bits,
                          uint64_t parts, uint64_t *cursors) {
  const struct sort_arrays old = *arrays;
  uint64_t digits = 1ULL << bits;
  memset(cursors, 0, parts * digits * sizeof *cursors);
#pragma omp parallel for if (parts > 1)
  for (uint64_t part = 0; part < parts; part++) {
    uint64_t end = share_start(count, part + 1, parts);
    for (uint64_t i = share_start(count, part, parts); i < end; i++)
      cursors[part * digits + ((old.keys[i] >> shift) & (digits - 1))]++;
  }

  uint64_t total = 0;
  for (uint64_t digit = 0; digit < digits; digit++) {
    uint64_t digit_start = total;
    for (uint64_t part = 0; part < parts; part++) {
      uint64_t items = cursors[part * digits + digit];
      cursors[part * digits + digit] = total;
      total += items;
    }
    if (total - digit_start == count)
      return; /* all keys share this digit */
  }

#pragma omp parallel for if (parts > 1)
  for (uint64_t part = 0; part < parts; part++) {
    uint64_t end = share_start(count, part + 1, parts);
    for (uint64_t i = share_start(count, part, parts); i < end; i++) {
      uint64_t place = cursors[part * digits + ((old.keys[i] >> shift) & (digits - 1))]++;
      old.spare_keys[place] = old.keys[i];
      if (old.values)
        old.spare_values[place] = old.values[i];
    }
  }
  *arrays = (struct sort_arrays){old.spare_keys, old.keys, old.spare_values, old.values};
}

static spate_status sort(struct device *device, struct sort_arrays *arrays, uint64_t count,
                         uint32_t bits) {
  if (count < 2 || bits == 0)
    return SPATE_OK;
  SCOPED_POOL(scratch);
  uint64_t parts = parts_for(device, count);
  uint32_t digit_bits = (uint32_t)divide_up(bits, divide_up(bits, MOST_DIGIT_BITS));
  uint64_t *cursors;
  TRY(HOST_ARRAY(&scratch, cursors, parts << digit_bits));
  for (uint32_t shift = 0; shift < bits; shift += digit_bits) {
    TRY(interrupt_poll());
    sort_by_digit(arrays, count, shift, min_u32(digit_bits, bits - shift), parts, cursors);
  }
  return SPATE_OK;
}

static void scan_part(uint64_t *values, uint64_t begin, uint64_t end, uint64_t total) {
  for (uint64_t i = begin; i < end; i++) {
    uint64_t value = values[i];
    values[i] = total;
    total += value;
  }
}

static spate_status scan(struct device *device, uint64_t *values, uint64_t count) {
  SCOPED_POOL(scratch);
  uint64_t parts = parts_for(device, count);
  uint64_t *sums;
  TRY(HOST_ARRAY(&scratch, sums, parts));
#pragma omp parallel for if (parts > 1)
  for (uint64_t part = 0; part < parts - 1; part++) {
    uint64_t sum = 0;
    uint64_t end = share_start(count, part + 1, parts);
    for (uint64_t i = share_start(count, part, parts); i < end; i++)
      sum += values[i];
    sums[part] = sum;
  }
  scan_part(sums, 0, parts, 0);
#pragma omp parallel for if (parts > 1)
  for (uint64_t part = 0; part < parts; part++)
    scan_part(values, share_start(count, part, parts), share_start(count, part + 1, parts),
              sums[part]);
  return SPATE_OK;
}

const struct sort_operations cpu_sort_operations = {.sort = sort, .scan = scan};
