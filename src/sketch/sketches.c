/* The life of a collection of sketches, and its files. */
#include "src/sketch/sketches.h"

#include "io/genome/checkpoint.h"
#include "io/hdf5/file.h"

spate_status sketches_start(spate_context *context, const char *source, spate_sketches **sketches) {
  struct pool pool = {0};
  TRY(HOST_ARRAY(&pool, *sketches, 1));
  (*sketches)->table.pool = pool;
  (*sketches)->context = context;
  return text_copy(&(*sketches)->table.pool, whole_text(source), &(*sketches)->source);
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
  uint64_t longest_name = 0;
  for (uint64_t i = 0; i < info->sketches; i++) {
    info->bases += table->all.facts[i].bases;
    info->records += table->all.facts[i].records;
    info->empty += table->all.facts[i].cardinality == 0;
    longest_name = max_u64(longest_name, string_table_get(&table->all.names, i).length);
  }
  return HOST_ARRAY(&table->pool, sketches->lent_name, longest_name + 1);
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

spate_status sketches_read(struct team *team, const char *path, bool header_only,
                           struct sketch_header *header, struct sketch_table *table) {
  bool is_hdf5 = team->rank == 0 && hdf5_has_signature(path);
  TRY(team_broadcast(team, &is_hdf5, sizeof is_hdf5, 0));
  *header = (struct sketch_header){0};
  return (is_hdf5 ? sketch_file_read : bbtools_file_read)(team, path, header_only, header, table);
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
                  "%s is an input, and its lines that Spate does not keep, such as taxonomy, would "
                  "be lost; give the output another name",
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
  struct text name = string_table_get(&all->names, index);
  memcpy(sketches->lent_name, name.start, name.length);
  sketches->lent_name[name.length] = '\0';
  sketches->lent = (spate_sketch){sketches->lent_name, all->facts[index].bases,
                                  all->facts[index].records, all->facts[index].cardinality};
  return &sketches->lent;
}

void spate_sketches_free(spate_sketches *sketches) {
  if (!sketches)
    return;
  ENTER_CONTEXT(sketches->context);
  pool_release(&sketches->table.pool);
}
