/* The commands on genomes, as a user runs them. */
#include "tests/genomes/oracle.h"

/* Two relatives, a.fa and b.fa, and the stranger c.fa. */
static void write_genomes(void) {
  uint64_t seed = 1;
  const char *letters = random_letters(&seed, 60000, "ACGT");
  write_genome("a.fa", letters);
  write_genome("b.fa", mutated(&seed, letters, 0.02));
  write_genome("c.fa", random_letters(&seed, 60000, "ACGT"));
}

/* All that a sketch file holds of its sketches, as text. */
static const char *contents_of(const char *path) {
  spate_ok(ALONE, "merge %s -o contents.tsv", path);
  return strstr(read_file("contents.tsv"), "#id");
}

LAUNCH_TEST(genomes, real_genomes_form_seven_species) {
  json_t *sketched = spate_json(launch, "sketch %s -o s.h5", test_data("data/genomes"));
  CHECK_EQUAL(integer_at(sketched, "sketches"), 12);
  CHECK_EQUAL(integer_at(sketched, "bases"), 29863981);
  json_t *compared = spate_json(launch, "compare s.h5 --min-ani 80 -o g.h5");
  CHECK_EQUAL(integer_at(compared, "pairs_compared"), 66);
  CHECK_EQUAL(integer_at(compared, "pairs_kept"), 7);
  json_t *species = spate_json(ALONE, "components g.h5 --allow ani95");
  CHECK_EQUAL(integer_at(species, "components"), 7);
}

Test(genomes, the_table_and_the_graph_agree) {
  write_genomes();
  shell_ok("cp a.fa 'a \"copy\".fa'; touch empty.fa");
  struct outcome run = run_spate(ON_CPU(3), "sketch a.fa b.fa c.fa empty.fa a\\ *.fa -o s.h5");
  assert_contains(assert_done(run).err, "empty.fa is empty");
  CHECK_EQUAL(integer_at(spate_json(ALONE, "info s.h5"), "empty"), 1);
  json_t *listed = json_object_get(spate_json(ALONE, "info s.h5 --each"), "genomes");
  CHECK_EQUAL(integer_at(json_array_get(listed, 2), "bases"), 60000);
  CHECK(fabs(real_at(json_array_get(listed, 2), "cardinality") / 60000 - 1) < 0.08);
  spate_ok(ON_CPU(3), "compare s.h5 --min-ani 99 -o same.tsv");
  assert_file_is(
      "same.tsv",
      "query\treference\tani\twkid\tcontainment\tcompleteness\tlower\tequal\thigher\t"
      "both_empty\tani_low\tani_high\na.fa\t\"a \"\"copy\"\".fa\"\t100.0000\t1.000000\t1.000000\t"
      "1.000000\t0\t2048\t0\t0\t99.9871\t100.0000\n");
  spate_ok(ON_CPU(2), "compare s.h5 --min-ani 90 -o g.h5");
  CHECK_EQUAL(integer_at(spate_json(ALONE, "components g.h5 --allow ani97"), "components"), 3);
  CHECK_EQUAL(integer_at(spate_json(ALONE, "components g.h5 --allow ani99"), "components"), 4);
  assert_refused(run_spate(ALONE, "components g.h5 --allow ani85"), "ani85");
  assert_refused(run_spate(ALONE, "compare s.h5 --min-ani 0.95 -o x.tsv"), "percent");
  assert_refused(run_spate(ON_CPU(3), "compare s.h5 --bucket-shards 2 -o x.tsv"), "must divide");
  assert_refused(run_spate(ALONE, "compare g.h5 -o x.tsv"), "holds no sketches");
  assert_refused(run_spate(ALONE, "compare a.fa -o x.tsv"), "holds no sketches");
}

Test(genomes, the_ani_of_mutants_is_close) {
  static const double anis[] = {99.9, 99, 95, 90, 85}, errors[] = {0.06, 0.2, 0.6, 1.2, 2};
  uint64_t seed = 2;
  const char *letters = random_letters(&seed, 300000, "ACGT");
  write_genome("wild.fa", letters);
  for (size_t i = 0; i < COUNT_OF(anis); i++)
    write_genome(text_of("m%zu.fa", i), mutated(&seed, letters, 1 - anis[i] / 100));
  spate_ok(ALONE, "sketch m?.fa -o m.h5");
  spate_ok(ALONE, "sketch wild.fa --like m.h5 -o wild.h5");
  spate_ok(ALONE, "compare m.h5 --queries wild.h5 -o p.tsv");
  for (size_t i = 0; i < COUNT_OF(anis); i++) {
    const char *start = text_of("wild.fa\tm%zu.fa\t", i);
    double ani = strtod(strstr(read_file("p.tsv"), start) + strlen(start), NULL);
    CHECK_THAT(fabs(ani - anis[i]) < errors[i], "%g was taken for %g", anis[i], ani);
  }
}

Test(genomes, every_way_of_saving_a_genome_gives_its_sketch) {
  static const char BGZF_END[28] = "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03";
  write_bytes("end", BGZF_END, sizeof BGZF_END);
  write_genomes();
  shell_ok(
      "mkdir -p all/deeper && fold -w 61 a.fa > all/1.fna && sed 's/$/\\r\\n/' all/1.fna > "
      "all/2.FA &&"
      "tr ACGT acgt < all/1.fna | xz > all/3.fa.xz && tr '\\n' '\\r' < all/1.fna > all/4.fa &&"
      "(head -300 all/1.fna | gzip; cat end; tail -n +301 all/1.fna | gzip) > all/5.fa.gz "
      "&&"
      "(printf '\\357\\273\\277\\n'; sed 's/^........../& /' all/1.fna) > all/deeper/6.fasta &&"
      "(echo @a; tail -1 a.fa; echo +; tail -1 a.fa | tr ACGT '@+>I' | sed 's/$/ /') > all/7.fq &&"
      "echo notes > all/README && echo junk > all/._1.fa &&"
      "printf '# ours\\r\\n\\r\\n all \\r\\n\"a.fa\"' > list.txt");
  struct outcome run = run_spate(ON_CPU(2), "sketch - --list list.txt -o s.h5 --json < a.fa");
  CHECK_EQUAL(integer_at(report_of(run), "bases"), 9 * 60000);
  CHECK(strstr(run.err, "deep raw reads raise the ANI") && strstr(run.err, "all/README"));
  json_t *same = spate_json(ALONE, "compare s.h5 --min-matches 2048 -o p.tsv");
  CHECK_EQUAL(integer_at(same, "pairs_kept"), 9 * 8 / 2);
  assert_contains(read_file("p.tsv"), "\nall/7.fq\tall/deeper/6.fasta\t");
}

static const char *const BAD_FILES[][2] = {
    {"cut.fa.gz", "cut.fa.gz: the gzip data is truncated"},
    {"flipped.fa.gz", "flipped.fa.gz: the gzip data is corrupt"},
    {"second.fa.gz", "second.fa.gz: the gzip data is corrupt"},
    {"short.fq", "short.fq: record 2 (two) does not have one quality for each base"},
    {"page.fa", "page.fa is not sequence"},
    {"protein.fa", "protein.fa is not nucleotide sequence"},
    {"missing.fa", "cannot open missing.fa"},
};

static void write_bad_files(void) {
  shell_ok("gzip -k a.fa && head -c 9000 a.fa.gz > cut.fa.gz &&"
           "(cat a.fa.gz; tail -c +2 a.fa.gz) > second.fa.gz");
  size_t size;
  char *packed = read_bytes("a.fa.gz", &size);
  packed[size / 2] ^= 4;
  write_bytes("flipped.fa.gz", packed, size);
  write_file("short.fq", "@one\nACGT\n+\nIIII\n@two\nACGT\n+\nIII\n");
  write_file("page.fa", "<html>Not found</html>\n");
  write_file("protein.fa", ">p\nMKVLWEEIHPQRSFDLLK*\n");
}

Test(genomes, a_bad_file_is_named_and_nothing_is_written) {
  write_genomes();
  write_bad_files();
  for (size_t i = 0; i < COUNT_OF(BAD_FILES); i++)
    assert_refused(run_spate(ON_CPU(1 + (int)i % 2), "sketch b.fa %s -o s.h5", BAD_FILES[i][0]),
                   BAD_FILES[i][1]);
  assert_refused(run_spate(ALONE, "sketch a.fa --buckets 3000 -o s.h5"), "3000 buckets");
  assert_refused(run_spate(ALONE, "sketch a.fa --blacklist page.fa -o s.h5"), "page.fa, line 1");
  assert_refused(run_spate(ALONE, "sketch -o s.h5"), "no genomes");
  CHECK(!file_exists("s.h5") && !file_exists("s.h5.resume"));
}

Test(genomes, no_input_is_overwritten) {
  write_genomes();
  spate_ok(ALONE, "sketch a.fa b.fa -o s.h5");
  shell_ok("cp s.h5 q.h5");
  assert_refused(run_spate(ALONE, "blacklist . --min-genomes 2 -o b.fa"), "would be lost");
  assert_refused(run_spate(ALONE, "sketch c.fa --like s.h5 -o s.h5"), "would be lost");
  assert_refused(run_spate(ALONE, "compare s.h5 -o ./s.h5"), "would be lost");
  assert_refused(run_spate(ALONE, "compare s.h5 --queries q.h5 -o q.h5"), "would be lost");
}

Test(genomes, bad_files_can_be_skipped) {
  write_genomes();
  write_bad_files();
  const char *bad = "";
  for (size_t i = 0; i < COUNT_OF(BAD_FILES); i++)
    bad = text_of("%s %s", bad, BAD_FILES[i][0]);
  setenv("SPATE_BATCH_BYTES", "10000", 1);
  spate_ok(ALONE, "sketch a.fa b.fa --scheme bbtools -o good.h5");
  struct outcome run =
      run_spate(ON_CPU(3), "sketch a.fa %s b.fa --scheme bbtools --skip-bad -o s.h5 --json", bad);
  json_t *skipped = json_object_get(report_of(run), "skipped");
  CHECK_EQUAL(json_array_size(skipped), COUNT_OF(BAD_FILES));
  for (size_t i = 0; i < COUNT_OF(BAD_FILES); i++) {
    cr_assert_str_eq(json_string_value(json_array_get(skipped, i)), BAD_FILES[i][0]);
    assert_contains(run.err, BAD_FILES[i][1]);
  }
  cr_assert_str_eq(contents_of("s.h5"), contents_of("good.h5"));
  assert_refused(run_spate(ALONE, "sketch page.fa --skip-bad -o none.h5"), "none of the inputs");
}

Test(genomes, only_like_sketches_are_joined_or_compared) {
  static const char *const unlike[][2] = {
      {"-k 21", "k = 21"},
      {"--buckets 4096", "4096 buckets"},
      {"--scheme bbtools", "bbtools"},
      {"--exponent-bits 6", "6 exponent bits"},
      {"--blacklist b.fa", "a blacklist of 59976 k-mers"},
  };
  write_genomes();
  spate_ok(ALONE, "sketch a.fa -o a.h5");
  for (size_t i = 0; i < COUNT_OF(unlike); i++) {
    spate_ok(ALONE, "sketch c.fa %s -o c.h5", unlike[i][0]);
    assert_refused(
        run_spate(ALONE, i % 2 ? "merge a.h5 c.h5 -o x.h5" : "compare a.h5 --queries c.h5 -o x.h5"),
        unlike[i][1]);
  }
  assert_refused(run_spate(ALONE, "sketch a.fa --like a.h5 -k 25 -o x.h5"), "--like");
  assert_refused(run_spate(ALONE, "merge a.h5 -o x.tsv"), "cuddl scheme");
  CHECK(!file_exists("x.h5") && !file_exists("x.tsv"));
}

Test(genomes, parts_merge_into_the_whole_through_either_format) {
  write_genomes();
  json_t *derived =
      spate_json(ON_CPU(2), "blacklist ?.fa --scheme bbtools --min-genomes 2 -o common.fna");
  spate_ok(ALONE, "sketch ?.fa --scheme bbtools --blacklist common.fna -o whole.h5");
  spate_ok(ON_CPU(3), "sketch a.fa b.fa --like whole.h5 -o ab.h5");
  spate_ok(ALONE, "sketch c.fa --like ab.h5 -o c.h5");
  spate_ok(ON_CPU(2), "merge ab.h5 -o ab.tsv");
  CHECK_EQUAL(integer_at(spate_json(ALONE, "info ab.tsv"), "sketches"), 2);
  assert_contains(spate_ok(ALONE, "merge ab.tsv --blacklist c.fa -o odd.h5").err,
                  "names the blacklist common");
  assert_contains(spate_ok(ALONE, "sketch a.fa --blacklist common.fna -o odd.h5").err,
                  "derived for bbtools_k25, but these sketches are cuddl_k25");
  assert_refused(run_spate(ALONE, "merge ab.tsv c.h5 -o x.h5"), "only the name of the blacklist");
  json_t *merged = spate_json(ON_CPU(3), "merge ab.tsv c.h5 --blacklist common.fna -o merged.h5");
  CHECK(integer_at(derived, "kmers") > 500);
  CHECK_EQUAL(integer_at(merged, "blacklist_kmers"), integer_at(derived, "kmers"));
  cr_assert_str_eq(contents_of("merged.h5"), contents_of("whole.h5"));
  shell_ok("head -c -100 ab.tsv > cut.tsv");
  assert_refused(run_spate(ALONE, "merge cut.tsv -o x.h5"), "not a sketch of 2048 scores");
}

static const char COMMAND[] = "sketch a.fa b.fa c.fa last.fa --scheme bbtools --json -o";

/* The last input is a pipe that nobody feeds, so the run is still there to be killed. */
static void kill_a_run(const char *options) {
  write_genomes();
  shell_ok("mkfifo last.fa; SPATE_SKETCH_ROUND_MS=0 SPATE_BATCH_BYTES=9000 OMP_NUM_THREADS=1 "
           "spate %s s.h5 %s --backend cpu & "
           "until grep -qs b.fa s.h5.resume/*; do sleep 0.05; done; sleep 0.2; kill -9 $!; wait; "
           "rm last.fa; cp a.fa last.fa; printf torn | tee -a s.h5.resume/*; cp -r s.h5.resume "
           "t.h5.resume;"
           "cp -r s.h5.resume u.h5.resume",
           COMMAND, options);
  CHECK(!file_exists("s.h5"));
}

Test(genomes, a_killed_pool_resumes) {
  kill_a_run("--name all.fa");
  CHECK_EQUAL(
      integer_at(report_of(run_spate(ON_CPU(2), "%s s.h5 --name all.fa", COMMAND)), "resumed"), 2);
  shell_ok("cat a.fa b.fa c.fa last.fa > all.fa");
  spate_ok(ON_CPU(2), "sketch all.fa --scheme bbtools -o whole.h5");
  shell_ok("cmp s.h5 whole.h5");
  CHECK_EQUAL(integer_at(report_of(run_spate(ALONE, "%s t.h5", COMMAND)), "resumed"), 0);
}

Test(genomes, a_killed_run_resumes) {
  kill_a_run("");
  CHECK_EQUAL(integer_at(report_of(run_spate(ON_CPU(3), "%s whole.h5", COMMAND)), "resumed"), 0);
  CHECK_EQUAL(integer_at(report_of(run_spate(ON_CPU(3), "%s s.h5", COMMAND)), "resumed"), 2);
  shell_ok("cmp s.h5 whole.h5");
  CHECK(!file_exists("s.h5.resume"));

  CHECK_EQUAL(integer_at(report_of(run_spate(ALONE, "%s t.h5 -k 21", COMMAND)), "resumed"), 0);
  shell_ok("cp c.fa b.fa");
  CHECK_EQUAL(integer_at(report_of(run_spate(ALONE, "%s u.h5", COMMAND)), "resumed"), 1);
}

LAUNCH_TEST(genomes, benchmarks_validate) {
  json_t *sketched = spate_json(launch, "bench sketch --genomes 5 --bases 150000 --repeats 1");
  CHECK(flag_at(sketched, "validated") && real_at(sketched, "gbases_per_s") > 0);
  CHECK_EQUAL(integer_at(sketched, "blacklist_kmers"), 6000);
  json_t *compared =
      spate_json(launch, "bench compare --sketches 200 --family-size 10 --repeats 1");
  CHECK(flag_at(compared, "validated") && real_at(compared, "gpairs_per_s") > 0);
  CHECK_EQUAL(integer_at(compared, "pairs"), 200 * 199 / 2);
  CHECK_EQUAL(integer_at(json_object_get(compared, "families"), "pairs_kept"), 20 * 45);
}
