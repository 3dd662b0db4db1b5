#include "src/algorithms/sketch/pruning.h"

#include <inttypes.h>

#include "io/genome/genome_match.h"
#include "src/algorithms/sketch/dereplicate/dereplication.h"
#include "src/algorithms/sketch/unique_names.h"

static spate_status take_names(struct team *team, const char *source, const char *const *names,
                               uint64_t count, struct pool *pool, struct genome_table *list) {
  if (names || count)
    TRY(genome_table_of_names(source, names, count, pool, list));
  team_expect_same(team, "names of sketches",
                   XXH3_64bits(list->names.bytes, string_table_bytes(&list->names)));
  return SPATE_OK;
}

spate_status pruning_read(struct team *team, const spate_merge_options *options, struct pool *pool,
                          struct pruning *pruning) {
  *pruning = (struct pruning){.replace = options->replace};
  TRY(take_names(team, "the list to drop", options->drop, options->drop_count, pool,
                 &pruning->drop[FROM_MEMORY]));
  if (options->drop_list)
    TRY(genome_table_read(team, options->drop_list, &(struct genome_roles){&GENOME_ROLE}, pool,
                          &pruning->drop[FROM_FILE]));
  TRY(take_names(team, "the list to keep", options->only, options->only_count, pool,
                 &pruning->only[FROM_MEMORY]));
  if (options->only_list)
    TRY(read_representatives(team, options->only_list, pool, &pruning->only[FROM_FILE]));
  return SPATE_OK;
}

static const char *source_of(const struct genome_table tables[LIST_FORMS]) {
  return tables[FROM_FILE].source ? tables[FROM_FILE].source : tables[FROM_MEMORY].source;
}

/* A name that fits no sketch is an error in a list to keep, where a typo would lose a genome. */
static spate_status mark_listed(struct team *team, const struct genome_table lists[LIST_FORMS],
                                const struct genome_names *names, bool keeps, bool *is_listed) {
  SCOPED_POOL(scratch);
  struct genome_match match;
  for (const struct genome_table *list = lists; list < lists + LIST_FORMS; list++) {
    if (!list->source)
      continue;
    TRY(genome_match(team, list, names, &scratch, &match));
    if (match.strays.count && keeps)
      return FAIL(SPATE_ERROR_INPUT, "%s: no sketch has the path, file name or stem %s",
                  list->source, named_finish(&match.strays));
    if (match.strays.count)
      team_warn(team, "%s: nothing is dropped for these names, which fit no sketch: %s",
                list->source, named_finish(&match.strays));
    for (uint64_t i = 0; i < names->unique->count; i++)
      is_listed[i] |= match.rows[i] != NO_ROW;
  }
  return SPATE_OK;
}

/* A dereplication says nothing of the genomes that came after it, so they stay. Of namesakes, it
 * has judged only those whose number it has. */
static spate_status keep_unjudged(struct team *team, const struct genome_table *result,
                                  const struct genome_names *names, bool *stays) {
  SCOPED_POOL(scratch);
  struct genome_table judged = {result->source, result->judged, .judged = result->judged};
  struct genome_match match;
  struct named unjudged = {0};
  TRY(genome_match(team, &judged, &(struct genome_names){names->unique, names->given, names->gone},
                   &scratch, &match));
  for (uint64_t i = 0; i < names->unique->count; i++) {
    if (!stays[i] && match.rows[i] == NO_ROW) {
      stays[i] = true;
      named_add(&unjudged, string_table_get(names->unique, i));
    }
  }
  if (unjudged.count)
    team_warn(team, "%s has no row for these, so they stay: %s", result->source,
              named_finish(&unjudged));
  return SPATE_OK;
}

/* The collection remembers each name that it loses, and every number that was given up. */
static spate_status note_dropped(spate_sketches *sketches, const struct genome_names *names,
                                 const bool *goes) {
  SCOPED_POOL(scratch);
  spate_sketches_info *info = &sketches->info;
  struct string_table gone = {0};
  const char **dropped;
  char *room;
  TRY(HOST_ARRAY(&sketches->table.pool, room, string_table_bytes(names->unique) + info->dropped));
  TRY(HOST_ARRAY(&sketches->table.pool, dropped, info->dropped));
  info->dropped_names = dropped;
  for (uint64_t i = 0; i < names->unique->count; i++) {
    if (!goes[i])
      continue;
    struct text unique = string_table_get(names->unique, i);
    *dropped++ = text_put(&room, unique);
    TRY(string_table_add(&gone, &scratch, unique));
    TRY(string_table_add(&gone, &scratch, string_table_get(names->given, i)));
  }
  return sketch_table_add_gone(&sketches->table, &gone);
}

static spate_status mark_dropped(const struct pruning *pruning, spate_sketches *sketches,
                                 bool *goes) {
  SCOPED_POOL(scratch);
  struct team *team = &sketches->context->team;
  const struct sketch_table *table = &sketches->table;
  const char *drop = source_of(pruning->drop), *only = source_of(pruning->only);
  struct string_table unique;
  struct genome_names names = {&unique, &table->all.names, &table->gone, .given_means_all = true};
  if (!drop && !only)
    return SPATE_OK;
  TRY(names_make_unique(names.given, &table->gone, &scratch, &unique, &(struct namesakes){0}));
  bool *stays;
  TRY(HOST_ARRAY(&scratch, stays, unique.count));
  TRY(mark_listed(team, pruning->only, &names, true, stays));
  if (pruning->only[FROM_FILE].judged.count)
    TRY(keep_unjudged(team, &pruning->only[FROM_FILE], &names, stays));
  names.gone_claim_short_rows = true; /* a row that passes to another genome would lose it */
  TRY(mark_listed(team, pruning->drop, &names, false, goes));
  for (uint64_t i = 0; i < unique.count; i++) {
    goes[i] |= only && !stays[i];
    sketches->info.dropped += goes[i];
  }
  if (unique.count && sketches->info.dropped == unique.count)
    return FAIL(SPATE_ERROR_INPUT, "%s would leave none of the %" PRIu64 " sketches",
                drop ? drop : only, unique.count);
  return note_dropped(sketches, &names, goes);
}

static spate_status mark_replaced(spate_sketches *sketches, const uint64_t *ends, uint64_t inputs,
                                  bool *goes) {
  SCOPED_POOL(scratch);
  const struct string_table *names = &sketches->table.all.names;
  struct string_index index = {0};
  struct named neighbours = {0};
  uint32_t *latest; /* + 1, at a name's first bearer */
  TRY(string_index_update(&index, names, &scratch));
  TRY(HOST_ARRAY(&scratch, latest, names->count));
  for (uint64_t input = 0, start = 0; input < inputs; start = ends[input++]) {
    for (uint64_t i = start; i < ends[input]; i++) {
      if (goes[i])
        continue;
      uint32_t *earlier = &latest[string_index_find(&index, names, string_table_get(names, i))];
      if (*earlier) {
        goes[*earlier - 1] = true;
        sketches->info.replaced++;
      }
      if (*earlier > start)
        named_add(&neighbours, string_table_get(names, i));
      *earlier = (uint32_t)i + 1;
    }
  }
  if (neighbours.count)
    team_warn(&sketches->context->team, "these were replaced from within their own file: %s",
              named_finish(&neighbours));
  return SPATE_OK;
}

spate_status pruning_apply(const struct pruning *pruning, const uint64_t *ends, uint64_t inputs,
                           spate_sketches *sketches) {
  SCOPED_POOL(scratch);
  const struct string_table *names = &sketches->table.all.names;
  spate_sketches_info *info = &sketches->info;
  bool *goes;
  TRY(HOST_ARRAY(&scratch, goes, names->count));
  TRY(mark_dropped(pruning, sketches, goes));
  if (pruning->replace)
    TRY(mark_replaced(sketches, ends, inputs, goes));
  return info->dropped || info->replaced ? sketch_table_remove(&sketches->table, goes) : SPATE_OK;
}
