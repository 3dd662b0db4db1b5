/* Collections from files, and the rule for which sketches belong together. */
#include <inttypes.h>

#include "base/same_options.h"
#include "io/genome/bbtools_text.h"
#include "src/algorithms/sketch/pruning.h"
#include "src/algorithms/sketch/sketches.h"

enum { TRAITS = 6, TRAIT_BYTES = 320 };

/* Sketches are comparable if these words are all the same. */
struct traits {
  char words[TRAITS][TRAIT_BYTES];
};

static void describe(const struct sketch_header *made, struct traits *traits) {
  const struct sketch_scheme *scheme = &made->scheme;
  const struct kmer_set *list = &made->blacklist;
  char(*words)[TRAIT_BYTES] = traits->words;
  *traits = (struct traits){0};
  text_append(words[0], TRAIT_BYTES, "the %s scheme", scheme->bbtools ? "bbtools" : "cuddl");
  text_append(words[1], TRAIT_BYTES, "k = %" PRIu32, scheme->k);
  text_append(words[2], TRAIT_BYTES, "%" PRIu32 " buckets", scheme->buckets);
  text_append(words[3], TRAIT_BYTES, "%" PRIu32 " exponent bits", scheme->exponent_bits);
  text_append(words[4], TRAIT_BYTES, "seed %" PRIu32, scheme->seed);
  if (kmer_set_is_only_named(list))
    text_append(words[5], TRAIT_BYTES, "only the name of the blacklist %s (see merge --blacklist)",
                list->name ? list->name : "");
  else if (list->count)
    text_append(words[5], TRAIT_BYTES, "a blacklist of %" PRIu64 " k-mers (%016" PRIx64 ")",
                list->count, list->identity);
  else
    text_append(words[5], TRAIT_BYTES, "no blacklist");
}

spate_status check_comparable(const struct sketch_header *one, const char *one_source,
                              const struct sketch_header *other, const char *other_source) {
  struct traits ones, others;
  describe(one, &ones);
  describe(other, &others);
  for (int i = 0; i < TRAITS; i++) {
    if (strcmp(ones.words[i], others.words[i]) != 0)
      return FAIL(SPATE_ERROR_INPUT,
                  "these sketches cannot be compared or joined: %s has %s, but %s has %s; "
                  "`sketch --like` makes ones that can",
                  one_source, ones.words[i], other_source, others.words[i]);
  }
  return SPATE_OK;
}

static const char *input_source(const spate_merge_options *options, uint64_t input) {
  return input < options->path_count ? options->paths[input]
                                     : options->collections[input - options->path_count]->source;
}

static spate_status take_input(spate_sketches *sketches, const spate_merge_options *options,
                               uint64_t input, struct sketch_header *header) {
  struct sketch_table *table = &sketches->table;
  if (input < options->path_count)
    return sketches_read(&sketches->context->team, options->paths[input], false, header, table);
  const spate_sketches *more = options->collections[input - options->path_count];
  TRY(inputs_inherit(&more->inputs, true));
  TRY(sketch_header_copy(&more->table.made, &table->pool, header));
  return sketch_table_append(table, &more->table);
}

static spate_status add_input(spate_sketches *sketches, const spate_merge_options *options,
                              uint64_t input, struct kmer_set *given) {
  struct team *team = &sketches->context->team;
  struct sketch_table *table = &sketches->table;
  const char *source = input_source(options, input);
  struct sketch_header header;
  TRY(take_input(sketches, options, input, &header));
  if (options->blacklist && input == 0)
    TRY(kmer_set_read(team, options->blacklist, &header.scheme, &table->pool, given));
  if (options->blacklist && kmer_set_is_only_named(&header.blacklist)) {
    if (!text_equals(bbtools_short_name(whole_text(header.blacklist.name)),
                     bbtools_short_name(whole_text(options->blacklist))))
      team_warn(team,
                "%s names the blacklist %s, but %s was given; unless they hold the same k-mers, "
                "new sketches will not match these",
                source, header.blacklist.name, options->blacklist);
    header.blacklist = *given;
  }
  if (options->blacklist && header.blacklist.identity != given->identity)
    return FAIL(SPATE_ERROR_INPUT, "%s was not sketched with the blacklist %s", source,
                options->blacklist);
  if (input == 0)
    table->made = header;
  else if (header.blacklist.keys && header.blacklist.keys != given->keys)
    pool_free(&table->pool, header.blacklist.keys);
  return check_comparable(&table->made, input_source(options, 0), &header, source);
}

static spate_status check_inputs(spate_context *context, const spate_merge_options *options) {
  if (!options->path_count && !options->collection_count)
    return FAIL(SPATE_ERROR_INPUT, "no sketch files were given");
  EXPECT_SAME_OPTIONS(&context->team, "files to merge", *options, NOT_COMPARED(options->paths),
                      BY_PRESENCE(options->blacklist), NOT_COMPARED(options->collections),
                      BY_PRESENCE(options->drop_list), BY_PRESENCE(options->drop),
                      BY_PRESENCE(options->only_list), BY_PRESENCE(options->only));
  for (uint64_t i = 0; i < options->collection_count; i++) {
    const spate_sketches *collection = options->collections ? options->collections[i] : NULL;
    if (!collection || collection->context != context)
      return FAIL(SPATE_ERROR_INPUT, "collection %" PRIu64 " is missing, or of another context", i);
    team_expect_same(&context->team, "collections to merge", collection->info.sketches);
  }
  return team_agree(&context->team, SPATE_OK);
}

static spate_status merge(spate_context *context, const spate_merge_options *given,
                          spate_sketches **sketches) {
  SCOPED_POOL(scratch);
  spate_merge_options options;
  struct kmer_set blacklist = {0};
  struct pruning pruning;
  uint64_t *ends;
  TRY(options_adopt(&options, sizeof options, given));
  TRY(check_inputs(context, &options));
  TRY(sketches_start(context, input_source(&options, 0), sketches));
  TRACK_INPUTS(&(*sketches)->inputs);
  TRY(pruning_read(&context->team, &options, &scratch, &pruning));
  uint64_t inputs = options.path_count + options.collection_count;
  TRY(HOST_ARRAY(&scratch, ends, inputs));
  for (uint64_t input = 0; input < inputs; input++) {
    TRY(add_input(*sketches, &options, input, &blacklist));
    ends[input] = (*sketches)->table.all.names.count;
    team_progress(&context->team, "read %" PRIu64 " of %" PRIu64 " sketch files", input + 1,
                  inputs);
  }
  TRY(pruning_apply(&pruning, ends, inputs, *sketches));
  return sketches_complete(*sketches);
}

spate_status spate_sketches_merge(spate_context *context, const spate_merge_options *options,
                                  spate_sketches **sketches) {
  ENTER_CONTEXT(context);
  *sketches = NULL;
  return sketches_finish(context, merge(context, options, sketches), sketches);
}

spate_status spate_sketches_open(spate_context *context, const char *path,
                                 spate_sketches **sketches) {
  spate_merge_options options = {sizeof options, &path, 1};
  return spate_sketches_merge(context, &options, sketches);
}
