#include "tests/genomes/collection.h"

#include "src/algorithms/sketch/sketches.h"

struct collection random_collection(uint64_t seed, unsigned count, unsigned buckets) {
  struct collection sketches = {count, buckets, test_array((size_t)count * buckets, 2)};
  for (unsigned i = 0; i < count; i++) {
    const uint16_t *relative = row_of(sketches, draw(&seed, i + 1));
    uint64_t kept = i % 3 == 0 ? 0 : i % 11 == 1 ? 100 : draw(&seed, 100);
    uint64_t filled = i % 7 == 2 ? draw(&seed, 100) : i % 50 == 3 ? 0 : 100;
    for (unsigned bucket = 0; bucket < buckets; bucket++) {
      uint64_t own = bucket == 5 ? UINT16_MAX - draw(&seed, 2) : 1 + draw(&seed, 1500) * 43;
      uint16_t score = draw(&seed, 100) < kept ? relative[bucket] : (uint16_t)own;
      row_of(sketches, i)[bucket] = draw(&seed, 100) < filled ? score : 0;
    }
  }
  return sketches;
}

spate_sketches *hold(spate_context *context, struct collection sketches) {
  spate_sketches *held;
  CHECK_OK(sketches_start(context, "a test", &held));
  struct sketch_table *table = &held->table;
  table->made.scheme = (struct sketch_scheme){K, sketches.buckets, 5};
  for (unsigned i = 0; i < sketches.count; i++)
    CHECK_OK(sketch_rows_add(&table->all, &table->pool, whole_text(text_of("g%u", i)), 0));
  unsigned third = sketches.count / 3;
  CHECK_OK(sketch_table_add_run(table, third, context->team.size - 1, sketches.scores));
  CHECK_OK(sketch_table_add_run(table, sketches.count - third, 0, row_of(sketches, third)));
  CHECK_OK(sketches_complete(held));
  if (sketches.completeness)
    CHECK_OK(spate_sketches_set_quality(held, sketches.completeness, NULL));
  return held;
}

const spate_pair *own_pair(const spate_pairs *pairs, uint64_t index) {
  static spate_pair pair;
  if (index >= spate_pairs_get_info(pairs)->kept_here)
    return NULL;
  CHECK_OK(spate_pairs_read(pairs, index, 1, sizeof pair, &pair));
  return &pair;
}
