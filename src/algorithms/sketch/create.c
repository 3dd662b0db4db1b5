/* From the user's options to a collection of sketches. */
#include <inttypes.h>

#include "base/same_options.h"
#include "src/algorithms/sketch/sketcher.h"
#include "src/algorithms/sketch/unique_names.h"

enum { DEFAULT_K = 25, DEFAULT_BUCKETS = 2048, DEFAULT_EXPONENT_BITS = 5, MOST_NAMED = 10 };

static spate_status copy_parameters(spate_context *context, const spate_sketch_options *options,
                                    struct sketch_table *table) {
  const spate_sketches *model = options->like_sketches;
  if (options->scheme || options->k || options->buckets || options->exponent_bits ||
      options->blacklist || (options->like && model))
    return FAIL(SPATE_ERROR_INPUT, "--like takes the scheme, k, buckets, exponent bits and "
                                   "blacklist from its sketches, so leave them out");
  if (!model)
    return sketches_read(&context->team, options->like, true, &table->made, table);
  if (model->context != context)
    return FAIL(SPATE_ERROR_INPUT, "the sketches to be like belong to another context");
  TRY(inputs_inherit(&model->inputs, false));
  return sketch_header_copy(&model->table.made, &table->pool, &table->made);
}

spate_status choose_parameters(spate_sketches *sketches, const spate_sketch_options *options) {
  struct team *team = &sketches->context->team;
  struct sketch_table *table = &sketches->table;
  EXPECT_SAME_OPTIONS(team, "sketch options", *options, NOT_COMPARED(options->paths),
                      BY_PRESENCE(options->list), BY_PRESENCE(options->blacklist),
                      BY_PRESENCE(options->like), BY_PRESENCE(options->checkpoint),
                      BY_PRESENCE(options->like_sketches), BY_TEXT(options->name));
  if (options->name && options->per_record)
    return FAIL(SPATE_ERROR_INPUT, "--name makes one sketch of all inputs, and --per-record one of "
                                   "each record; choose one");
  if (options->name && !text_trimmed(whole_text(options->name)).length)
    return FAIL(SPATE_ERROR_INPUT, "the name for the pooled sketch (--name) is empty");
  if (options->like || options->like_sketches)
    return copy_parameters(sketches->context, options, table);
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

static void warn_of_empty(struct team *team, const struct sketch_rows *all, uint64_t first) {
  uint64_t empty = 0;
  for (uint64_t i = first; i < all->names.count; i++) {
    if (all->facts[i].cardinality == 0 && empty++ < MOST_NAMED)
      team_warn(team, "%.*s is empty: it has no k-mer, and will match nothing",
                QUOTED(string_table_get(&all->names, i)));
  }
  if (empty > MOST_NAMED)
    team_warn(team, "%" PRIu64 " more sketches are empty", empty - MOST_NAMED);
}

/* Assemblers number their contigs alike, so only its file says which record a name means. */
static spate_status qualify_records(struct team *team, struct own_sketches *own, uint64_t first,
                                    struct sketch_table *table) {
  struct namesakes found;
  TRY(team_reduce(team, own->row_counts, own->paths.count, MPI_UINT32_T, MPI_SUM));
  TRY(names_qualify(&table->all.names, &table->pool, first, &own->paths, own->row_counts, &found));
  if (found.count)
    team_warn(team,
              "%" PRIu64 " records have the same name as one in another file, so they are named "
              "with their file, as in %.*s",
              found.count, QUOTED(string_table_get(&table->all.names, found.first)));
  return SPATE_OK;
}

spate_status sketches_add_genomes(spate_sketches *sketches, const spate_sketch_options *options) {
  struct team *team = &sketches->context->team;
  struct sketch_table *table = &sketches->table;
  struct own_sketches own = {0};
  uint64_t first = table->all.names.count;
  if (kmer_set_is_only_named(&table->made.blacklist))
    return FAIL(SPATE_ERROR_INPUT,
                "%s only names its blacklist; `spate merge --blacklist` adds the k-mers",
                options->like_sketches ? options->like_sketches->source : options->like);
  TRY(sketch_files(sketches, options, NULL, &own));
  for (int rank = 0; rank < team->size; rank++) {
    uint64_t count;
    TRY(sketch_table_announce(table, team, &own.rows, rank, &count));
    TRY(sketch_table_add_run(table, count, rank, rank == team->rank ? own.rows.scores : NULL));
  }
  if (options->per_record)
    TRY(qualify_records(team, &own, first, table));
  warn_of_empty(team, &table->all, first);
  return SPATE_OK;
}

static spate_status create(spate_context *context, const spate_sketch_options *given,
                           spate_sketches **made) {
  spate_sketch_options options;
  TRY(options_adopt(&options, sizeof options, given));
  TRY(sketches_start(context, "the new collection", made));
  spate_sketches *sketches = *made;
  TRACK_INPUTS(&sketches->inputs);
  if (options.checkpoint)
    TRY(text_copy(&sketches->table.pool, whole_text(options.checkpoint), &sketches->checkpoint));
  TRY(choose_parameters(sketches, &options));
  TRY(sketches_add_genomes(sketches, &options));
  return sketches_complete(sketches);
}

spate_status spate_sketches_create(spate_context *context, const spate_sketch_options *options,
                                   spate_sketches **sketches) {
  ENTER_CONTEXT(context);
  *sketches = NULL;
  return sketches_finish(context, create(context, options, sketches), sketches);
}
