/* Finds the pairs worth counting from the index, and the counted pairs worth keeping. */
#include "kernels/sketch/genome.h"

static void write_keys(struct device *device, const struct score_store *store,
                       const struct index_slice *slice) {
  (void)device;
#pragma omp parallel for
  for (uint32_t sketch = 0; sketch < store->sketches; sketch++) {
    for (uint32_t bucket = 0; bucket < slice->buckets; bucket++)
      write_index_key(store, slice, bucket, sketch);
  }
}

static void write_postings(struct device *device, const struct score_store *store,
                           const struct index_slice *slice, const struct score_index *index) {
  (void)device;
#pragma omp parallel for collapse(2)
  for (uint32_t bucket = 0; bucket < slice->buckets; bucket++) {
    for (uint32_t place = 0; place < store->sketches; place++)
      write_posting(store, slice, index, bucket, place);
  }
}

static void add_query_matches(const struct score_store *store, const struct score_index *index,
                              const struct tile *tile, uint32_t row, uint64_t *matches) {
  const uint32_t *partners = index->partners + (uint64_t)(tile->first_query + row) * store->buckets;
  for (uint64_t bucket = 0; bucket < store->buckets; bucket++) {
    if (partners[bucket] == NO_PARTNER)
      continue;
    const uint32_t *posting = index->postings + bucket * store->sketches + partners[bucket];
    do {
      uint64_t cell = row * tile->pitch + (*posting & ~ENDS_RUN) - tile->first_reference;
      matches[cell / MATCHES_PER_WORD] += 1ULL << (16 * (cell % MATCHES_PER_WORD));
    } while (!(*posting++ & ENDS_RUN));
  }
}

static void add_matches(struct device *device, const struct score_store *store,
                        const struct score_index *index, const struct tile *tile,
                        uint64_t *matches) {
  (void)device;
#pragma omp parallel for schedule(dynamic)
  for (uint32_t row = 0; row < tile->queries; row++)
    add_query_matches(store, index, tile, row, matches);
}

static void list_candidates(struct device *device, const uint64_t *matches, uint64_t words,
                            uint32_t least, const struct cell_list *candidates) {
  (void)device;
#pragma omp parallel for
  for (uint64_t word = 0; word < words; word++)
    list_word_candidates(matches, word, least, candidates);
}

static void select_items(struct device *device, const struct selection *from,
                         enum selection_step step) {
  (void)device;
#pragma omp parallel for
  for (uint64_t item = from->begin; item < from->end; item++)
    select_item(from, step, item);
}

const struct select_operations cpu_select_operations = {
    .posting_cost = 400,
    .match_cost = 60,
    .listed_cost = 3,
    .write_keys = write_keys,
    .write_postings = write_postings,
    .add_matches = add_matches,
    .list_candidates = list_candidates,
    .select = select_items,
};
