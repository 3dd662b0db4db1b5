#include "src/import/matrix_weights.h"

enum { VALUES_PER_SCAN = 1 << 16 };

spate_status matrix_weights_scan(struct matrix_weights *weights, const struct opening *opening,
                                 struct share entries) {
  SCOPED_POOL(scratch);
  double *piece;
  bool has_wide = false;
  TRY(HOST_ARRAY(&scratch, piece, min_u64(entries.count, VALUES_PER_SCAN)));
  for (uint64_t done = 0; done < entries.count; done += VALUES_PER_SCAN) {
    uint64_t count = min_u64(VALUES_PER_SCAN, entries.count - done);
    TRY(matrix_values_read(&weights->values, entries.first + done, count, piece));
    for (uint64_t i = 0; i < count; i++) {
      tally_weight(opening, piece[i]);
      has_wide |= needs_wide(piece[i]);
    }
  }
  opening->graph->edges.has_wide_weights |= has_wide;
  TRY(team_reduce(opening->team, &opening->graph->edges.has_wide_weights, 1, MPI_C_BOOL, MPI_LOR));
  if (opening->graph->info.dropped > 0)
    weights->filter = opening->options;
  return SPATE_OK;
}

spate_status matrix_weights_apply(struct matrix_weights *weights, uint64_t entry,
                                  const struct edge_batch *batch) {
  SCOPED_POOL(scratch);
  if (!filters_entries(&weights->filter))
    return matrix_values_read_words(&weights->values, entry, batch->count, batch->weights);
  double *values = NULL;
  TRY(HOST_RESIZE(&scratch, values, batch->count));
  TRY(matrix_values_read(&weights->values, entry, batch->count, values));
  if (batch->weights.upper)
    put_weights(batch->weights, values, batch->count);
  for (uint64_t i = 0; i < batch->count; i++)
    if (drops_entry(&weights->filter, values[i]))
      batch->sources[i] = NO_VERTEX;
  return SPATE_OK;
}
