#include "src/sketch/weeding.h"

#include <inttypes.h>

#include "io/genome/genome_match.h"
#include "src/sketch/dereplicate/dereplication.h"
#include "src/sketch/unique_names.h"

struct name_list {
  const char *description;
  bool takes_representatives;
  const char *path;
  const char *const *names;
  uint64_t count;
};

static spate_status read_list(struct team *team, const struct name_list *list, struct pool *pool,
                              struct genome_table *table) {
  *table = (struct genome_table){0};
  if (!list->path && !list->names && !list->count)
    return SPATE_OK;
  struct genome_table typed;
  TRY(genome_table_of_names(list->description, list->names, list->count, pool, &typed));
  table->source = list->description;
  if (list->path)
    TRY(list->takes_representatives
            ? read_representatives(team, list->path, pool, table)
            : genome_table_read(team, list->path, &(struct genome_headings){0}, pool, table));
  table->lines = NULL;
  for (uint64_t i = 0; i < typed.names.count; i++) {
    struct text name = string_table_get(&typed.names, i);
    team_expect_same(team, "names of sketches", XXH3_64bits(name.start, name.length));
    TRY(string_table_add(&table->names, pool, name));
  }
  return SPATE_OK;
}

spate_status weeding_read(struct team *team, const spate_merge_options *options, struct pool *pool,
                          struct weeding *weeding) {
  struct name_list drop = {"the list to drop", false, options->drop_list, options->drop,
                           options->drop_count};
  struct name_list only = {"the list to keep", true, options->only_list, options->only,
                           options->only_count};
  weeding->replace = options->replace;
  TRY(read_list(team, &drop, pool, &weeding->drop));
  return read_list(team, &only, pool, &weeding->only);
}

/* A numbered name means one of the namesakes, and their plain name all of them. */
static spate_status mark_listed(struct team *team, const struct genome_table *list,
                                const struct string_table *names, bool *is_listed,
                                struct named *strays) {
  SCOPED_POOL(scratch);
  struct string_table unique;
  struct string_index index = {0};
  struct namesakes found;
  struct genome_table rest = {list->source};
  struct genome_match match;
  TRY(names_make_unique(names, &scratch, &unique, &found));
  if (found.count)
    TRY(string_index_update(&index, &unique, &scratch));
  for (uint64_t row = 0; row < list->names.count; row++) {
    struct text name = string_table_get(&list->names, row);
    uint32_t sketch = string_index_find(&index, &unique, name);
    if (sketch != NO_STRING && !text_equals(name, string_table_get(names, sketch)))
      is_listed[sketch] = true;
    else
      TRY(string_table_add(&rest.names, &scratch, name));
  }
  TRY(genome_match(team, &rest, names, FOLDERS_MUST_AGREE, &scratch, &match));
  *strays = match.strays;
  for (uint64_t i = 0; i < names->count; i++)
    is_listed[i] |= match.rows[i] != NO_ROW;
  return SPATE_OK;
}

/* A slip in `only` would lose a genome, and one in `drop` only keeps one too many. */
static spate_status mark_dropped(struct team *team, const struct weeding *weeding,
                                 const struct string_table *names, bool *goes) {
  struct named strays = {0};
  if (weeding->only.source) {
    TRY(mark_listed(team, &weeding->only, names, goes, &strays));
    if (strays.count)
      return FAIL(SPATE_ERROR_INPUT, "%s: no sketch has the path, file name or stem %s",
                  weeding->only.source, named_finish(&strays));
    for (uint64_t i = 0; i < names->count; i++)
      goes[i] = !goes[i];
  }
  if (weeding->drop.source)
    TRY(mark_listed(team, &weeding->drop, names, goes, &strays));
  if (strays.count)
    team_warn(team, "%s: nothing is dropped for these names, which fit no sketch: %s",
              weeding->drop.source, named_finish(&strays));
  return SPATE_OK;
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

spate_status weeding_apply(const struct weeding *weeding, const uint64_t *ends, uint64_t inputs,
                           spate_sketches *sketches) {
  SCOPED_POOL(scratch);
  const struct string_table *names = &sketches->table.all.names;
  spate_sketches_info *info = &sketches->info;
  bool *goes;
  TRY(HOST_ARRAY(&scratch, goes, names->count));
  TRY(mark_dropped(&sketches->context->team, weeding, names, goes));
  for (uint64_t i = 0; i < names->count; i++)
    info->dropped += goes[i];
  if (info->dropped && info->dropped == names->count)
    return FAIL(SPATE_ERROR_INPUT, "%s would leave none of the %" PRIu64 " sketches",
                weeding->drop.source ? weeding->drop.source : weeding->only.source, names->count);
  if (weeding->replace)
    TRY(mark_replaced(sketches, ends, inputs, goes));
  return info->dropped || info->replaced ? sketch_table_remove(&sketches->table, goes) : SPATE_OK;
}
