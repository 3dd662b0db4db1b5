#include "io/genome/sketch_table.h"

#include <inttypes.h>

spate_status sketch_scheme_check(const struct sketch_scheme *scheme, const char *source) {
  if (scheme->k < 1 || scheme->k > LONGEST_KMER)
    return FAIL(SPATE_ERROR_INPUT, "%s: k is %" PRIu32 ", not from 1 to %d", source, scheme->k,
                LONGEST_KMER);
  if (scheme->buckets != 2048 && scheme->buckets != 4096 && scheme->buckets != 8192)
    return FAIL(SPATE_ERROR_INPUT, "%s: there are %" PRIu32 " buckets, not 2048, 4096 or 8192",
                source, scheme->buckets);
  if (scheme->exponent_bits != 5 && scheme->exponent_bits != 6)
    return FAIL(SPATE_ERROR_INPUT, "%s: there are %" PRIu32 " exponent bits, not 5 or 6", source,
                scheme->exponent_bits);
  return SPATE_OK;
}

spate_status sketch_rows_add(struct sketch_rows *rows, struct pool *pool, struct text name,
                             uint32_t buckets) {
  uint64_t row = rows->names.count;
  if (row == MOST_SKETCHES)
    return FAIL(SPATE_ERROR_INPUT, "a collection holds at most %d sketches; %.*s is one more",
                MOST_SKETCHES, QUOTED(name));
  if (row == rows->capacity) {
    uint64_t capacity = row + row / 2 + 1;
    TRY(HOST_RESIZE(pool, rows->facts, capacity));
    TRY(HOST_RESIZE(pool, rows->scores, capacity * buckets));
    rows->capacity = capacity;
  }
  rows->facts[row] = (struct genome_facts){0};
  memset(rows->scores + row * buckets, 0, buckets * sizeof *rows->scores);
  return string_table_add(&rows->names, pool, name);
}

spate_status sketch_rows_copy(struct sketch_rows *rows, struct pool *pool,
                              const struct sketch_rows *more, uint32_t buckets) {
  for (uint64_t from = 0; from < more->names.count; from++) {
    uint64_t to = rows->names.count;
    TRY(sketch_rows_add(rows, pool, string_table_get(&more->names, from), buckets));
    rows->facts[to] = more->facts[from];
    if (buckets)
      memcpy(rows->scores + to * buckets, more->scores + from * buckets,
             buckets * sizeof *rows->scores);
  }
  return SPATE_OK;
}

spate_status sketch_table_add_run(struct sketch_table *table, uint64_t count, int owner,
                                  const uint16_t *scores) {
  if (!count)
    return SPATE_OK;
  const struct sketch_run *last = table->run_count ? &table->runs[table->run_count - 1] : NULL;
  struct sketch_run run = {last ? last->first + last->count : 0, count, owner, scores};
  if (!table->runs || table->run_count == table->run_capacity) {
    TRY(HOST_RESIZE(&table->pool, table->runs, 2 * table->run_count + 1));
    table->run_capacity = 2 * table->run_count + 1;
  }
  table->runs[table->run_count++] = run;
  return SPATE_OK;
}

spate_status sketch_table_add_rows(struct sketch_table *table, struct team *team,
                                   const struct sketch_rows *rows, int owner) {
  SCOPED_POOL(scratch);
  struct sketch_rows shared = team->rank == owner ? *rows : (struct sketch_rows){0};
  TRY(string_table_broadcast(&shared.names, &scratch, team, owner));
  if (team->rank != owner)
    TRY(HOST_ARRAY(&scratch, shared.facts, shared.names.count));
  TRY(team_broadcast(team, shared.facts, shared.names.count * sizeof *shared.facts, owner));
  TRY(sketch_rows_copy(&table->all, &table->pool, &shared, 0));
  return sketch_table_add_run(table, shared.names.count, owner, shared.scores);
}
