#include "src/import/matrix_weights.h"

enum { VALUES_PER_SURVEY = 1 << 18 };

spate_status matrix_weights_survey(struct matrix_weights *weights, const struct opening *opening,
                                   struct share entries) {
  SCOPED_POOL(scratch);
  float *piece;
  struct matrix_values values = weights->values;
  values.rounded = &opening->graph->rounded_weights;
  TRY(HOST_ARRAY(&scratch, piece, min_u64(entries.count, VALUES_PER_SURVEY)));
  for (uint64_t done = 0; done < entries.count; done += VALUES_PER_SURVEY) {
    uint64_t count = min_u64(VALUES_PER_SURVEY, entries.count - done);
    TRY(matrix_values_read(&values, entries.first + done, count, piece));
    tally_weights(opening, piece, count);
  }
  if (opening->graph->info.dropped > 0)
    weights->filter = opening->options;
  weights->pool = &opening->graph->pool;
  return SPATE_OK;
}

spate_status matrix_weights_apply(struct matrix_weights *weights, uint64_t entry,
                                  const struct edge_batch *batch) {
  bool filters = filters_entries(&weights->filter);
  if (filters && !batch->weights)
    TRY(HOST_RESIZE(weights->pool, weights->spare, batch->count));
  float *values = batch->weights ? batch->weights : weights->spare;
  if (values)
    TRY(matrix_values_read(&weights->values, entry, batch->count, values));
  for (uint64_t i = 0; values && filters && i < batch->count; i++)
    if (drops_entry(&weights->filter, values[i]))
      batch->sources[i] = NO_VERTEX;
  return SPATE_OK;
}
