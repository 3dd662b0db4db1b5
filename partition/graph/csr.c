#include "partition/graph/csr.h"

#include "base/bitset.h"
#include "base/hooks.h"
#include "kernels/shard/heavier.h"
#include "kernels/shard/kind_lists.h"
#include "partition/graph/outbox.h"
#include "partition/ranks/device_arrays.h"

enum { LEAST_PASS_ARCS = 1 << 20, MOST_PASS_ARCS = 1 << 27, PASSES = 16, KEY_BYTES = 16 };

/* A processor sorts keys best within its caches. By rows, a pass need only be short enough for an
 * interrupt to be noticed. */
enum { PASS_ARCS_PER_THREAD = 1 << 16, ROW_PASS_ARCS_PER_THREAD = 1 << 22 };

static uint64_t pass_arcs(uint64_t round_bytes, uint64_t arcs) {
  uint64_t least = max_u64(min_u64(LEAST_PASS_ARCS, round_bytes / KEY_BYTES), 1024);
  return min_u64(arcs, min_u64(max_u64(arcs / PASSES, least), MOST_PASS_ARCS));
}

uint64_t csr_sort_bytes(uint64_t round_bytes, uint64_t arcs, uint64_t longest_row,
                        bool has_payloads) {
  uint64_t library_bytes = 1; /* the sort's own, for each key */
  return max_u64(pass_arcs(round_bytes, arcs), longest_row) *
         (((uint64_t)KEY_BYTES << has_payloads) + library_bytes);
}

static spate_status fail_as_changed(const struct csr *csr) {
  return FAIL(SPATE_ERROR_INPUT, "%s changed while it was being read", csr->name);
}

/* Gives the per-arc arrays room for `arcs.count`, keeping what they hold. */
static spate_status size_arcs(struct csr *csr) {
  struct arc_arrays *arcs = &csr->arcs;
  if (csr->by_weight)
    TRY(device_allocate_rows(csr->device, csr->pool, (void *)&arcs->weighted,
                             arcs->count + COLUMN_PADDING, sizeof *arcs->weighted, true,
                             "the graph's weights"));
  uint32_t **arrays[] = {csr->by_weight ? NULL : &arcs->columns,
                         csr->has_kinds ? &arcs->kinds : NULL,
                         csr->has_weights ? &arcs->weights.upper : NULL,
                         csr->has_wide_weights ? &arcs->weights.lower : NULL};
  for (size_t i = 0; i < COUNT_OF(arrays); i++) {
    if (!arrays[i])
      continue;
    uint32_t *old = *arrays[i];
    TRY(device_allocate_rows(csr->device, csr->pool, (void *)arrays[i],
                             arcs->count + COLUMN_PADDING, sizeof *old, csr->by_weight,
                             "the graph's arcs"));
    if (old)
      device_copy(csr->device, *arrays[i], old, arcs->count * sizeof *old);
    pool_free(csr->pool, old);
  }
  return SPATE_OK;
}

static spate_status checksum_offsets(const struct csr *csr, const uint64_t *offsets,
                                     uint64_t *signature) {
  SCOPED_POOL(scratch);
  uint64_t *slots;
  TRY(DEVICE_ZEROS(csr->device, &scratch, slots, SUM_SLOTS));
  FOR_EACH(csr->device, sign_offsets, divide_up(csr->rows.count, ENTRIES_PER_RUN),
           .offsets = offsets, .count = csr->rows.count, .signature = slots);
  return device_read_sum(csr->device, slots, signature);
}

spate_status csr_allocate_lengths(struct csr *csr) {
  return DEVICE_ZEROS(csr->device, csr->pool, csr->arcs.offsets, csr->rows.count + 2);
}

/* Each row's cursor starts where the row does, one place after its offset. It ends where the next
 * row starts, and so becomes that one's offset. */
spate_status csr_open(struct csr *csr) {
  uint64_t *cursors = csr_lengths(csr);
  TRY(device_scan(csr->device, cursors, csr->rows.count, &csr->arcs.count));
  TRY(checksum_offsets(csr, cursors + 1, &csr->signature));
  uint64_t words =
      1U + csr->has_kinds + (csr->has_weights || csr->by_weight) + csr->has_wide_weights;
  TRY(spill_check_room(csr->device,
                       (csr->arcs.count * words * sizeof(uint32_t)) << csr->will_be_transposed,
                       csr->by_weight ? "the graph's weights" : "the graph's arcs"));
  return size_arcs(csr);
}

spate_status csr_count(void *user, const struct message *arcs) {
  const struct csr *csr = user;
  FOR_EACH(csr->device, count_keys, divide_up(arcs->count, ENTRIES_PER_RUN),
           .keyed = {csr->rows, *arcs, csr_lengths(csr)});
  return SPATE_OK;
}

spate_status csr_drop(void *user, const struct message *arcs) {
  struct csr *csr = user;
  const void *rows = csr->by_weight ? (void *)csr->arcs.weighted : csr->arcs.columns;
  if (spilled_share(csr->device, rows) > 0)
    return outbox_add(csr, arcs);
  FOR_EACH(csr->device, drop_arcs, divide_up(arcs->count, ENTRIES_PER_RUN),
           .keyed = {csr->rows, *arcs, csr_lengths(csr)}, .arcs = csr->arcs);
  return SPATE_OK;
}

struct sorter {
  struct pool *scratch;
  struct sort_arrays arrays;
  weight_bits *wide;
  uint64_t capacity;
  bool is_by_rows;  /* by cpu_sort_rows, with `arrays.keys` alone */
  uint64_t *strays; /* sums on the device, which the counts leave out */
  uint64_t *loops;
  struct row_counts counts;
};

static spate_status reserve_keys(const struct csr *csr, struct sorter *sorter, uint64_t count) {
  struct sort_arrays *arrays = &sorter->arrays;
  uint64_t **each[] = {&arrays->keys, &arrays->spare_keys, &arrays->values, &arrays->spare_values};
  bool has_payloads = csr->has_kinds || csr->has_weights || csr->by_weight;
  size_t used = has_payloads ? 4 : 2;
  size_t joined = sorter->is_by_rows ? used : 1;
  for (size_t i = 0; count > sorter->capacity && i < used / joined; i++) {
    pool_free(sorter->scratch, *each[i]);
    TRY(device_allocate(csr->device, sorter->scratch, (void *)each[i], count,
                        joined * sizeof(uint64_t), false, "sorting arcs"));
  }
  if (count > sorter->capacity && csr->has_wide_weights && !sorter->is_by_rows) {
    pool_free(sorter->scratch, sorter->wide);
    TRY(DEVICE_ARRAY(csr->device, sorter->scratch, sorter->wide, count));
  }
  sorter->capacity = max_u64(sorter->capacity, count);
  return SPATE_OK;
}

static spate_status order_by_weight(const struct csr *csr, struct sorter *sorter,
                                    struct pass_keys keys) {
  struct device *device = csr->device;
  struct sort_arrays *arrays = &sorter->arrays;
  struct pass pass = keys.pass;
  TRY(device->sort->sort(device, arrays, pass.arcs, keys.column_bits));
  for (int by_lower = csr->has_wide_weights; by_lower >= 0; by_lower--) {
    keys.keys = arrays->keys;
    keys.payloads = arrays->values;
    FOR_EACH(device, key_by_weight, pass.arcs, .sorted = keys, .by_lower = by_lower);
    keys.column_bits = 32;
    TRY(device->sort->sort(device, arrays, pass.arcs,
                           by_lower ? 32 : MAGNITUDE_BITS + bit_width(pass.rows - 1)));
  }
  keys.payloads = arrays->values;
  FOR_EACH(device, write_weighted, pass.arcs, .sorted = keys);
  sorter->counts.kept += pass.arcs;
  return SPATE_OK;
}

static spate_status keep_heavier(struct csr *csr, const struct pass_keys *sorted,
                                 uint64_t repeats) {
  SCOPED_POOL(scratch);
  struct find_heavier_args args = {.sorted = *sorted};
  uint64_t count;
  TRY(DEVICE_ARRAY(csr->device, &scratch, args.found, repeats));
  TRY(DEVICE_ZEROS(csr->device, &scratch, args.count, 1));
  TWIN(csr->device, find_heavier)(csr->device, &args, sorted->pass.arcs);
  TRY(device_read_u64(csr->device, args.count, &count));
  TRY(HOST_RESIZE(csr->pool, csr->heavier, csr->heavier_count + count));
  csr->heavier_count += count;
  return device_download(csr->device, csr->heavier + csr->heavier_count - count, args.found,
                         count * sizeof *args.found);
}

static uint32_t column_bits_of(const struct csr *csr) {
  return bit_width(csr->columns ? csr->columns - 1 : 0);
}

/* Adds the items of a device array to a host array of the csr's, which has `listed` of them. */
static spate_status append_listed(struct csr *csr, void *pointer, const void *items, uint64_t count,
                                  size_t size) {
  char *array;
  TRY(pool_resize(csr->pool, pointer, csr->listed + count, size, "lists of kinds"));
  memcpy((void *)&array, pointer, sizeof array);
  return device_download(csr->device, array + csr->listed * size, items, count * size);
}

static spate_status sort_and_list_kinds(struct csr *csr, struct sort_arrays *arrays,
                                        struct pass_keys keys, uint32_t key_bits) {
  SCOPED_POOL(scratch);
  struct device *device = csr->device;
  uint64_t arcs = keys.pass.arcs;
  uint64_t count;
  FOR_EACH(device, key_by_kind, arcs, .of = {keys, csr->kind_bits});
  TRY(device->sort->sort(device, arrays, arcs, key_bits + csr->kind_bits));
  keys.keys = arrays->keys;
  keys.payloads = arrays->values;
  struct write_lists_args args = {{keys, csr->kind_bits, arrays->spare_values},
                                  (uint32_t)csr->listed,
                                  .arc_keys = arrays->spare_keys};
  FOR_EACH(device, mark_listed, arcs + 1, .of = args.of);
  TRY(device_scan(device, args.of.places, arcs, &count));
  if (csr->listed + count > MORE_KINDS)
    return FAIL(SPATE_ERROR_INPUT,
                "%s has over 2^31 parallel edges of different kinds on one rank; use more ranks",
                csr->name);
  TRY(DEVICE_ARRAY(device, &scratch, args.lists, count));
  if (csr->has_weights)
    TRY(DEVICE_ARRAY(device, &scratch, args.weights, count));
  TWIN(device, write_lists)(device, &args, arcs);
  arrays->spare_keys = arrays->keys;
  arrays->keys = args.arc_keys;
  TRY(append_listed(csr, (void *)&csr->kind_lists, args.lists, count, sizeof *args.lists));
  if (csr->has_weights)
    TRY(append_listed(csr, (void *)&csr->listed_weights, args.weights, count, sizeof(double)));
  csr->listed += count;
  return SPATE_OK;
}

static spate_status sort_pass(struct csr *csr, struct sorter *sorter, struct pass pass) {
  struct device *device = csr->device;
  struct sort_arrays *arrays = &sorter->arrays;
  TRY(reserve_keys(csr, sorter, pass.arcs + 1));
  if (sorter->is_by_rows)
    return cpu_sort_rows(&(struct sort_rows_args){.pass = pass,
                                                  .arcs = csr->arcs,
                                                  .columns = csr->columns,
                                                  .diagonal = csr->rows.first,
                                                  .scratch = (uint32_t *)arrays->keys},
                         &sorter->counts);
  struct pass_keys keys = {pass,         csr->arcs,      column_bits_of(csr),
                           arrays->keys, arrays->values, sorter->wide};
  FOR_EACH(device, make_keys, divide_up(pass.arcs, ENTRIES_PER_RUN), .made = keys,
           .columns = (uint32_t)csr->columns, .strays = sorter->strays);
  if (csr->by_weight)
    return order_by_weight(csr, sorter, keys);
  uint32_t key_bits = keys.column_bits + bit_width(pass.rows - 1);
  TRY(csr->kind_bits ? sort_and_list_kinds(csr, arrays, keys, key_bits)
                     : device->sort->sort(device, arrays, pass.arcs, key_bits));
  keys.keys = arrays->keys;
  keys.payloads = arrays->values;
  keys.places = arrays->spare_keys;
  keys.kept_before = sorter->counts.kept;
  FOR_EACH(device, mark_distinct, pass.arcs + 1, .sorted = keys);
  TRY(device->sort->scan(device, keys.places, pass.arcs + 1));
  FOR_EACH(device, write_arcs, pass.arcs, .sorted = keys, .diagonal = csr->rows.first,
           .loops = sorter->loops);
  FOR_EACH(device, write_offsets, pass.rows, .sorted = keys);
  uint64_t distinct;
  TRY(device_read_u64(device, keys.places + pass.arcs, &distinct));
  sorter->counts.kept += distinct;
  bool may_lose = csr->has_kinds && !csr->kind_bits && csr->has_weights && distinct < pass.arcs;
  return may_lose ? keep_heavier(csr, &keys, pass.arcs - distinct) : SPATE_OK;
}

static spate_status sort_rows(struct csr *csr, uint64_t *freed_bytes) {
  SCOPED_POOL(scratch);
  struct device *device = csr->device;
  struct sorter sorter = {&scratch};
  struct pass *planned;
  uint64_t most =
      hook_or(hooks.pass_arcs, (uint32_t)pass_arcs(csr->team->round_bytes, csr->arcs.count));
  bool by_rows = hook_or(hooks.sort_by_rows, 1) && !csr->kind_bits &&
                 !(csr->has_weights && (csr->has_kinds || csr->has_wide_weights));
  sorter.is_by_rows = by_rows && !device->is_gpu;
  TRY(reserve_keys(csr, &sorter, most + 1));
  if (!device->is_gpu)
    most = min_u64(most, (uint64_t)device->processors *
                             (sorter.is_by_rows ? ROW_PASS_ARCS_PER_THREAD : PASS_ARCS_PER_THREAD));
  TRY(DEVICE_ZEROS(device, &scratch, sorter.strays, SUM_SLOTS));
  TRY(DEVICE_ZEROS(device, &scratch, sorter.loops, SUM_SLOTS));
  TRY(DEVICE_ARRAY(device, &scratch, planned, 1));
  uint64_t most_rows = 1ULL << min_u32(64 - column_bits_of(csr) - csr->kind_bits, 32);
  struct pass pass;
  for (uint64_t row = 0; row < csr->rows.count; row += pass.rows) {
    FOR_EACH(device, plan_pass, 1, .offsets = csr->arcs.offsets, .first_row = row,
             .rows_left = min_u64(csr->rows.count - row, most_rows), .most_arcs = most,
             .pass = planned);
    TRY(device_download(device, &pass, planned, sizeof pass));
    TRY(sort_pass(csr, &sorter, pass));
    TRY(interrupt_poll());
    team_progress(csr->team, "sorting edges: %d%%",
                  (int)(100 * pass.first_arc / (csr->arcs.count + 1)));
  }
  csr->repeats = csr->arcs.count - sorter.counts.kept;
  csr->arcs.count = sorter.counts.kept;
  *freed_bytes = sorter.capacity * KEY_BYTES;
  device_copy(device, csr->arcs.offsets + csr->rows.count, &sorter.counts.kept,
              sizeof sorter.counts.kept);
  uint64_t strays;
  TRY(device_read_sum(device, sorter.strays, &strays));
  TRY(device_read_sum(device, sorter.loops, &csr->loops));
  csr->loops += sorter.counts.loops;
  return strays || sorter.counts.strays ? fail_as_changed(csr) : SPATE_OK;
}

spate_status csr_close(struct csr *csr) {
  uint64_t signature;
  uint64_t freed_bytes = 0;
  TRY(outbox_close(csr));
  TRY(checksum_offsets(csr, csr_lengths(csr), &signature));
  if (signature != csr->signature)
    return fail_as_changed(csr);
  TRY(sort_rows(csr, &freed_bytes));
  bool has_room = csr->trims || csr->arcs.count * sizeof *csr->arcs.columns <= freed_bytes;
  return has_room && csr->repeats > csr->arcs.count / 4 ? size_arcs(csr) : SPATE_OK;
}

spate_status csr_adopt_rows(const struct csr *csr, struct rows *rows) {
  rows->ids = csr->arcs.columns;
  *(rows->kind_lists ? &rows->kind_numbers : &rows->kinds) = csr->arcs.kinds;
  if (hook_or(hooks.wide_offsets, 0) || csr->arcs.count > UINT32_MAX) {
    rows->wide_offsets = csr->arcs.offsets;
    return SPATE_OK;
  }
  uint32_t *narrow;
  TRY(DEVICE_ARRAY(csr->device, csr->pool, narrow, csr->rows.count + 1));
  FOR_EACH(csr->device, narrow_offsets, csr->rows.count + 1, .wide = csr->arcs.offsets,
           .narrow = narrow);
  pool_free(csr->pool, csr->arcs.offsets);
  rows->narrow_offsets = narrow;
  return SPATE_OK;
}

spate_status csr_check_symmetry(const struct csr *csr, const uint64_t *slots, const char *quality) {
  uint64_t asymmetry;
  TRY(device_read_sum(csr->device, slots, &asymmetry));
  /* In halves, as MPI does not promise that a sum wraps round. */
  uint64_t halves[] = {asymmetry & UINT32_MAX, asymmetry >> 32};
  TRY(team_reduce(csr->team, halves, 2, MPI_UINT64_T, MPI_SUM));
  if (halves[0] + (halves[1] << 32) != 0)
    return FAIL(SPATE_ERROR_INPUT,
                "%s: marked symmetric, but some arc has no reverse of the same %s", csr->name,
                quality);
  return SPATE_OK;
}

static spate_status send_arcs(struct router *router, const struct csr_input *input,
                              const struct edge_batch *batch, struct csr *csr) {
  const uint32_t *ends[] = {batch->sources, batch->targets};
  for (int end = 0; input->id_of && end < 2; end++)
    TRY(spread_look_up(router, input->slabs, input->id_of, ends[end], batch->count, ends[end]));
  for (int end = input->form == ROW_IS_TARGET; end <= (input->form != ROW_IS_SOURCE); end++) {
    struct message arcs = {batch->count,
                           plain_words(ends[end]),
                           {[ARC_COLUMN] = plain_words(ends[!end]),
                            [ARC_KINDS] = plain_words(batch->kinds),
                            [ARC_UPPER] = plain_words(batch->weights.upper),
                            [ARC_LOWER] = plain_words(batch->weights.lower)}};
    TRY(spread_send(router, &csr->rows, arcs, csr_drop, csr));
  }
  return SPATE_OK;
}

/* Gives how many loops were dropped in twice. */
static spate_status sweep(spate_context *context, const struct csr_input *input, struct csr *csr,
                          uint64_t *doubled_loops) {
  SCOPED_POOL(scratch);
  struct edge_reader reader;
  uint64_t *sum;
  bool claims_symmetry = input->source->symmetry == EDGES_SYMMETRIC;
  TRY(edge_reader_open(&reader, &scratch, context, input->source,
                       csr->has_weights ? READ_WEIGHTS : 0));
  TRY(DEVICE_ZEROS(csr->device, &scratch, sum, SUM_SLOTS));
  for (uint64_t round = 0; round < reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&reader, round, &batch));
    if (claims_symmetry || input->form == ROW_IS_EITHER)
      FOR_EACH(csr->device, checksum_entries, divide_up(batch.count, ENTRIES_PER_RUN),
               .batch = batch, .loops = claims_symmetry ? NULL : sum,
               .asymmetry = claims_symmetry ? sum : NULL);
    TRY(send_arcs(&reader.router, input, &batch, csr));
    edge_reader_report(&reader, round, "placing edges");
  }
  *doubled_loops = 0;
  return claims_symmetry ? csr_check_symmetry(csr, sum, "kind")
                         : device_read_sum(csr->device, sum, doubled_loops);
}

spate_status csr_build(spate_context *context, const struct csr_input *input, struct csr *csr) {
  uint64_t doubled_loops;
  TRY(csr_open(csr));
  TRY(sweep(context, input, csr, &doubled_loops));
  TRY(csr_close(csr));
  /* They were read here but may have gone elsewhere, so only the sum over the ranks is right. */
  csr->repeats -= doubled_loops;
  return SPATE_OK;
}
