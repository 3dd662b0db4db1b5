#include "partition/graph/bundles.h"

#include "base/bitset.h"
#include "base/hooks.h"

enum { LEAST_MEAN_ARCS = 1 << 10, MOST_MEAN_ARCS = 1 << 15, MOST_ARCS = 1 << 20 };
enum { BUNDLES_PER_THREAD = 256, ARCS_PER_THREAD = 1 << 14 };

struct bundles {
  struct csr csr; /* with a row for each */
  const struct spread *rows;
  uint32_t row_bits;
  uint32_t column_bits; /* with all of them set, a column is out of range */
  struct pool *scratch;
  struct buffer packed;
};

static struct share rows_of(const struct bundles *bundles, uint64_t bundle) {
  uint64_t first = bundle << bundles->row_bits;
  return (struct share){first, min_u64(1ULL << bundles->row_bits, bundles->rows->count - first)};
}

static uint64_t sum_lengths(const uint64_t *lengths, struct share rows) {
  uint64_t sum = 0;
  for (uint64_t row = rows.first; row < rows.first + rows.count; row++)
    sum += lengths[row];
  return sum;
}

static uint32_t choose_row_bits(const struct csr *csr, uint32_t column_bits) {
  uint64_t arcs = sum_lengths(csr_lengths(csr), (struct share){0, csr->rows.count});
  uint64_t wanted = min_u64(arcs / BUNDLES_PER_THREAD / csr->device->processors, MOST_MEAN_ARCS);
  uint32_t bits = bit_width(wanted * csr->rows.count / (arcs + 1) / 2);
  bits = min_u32(hook_or(hooks.bundle_bits, bits), 32 - column_bits);
  bool pays = arcs / ((csr->rows.count >> bits) + 1) >= LEAST_MEAN_ARCS;
  return pays || hooks.bundle_bits != NO_HOOK ? bits : 0;
}

/* Gives the longest, which one thread must sort. */
static uint64_t measure_bundles(const struct bundles *bundles, const uint64_t *lengths) {
  uint64_t longest = 0;
#pragma omp parallel for reduction(max : longest)
  for (uint64_t bundle = 0; bundle < bundles->csr.rows.count; bundle++) {
    csr_lengths(&bundles->csr)[bundle] = sum_lengths(lengths, rows_of(bundles, bundle));
    longest = max_u64(longest, csr_lengths(&bundles->csr)[bundle]);
  }
  return longest;
}

static spate_status drop_in_bundles(void *user, const struct message *arcs) {
  struct bundles *bundles = user;
  TRY(buffer_reserve(&bundles->packed, bundles->csr.device, bundles->scratch,
                     2 * arcs->count * sizeof(uint32_t), false));
  uint32_t *keys = bundles->packed.memory;
  uint32_t *columns = keys + arcs->count;
  const struct spread rows = *bundles->rows;
  const uint32_t row_bits = bundles->row_bits;
  const uint32_t column_bits = bundles->column_bits;
  struct message packed = *arcs;
#pragma omp parallel for simd firstprivate(packed) if (parallel : arcs->count > ARCS_PER_THREAD)
  for (uint64_t i = 0; i < arcs->count; i++) {
    uint32_t row = *word_at(packed.keys, i) - (uint32_t)rows.first;
    keys[i] = row < (uint32_t)rows.count ? row >> row_bits : NO_ITEM;
    columns[i] = (row & ((1U << row_bits) - 1)) << column_bits |
                 min_u32(*word_at(packed.values[ARC_COLUMN], i), (1U << column_bits) - 1);
  }
  packed.keys = plain_words(keys);
  packed.values[ARC_COLUMN] = plain_words(columns);
  return csr_drop(&bundles->csr, &packed);
}

/* Sets the rows' ends, and leaves the bare columns. */
static struct row_counts take_apart(const struct bundles *bundles, uint64_t bundle,
                                    const struct csr *csr) {
  const uint32_t bits = bundles->column_bits;
  const struct share rows = rows_of(bundles, bundle);
  const uint32_t diagonal = (uint32_t)(csr->rows.first + rows.first);
  const uint32_t bound = (uint32_t)csr->columns;
  const uint64_t begin = bundles->csr.arcs.offsets[bundle];
  const uint64_t end = bundles->csr.arcs.offsets[bundle + 1];
  uint32_t *columns = bundles->csr.arcs.columns;
  uint64_t *ends = memset(csr_lengths(csr) + rows.first, 0, rows.count * sizeof *ends);
  for (uint64_t arc = begin; arc < end; arc++)
    ends[columns[arc] >> bits] = arc + 1;
  for (uint64_t row = 0, before = begin; row < rows.count; row++)
    before = ends[row] = max_u64(ends[row], before);
  uint32_t loops = 0;
  uint32_t strays = 0;
  for (uint64_t arc = begin; arc < end; arc++) {
    uint32_t row = diagonal + (columns[arc] >> bits);
    columns[arc] &= (1U << bits) - 1;
    loops += columns[arc] == row;
    strays |= columns[arc] >= bound;
  }
  return (struct row_counts){end - begin, loops, strays};
}

static spate_status take_all_apart(const struct bundles *bundles, struct csr *csr) {
  uint64_t loops = 0;
  uint64_t strays = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : loops, strays)
  for (uint64_t bundle = 0; bundle < bundles->csr.rows.count; bundle++) {
    struct row_counts counts = take_apart(bundles, bundle, csr);
    loops += counts.loops;
    strays += counts.strays;
  }
  struct csr built = bundles->csr;
  pool_free(csr->pool, built.arcs.offsets);
  built.rows = csr->rows;
  built.columns = csr->columns;
  built.arcs.offsets = csr->arcs.offsets;
  built.loops = loops;
  *csr = built;
  return strays ? csr_fail_as_changed(csr) : SPATE_OK;
}

spate_status csr_build_in_bundles(spate_context *context, const struct csr_input *input,
                                  struct csr *csr) {
  SCOPED_POOL(scratch);
  struct bundles bundles = {*csr, &csr->rows, .column_bits = bit_width(csr->columns),
                            .scratch = &scratch};
  bundles.row_bits = csr->device->is_gpu ? 0 : choose_row_bits(csr, bundles.column_bits);
  if (bundles.row_bits == 0)
    return csr_build(context, input, csr);
  uint64_t count = divide_up(csr->rows.count, 1ULL << bundles.row_bits);
  bundles.csr.rows = (struct spread){.total = count, .count = count, .ranks = 1};
  bundles.csr.columns = min_u64(1ULL << (bundles.row_bits + bundles.column_bits), UINT32_MAX);
  TRY(csr_allocate_lengths(&bundles.csr));
  if (measure_bundles(&bundles, csr_lengths(csr)) > MOST_ARCS)
    return csr_build(context, input, csr);
  uint64_t doubled_loops;
  TRY(csr_open(&bundles.csr));
  TRY(csr_sweep(context, input, csr, drop_in_bundles, &bundles, &doubled_loops));
  pool_release(&scratch);
  TRY(csr_close(&bundles.csr));
  bundles.csr.repeats -= doubled_loops;
  return take_all_apart(&bundles, csr);
}
