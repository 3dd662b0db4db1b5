/* Kept pairs against the oracle, by both methods and on every shape of grid. */
#include <math.h>
#include <stdlib.h>

#include "src/sketch/sketches.h"
#include "tests/genomes/collection.h"
#include "tests/genomes/oracle.h"
#include "tests/harness/ranks.h"

/* The default matches, from 2,048 buckets on. */
static const int32_t BEYOND_CHANCE[] = {5, 7, 8, 11, 15};

struct answer {
  bool all_pairs;
  struct collection queries, references;
  spate_pair *pairs; /* query by query, in both directions */
};

static struct answer answer_for(struct collection queries, struct collection references) {
  struct answer answer = {queries.scores == references.scores, queries, references,
                          test_array((size_t)queries.count * references.count, sizeof(spate_pair))};
  for (uint64_t i = 0; i < (uint64_t)queries.count * references.count; i++)
    answer.pairs[i] = oracle_pair(row_of(queries, i / references.count),
                                  row_of(references, i % references.count), queries.buckets, K);
  return answer;
}

static bool is_allowed(const struct answer *answer, const spate_compare_options *options,
                       uint64_t query, uint64_t reference) {
  const spate_pair *pair = &answer->pairs[query * answer->references.count + reference];
  int32_t beyond_chance = BEYOND_CHANCE[__builtin_ctz(answer->queries.buckets / 2048)];
  return !(answer->all_pairs && query == reference) &&
         (int32_t)pair->equal >= (options->min_matches ? options->min_matches : beyond_chance) &&
         pair->ani >= options->min_ani &&
         pair->equal + fmin(pair->lower, pair->higher) >=
             options->min_size_ratio * (pair->equal + fmax(pair->lower, pair->higher));
}

static bool chooses(const struct answer *answer, const spate_compare_options *options,
                    uint64_t chooser, uint64_t partner) {
  const spate_pair *row = &answer->pairs[chooser * answer->references.count];
  uint64_t better = 0;
  for (uint64_t other = 0; other < answer->references.count && better < options->top; other++)
    better += (row[other].wkid > row[partner].wkid ||
               (row[other].wkid == row[partner].wkid && other < partner)) &&
              is_allowed(answer, options, chooser, other);
  return !options->top || better < options->top;
}

static void check_kept(spate_context *context, const struct answer *answer,
                       const spate_compare_options *options, spate_pairs *pairs) {
  const spate_pairs_info *info = spate_pairs_get_info(pairs);
  uint64_t first, total, kept = 0, compared = 0;
  CHECK_OK(team_prefix(&context->team, info->kept_here, &first, &total));
  for (uint64_t query = 0; query < answer->queries.count; query++) {
    for (uint64_t reference = answer->all_pairs ? query + 1 : 0;
         reference < answer->references.count; reference++, compared++) {
      if (!is_allowed(answer, options, query, reference) ||
          !(chooses(answer, options, query, reference) ||
            (answer->all_pairs && chooses(answer, options, reference, query))))
        continue;
      const spate_pair *expected = &answer->pairs[query * answer->references.count + reference];
      const spate_pair *pair = spate_pairs_get(pairs, kept++ - first);
      CHECK_THAT(!pair || (pair->query == query && pair->reference == reference &&
                           pair->lower == expected->lower && pair->equal == expected->equal &&
                           pair->higher == expected->higher &&
                           pair->both_empty == expected->both_empty &&
                           fabs(pair->ani - expected->ani) < 1e-9),
                 "pair %lu, %lu is wrong or missing, with %u shards and method %s", query,
                 reference, options->bucket_shards, getenv("SPATE_PAIR_METHOD"));
    }
  }
  CHECK_EQUAL(info->kept, kept);
  CHECK_EQUAL(total, kept);
  CHECK_EQUAL(info->compared, compared);
}

/* Gives the figures of the last run: with the index, on all ranks as shards. */
static spate_pairs_info check_pairs(spate_context *context, const struct answer *answer,
                                    spate_compare_options options) {
  spate_sketches *references = hold(context, answer->references);
  spate_sketches *queries = answer->all_pairs ? NULL : hold(context, answer->queries);
  uint32_t ranks = (uint32_t)context->team.size;
  spate_pairs_info info = {0};
  options.size = sizeof options;
  options.queries = queries;
  for (options.bucket_shards = 1; options.bucket_shards <= ranks; options.bucket_shards++) {
    for (int indexed = 0; ranks % options.bucket_shards == 0 && indexed < 2; indexed++) {
      spate_pairs *pairs;
      setenv("SPATE_PAIR_METHOD", indexed ? "2" : "1", 1);
      CHECK_OK(spate_compare(references, &options, &pairs));
      check_kept(context, answer, &options, pairs);
      info = *spate_pairs_get_info(pairs);
      CHECK(indexed || info.counted == info.compared);
      spate_pairs_free(pairs);
    }
  }
  spate_sketches_free(queries);
  spate_sketches_free(references);
  return info;
}

RANK_SUITE(comparing)

Test(comparing, cpu_6_ranks_form_grids) {
  launch_suite(ON_CPU(6), "comparing/queries*");
}

Test(comparing, gpu_nccl_4_ranks_form_grids) {
  launch_suite(ON_NCCL(4), "comparing/queries*");
}

RANK_TEST(comparing, thresholds_filter_all_pairs) {
  /* On a GPU, more than one block each way. */
  struct collection sketches = random_collection(1, context->device.is_gpu ? 560 : 90, 2048);
  struct answer answer = answer_for(sketches, sketches);
  check_pairs(context, &answer, (spate_compare_options){.min_matches = SPATE_NO_MATCHES});
  check_pairs(context, &answer, (spate_compare_options){.min_ani = 93, .min_size_ratio = 0.7});
  setenv("SPATE_COUNT_STAGES", "1", 1);
  setenv("SPATE_TILE_CELLS", context->device.is_gpu ? "90000" : "1500", 1);
  check_pairs(context, &answer, (spate_compare_options){.min_matches = 9});
}

RANK_TEST(comparing, either_end_may_choose_a_pair) {
  struct collection sketches = random_collection(2, 60, 4096);
  struct answer answer = answer_for(sketches, sketches);
  setenv("SPATE_TILE_CELLS", "700", 1);
  check_pairs(context, &answer, (spate_compare_options){.top = 1, .min_matches = SPATE_NO_MATCHES});
  check_pairs(context, &answer, (spate_compare_options){.top = 4, .min_ani = 80});
}

RANK_TEST(comparing, queries_meet_only_references) {
  struct collection all = random_collection(3, 70, 8192);
  struct answer answer = answer_for((struct collection){21, 8192, row_of(all, 49)},
                                    (struct collection){52, 8192, all.scores});
  check_pairs(context, &answer, (spate_compare_options){.min_matches = 20});
  check_pairs(context, &answer, (spate_compare_options){.top = 3});
}

RANK_TEST(comparing, no_shard_rules_a_pair_out) {
  enum { COUNT = 130, SPREAD = 1, SHORT = 2, PLASMID = 3 };
  struct collection sketches = {COUNT, 2048, test_array(COUNT * 2048, 2)};
  for (unsigned i = 0; i < COUNT * 2048; i++)
    sketches.scores[i] = (uint16_t)(i / 2048 == PLASMID ? 0 : 1000 + i / 2048 + i % 2048 * 7);
  /* Five matches in five shards of seven, four in four, and a plasmid wholly inside its host. */
  for (unsigned i = 0; i < 5; i++)
    row_of(sketches, SPREAD)[150 + 400 * i] = sketches.scores[150 + 400 * i];
  for (unsigned i = 0; i < 4; i++)
    row_of(sketches, SHORT)[151 + 400 * i] = sketches.scores[151 + 400 * i];
  for (unsigned i = 0; i < 6; i++)
    row_of(sketches, PLASMID)[300 * i] = row_of(sketches, COUNT - 1)[300 * i];
  struct answer answer = answer_for(sketches, sketches);
  spate_pairs_info info = check_pairs(context, &answer, (spate_compare_options){0});
  CHECK_EQUAL(info.kept, 2);
  CHECK_EQUAL(info.counted, 2);
  CHECK_EQUAL(check_pairs(context, &answer, (spate_compare_options){.min_ani = 99.9}).kept, 1);
  spate_compare_options alike_in_size = {.min_ani = 99.9, .min_size_ratio = 0.1};
  CHECK_EQUAL(check_pairs(context, &answer, alike_in_size).kept, 0);
}

RANK_TEST(comparing, one_sketch_has_no_pair) {
  for (unsigned count = 1; count <= 2; count++) {
    struct collection sketches = random_collection(4, count, 2048);
    struct answer answer = answer_for(sketches, sketches);
    spate_compare_options everything = {.min_matches = SPATE_NO_MATCHES};
    CHECK_EQUAL(check_pairs(context, &answer, everything).kept, count - 1);
  }
}

RANK_TEST(comparing, too_little_memory_is_refused_with_advice) {
  spate_sketches *sketches = hold(context, random_collection(5, 50, 2048));
  spate_pairs *pairs;
  setenv("SPATE_MEMORY_BYTES", "100000", 1);
  CHECK_FAILS(spate_compare(sketches, NULL, &pairs), SPATE_ERROR_MEMORY, "the sketches do not fit");
  spate_sketches_free(sketches);
}
