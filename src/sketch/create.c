/* From the user's options to a collection of sketches. */
#include <inttypes.h>

#include "src/sketch/sketcher.h"
#include "src/sketch/sketches.h"

enum { DEFAULT_K = 25, DEFAULT_BUCKETS = 2048, DEFAULT_EXPONENT_BITS = 5, MOST_NAMED = 10 };

static spate_status copy_parameters(struct team *team, const spate_sketch_options *options,
                                    struct sketch_table *table) {
  if (options->scheme || options->k || options->buckets || options->exponent_bits ||
      options->blacklist)
    return FAIL(SPATE_ERROR_INPUT, "--like takes the scheme, k, buckets, exponent bits and "
                                   "blacklist from its file, so leave them out");
  TRY(sketches_read(team, options->like, true, &table->made, table));
  if (kmer_set_is_only_named(&table->made.blacklist))
    return FAIL(SPATE_ERROR_INPUT,
                "%s only names its blacklist; `spate merge --blacklist` adds the k-mers",
                options->like);
  return SPATE_OK;
}

spate_status choose_parameters(struct team *team, const spate_sketch_options *options,
                               struct sketch_table *table) {
  team_expect_same(team, "sketch options",
                   HASH_OF(options->per_record, options->skip_bad, options->scheme, options->k,
                           options->buckets, options->exponent_bits, !options->blacklist,
                           !options->like, !options->checkpoint));
  if (options->like)
    return copy_parameters(team, options, table);
  bool bbtools = options->scheme == SPATE_SCHEME_BBTOOLS;
  if (!bbtools && options->scheme != SPATE_SCHEME_CUDDL)
    return FAIL(SPATE_ERROR_INPUT, "there is no scheme number %d", (int)options->scheme);
  struct sketch_header *made = &table->made;
  made->scheme = (struct sketch_scheme){
      .k = options->k ? options->k : DEFAULT_K,
      .buckets = options->buckets ? options->buckets : DEFAULT_BUCKETS,
      .exponent_bits = options->exponent_bits ? options->exponent_bits : DEFAULT_EXPONENT_BITS,
      .bbtools = bbtools,
      .seed = bbtools ? BBTOOLS_SEED : CUDDL_SEED,
  };
  TRY(sketch_scheme_check(&made->scheme, "cannot sketch"));
  if (!options->blacklist)
    return SPATE_OK;
  return kmer_set_read(team, options->blacklist, &made->scheme, &table->pool, &made->blacklist);
}

static void warn_of_empty(struct team *team, const struct sketch_rows *all) {
  uint64_t empty = 0;
  for (uint64_t i = 0; i < all->names.count; i++) {
    if (all->facts[i].cardinality == 0 && empty++ < MOST_NAMED)
      team_warn(team, "%.*s is empty: it has no k-mer, and will match nothing",
                QUOTED(string_table_get(&all->names, i)));
  }
  if (empty > MOST_NAMED)
    team_warn(team, "%" PRIu64 " more sketches are empty", empty - MOST_NAMED);
}

static spate_status warn_of_repeats(struct team *team, const struct string_table *names) {
  SCOPED_POOL(scratch);
  struct string_index index = {0};
  TRY(string_index_update(&index, names, &scratch));
  for (uint64_t i = 0; index.has_repeats && i < names->count; i++) {
    struct text name = string_table_get(names, i);
    if (string_index_find(&index, names, name) != i) {
      team_warn(team, "several sketches have the same name, such as %.*s", QUOTED(name));
      break;
    }
  }
  return SPATE_OK;
}

static spate_status list_skipped(spate_sketches *sketches, const struct string_table *skipped) {
  struct pool *pool = &sketches->table.pool;
  const char **paths;
  TRY(HOST_ARRAY(pool, paths, skipped->count));
  for (uint64_t i = 0; i < skipped->count; i++)
    TRY(text_copy(pool, string_table_get(skipped, i), &paths[i]));
  sketches->info.skipped_files = skipped->count;
  sketches->info.skipped_paths = paths;
  return SPATE_OK;
}

static spate_status create(spate_context *context, const spate_sketch_options *given,
                           spate_sketches **made) {
  struct team *team = &context->team;
  spate_sketch_options options;
  struct harvest harvest = {0};
  TRY(options_adopt(&options, sizeof options, given));
  TRY(sketches_start(context, "the new collection", made));
  spate_sketches *sketches = *made;
  struct sketch_table *table = &sketches->table;
  if (options.checkpoint)
    TRY(text_copy(&table->pool, whole_text(options.checkpoint), &sketches->checkpoint));
  TRY(choose_parameters(team, &options, table));
  TRY(sketch_files(context, &options, NULL, false, table, &harvest));
  for (int rank = 0; rank < team->size; rank++)
    TRY(sketch_table_add_rows(table, team, &harvest.rows, rank));
  sketches->info.resumed_files = harvest.resumed;
  TRY(list_skipped(sketches, &harvest.skipped));
  warn_of_empty(team, &table->all);
  TRY(warn_of_repeats(team, &table->all.names));
  return sketches_complete(sketches);
}

spate_status spate_sketches_create(spate_context *context, const spate_sketch_options *options,
                                   spate_sketches **sketches) {
  ENTER_CONTEXT(context);
  *sketches = NULL;
  return sketches_finish(context, create(context, options, sketches), sketches);
}
