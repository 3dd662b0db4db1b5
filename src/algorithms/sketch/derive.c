/* Derives a blacklist: each bucket's winners go to its owner, which counts the genomes of each. */
#include <inttypes.h>
#include <stdlib.h>

#include "io/output_file.h"
#include "partition/genome/buckets.h"
#include "src/algorithms/sketch/sketcher.h"

/* A pass takes one bucket in so many, so that the winners are never all copied at once. */
enum { PASSES = 16 };

struct derivation {
  struct team *team;
  spate_sketches sketches; /* for its header and its pool */
  struct own_sketches own;
  uint64_t min_genomes;
  struct common_kmer *common;
  uint64_t count;
};

static spate_status add_common(struct derivation *derivation, const uint64_t *sorted,
                               uint64_t count) {
  TRY(HOST_RESIZE(&derivation->sketches.table.pool, derivation->common,
                  derivation->count + count / derivation->min_genomes));
  for (uint64_t first = 0, end = 0; first < count; first = end) {
    while (end < count && sorted[end] == sorted[first])
      end++;
    if (end - first >= derivation->min_genomes)
      derivation->common[derivation->count++] = (struct common_kmer){sorted[first], end - first};
  }
  return SPATE_OK;
}

static spate_status count_pass(struct derivation *derivation, uint32_t pass) {
  SCOPED_POOL(scratch);
  const struct sketch_scheme *scheme = &derivation->sketches.table.made.scheme;
  const struct sketch_rows *rows = &derivation->own.rows;
  uint64_t cells = rows->names.count * scheme->buckets;
  uint64_t *words;
  uint64_t count = 0;
  TRY(HOST_ARRAY(&scratch, words, cells / PASSES));
  for (uint64_t cell = pass; cell < cells; cell += PASSES) {
    if (rows->winners[cell])
      words[count++] = ~rows->winners[cell];
  }
  struct owned_words owned;
  TRY(words_to_owners(derivation->team, scheme, words, count, NULL, &scratch, &owned));
  struct sort_arrays sorting = {owned.words};
  struct device host;
  cpu_device_open(&host);
  TRY(HOST_ARRAY(&scratch, sorting.spare_keys, owned.count));
  TRY(host.sort->sort(&host, &sorting, owned.count, 2 * scheme->k));
  return add_common(derivation, sorting.keys, owned.count);
}

static int commonest_first(const void *left, const void *right) {
  const struct common_kmer *a = left;
  const struct common_kmer *b = right;
  if (a->genomes != b->genomes)
    return a->genomes > b->genomes ? -1 : 1;
  return (a->word > b->word) - (a->word < b->word);
}

static spate_status write_list(struct derivation *derivation, const char *path) {
  SCOPED_POOL(scratch);
  struct team *team = derivation->team;
  struct common_kmer *all;
  uint64_t count = derivation->count;
  TRY(team_collect(team, derivation->common, sizeof *all, &scratch, (void **)&all, &count));
  qsort(all, count, sizeof *all, commonest_first);
  return common_kmers_write(team, path, &derivation->sketches.table.made.scheme, all, count);
}

static spate_status derive(const spate_sketch_options *given, struct derivation *derivation,
                           const char *path, uint64_t totals[2]) {
  struct team *team = derivation->team;
  spate_sketch_options options;
  TRY(options_adopt(&options, sizeof options, given));
  if (options.blacklist || options.like || options.like_sketches || options.name ||
      options.checkpoint || !derivation->min_genomes)
    return FAIL(SPATE_ERROR_INPUT, "deriving a blacklist takes a number of genomes from 1, and no "
                                   "blacklist, sketches to be like, name or checkpoint");
  if (path_ends_with(path, ".gz"))
    return FAIL(SPATE_ERROR_INPUT, "cannot write %s: a blacklist is written uncompressed", path);
  team_expect_same(team, "sketch options", derivation->min_genomes);
  TRY(choose_parameters(&derivation->sketches, &options));
  TRY(sketch_files(&derivation->sketches, &options, path, &derivation->own));
  for (uint32_t pass = 0; pass < PASSES; pass++)
    TRY(count_pass(derivation, pass));
  totals[0] = derivation->count;
  totals[1] = derivation->own.rows.names.count;
  TRY(team_reduce(team, totals, 2, MPI_UINT64_T, MPI_SUM));
  if (!totals[0])
    team_warn(team,
              "the blacklist is empty: no k-mer wins in %" PRIu64 " of the %" PRIu64 " genomes",
              derivation->min_genomes, totals[1]);
  return write_list(derivation, path);
}

spate_status spate_blacklist_derive(spate_context *context, const spate_sketch_options *options,
                                    uint64_t min_genomes, const char *path, uint64_t *kmers,
                                    uint64_t *genomes) {
  ENTER_CONTEXT(context);
  TRY(spate_check_output(context, path, SPATE_OUTPUT_ANY));
  struct derivation derivation = {&context->team, .sketches.context = context,
                                  .own.rows.has_winners = true, .min_genomes = min_genomes};
  struct input_list inputs = {&derivation.sketches.table.pool};
  TRACK_INPUTS(&inputs);
  uint64_t totals[2] = {0};
  spate_status status = derive(options, &derivation, path, totals);
  pool_release(&derivation.sketches.table.pool);
  *kmers = totals[0];
  *genomes = totals[1];
  return team_finish(&context->team, status);
}
