#include "io/genome/sketch_table.h"

#include <inttypes.h>

spate_status sketch_scheme_check(const struct sketch_scheme *scheme, const char *source) {
  if (scheme->k < 1 || scheme->k > LONGEST_KMER)
    return FAIL(SPATE_ERROR_INPUT, "%s: k is %" PRIu32 ", not from 1 to %d", source, scheme->k,
                LONGEST_KMER);
  if (scheme->buckets < LEAST_BUCKETS || scheme->buckets > MOST_SKETCH_BUCKETS ||
      scheme->buckets & (scheme->buckets - 1))
    return FAIL(SPATE_ERROR_INPUT,
                "%s: there are %" PRIu32 " buckets, not a power of two from %d to %d", source,
                scheme->buckets, LEAST_BUCKETS, MOST_SKETCH_BUCKETS);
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
    if (rows->has_winners)
      TRY(HOST_RESIZE(pool, rows->winners, capacity * buckets));
    rows->capacity = capacity;
  }
  rows->facts[row] = (struct genome_facts){0};
  memset(rows->scores + row * buckets, 0, buckets * sizeof *rows->scores);
  if (rows->has_winners)
    memset(rows->winners + row * buckets, 0, buckets * sizeof *rows->winners);
  return string_table_add(&rows->names, pool, name);
}

spate_status optional_text_add(struct string_table *texts, struct pool *pool, uint64_t row,
                               struct text text) {
  while (text.length && texts->count <= row)
    TRY(string_table_add(texts, pool, texts->count == row ? text : whole_text("")));
  return SPATE_OK;
}

static spate_status copy_row(struct sketch_rows *rows, struct pool *pool,
                             const struct sketch_rows *more, uint64_t from, uint32_t buckets) {
  uint64_t to = rows->names.count;
  TRY(sketch_rows_add(rows, pool, string_table_get(&more->names, from), buckets));
  rows->facts[to] = more->facts[from];
  if (buckets)
    memcpy(rows->scores + to * buckets, more->scores + from * buckets,
           buckets * sizeof *rows->scores);
  if (rows->has_winners)
    memcpy(rows->winners + to * buckets, more->winners + from * buckets,
           buckets * sizeof *rows->winners);
  TRY(optional_text_add(&rows->labels, pool, to, sketch_label(more, from)));
  return optional_text_add(&rows->bbtools_lines, pool, to,
                           optional_text(&more->bbtools_lines, from));
}

spate_status sketch_rows_copy(struct sketch_rows *rows, struct pool *pool,
                              const struct sketch_rows *more, uint32_t buckets) {
  for (uint64_t from = 0; from < more->names.count; from++)
    TRY(copy_row(rows, pool, more, from, buckets));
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

spate_status sketch_table_announce(struct sketch_table *table, struct team *team,
                                   const struct sketch_rows *rows, int root, uint64_t *count) {
  SCOPED_POOL(scratch);
  struct sketch_rows shared = team->rank == root ? *rows : (struct sketch_rows){0};
  TRY(string_table_broadcast(&shared.names, &scratch, team, root));
  TRY(string_table_broadcast(&shared.labels, &scratch, team, root));
  TRY(string_table_broadcast(&shared.bbtools_lines, &scratch, team, root));
  *count = shared.names.count;
  if (team->rank != root)
    TRY(HOST_ARRAY(&scratch, shared.facts, *count));
  TRY(team_broadcast(team, shared.facts, *count * sizeof *shared.facts, root));
  return sketch_rows_copy(&table->all, &table->pool, &shared, 0);
}

spate_status sketch_table_add_gone(struct sketch_table *table, const struct string_table *names) {
  return strings_add(&table->gone, &table->gone_index, &table->pool, names);
}

spate_status sketch_table_append(struct sketch_table *table, const struct sketch_table *more) {
  struct sketch_rows given = more->all;
  given.names = *sketch_table_given_names(more);
  TRY(sketch_rows_copy(&table->all, &table->pool, &given, 0));
  for (uint64_t i = 0; i < more->run_count; i++) {
    const struct sketch_run *run = &more->runs[i];
    uint64_t cells = run->count * more->made.scheme.buckets;
    uint16_t *scores = NULL;
    if (run->scores) {
      TRY(HOST_ARRAY(&table->pool, scores, cells));
      memcpy(scores, run->scores, cells * sizeof *scores);
    }
    TRY(sketch_table_add_run(table, run->count, run->owner, scores));
  }
  TRY(strings_add(&table->abridged, NULL, &table->pool, &more->abridged));
  return sketch_table_add_gone(table, &more->gone);
}

spate_status sketch_table_remove(struct sketch_table *table, const bool *goes) {
  uint64_t buckets = table->made.scheme.buckets;
  uint64_t old_runs = table->run_count;
  struct sketch_rows old = table->all;
  table->all = (struct sketch_rows){0};
  table->run_count = 0;
  for (uint64_t i = 0; i < old_runs; i++) {
    struct sketch_run run = table->runs[i];
    uint16_t *scores = (uint16_t *)run.scores;
    uint64_t kept = 0;
    for (uint64_t row = 0; row < run.count; row++) {
      if (goes[run.first + row])
        continue;
      TRY(copy_row(&table->all, &table->pool, &old, run.first + row, 0));
      if (scores && kept < row)
        memcpy(scores + kept * buckets, scores + row * buckets, buckets * sizeof *scores);
      kept++;
    }
    TRY(sketch_table_add_run(table, kept, run.owner, scores));
  }
  string_table_free(&old.names, &table->pool);
  string_table_free(&old.labels, &table->pool);
  string_table_free(&old.bbtools_lines, &table->pool);
  pool_free(&table->pool, old.facts);
  return SPATE_OK;
}
