/* Made-up collections, at k = 25 and 2,048 buckets. */
#pragma once

#include "src/algorithms/sketch/sketches.h"
#include "src/bench/genomes.h"

/* Local. Fills a table of all zeros but for its pool. The sketches have sizes but no names, and
 * each rank holds its team_share of them. `divergence` is in percent; see struct families. */
spate_status families_draw(spate_context *context, uint32_t sketches, uint32_t family_size,
                           double divergence, struct sketch_table *table);

/* Local. NULL if another rank holds the sketch. */
const uint16_t *families_own_scores(const struct team *team, const struct sketch_table *table,
                                    uint64_t sketch);

/* Collective. Copies a sketch to every rank. */
spate_status families_fetch(struct team *team, const struct sketch_table *table, uint64_t sketch,
                            uint16_t scores[BENCH_BUCKETS]);
