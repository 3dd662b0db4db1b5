/* Agreement, bit for bit, with what cuDDL's functions and BBTools' programs produced. */
#include "src/algorithms/sketch/sketches.h"
#include "tests/genomes/collection.h"

static const char *const INPUTS[] = {"phix174",      "phix2",   "lambda",  "lambda_rc",
                                     "sarscov2",     "rrna16s", "rrna18s", "spikeins",
                                     "spikeins_mut", "edge",    "iupac"};
enum { COUNT = COUNT_OF(INPUTS) };

static const struct run {
  const char *name;
  uint32_t k, buckets, exponent_bits;
  const char *blacklist;
} RUNS[] = {
    {"k25_b2048_e5", 25, 2048, 5},
    {"k25_b2048_e5_refseqbl", 25, 2048, 5, "blacklist_refseq_k25"},
    {"k31_b4096_e6", 31, 4096, 6},
    {"k31_b4096_e6_lambdabl", 31, 4096, 6, "blacklist_lambda"},
};

static const char *input_path(const char *name) {
  return name ? test_data(text_of("ddl/golden/inputs/%s.fa.gz", name)) : NULL;
}

static const char *golden_path(const char *tool, const char *name, const char *ending) {
  return test_data(text_of("ddl/golden/%s/%s.%s", tool, name, ending));
}

static const char *next_line(const char *line) {
  return strchr(line, '\n') + 1;
}

static spate_sketches *sketch_inputs(spate_context *context, const struct run *run,
                                     spate_scheme scheme) {
  const char *paths[COUNT];
  for (int i = 0; i < COUNT; i++)
    paths[i] = input_path(INPUTS[i]);
  spate_sketch_options options = {sizeof options,
                                  paths,
                                  COUNT,
                                  .scheme = scheme,
                                  .k = run->k,
                                  .buckets = run->buckets,
                                  .exponent_bits = run->exponent_bits,
                                  .blacklist = input_path(run->blacklist)};
  spate_sketches *sketches;
  CHECK_OK(spate_sketches_create(context, &options, &sketches));
  return sketches;
}

static spate_pairs *all_ordered_pairs(const spate_sketches *sketches) {
  spate_compare_options options = {sizeof options, sketches, .min_matches = SPATE_NO_MATCHES};
  spate_pairs *pairs;
  CHECK_OK(spate_compare(sketches, &options, &pairs));
  CHECK_EQUAL(spate_pairs_get_info(pairs)->kept, COUNT * COUNT);
  return pairs;
}

static void check_cuddl_pairs(const struct run *run, spate_pairs *pairs) {
  const char *table = read_file(golden_path("cuddl", run->name, "pairs.tsv"));
  const spate_pair *pair;
  for (uint64_t i = 0; (pair = own_pair(pairs, i)); i++) {
    const char *line = text_of("\n%lu\t%lu\t%u\t%u\t%u\t%u\t", pair->query, pair->reference,
                               pair->lower, pair->equal, pair->higher, pair->both_empty);
    CHECK_THAT(strstr(table, line), "%s has no line %s", run->name, line);
  }
}

static void check_bbtools_pairs(const struct run *run, spate_pairs *pairs) {
  const char *table = read_file(golden_path("bbtools", run->name, "compare.tsv"));
  const spate_pair *pair;
  for (uint64_t i = 0; (pair = own_pair(pairs, i)); i++) {
    const char *line =
        strstr(table, text_of("\t%s\t%s\n", INPUTS[pair->query], INPUTS[pair->reference]));
    CHECK(line || !pair->equal);
    if (!line)
      continue;
    while (line[-1] != '\n')
      line--;
    const double values[] = {pair->ani / 100, pair->wkid, pair->completeness, pair->containment,
                             pair->equal};
    for (int column = 0; column < (int)COUNT_OF(values); column++)
      CHECK_THAT(fabs(tab_number(line, column) - values[column]) < 0.000051,
                 "column %d is %f, not as in %.70s", column, values[column], line);
  }
}

/* Leaves out the keys that depend on the day, the path or the taxonomy. */
static const char *lasting_lines(const char *text) {
  char *kept = test_array(strlen(text) + 1, 1);
  char *to = kept;
  for (const char *line = text; *line; line = next_line(line)) {
    struct text rest = {line, (size_t)(next_line(line) - line)};
    if (!text_is_any(text_take(&rest, '\t'), "#date|#file|#tid|#spate_text_version"))
      to = mempcpy(to, line, (size_t)(next_line(line) - line));
  }
  return kept;
}

RANK_SUITE(golden)

RANK_TEST(golden, cuddl_sketches_and_counts) {
  for (const struct run *run = RUNS; run < RUNS + COUNT_OF(RUNS); run++) {
    size_t size, row_bytes = run->buckets * sizeof(uint16_t);
    const char *database = read_bytes(golden_path("cuddl", run->name, "cuddl"), &size);
    const char *rows = database + size - sizeof(uint32_t) - COUNT * row_bytes;
    const char *line = read_file(golden_path("cuddl", run->name, "cardinality.tsv"));
    SCOPED_SKETCHES sketches = sketch_inputs(context, run, SPATE_SCHEME_CUDDL);
    CHECK(!memcmp(&spate_sketches_get_info(sketches)->blacklist_identity, database + 24, 8));
    for (uint64_t i = 0; i < COUNT; i++) {
      const uint16_t *scores = own_scores(sketches, i);
      CHECK_THAT(!scores || !memcmp(scores, rows + i * row_bytes, row_bytes), "%s differs in %s",
                 INPUTS[i], run->name);
      line = next_line(line);
      CHECK(fabs(spate_sketches_get(sketches, i)->cardinality - tab_number(line, 3)) < 0.001);
    }
    SCOPED_PAIRS pairs = all_ordered_pairs(sketches);
    check_cuddl_pairs(run, pairs);
  }
}

RANK_TEST(golden, bbtools_text_and_metrics) {
  hooks.suspects = 200;
  for (const struct run *run = RUNS; run < RUNS + COUNT_OF(RUNS); run++) {
    const char *theirs = golden_path("bbtools", run->name, "sketch.tsv");
    spate_sketches *sketches[2] = {sketch_inputs(context, run, SPATE_SCHEME_BBTOOLS)};
    CHECK_OK(spate_sketches_open(context, theirs, &sketches[1]));
    for (int i = 0; i < 2; i++) {
      CHECK_OK(spate_sketches_save(sketches[i], "ours.tsv"));
      CHECK_THAT(!strcmp(lasting_lines(read_file("ours.tsv")), lasting_lines(read_file(theirs))),
                 "%s differs", run->name);
    }
    CHECK_TEXT(strstr(read_file("ours.tsv"), "#id"), strstr(read_file(theirs), "#id"));
    CHECK_TEXT(spate_sketches_get(sketches[1], 2)->label, "taxid=10710");
    spate_pairs *pairs = all_ordered_pairs(sketches[0]);
    check_bbtools_pairs(run, pairs);
    spate_pairs_free(pairs);
    spate_sketches_free(sketches[0]);
    spate_sketches_free(sketches[1]);
  }
}

Test(golden, the_rarest_hashes_score_right_and_stay_under_their_ceiling) {
  for (int form = 0; form < 4; form++) {
    struct sketch_scheme scheme = {25, 2048, 5 + (uint32_t)form % 2, form / 2};
    const char *table =
        read_file(golden_path(scheme.bbtools ? "bbtools" : "cuddl", "scores", "tsv"));
    for (const char *line = next_line(table); *line; line = next_line(line)) {
      uint64_t hash = strtoull(line, NULL, 16);
      uint32_t score = hash_score(&scheme, hash);
      CHECK_EQUAL(score, tab_number(line, 1 + form % 2));
      CHECK(hash >> 32 <= ceiling_of_score(&scheme, score));
    }
  }
}
