/* Gives a collection labels, such as taxonomy, from rows that name their genomes. */
#include "io/genome/genome_match.h"
#include "src/algorithms/sketch/sketches.h"

static const struct genome_roles ROLES = {&GENOME_ROLE, {&LABEL_ROLE}};

static spate_status attach(spate_sketches *sketches, const struct genome_table *table) {
  SCOPED_POOL(scratch);
  struct team *team = &sketches->context->team;
  const struct sketch_rows *all = &sketches->table.all;
  struct genome_match match;
  struct genome_names names = {&all->names, sketch_table_given_names(&sketches->table),
                               &sketches->table.gone};
  TRY(genome_match_values(team, table, &names, &scratch, &match));
  if (match.missing.count && match.missing.count == all->names.count)
    return FAIL(SPATE_ERROR_INPUT, "%s has no row, by path, file name or stem, for any of %s",
                table->source, named_finish(&match.missing));
  if (match.missing.count)
    team_warn(team, "%s has no row for %s", table->source, named_finish(&match.missing));
  struct string_table labels = {0}, old = all->labels;
  for (uint64_t i = 0; i < all->names.count; i++)
    TRY(optional_text_add(&labels, &sketches->table.pool, i,
                          match.rows[i] == NO_ROW
                              ? sketch_label(all, i)
                              : string_table_get(&table->values[0], match.rows[i])));
  team_expect_same(team, "labels", XXH3_64bits(labels.bytes, string_table_bytes(&labels)));
  TRY(team_agree(team, SPATE_OK));
  TRY(sketches_set_labels(sketches, labels));
  string_table_free(&old, &sketches->table.pool);
  return SPATE_OK;
}

static spate_status read_labels(spate_sketches *sketches, const char *path) {
  SCOPED_POOL(scratch);
  struct genome_table table;
  TRY(genome_table_read(&sketches->context->team, path, &ROLES, &scratch, &table));
  return attach(sketches, &table);
}

spate_status spate_sketches_read_labels(spate_sketches *sketches, const char *path) {
  ENTER_CONTEXT(sketches->context);
  TRACK_INPUTS(&sketches->inputs);
  return team_finish(&sketches->context->team, read_labels(sketches, path));
}

static spate_status match_labels(spate_sketches *sketches, const char *const *names,
                                 const char *const *labels, uint64_t count) {
  SCOPED_POOL(scratch);
  struct genome_table table;
  TRY(genome_table_of_names("the table of labels", names, count, &scratch, &table));
  for (uint64_t row = 0; row < count; row++)
    TRY(string_table_add(&table.values[0], &scratch,
                         whole_text(labels && labels[row] ? labels[row] : "")));
  return attach(sketches, &table);
}

spate_status spate_sketches_match_labels(spate_sketches *sketches, const char *const *names,
                                         const char *const *labels, uint64_t count) {
  ENTER_CONTEXT(sketches->context);
  return team_finish(&sketches->context->team, match_labels(sketches, names, labels, count));
}
