#include "src/bench/families.h"

#include "kernels/sketch/families.h"

enum { DRAWN_AT_ONCE = 1 << 13 };

/* The members of a family differ in size by up to this share, as those of a species do. */
static const double SIZE_SPREAD = 0.1;

static spate_status draw_scores(struct device *device, const struct families *families,
                                struct share own, uint16_t *scores) {
  SCOPED_POOL(scratch);
  uint16_t *drawn;
  TRY(DEVICE_ARRAY(device, &scratch, drawn, min_u64(DRAWN_AT_ONCE, own.count) * BENCH_BUCKETS));
  for (uint64_t done = 0; done < own.count; done += DRAWN_AT_ONCE) {
    uint64_t count = min_u64(DRAWN_AT_ONCE, own.count - done) * BENCH_BUCKETS;
    FOR_EACH(device, draw_families, count / ENTRIES_PER_RUN, .families = *families,
             .first_sketch = own.first + done, .scores = drawn);
    TRY(device_download(device, scores + done * BENCH_BUCKETS, drawn, count * sizeof *drawn));
  }
  return SPATE_OK;
}

spate_status families_draw(spate_context *context, uint32_t sketches, uint32_t family_size,
                           double divergence, struct sketch_table *table) {
  const struct team *team = &context->team;
  struct families families = {{BENCH_K, BENCH_BUCKETS, BENCH_EXPONENT_BITS, false, CUDDL_SEED},
                              (uint32_t)divide_up(sketches, family_size),
                              divergence / 100};
  struct share own = team_share(team, sketches);
  uint16_t *scores;
  table->made.scheme = families.scheme;
  table->all.names.count = sketches;
  TRY(HOST_ARRAY(&table->pool, table->all.facts, sketches));
  for (uint32_t i = 0; i < sketches; i++) {
    double bases = family_bases(&families, i) * (1 + SIZE_SPREAD * (uniform_draw(3, i) - 0.5));
    table->all.facts[i] = (struct genome_facts){.bases = (uint64_t)bases, .cardinality = bases};
  }
  TRY(HOST_ARRAY(&table->pool, scores, own.count * BENCH_BUCKETS));
  for (uint64_t rank = 0, ranks = (uint64_t)team->size; rank < ranks; rank++)
    TRY(sketch_table_add_run(
        table, share_start(sketches, rank + 1, ranks) - share_start(sketches, rank, ranks),
        (int)rank, (int)rank == team->rank ? scores : NULL));
  return draw_scores(&context->device, &families, own, scores);
}

const uint16_t *families_own_scores(const struct team *team, const struct sketch_table *table,
                                    uint64_t sketch) {
  for (const struct sketch_run *run = table->runs; run < table->runs + table->run_count; run++)
    if (run->owner == team->rank && sketch - run->first < run->count)
      return run->scores + (sketch - run->first) * BENCH_BUCKETS;
  return NULL;
}

spate_status families_fetch(struct team *team, const struct sketch_table *table, uint64_t sketch,
                            uint16_t scores[BENCH_BUCKETS]) {
  const uint16_t *own = families_own_scores(team, table, sketch);
  if (own)
    memcpy(scores, own, BENCH_BUCKETS * sizeof *scores);
  return team_broadcast(team, scores, BENCH_BUCKETS * sizeof *scores,
                        team_owner(team, table->all.names.count, sketch));
}
