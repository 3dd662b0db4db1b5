/* Starts, completes, reads, saves and frees a collection of sketches. */
#include "src/algorithms/sketch/sketches.h"

#include <inttypes.h>

#include "io/genome/checkpoint.h"
#include "io/hdf5/file.h"
#include "src/algorithms/sketch/unique_names.h"

spate_status sketches_start(spate_context *context, const char *source, spate_sketches **sketches) {
  struct pool pool = {0};
  TRY(HOST_ARRAY(&pool, *sketches, 1));
  (*sketches)->table.pool = pool;
  (*sketches)->context = context;
  (*sketches)->inputs.pool = &(*sketches)->table.pool;
  return text_copy(&(*sketches)->table.pool, whole_text(source), &(*sketches)->source);
}

spate_status sketches_set_labels(spate_sketches *sketches, struct string_table labels) {
  struct sketch_rows *all = &sketches->table.all;
  TRY(HOST_RESIZE(&sketches->table.pool, sketches->lent_texts,
                  2 * (longest_string(&all->names) + 1) + longest_string(&labels) + 1));
  all->labels = labels;
  sketches->info.labelled = 0;
  for (uint64_t i = 0; i < labels.count; i++)
    sketches->info.labelled += string_table_get(&labels, i).length > 0;
  return SPATE_OK;
}

static spate_status tell_namesakes_apart(spate_sketches *sketches) {
  struct sketch_table *table = &sketches->table;
  struct string_table unique;
  struct namesakes found;
  TRY(names_make_unique(&table->all.names, &table->gone, &table->pool, &unique, &found));
  if (!found.count)
    return SPATE_OK;
  table->given_names = table->all.names;
  table->all.names = unique;
  team_warn(&sketches->context->team,
            "%" PRIu64 " sketches have the same name as another, such as %.*s; tables and graphs "
            "number them, as in %.*s, and `merge --replace` keeps only the last of each name",
            found.count, QUOTED(string_table_get(&table->given_names, found.first)),
            QUOTED(string_table_get(&unique, found.first)));
  return SPATE_OK;
}

spate_status sketches_complete(spate_sketches *sketches) {
  struct sketch_table *table = &sketches->table;
  const struct sketch_header *made = &table->made;
  spate_sketches_info *info = &sketches->info;
  info->sketches = table->all.names.count;
  info->scheme = made->scheme.bbtools ? SPATE_SCHEME_BBTOOLS : SPATE_SCHEME_CUDDL;
  info->k = made->scheme.k;
  info->buckets = made->scheme.buckets;
  info->exponent_bits = made->scheme.exponent_bits;
  info->blacklist_kmers = made->blacklist.count;
  info->blacklist_identity = made->blacklist.identity;
  for (uint64_t i = 0; i < info->sketches; i++) {
    info->bases += table->all.facts[i].bases;
    info->records += table->all.facts[i].records;
    info->empty += table->all.facts[i].cardinality == 0;
  }
  TRY(tell_namesakes_apart(sketches));
  return sketches_set_labels(sketches, table->all.labels);
}

spate_status sketches_finish(spate_context *context, spate_status status,
                             spate_sketches **sketches) {
  status = team_finish(&context->team, status);
  if (status != SPATE_OK) {
    spate_sketches_free(*sketches);
    *sketches = NULL;
  }
  return status;
}

spate_status sketch_header_copy(const struct sketch_header *header, struct pool *pool,
                                struct sketch_header *copy) {
  const struct kmer_set *list = &header->blacklist;
  *copy = *header;
  if (list->keys) {
    TRY(HOST_ARRAY(pool, copy->blacklist.keys, list->count));
    memcpy(copy->blacklist.keys, list->keys, list->count * sizeof *list->keys);
  }
  return list->name ? text_copy(pool, whole_text(list->name), &copy->blacklist.name) : SPATE_OK;
}

spate_status sketches_read(struct team *team, const char *path, bool header_only,
                           struct sketch_header *header, struct sketch_table *table) {
  bool is_hdf5 = team->rank == 0 && hdf5_has_signature(path);
  TRY(team_broadcast(team, &is_hdf5, sizeof is_hdf5, 0));
  *header = (struct sketch_header){0};
  TRY((is_hdf5 ? sketch_file_read : bbtools_file_read)(team, path, header_only, header, table));
  if (!header_only)
    inputs_make_updatable(path);
  return SPATE_OK;
}

bool spate_is_sketch_file(spate_context *context, const char *path) {
  return sketch_file_is_ours(&context->team, path) || bbtools_file_has_signature(path);
}

static spate_status save(spate_sketches *sketches, const char *path) {
  struct team *team = &sketches->context->team;
  const struct string_table *abridged = &sketches->table.abridged;
  for (uint64_t i = 0; i < abridged->count; i++)
    if (output_would_replace(path, string_table_get(abridged, i).start))
      return FAIL(SPATE_ERROR_INPUT,
                  "%s is an input, and its lines that Spate does not keep, such as comments or "
                  "k-mers, would be lost; give the output another name",
                  path);
  if (!is_text_table(path))
    TRY(sketch_file_write(team, path, &sketches->table));
  else if (sketches->table.made.scheme.bbtools)
    TRY(bbtools_file_write(team, path, &sketches->table));
  else
    return FAIL(SPATE_ERROR_INPUT,
                "%s would be BBTools' text, which cannot hold sketches of the cuddl scheme; write "
                ".h5, or sketch with --scheme bbtools",
                path);
  if (sketches->checkpoint && team->rank == 0)
    checkpoint_remove(sketches->checkpoint);
  return SPATE_OK;
}

spate_status spate_sketches_save(spate_sketches *sketches, const char *path) {
  ENTER_CONTEXT(sketches->context);
  TRACK_INPUTS_TO_UPDATE(&sketches->inputs);
  TRY(spate_check_output(sketches->context, path, SPATE_OUTPUT_TABLE));
  return team_finish(&sketches->context->team, save(sketches, path));
}

const spate_sketches_info *spate_sketches_get_info(const spate_sketches *sketches) {
  return &sketches->info;
}

const spate_sketch *spate_sketches_get(spate_sketches *sketches, uint64_t index) {
  const struct sketch_rows *all = &sketches->table.all;
  if (index >= all->names.count)
    return NULL;
  char *room = sketches->lent_texts;
  spate_sketch *lent = &sketches->lent;
  lent->name = text_put(&room, string_table_get(sketch_table_given_names(&sketches->table), index));
  lent->bases = all->facts[index].bases;
  lent->records = all->facts[index].records;
  lent->cardinality = all->facts[index].cardinality;
  lent->label = text_put(&room, sketch_label(all, index));
  lent->unique_name = text_put(&room, string_table_get(&all->names, index));
  return lent;
}

void spate_sketches_free(spate_sketches *sketches) {
  if (!sketches)
    return;
  ENTER_CONTEXT(sketches->context);
  pool_release(&sketches->table.pool);
}
