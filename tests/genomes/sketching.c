/* Sketches and derived blacklists against the oracle. */
#include "src/algorithms/sketch/sketches.h"
#include "tests/genomes/oracle.h"

enum { FILES = 5, RECORDS = 3 };

struct genomes {
  const char *paths[FILES];
  const char *records[FILES][RECORDS];
};

static const char *wrapped(const char *letters, size_t width, const char *line_end) {
  size_t length = strlen(letters);
  char *text = test_array(3 * length + width + 1, 1);
  char *to = text;
  for (size_t at = 0; at < length; at += width)
    to = stpcpy(stpncpy(to, letters + at, width), line_end);
  return text;
}

/* They share a record. One is long enough for a ceiling, and one repeats too much for it. */
static struct genomes write_genomes(uint64_t seed) {
  struct genomes genomes;
  const char *shared = random_letters(&seed, 3000, "ACGT");
  const char *unit = random_letters(&seed, 900, "ACGT");
  char *repeats = test_array(60 * 900 + 1, 1);
  for (size_t i = 0; i < 60 * 900; i++)
    repeats[i] = unit[i % 900];
  const char *own[FILES] = {random_letters(&seed, 150000, "ACGT"), repeats,
                            random_letters(&seed, 5000, "ACGTacgtACGTacgtACGTacgtACGTNURYBDHV"),
                            mutated(&seed, shared, 0.02), ""};
  for (int file = 0; file < FILES; file++) {
    const char **records = genomes.records[file];
    const char *text = "";
    records[0] = own[file];
    records[1] = random_letters(&seed, draw(&seed, 40), "ACGT");
    records[2] = shared;
    for (int i = 0; i < RECORDS; i++)
      text = text_of("%s>r%d_%d note\n%s", text, file, i,
                     wrapped(records[i], 20 + draw(&seed, 90), file % 2 ? "\r\n" : "\n"));
    genomes.paths[file] = text_of("genome%d.fa", file);
    write_shared_file(genomes.paths[file], text);
  }
  return genomes;
}

static spate_sketch_options options_for(const struct genomes *genomes,
                                        const struct oracle *oracle) {
  spate_sketch_options options = SPATE_SKETCH_OPTIONS_INIT;
  options.paths = genomes->paths;
  options.path_count = FILES;
  options.scheme = oracle->bbtools ? SPATE_SCHEME_BBTOOLS : SPATE_SCHEME_CUDDL;
  options.k = oracle->k;
  options.buckets = oracle->buckets;
  options.exponent_bits = oracle->exponent_bits;
  options.blacklist = oracle->banned ? "banned.txt" : NULL;
  return options;
}

static struct oracle_sketch *expect(const struct oracle *oracle, const char *const *records,
                                    int count) {
  struct oracle_sketch *sketch = test_array(1, sizeof *sketch);
  for (int i = 0; i < count; i++)
    oracle_add_record(oracle, records[i], sketch);
  return sketch;
}

static void check_sketches(spate_context *context, const struct genomes *genomes,
                           const struct oracle *oracle, bool per_record) {
  spate_sketch_options options = options_for(genomes, oracle);
  SCOPED_SKETCHES sketches = NULL;
  int joined = per_record ? 1 : RECORDS;
  options.per_record = per_record;
  CHECK_OK(spate_sketches_create(context, &options, &sketches));
  CHECK_EQUAL(spate_sketches_get_info(sketches)->sketches, FILES * RECORDS / joined);
  for (int first = 0; first < FILES * RECORDS; first += joined) {
    const char *const *records = &genomes->records[first / RECORDS][first % RECORDS];
    const spate_sketch *sketch = spate_sketches_get(sketches, (uint64_t)(first / joined));
    const uint16_t *scores = own_scores(sketches, (uint64_t)(first / joined));
    size_t bases = 0;
    for (int i = 0; i < joined; i++)
      bases += strlen(records[i]);
    CHECK_EQUAL(sketch->bases, bases);
    CHECK_EQUAL(sketch->records, joined);
    CHECK_TEXT(sketch->name, per_record ? text_of("r%d_%d", first / RECORDS, first % RECORDS)
                                        : genomes->paths[first / RECORDS]);
    CHECK_THAT(!scores || !memcmp(scores, expect(oracle, records, joined)->scores,
                                  oracle->buckets * sizeof *scores),
               "%s is wrong at k = %u", sketch->name, oracle->k);
  }
}

/* Bans two in three winners of the longest genome and of the one that repeats, twice over. */
static void ban_winners(const struct genomes *genomes, struct oracle *oracle) {
  uint64_t *banned = test_array(4 * oracle->buckets, sizeof *banned);
  char *lines = test_array(4 * oracle->buckets, oracle->k + 1);
  char *to = lines;
  for (unsigned turn = 0; turn < 4; turn++) {
    const struct oracle_sketch *sketch = expect(oracle, genomes->records[turn % 2], RECORDS);
    for (unsigned bucket = 0; bucket < oracle->buckets; bucket++) {
      if (!sketch->scores[bucket] || bucket % 3 == 0)
        continue;
      banned[oracle->banned_count++] = sketch->winners[bucket];
      to = stpcpy(stpcpy(to, letters_of(sketch->winners[bucket], oracle->k)), "\n");
    }
    qsort(banned, oracle->banned_count, sizeof *banned, ascending_words);
    oracle->banned = banned;
  }
  write_shared_file("banned.txt", lines);
}

/* Sketching alone never starts NCCL. */
CPU_SUITE(sketching)
SUITE_FORM(sketching, gpu_1, ON_GPU(1))
SUITE_FORM(sketching, gpu_shared_3, ON_GPU(3))

RANK_TEST(sketching, follows_the_definition) {
  static const struct oracle oracles[] = {
      {false, 25, 2048, 5}, {true, 31, 4096, 6}, {false, 16, 8192, 6}, {true, 15, 2048, 5},
      {false, 7, 2048, 5},  {true, 1, 2048, 5},  {true, 25, 32768, 5},
  };
  struct genomes genomes = write_genomes(1);
  for (size_t i = 0; i < COUNT_OF(oracles); i++)
    check_sketches(context, &genomes, &oracles[i], i % 3 == 2);
}

RANK_TEST(sketching, cuts_between_batches_change_nothing) {
  struct genomes genomes = write_genomes(2);
  hooks.batch_bytes = 800;
  check_sketches(context, &genomes, &(struct oracle){true, 31, 2048, 5}, false);
  hooks.batch_bytes = 40000;
  hooks.sketch_round_ms = 0;
  check_sketches(context, &genomes, &(struct oracle){false, 25, 2048, 5}, true);
}

RANK_TEST(sketching, repeats_need_higher_ceilings) {
  enum { LENGTH = 600000 };
  struct oracle oracle = {false, 25, 2048, 5};
  spate_sketch_options options = {sizeof options, (const char *[]){"repeats.fa"}, 1};
  uint64_t seed = 6;
  /* The second guess is enough for the first, and not for the other. */
  for (size_t period = LENGTH / 5; period > 10000; period /= 6) {
    char *letters = random_letters(&seed, LENGTH, "ACGT");
    for (size_t i = period; i < LENGTH; i++)
      letters[i] = letters[i - period];
    write_shared_file("repeats.fa", text_of(">repeats\n%s\n", letters));
    letters[period + oracle.k] = '\0';
    SCOPED_SKETCHES sketches = NULL;
    CHECK_OK(spate_sketches_create(context, &options, &sketches));
    const uint16_t *scores = own_scores(sketches, 0);
    CHECK(!scores || !memcmp(scores, expect(&oracle, (const char *[]){letters}, 1)->scores,
                             2048 * sizeof *scores));
  }
}

RANK_TEST(sketching, runners_up_replace_the_banned) {
  struct genomes genomes = write_genomes(3);
  for (int bbtools = 0; bbtools < 2; bbtools++) {
    struct oracle oracle = {bbtools, 25, 2048, 5};
    ban_winners(&genomes, &oracle);
    check_sketches(context, &genomes, &oracle, bbtools);
    hooks.suspects = 97;
    hooks.batch_bytes = 60000;
  }
}

RANK_TEST(sketching, a_pool_is_the_sketch_of_all_records) {
  struct genomes genomes = write_genomes(7);
  const char *joined = "";
  for (int file = 0; file < FILES; file++)
    joined = text_of("%s%s", joined, read_file(genomes.paths[file]));
  write_shared_file("joined.fa", joined);
  write_shared_file("bad.fq",
                    text_of("@half\n%s\n+\nII\n", random_letters(&(uint64_t){8}, 99000, "AT")));
  const char *paths[FILES + 1] = {[FILES] = "bad.fq"};
  memcpy(paths, genomes.paths, sizeof genomes.paths);
  hooks.batch_bytes = 60000;
  for (int bbtools = 0; bbtools < 2; bbtools++) {
    struct oracle oracle = {bbtools, 25, bbtools ? 32768 : 2048, 5};
    ban_winners(&genomes, &oracle);
    spate_sketch_options options = options_for(&genomes, &oracle);
    spate_sketches *pooled, *whole;
    options.paths = paths;
    options.path_count = FILES + 1;
    options.skip_bad = true;
    options.name = "sample 7";
    CHECK_OK(spate_sketches_create(context, &options, &pooled));
    options = (spate_sketch_options){sizeof options, (const char *[]){"joined.fa"}, 1,
                                     .like_sketches = pooled};
    CHECK_OK(spate_sketches_create(context, &options, &whole));
    CHECK(pooled->info.sketches == 1 && pooled->info.skipped_files == 1);
    CHECK_TEXT(spate_sketches_get(pooled, 0)->name, "sample 7");
    const struct genome_facts *ours = pooled->table.all.facts, *theirs = whole->table.all.facts;
    CHECK(ours->bases == theirs->bases && ours->records == theirs->records &&
          ours->gc == theirs->gc && ours->cardinality == theirs->cardinality);
    struct oracle_sketch *expected = expect(&oracle, NULL, 0);
    for (int record = 0; own_scores(pooled, 0) && record < FILES * RECORDS; record++)
      oracle_add_record(&oracle, genomes.records[record / RECORDS][record % RECORDS], expected);
    CHECK(!own_scores(pooled, 0) ||
          !memcmp(own_scores(pooled, 0), expected->scores, oracle.buckets * sizeof(uint16_t)));
    spate_sketches_free(pooled);
    spate_sketches_free(whole);
  }
}

RANK_TEST(sketching, a_buffer_for_one_suspect_is_enough) {
  uint64_t seed = 4;
  const char *letters = random_letters(&seed, 400, "ACGT");
  struct oracle oracle = {false, 25, 2048, 5};
  write_shared_file("small.fa", text_of(">all\n%s\n", letters));
  write_shared_file("start.fa", text_of(">start\n%.60s\n", letters));
  spate_sketch_options options = {sizeof options, (const char *[]){"small.fa"}, 1,
                                  .blacklist = "start.fa"};
  SCOPED_SKETCHES sketches = NULL;
  hooks.suspects = 1;
  CHECK_OK(spate_sketches_create(context, &options, &sketches));
  const uint16_t *scores = own_scores(sketches, 0);
  letters += 60 - 24;
  CHECK(!scores || !memcmp(scores, expect(&oracle, &letters, 1)->scores, 2048 * sizeof *scores));
}

/* In the file's order: by falling number of genomes, then by rising word. */
static uint64_t check_common_kmers(const char *text, const uint64_t *winners, size_t count,
                                   unsigned k) {
  uint64_t listed = 0;
  for (size_t genomes = FILES; genomes >= 2; genomes--) {
    for (size_t first = 0, end = 0; first < count; first = end) {
      while (end < count && winners[end] == winners[first])
        end++;
      if (end - first != genomes)
        continue;
      const char *header = text_of(">cuddl_k21:%lx genomes=%zu ", winners[first], genomes);
      CHECK_THAT(!strncmp(text, header, strlen(header)), "%.60s is not %s", text, header);
      text = strchr(text, '\n') + 1;
      CHECK(!strncmp(text, letters_of(winners[first], k), k));
      text += k + 1;
      listed++;
    }
  }
  CHECK(!*text);
  return listed;
}

RANK_TEST(sketching, a_blacklist_lists_the_common_winners) {
  struct genomes genomes = write_genomes(5);
  struct oracle oracle = {false, 21, 2048, 6};
  uint64_t *winners = test_array(FILES * 2048, sizeof *winners);
  size_t count = 0;
  for (int file = 0; file < FILES; file++) {
    const struct oracle_sketch *sketch = expect(&oracle, genomes.records[file], RECORDS);
    for (unsigned bucket = 0; bucket < oracle.buckets; bucket++) {
      winners[count] = sketch->winners[bucket];
      count += sketch->scores[bucket] > 0;
    }
  }
  qsort(winners, count, sizeof *winners, ascending_words);
  spate_sketch_options options = options_for(&genomes, &oracle);
  uint64_t kmers, inputs;
  hooks.batch_bytes = 50000;
  CHECK_OK(spate_blacklist_derive(context, &options, 2, "common.fa", &kmers, &inputs));
  CHECK_EQUAL(inputs, FILES);
  CHECK(kmers > 1000);
  CHECK_EQUAL(kmers, check_common_kmers(read_file("common.fa"), winners, count, oracle.k));
}
