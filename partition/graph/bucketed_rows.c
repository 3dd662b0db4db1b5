#include "partition/graph/bucketed_rows.h"

#include <omp.h>

#include "base/bitset.h"

enum { BUCKET_BITS = 10, MOST_ROW_BITS = 16, DIGIT_BITS = 11, PREFETCH_ARCS = 32 };

/* Sorting a bucket takes 16 bytes an arc in each thread. */
enum { ARCS_PER_SCRATCH_ARC = 4, ANY_BUCKET_ARCS = 1 << 16 };

struct buckets {
  struct edge_reader reader;
  struct pool *scratch;
  bool mirrors;
  uint32_t row_bits; /* within a bucket */
  uint32_t column_bits;
  uint64_t count;
  uint64_t *starts; /* per bucket and past the last, over all ranks */
  uint32_t *owners;
  uint64_t first; /* this rank's buckets */
  uint64_t end;
  uint64_t largest;
  uint64_t *cursors; /* per bucket: where its arcs end on this rank */
  uint16_t *rows;
  uint32_t *columns;
};

/* Runs the statement for each arc of a batch, with `row` and `column` set. */
#define FOR_ARCS(buckets, batch, statement)                                                        \
  for (uint64_t i_ = 0, ways_ = 1 + (buckets).mirrors; i_ < (batch).count; i_++) {                 \
    uint32_t ends_[] = {(batch).sources[i_], (batch).targets[i_]};                                 \
    if (ends_[0] == NO_VERTEX)                                                                     \
      continue;                                                                                    \
    for (uint64_t way_ = 0; way_ < (ends_[0] == ends_[1] ? 1 : ways_); way_++) {                   \
      uint32_t row = way_ ? ends_[1] : ends_[0];                                                   \
      uint32_t column = row ^ ends_[0] ^ ends_[1];                                                 \
      statement;                                                                                   \
    }                                                                                              \
  }

static spate_status count_arcs(struct buckets *buckets) {
  TRY(HOST_ARRAY(buckets->scratch, buckets->starts, buckets->count + 1));
  const struct buckets own = *buckets;
  for (uint64_t round = 0; round < own.reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&buckets->reader, round, &batch));
    FOR_ARCS(own, batch, ((void)column, own.starts[row >> own.row_bits]++));
  }
  TRY(team_reduce(own.reader.team, own.starts, own.count, MPI_UINT64_T, MPI_SUM));
  return own.reader.device->sort->scan(own.reader.device, own.starts, own.count + 1);
}

static spate_status share_buckets(struct buckets *buckets) {
  const struct team *team = buckets->reader.team;
  uint64_t share = buckets->starts[buckets->count] / (uint64_t)team->size + 1;
  TRY(HOST_ARRAY(buckets->scratch, buckets->owners, buckets->count));
  TRY(HOST_ARRAY(buckets->scratch, buckets->cursors, buckets->count));
  for (uint64_t bucket = 0; bucket < buckets->count; bucket++) {
    uint32_t owner = buckets->owners[bucket] = (uint32_t)(buckets->starts[bucket] / share);
    buckets->first += owner < (uint32_t)team->rank;
    buckets->end += owner <= (uint32_t)team->rank;
    buckets->largest =
        max_u64(buckets->largest, buckets->starts[bucket + 1] - buckets->starts[bucket]);
  }
  for (uint64_t bucket = buckets->first; bucket < buckets->end; bucket++)
    buckets->cursors[bucket] = buckets->starts[bucket] - buckets->starts[buckets->first];
  return SPATE_OK;
}

static inline void drop_arc(const struct buckets *buckets, uint32_t row, uint32_t column) {
  uint64_t place = buckets->cursors[row >> buckets->row_bits]++;
  buckets->rows[place] = (uint16_t)(row & ((1U << buckets->row_bits) - 1));
  buckets->columns[place] = column;
  /* There are more streams than the processor follows by itself. */
  __builtin_prefetch(&buckets->rows[place + PREFETCH_ARCS], 1);
  __builtin_prefetch(&buckets->columns[place + PREFETCH_ARCS / 2], 1);
}

static spate_status send_arcs(const struct buckets *buckets, struct edge_batch batch,
                              uint64_t *outgoing) {
  SCOPED_POOL(scratch);
  const struct buckets own = *buckets;
  uint64_t ranks = (uint64_t)own.reader.team->size;
  uint64_t *counts;
  uint64_t *places;
  TRY(HOST_ARRAY(&scratch, counts, ranks));
  TRY(HOST_ARRAY(&scratch, places, ranks));
  FOR_ARCS(own, batch, ((void)column, counts[own.owners[row >> own.row_bits]]++));
  for (uint64_t rank = 1; rank < ranks; rank++)
    places[rank] = places[rank - 1] + counts[rank - 1];
  FOR_ARCS(own, batch,
           outgoing[places[own.owners[row >> own.row_bits]]++] = (uint64_t)row << 32 | column);
  uint64_t *arcs;
  uint64_t count;
  TRY(team_route(own.reader.team, outgoing, sizeof *outgoing, counts, &scratch, (void **)&arcs,
                 &count));
  for (uint64_t i = 0; i < count; i++)
    drop_arc(&own, (uint32_t)(arcs[i] >> 32), (uint32_t)arcs[i]);
  return SPATE_OK;
}

static spate_status fill_buckets(struct buckets *buckets) {
  const struct buckets own = *buckets;
  uint64_t *outgoing = NULL;
  if (own.reader.team->size > 1)
    TRY(HOST_ARRAY(own.scratch, outgoing, 2 * own.reader.loaded.count));
  for (uint64_t round = 0; round < own.reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&buckets->reader, round, &batch));
    if (outgoing)
      TRY(send_arcs(&own, batch, outgoing));
    else
      FOR_ARCS(own, batch, drop_arc(&own, row, column));
    team_progress(own.reader.team, "sorting edges: %d%%", (int)(100 * round / own.reader.rounds));
  }
  return SPATE_OK;
}

/* Gives the one of the two arrays in which the keys end up. */
static const uint64_t *sort_keys(uint64_t *keys, uint64_t *spare, uint64_t count, uint32_t bits) {
  uint32_t digits = (uint32_t)divide_up(max_u32(bits, 1), DIGIT_BITS);
  uint32_t width = (uint32_t)divide_up(bits, digits);
  uint64_t mask = (1U << width) - 1;
  for (uint32_t shift = 0; shift < bits; shift += width) {
    uint32_t places[1 << DIGIT_BITS];
    memset(places, 0, (mask + 1) * sizeof *places);
    for (uint64_t i = 0; i < count; i++)
      places[keys[i] >> shift & mask]++;
    for (uint32_t digit = 0, total = 0; digit <= mask; digit++) {
      total += places[digit];
      places[digit] = total - places[digit];
    }
    for (uint64_t i = 0; i < count; i++)
      spare[places[keys[i] >> shift & mask]++] = keys[i];
    uint64_t *sorted = spare;
    spare = keys;
    keys = sorted;
  }
  return keys;
}

/* Leaves the bucket's distinct columns at its start, and its rows' lengths in `lengths`. Gives its
 * count of loops. */
static uint64_t sort_bucket(struct buckets own, uint64_t bucket, uint64_t *keys,
                            uint64_t *lengths) {
  uint64_t start = own.starts[bucket] - own.starts[own.first];
  uint64_t count = own.cursors[bucket] - start;
  if (count == 0)
    return 0;
  for (uint64_t i = 0; i < count; i++)
    keys[i] = (uint64_t)own.rows[start + i] << own.column_bits | own.columns[start + i];
  const uint64_t *sorted = sort_keys(keys, keys + count, count, own.row_bits + own.column_bits);
  uint64_t end = start;
  uint64_t loops = 0;
  for (uint64_t i = 0; i < count; i++) {
    if (i > 0 && sorted[i] == sorted[i - 1])
      continue;
    uint64_t row = sorted[i] >> own.column_bits;
    uint64_t column = sorted[i] - (row << own.column_bits);
    own.columns[end++] = (uint32_t)column;
    lengths[row]++;
    loops += (bucket << own.row_bits) + row == column;
  }
  own.cursors[bucket] = end;
  return loops;
}

static spate_status sort_buckets(const struct buckets *buckets, uint64_t rows, struct csr *csr) {
  struct device *device = buckets->reader.device;
  uint64_t *keys;
  uint64_t loops = 0;
  TRY(HOST_ARRAY(buckets->scratch, keys, 2 * buckets->largest * device->processors));
#pragma omp parallel for schedule(dynamic) reduction(+ : loops) num_threads(device->processors)
  for (uint64_t bucket = buckets->first; bucket < buckets->end; bucket++)
    loops +=
        sort_bucket(*buckets, bucket, keys + 2 * buckets->largest * (uint64_t)omp_get_thread_num(),
                    csr->offsets + ((bucket - buckets->first) << buckets->row_bits));
  for (uint64_t bucket = buckets->first; bucket < buckets->end; bucket++) {
    uint64_t start = buckets->starts[bucket] - buckets->starts[buckets->first];
    uint64_t count = buckets->cursors[bucket] - start;
    if (start != csr->arcs)
      memmove(csr->targets + csr->arcs, csr->targets + start, count * sizeof *csr->targets);
    csr->arcs += count;
  }
  csr->loops = loops;
  csr->repeats = buckets->starts[buckets->end] - buckets->starts[buckets->first] - csr->arcs;
  return device->sort->scan(device, csr->offsets, rows + 1);
}

spate_status bucketed_rows_build(spate_context *context, const struct edge_source *source,
                                 struct stored_csr *stored, struct csr *csr) {
  SCOPED_POOL(scratch);
  struct device *device = &context->device;
  uint64_t vertices = source->vertex_count;
  *csr = (struct csr){0};
  /* A source in memory cannot change between the sweeps. Only the census checks symmetry. */
  if (device->is_gpu || !source->in_memory || source->has_kinds || source->has_weights ||
      source->symmetry == EDGES_SYMMETRIC || vertices == 0)
    return SPATE_OK;
  struct buckets buckets = {.scratch = &scratch, .mirrors = source->symmetry == EDGES_MIRRORED};
  buckets.column_bits = bit_width(vertices - 1);
  buckets.row_bits =
      min_u32(max_u32(buckets.column_bits, BUCKET_BITS) - BUCKET_BITS, MOST_ROW_BITS);
  buckets.count = divide_up(vertices, 1U << buckets.row_bits);
  TRY(edge_reader_open(&buckets.reader, &scratch, &context->team, device, source, 0));
  TRY(count_arcs(&buckets));
  TRY(share_buckets(&buckets));
  uint64_t threads = device->processors;
  TRY(team_sum(&context->team, &threads));
  uint64_t most = buckets.starts[buckets.count] / threads / ARCS_PER_SCRATCH_ARC;
  if (buckets.largest > min_u64(max_u64(most, ANY_BUCKET_ARCS), UINT32_MAX))
    return SPATE_OK;

  stored->first_row = (uint32_t)min_u64(buckets.first << buckets.row_bits, vertices);
  stored->rows = (uint32_t)min_u64(buckets.end << buckets.row_bits, vertices) - stored->first_row;
  uint64_t room = buckets.starts[buckets.end] - buckets.starts[buckets.first] + PREFETCH_ARCS;
  TRY(DEVICE_ARRAY(device, &scratch, buckets.rows, room));
  TRY(DEVICE_ARRAY(device, &stored->pool, csr->targets, room));
  TRY(DEVICE_ZEROS(device, &stored->pool, csr->offsets, stored->rows + 1ULL));
  buckets.columns = csr->targets;
  TRY(fill_buckets(&buckets));
  return sort_buckets(&buckets, stored->rows, csr);
}
