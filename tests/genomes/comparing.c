/* Kept pairs against the oracle, by both methods and on every shape of grid. */
#include "src/algorithms/sketch/sketches.h"
#include "tests/genomes/collection.h"

/* The default matches, from 2,048 buckets on. */
static const int32_t BEYOND_CHANCE[] = {5, 7, 8, 11, 15};

struct answer {
  bool all_pairs;
  struct collection queries, references;
  spate_pair *pairs; /* query by query, in both directions */
};

static double completeness_of(struct collection sketches, uint64_t index) {
  return sketches.completeness ? sketches.completeness[index] / 100 : 1;
}

static struct answer answer_for(struct collection queries, struct collection references) {
  struct answer answer = {queries.scores == references.scores, queries, references,
                          test_array((size_t)queries.count * references.count, sizeof(spate_pair))};
  for (uint64_t i = 0; i < (uint64_t)queries.count * references.count; i++) {
    answer.pairs[i] = oracle_pair(row_of(queries, i / references.count),
                                  row_of(references, i % references.count), queries.buckets, K);
    double completeness = fmax(completeness_of(queries, i / references.count),
                               completeness_of(references, i % references.count));
    correct_pair(&answer.pairs[i], completeness, K);
  }
  return answer;
}

static bool is_allowed(const struct answer *answer, const spate_compare_options *options,
                       uint64_t query, uint64_t reference) {
  const spate_pair *pair = &answer->pairs[query * answer->references.count + reference];
  int32_t beyond_chance = BEYOND_CHANCE[__builtin_ctz(answer->queries.buckets / 2048)];
  return !(answer->all_pairs && query == reference) &&
         pair_passes(pair, options->min_matches ? options->min_matches : beyond_chance,
                     options->min_ani, options->min_size_ratio);
}

/* Positive if one is the better. */
static double lead_of(const struct answer *answer, const spate_pair *one, const spate_pair *other) {
  if (answer->all_pairs)
    return one->wkid - other->wkid;
  double scores[2], shares[2];
  for (int i = 0; i < 2; i++) {
    const spate_pair *pair = i ? other : one;
    double size = (pair->equal + pair->lower) / fmax(1, pair->equal + pair->higher);
    scores[i] = pair->wkid * pow(fmin(1, 2 * size), 2);
    shares[i] = floor(127.0 * pair->equal / fmax(1, pair->lower + pair->equal + pair->higher));
  }
  return scores[0] != scores[1] ? scores[0] - scores[1] : shares[0] - shares[1];
}

/* From 1, and no further than past the top. */
static uint64_t place_of(const struct answer *answer, const spate_compare_options *options,
                         uint64_t chooser, uint64_t partner) {
  const spate_pair *row = &answer->pairs[chooser * answer->references.count];
  uint64_t better = 0;
  for (uint64_t other = 0; other < answer->references.count && better < options->top; other++) {
    double lead = lead_of(answer, &row[other], &row[partner]);
    better +=
        (lead > 0 || (lead == 0 && other < partner)) && is_allowed(answer, options, chooser, other);
  }
  return better + 1;
}

static bool chooses(const struct answer *answer, const spate_compare_options *options,
                    uint64_t chooser, uint64_t partner) {
  return !options->top || place_of(answer, options, chooser, partner) <= options->top;
}

static void check_kept(spate_context *context, const struct answer *answer,
                       const spate_compare_options *options, spate_pairs *pairs) {
  const spate_pairs_info *info = spate_pairs_get_info(pairs);
  uint64_t first, total, kept = 0, compared = 0, misses = 0;
  CHECK_OK(team_prefix(&context->team, info->kept_here, &first, &total));
  for (uint64_t query = 0; query < answer->queries.count; query++) {
    uint64_t before = kept;
    for (uint64_t reference = answer->all_pairs ? query + 1 : 0;
         reference < answer->references.count; reference++, compared++) {
      if (!is_allowed(answer, options, query, reference) ||
          !(chooses(answer, options, query, reference) ||
            (answer->all_pairs && chooses(answer, options, reference, query))))
        continue;
      const spate_pair *expected = &answer->pairs[query * answer->references.count + reference];
      const spate_pair *pair = own_pair(pairs, kept++ - first);
      CHECK_THAT(!pair || (pair->query == query && pair->reference == reference &&
                           pair->lower == expected->lower && pair->equal == expected->equal &&
                           pair->higher == expected->higher &&
                           pair->both_empty == expected->both_empty &&
                           fabs(pair->ani - expected->ani) < 1e-9),
                 "pair %lu, %lu is wrong or missing, with %u shards and method %u", query,
                 reference, options->bucket_shards, hooks.pair_method);
      bool is_ranked = options->top && !answer->all_pairs;
      if (pair)
        CHECK_EQUAL(pair->rank, is_ranked ? place_of(answer, options, query, reference) : 0);
    }
    if (!answer->all_pairs && kept == before)
      CHECK(misses < info->queries_without_hit && info->without_hit[misses++] == query);
  }
  CHECK_EQUAL(info->queries_without_hit, misses);
  CHECK_EQUAL(info->kept, kept);
  CHECK_EQUAL(total, kept);
  CHECK_EQUAL(info->compared, compared);
}

/* Gives the figures of the last run: with the index, on all ranks as shards. */
static spate_pairs_info check_pairs(spate_context *context, const struct answer *answer,
                                    spate_compare_options options) {
  SCOPED_SKETCHES references = hold(context, answer->references);
  SCOPED_SKETCHES queries = answer->all_pairs ? NULL : hold(context, answer->queries);
  uint32_t ranks = (uint32_t)context->team.size;
  spate_pairs_info info = {0};
  options.size = sizeof options;
  options.queries = queries;
  for (options.bucket_shards = 1; options.bucket_shards <= ranks; options.bucket_shards++) {
    for (int indexed = 0; ranks % options.bucket_shards == 0 && indexed < 2; indexed++) {
      SCOPED_PAIRS pairs = NULL;
      hooks.pair_method = indexed ? 2 : 1;
      CHECK_OK(spate_compare(references, &options, &pairs));
      check_kept(context, answer, &options, pairs);
      info = *spate_pairs_get_info(pairs);
      CHECK(indexed || info.counted == info.compared);
    }
  }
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
  hooks.count_stages = 1;
  hooks.tile_cells = context->device.is_gpu ? 90000 : 1500;
  check_pairs(context, &answer, (spate_compare_options){.min_matches = 9});
}

RANK_TEST(comparing, either_end_may_choose_a_pair) {
  struct collection sketches = random_collection(2, 60, 4096);
  struct answer answer = answer_for(sketches, sketches);
  hooks.tile_cells = 700;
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

RANK_TEST(comparing, completeness_decides_what_is_kept) {
  enum { COUNT = 48 };
  double completeness[COUNT];
  uint64_t seed = 6;
  for (size_t i = 0; i < COUNT; i++)
    completeness[i] = 6.25 * (double)draw(&seed, 17);
  struct collection all = random_collection(6, COUNT, 2048);
  all.completeness = completeness;
  struct answer answer = answer_for(all, all);
  check_pairs(context, &answer, (spate_compare_options){.min_ani = 98.5});
  check_pairs(context, &answer, (spate_compare_options){.top = 2});
  answer = answer_for((struct collection){18, 2048, row_of(all, 30), completeness + 30}, all);
  check_pairs(context, &answer, (spate_compare_options){.top = 2, .min_ani = 90});
}

RANK_TEST(comparing, no_count_overflows_in_the_widest_sketches) {
  SKIP_IF(context->team.size > 2, "fewer ranks are needed");
  for (unsigned buckets = 16384; buckets <= 32768; buckets *= 2) {
    struct collection all = random_collection(7, 12, buckets);
    /* Every bucket is equal, lower or higher. */
    for (unsigned i = 0; i < 4 * buckets; i++)
      row_of(all, 8)[i] = (uint16_t)(i < 2 * buckets ? 9 : i < 3 * buckets ? UINT16_MAX : 1);
    struct answer answer = answer_for(all, all);
    spate_compare_options options = {.min_matches = (int32_t)buckets};
    if (buckets == 32768)
      CHECK(check_pairs(context, &answer, options).kept > 0);
    options.min_matches = buckets == 32768 ? SPATE_NO_MATCHES : 0;
    check_pairs(context, &answer, options);
  }
}

RANK_TEST(comparing, a_matrix_has_every_distance) {
  enum { COUNT = 41 };
  double completeness[COUNT], distances[COUNT * COUNT];
  for (size_t i = 0; i < COUNT; i++)
    completeness[i] = i % 2 ? 75 : 100;
  struct collection all = random_collection(8, COUNT, 2048);
  all.completeness = completeness;
  struct answer answer = answer_for(all, all);
  SCOPED_SKETCHES sketches = hold(context, all);
  spate_matrix_options options = {sizeof options, "matrix.phy", distances};
  const spate_pairs_info *info;
  hooks.tile_cells = 250;
  for (int is_sharded = 0; is_sharded < 2; is_sharded++) {
    options.bucket_shards = is_sharded ? (uint32_t)context->team.size : 1;
    CHECK_OK(spate_distance_matrix(sketches, &options, &info));
    char *text;
    uint64_t kept = 0;
    CHECK_EQUAL(strtol(read_file("matrix.phy"), &text, 10), COUNT);
    for (unsigned i = 0; i < COUNT * COUNT; i++) {
      const spate_pair *pair = &answer.pairs[i];
      double expected = pair->equal < 5 ? 1 - pow(2048, -1.0 / K) : 1 - pair->ani / 100;
      expected *= i / COUNT != i % COUNT;
      kept += pair->equal >= 5 && i / COUNT < i % COUNT;
      if (i % COUNT == 0) {
        CHECK(!strncmp(text, text_of("\ng%u ", i / COUNT), 4));
        text = strchr(text, ' ');
      }
      CHECK(fabs(distances[i] - expected) < 1e-12 && fabs(strtod(text, &text) - expected) < 6e-7);
    }
    CHECK_TEXT(text, "\n");
    CHECK_EQUAL(info->kept, kept);
  }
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

RANK_TEST(comparing, a_cut_by_weight_is_exact) {
  /* 903 of 1,132 is 99.0999996, whose nearest float is that of 99.1. */
  struct collection two = {2, 2048, test_array(2 * 2048, 2)};
  for (unsigned i = 0; i < 1132; i++) {
    two.scores[i] = 5;
    row_of(two, 1)[i < 903 ? i : i + 500] = 5;
  }
  SCOPED_SKETCHES sketches = hold(context, two);
  SCOPED_PAIRS pairs = NULL;
  spate_pair pair = {0};
  CHECK_OK(spate_compare(sketches, NULL, &pairs));
  uint64_t here = spate_pairs_get_info(pairs)->kept_here;
  CHECK_OK(spate_pairs_read(pairs, 0, here, sizeof pair, &pair));
  CHECK(!here || (pair.ani < 99.1 && (float)pair.ani == 99.1F));
  CHECK_REFUSED(spate_pairs_read(pairs, here, 1, sizeof pair, &pair), "rank has");
  CHECK_OK(spate_pairs_save(pairs, "two.h5"));
  for (int is_above = 0; is_above < 2; is_above++) {
    spate_import_options cut = {sizeof cut, .has_min_weight = true,
                                .min_weight = is_above ? 99.1 : 99.0999};
    SCOPED_GRAPH graph = NULL;
    CHECK_OK(spate_graph_open(context, "two.h5", &cut, &graph));
    CHECK_EQUAL(spate_graph_get_info(graph)->dropped > 0, is_above);
  }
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
  SCOPED_SKETCHES sketches = hold(context, random_collection(5, 50, 2048));
  spate_pairs *pairs;
  setenv("SPATE_MEMORY_BYTES", "100000", 1);
  CHECK_FAILS(spate_compare(sketches, NULL, &pairs), SPATE_ERROR_MEMORY, "the sketches do not fit");
}
