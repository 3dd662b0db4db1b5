#include "partition/graph/bundles.h"

#include "base/bitset.h"
#include "base/hooks.h"
#include "base/vectorised.h"

enum { LEAST_MEAN_ARCS = 1 << 10, MOST_MEAN_ARCS = 1 << 15, BUNDLES_PER_THREAD = 256 };
enum { ENTRIES_PER_TASK = 1 << 13 };

/* An entry that is no edge stays none. Gives the count of loops. */
VECTORISED static uint32_t pack(struct bundles bundles, uint32_t *rows, uint32_t *columns,
                                uint64_t count) {
  uint32_t loops = 0;
  for (uint64_t i = 0; columns && i < count; i++) {
    loops += (columns[i] == rows[i]) & (rows[i] != NO_VERTEX);
    columns[i] |= (rows[i] & ((1U << bundles.row_bits) - 1)) << bundles.column_bits;
  }
  for (uint64_t i = 0; i < count; i++)
    rows[i] = rows[i] == NO_VERTEX ? NO_VERTEX : rows[i] >> bundles.row_bits;
  return loops;
}

/* Fills a part of the batch's second half with the reverses of that part of its first. */
VECTORISED static void mirror(struct edge_batch batch, uint64_t first, uint64_t count) {
  uint64_t half = batch.count / 2;
  for (uint64_t i = first; i < first + count; i++) {
    uint32_t source = batch.sources[i];
    uint32_t target = batch.targets[i];
    batch.sources[half + i] = source == NO_VERTEX ? NO_VERTEX : target;
    batch.targets[half + i] = source;
  }
  batch.sources = batch.targets = NULL;
  copy_entries(&batch, half + first, &batch, first, count);
}

/* Rounds are of even length, so an edge's two arcs come in the same. */
static spate_status read_bundled(void *state, uint64_t first, const struct edge_batch *batch) {
  struct bundles *bundles = state;
  bool mirrors = bundles->input->symmetry == EDGES_MIRRORED;
  struct edge_batch entries = *batch;
  entries.count >>= mirrors;
  TRY(bundles->input->read(bundles->input->state, first >> mirrors, &entries));
  uint64_t loops = first ? bundles->doubled_loops : 0;
#pragma omp parallel for schedule(static) reduction(+ : loops) if (entries.count > ENTRIES_PER_TASK)
  for (uint64_t done = 0; done < entries.count; done += ENTRIES_PER_TASK) {
    uint64_t count = min_u64(ENTRIES_PER_TASK, entries.count - done);
    if (mirrors) {
      mirror(*batch, done, count);
      loops += pack(*bundles, batch->sources + entries.count + done,
                    batch->targets + entries.count + done, count);
    }
    pack(*bundles, batch->sources + done, batch->targets ? batch->targets + done : NULL, count);
  }
  bundles->doubled_loops = loops;
  return SPATE_OK;
}

/* `sums` are the arcs and the threads of all ranks. */
static uint32_t choose_row_bits(uint64_t rows, const uint64_t sums[2], uint32_t spare_bits) {
  uint64_t wanted = min_u64(sums[0] / sums[1] / BUNDLES_PER_THREAD, MOST_MEAN_ARCS);
  uint32_t bits = bit_width(wanted * rows / (sums[0] + 1) / 2);
  bits = min_u32(hook_or(hooks.bundle_bits, bits), spare_bits);
  bool pays = sums[0] / ((rows >> bits) + 1) >= LEAST_MEAN_ARCS;
  return pays || hooks.bundle_bits != NO_HOOK ? bits : 0;
}

spate_status bundles_open(struct bundles *bundles, spate_context *context,
                          const struct edge_source *input) {
  bool mirrors = input->symmetry == EDGES_MIRRORED;
  *bundles =
      (struct bundles){*input, .input = input, .column_bits = bit_width(input->vertex_count)};
  /* A claim of symmetry is checked on the real ends, and weights are drawn from them. */
  if (context->device.is_gpu || input->symmetry == EDGES_SYMMETRIC ||
      input->drawn.law != WEIGHTS_OF_INPUT)
    return SPATE_OK;
  uint64_t sums[] = {input->local_count << mirrors, context->device.processors};
  TRY(team_reduce(&context->team, sums, COUNT_OF(sums), MPI_UINT64_T, MPI_SUM));
  bundles->row_bits = choose_row_bits(input->vertex_count, sums, 32 - bundles->column_bits);
  bundles->columns = min_u64(1ULL << (bundles->row_bits + bundles->column_bits), UINT32_MAX);
  struct edge_source *arcs = &bundles->arcs;
  arcs->vertex_count = (uint32_t)divide_up(input->vertex_count, 1ULL << bundles->row_bits);
  arcs->local_count <<= mirrors;
  arcs->symmetry = EDGES_DIRECTED;
  arcs->reads_sources_alone &= !mirrors;
  arcs->read = read_bundled;
  arcs->upload = NULL;
  arcs->state = bundles;
  arcs->rows = NULL;
  return SPATE_OK;
}

/* Sets the ends of a bundle's rows, which start as zeros, and leaves the bare columns. Gives the
 * count of loops. */
VECTORISED static uint32_t take_apart(uint32_t column_bits, struct share rows, struct share arcs,
                                      uint32_t *columns, uint64_t *ends) {
  uint32_t loops = 0;
  for (uint64_t arc = arcs.first; arc < arcs.first + arcs.count; arc++)
    ends[columns[arc] >> column_bits] = arc + 1;
  for (uint64_t row = 0, before = arcs.first; row < rows.count; row++)
    before = ends[row] = max_u64(ends[row], before);
  for (uint64_t arc = arcs.first; arc < arcs.first + arcs.count; arc++) {
    uint32_t vertex = (uint32_t)rows.first + (columns[arc] >> column_bits);
    columns[arc] &= (1U << column_bits) - 1;
    loops += columns[arc] == vertex;
  }
  return loops;
}

spate_status bundles_take_apart(const struct bundles *bundles, struct csr *csr) {
  const uint64_t vertices = bundles->input->vertex_count;
  const uint64_t size = 1ULL << bundles->row_bits;
  const struct spread bundled = csr->rows;
  uint64_t *starts = csr->arcs.offsets;
  uint64_t first = min_u64(bundled.first * size, vertices);
  uint64_t end = min_u64((bundled.first + bundled.count) * size, vertices);
  uint64_t loops = 0;
  csr->rows = (struct spread){vertices, first, end - first, bundled.ranks};
  csr->columns = vertices;
  TRY(csr_allocate_lengths(csr));
#pragma omp parallel for schedule(dynamic) reduction(+ : loops)
  for (uint64_t i = 0; i < bundled.count; i++)
    loops += take_apart(bundles->column_bits,
                        (struct share){first + i * size, min_u64(size, end - first - i * size)},
                        (struct share){starts[i], starts[i + 1] - starts[i]}, csr->arcs.columns,
                        csr_lengths(csr) + i * size);
  pool_free(csr->pool, starts);
  csr->loops = loops;
  csr->repeats -= bundles->doubled_loops;
  return SPATE_OK;
}
