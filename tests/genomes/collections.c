/* Keeping collections: merging, pruning, names, labels and queries. */
#include "tests/genomes/oracle.h"

enum { BUCKETS = 2048, MOST = 8, PARTS = 3 };

static const char *genome_of(uint64_t seed) {
  return random_letters(&seed, 600, "ACGT");
}

/* Of "name=seed name=seed ...", with a record for each. */
static spate_sketches *sketch_records(spate_context *context, const char *records) {
  const char *text = "";
  for (const char *at = records; *at; at += strspn(at, " ")) {
    int length = (int)strcspn(at, "=");
    char *end;
    text =
        text_of("%s>%.*s\n%s\n", text, length, at, genome_of(strtoul(at + length + 1, &end, 10)));
    at = end;
  }
  write_shared_file("records.fa", text);
  spate_sketch_options options = {sizeof options, (const char *[]){"records.fa"}, 1,
                                  .per_record = true, .scheme = SPATE_SCHEME_BBTOOLS};
  spate_sketches *sketches;
  CHECK_OK(spate_sketches_create(context, &options, &sketches));
  return sketches;
}

static void save_records(spate_context *context, const char *records, const char *path) {
  SCOPED_SKETCHES sketches = sketch_records(context, records);
  CHECK_OK(spate_sketches_save(sketches, path));
}

/* Checks them against such a list, of unique names, and frees them. */
static void expect_records(spate_sketches *sketches, const char *records) {
  uint64_t count = 0;
  for (const char *at = records; *at; at += strspn(at, " "), count++) {
    int length = (int)strcspn(at, "=");
    const spate_sketch *sketch = spate_sketches_get(sketches, count);
    CHECK_THAT(sketch && !strcmp(sketch->unique_name, text_of("%.*s", length, at)),
               "sketch %lu is not that of %s", count, records);
    char *end;
    static struct oracle_sketch expected;
    memset(expected.scores, 0, sizeof expected.scores);
    oracle_add_record(&(struct oracle){true, 25, BUCKETS, 5},
                      genome_of(strtoul(at + length + 1, &end, 10)), &expected);
    const uint16_t *scores = own_scores(sketches, count);
    CHECK_THAT(!scores || !memcmp(scores, expected.scores, BUCKETS * sizeof *scores),
               "sketch %lu of %s has other scores", count, records);
    at = end;
  }
  CHECK_EQUAL(spate_sketches_get_info(sketches)->sketches, count);
  spate_sketches_free(sketches);
}

static spate_status merge_two(spate_context *context, spate_merge_options options,
                              spate_sketches **merged) {
  options.size = sizeof options;
  options.paths = (const char *[]){"old.h5", "new.tsv"};
  options.path_count = 2;
  return spate_sketches_merge(context, &options, merged);
}

static void expect_merged(spate_context *context, spate_merge_options options,
                          const char *records) {
  spate_sketches *merged;
  CHECK_OK(merge_two(context, options, &merged));
  CHECK_OK(spate_sketches_save(merged, "merged.h5"));
  expect_records(merged, records);
  CHECK_OK(spate_sketches_open(context, "merged.h5", &merged));
  expect_records(merged, records);
}

#define DROP(...)                                                                                  \
  .drop = (const char *[]){__VA_ARGS__}, .drop_count = COUNT_OF(((const char *[]){__VA_ARGS__}))

CPU_SUITE(collections)

RANK_TEST(collections, a_merge_replaces_drops_and_numbers) {
  save_records(context, "in/a.fa=1 s1/b.fa.gz=2 c=3 c#1=4 s2/d.fa=5", "old.h5");
  save_records(context, "c=6 e=7 in/a.fa=8", "new.tsv");
  hooks.text_block_scores = 4000;
  expect_merged(context, (spate_merge_options){0},
                "in/a.fa#1=1 s1/b.fa.gz=2 c#2=3 c#1=4 s2/d.fa=5 c#3=6 e=7 in/a.fa#2=8");
  expect_merged(context, (spate_merge_options){.replace = true},
                "s1/b.fa.gz=2 c#1=4 s2/d.fa=5 c=6 e=7 in/a.fa=8");
  expect_merged(context, (spate_merge_options){DROP("a", "s1/b.fa", "c#3", "s1/d.fa", "z")},
                "c=3 c#1=4 s2/d.fa=5 e=7");
  write_shared_file("list.txt", "\xEF\xBB\xBFGenome\r\n\r\n# withdrawn\r\n\"b.fa\"\r\n./s2/d.fa");
  expect_merged(context,
                (spate_merge_options){.replace = true, .drop_list = "list.txt", DROP("in/a.fa#2")},
                "in/a.fa=1 c#1=4 c=6 e=7");
  write_shared_file("list.txt", "genome\trepresentative\tani\nin/a.fa#1\tin/a.fa#2\t99\ne\te\t100\n"
                                "in/a.fa#2\tin/a.fa#2\t100\nc#1\te\t96\n");
  expect_merged(context, (spate_merge_options){.only_list = "list.txt"},
                "s1/b.fa.gz=2 c#2=3 s2/d.fa=5 c#3=6 e=7 in/a.fa=8");

  spate_sketches *merged;
  const char *slips[] = {"e", "f"};
  CHECK_REFUSED(merge_two(context, (spate_merge_options){.only = slips, .only_count = 2}, &merged),
                "file name or stem f");
  CHECK_REFUSED(
      merge_two(context, (spate_merge_options){.only = slips, .only_count = 1, DROP("e")}, &merged),
      "would leave none of the 8");
}

/* In place, and says what went. */
static const char *weed(spate_context *context, spate_merge_options options, bool adds_new) {
  SCOPED_SKETCHES merged = NULL;
  options.size = sizeof options;
  options.paths = (const char *[]){"old.h5", "new.h5"};
  options.path_count = 1 + adds_new;
  CHECK_OK(spate_sketches_merge(context, &options, &merged));
  CHECK_OK(spate_sketches_save(merged, "old.h5"));
  const spate_sketches_info *info = spate_sketches_get_info(merged);
  const char *dropped = "";
  for (uint64_t i = 0; i < info->dropped; i++)
    dropped = text_of("%s%s ", dropped, info->dropped_names[i]);
  return dropped;
}

static void expect_left(spate_context *context, const char *records) {
  spate_sketches *left;
  CHECK_OK(spate_sketches_open(context, "old.h5", &left));
  expect_records(left, records);
}

RANK_TEST(collections, a_standing_list_drops_nothing_more) {
  save_records(context,
               "a.fa=1 old/a.fa=2 b.fa=3 b.fna=4 c.fa=5 old/c.fa=6 c.fa.gz=7 d=8 d=9 d=10 "
               "s1/bin.fa=11 e.fa=12 e.fa=13 x/e.fa=14",
               "old.h5");
  spate_merge_options list = {DROP("old/a.fa", "b.fna", "c.fa", "d#2", "bin", "e.fa")};
  CHECK_TEXT(weed(context, list, false), "old/a.fa b.fna c.fa d#2 s1/bin.fa e.fa#1 e.fa#2 ");
  CHECK(!*weed(context, list, false));
  expect_left(context, "a.fa=1 b.fa=3 old/c.fa=6 c.fa.gz=7 d#1=8 d#3=10 x/e.fa=14");
  save_records(context, "s1/bin.fa=15 c.fa=16", "new.h5");
  CHECK_TEXT(weed(context, list, true), "s1/bin.fa c.fa ");
  save_records(context, "s2/bin.fa=17", "new.tsv");
  spate_sketches *merged;
  CHECK_REFUSED(merge_two(context, list, &merged),
                "s2/bin.fa and s1/bin.fa, which was dropped earlier");
}

/* However a.fa went, and whatever file the collection has been in since. */
RANK_TEST(collections, a_lost_genome_keeps_its_rows) {
  const spate_merge_options ways[] = {{DROP("a.fa")},
                                      {.only = (const char *[]){"old/a.fa", "b"}, .only_count = 2}};
  for (size_t i = 0; i < 2 * COUNT_OF(ways); i++) {
    const char *path = i % 2 ? "left.tsv" : "left.h5";
    spate_sketches *left, *again;
    save_records(context, "a.fa=1 old/a.fa=2 b.fa=3", "old.h5");
    CHECK_TEXT(weed(context, ways[i / 2], false), "a.fa ");
    CHECK_OK(spate_sketches_open(context, "old.h5", &left));
    CHECK_OK(spate_sketches_save(left, path));
    spate_sketches_free(left);
    spate_merge_options options = {sizeof options, &path, 1, DROP("a.fa")};
    CHECK_OK(spate_sketches_merge(context, &options, &left));
    options =
        (spate_merge_options){sizeof options, &path, 1, .only = options.drop, .only_count = 1};
    CHECK_REFUSED(spate_sketches_merge(context, &options, &again), "stem a.fa");
    const char *rows[] = {"a.fa", "b", "old/a.fa"};
    CHECK_OK(spate_sketches_match_labels(left, rows, rows, 2));
    CHECK(!*spate_sketches_get(left, 0)->label);
    spate_quality_rows quality = {sizeof quality, NULL, rows, (double[]){30, 40, 50}, .count = 3};
    CHECK_OK(spate_sketches_match_quality(left, &quality));
    quality.count = 2;
    CHECK_REFUSED(spate_sketches_match_quality(left, &quality), "for old/a.fa");
    spate_dereplication *result;
    spate_dereplicate_options keeping = {sizeof keeping, 95, .keep_names = rows,
                                         .keep_name_count = 2};
    CHECK_OK(spate_dereplicate(left, &keeping, &result));
    CHECK_EQUAL(spate_dereplication_get_info(result)->kept, 1);
    spate_dereplication_free(result);
    expect_records(left, "old/a.fa=2 b.fa=3");
  }
}

RANK_TEST(collections, only_what_was_judged_is_dropped) {
  static const char *const RESULTS[] = {"result.tsv", "result.h5"};
  for (size_t i = 0; i < COUNT_OF(RESULTS); i++) {
    spate_sketches *first = sketch_records(context, "a.fa=1 b.fa=1 c.fa=1 d.fa=1 e=2");
    spate_dereplication *result;
    CHECK_OK(spate_dereplicate(
        first, &(spate_dereplicate_options){sizeof(spate_dereplicate_options), 95}, &result));
    CHECK_OK(spate_dereplication_save(result, RESULTS[i]));
    spate_dereplication_free(result);
    spate_sketches_free(first);
    save_records(context, "a.fa=1 c.fa=1 d.fa=1 e=2", "old.h5");
    save_records(context, "new/b.fa=3 d.fa=4 f=5", "new.h5");
    CHECK_TEXT(weed(context, (spate_merge_options){.only_list = RESULTS[i]}, true), "c.fa ");
    expect_left(context, "a.fa=1 d.fa#1=1 e=2 new/b.fa=3 d.fa#2=4 f=5");
  }
  write_shared_file("stems.csv", "representative,member\na,b\n");
  CHECK_TEXT(weed(context, (spate_merge_options){.only_list = "stems.csv"}, false), "new/b.fa ");
}

Test(collections, the_tables_of_another_sample_are_refused) {
  static const char *const USES[] = {"dereplicate --ani 95 --quality s2.csv",
                                     "dereplicate --ani 95 --keep s2.csv",
                                     "compare --quality s2.csv -o x.tsv",
                                     "compare --labels s2.csv --columns-of s2.csv=1,2 -o x.tsv",
                                     "merge --labels s2.csv --columns-of s2.csv=1,2 -o x.h5",
                                     "merge --only s2.csv -o x.h5",
                                     "merge --drop s2.csv -o x.h5"};
  shell_ok("mkdir s1");
  write_file("s1/bin.1.fa", random_genome(1, 2000, 2000));
  write_file("s1/bin.2.fa", random_genome(2, 2000, 2000));
  write_file("s2.csv", "genome,completeness,contamination\ns2/bin.1.fa,30,20\ns2/bin.2.fa,60,0\n");
  shell_ok("spate sketch s1 -o outside.h5 --backend cpu && cd s1 && "
           "spate sketch *.fa -o ../inside.h5 --backend cpu");
  for (size_t i = 0; i < 2 * COUNT_OF(USES); i++)
    assert_refused(run_spate(ALONE, "%s %s", USES[i / 2], i % 2 ? "inside.h5" : "outside.h5"),
                   "s2.csv has only the paths of other folders: s2/bin.1.fa is not");
  spate_ok(ALONE, "dereplicate inside.h5 --ani 95 -o inside.tsv");
  assert_refused(run_spate(ALONE, "merge outside.h5 --only inside.tsv -o x.h5"),
                 "bin.1.fa is not s1/bin.1.fa");
  write_file("list.txt", "bin.2\n");
  const char *dropping = "merge outside.h5 --drop list.txt -o x.h5";
  assert_contains(spate_ok(ALONE, "%s", dropping).out, "dropped: 1\n  s1/bin.2.fa\n");
  json_t *names = json_object_get(spate_json(ALONE, "%s", dropping), "dropped_names");
  cr_assert_str_eq(json_string_value(json_array_get(names, 0)), "s1/bin.2.fa");
}

/* The oracle is a pass over the list from its end. */
RANK_TEST(collections, random_merges_follow_the_rule) {
  for (uint64_t seed = 1; seed <= 3; seed++) {
    uint64_t state = seed, names[PARTS * MOST], count = 0, dropped = draw(&state, MOST);
    spate_sketches *parts[PARTS], *merged;
    for (size_t part = 0; part < PARTS; part++) {
      const char *records = "";
      for (uint64_t end = count + 2 + draw(&state, MOST - 1); count < end; count++) {
        names[count] = draw(&state, MOST);
        records = text_of("%sg%lu=%lu ", records, names[count], count);
      }
      parts[part] = sketch_records(context, records);
    }
    spate_merge_options options = {sizeof options,
                                   .collections = (const spate_sketches **)parts,
                                   .collection_count = PARTS,
                                   .replace = true,
                                   .drop = (const char *[]){text_of("g%lu", dropped)},
                                   .drop_count = 1};
    CHECK_OK(spate_sketches_merge(context, &options, &merged));
    for (size_t part = 0; part < PARTS; part++)
      spate_sketches_free(parts[part]);
    const spate_sketches_info *info = spate_sketches_get_info(merged);
    CHECK_EQUAL(info->sketches + info->dropped + info->replaced, count);
    const char *expected = "";
    for (uint64_t seen = 1U << dropped; count-- > 0; seen |= 1U << names[count]) {
      if (!(seen >> names[count] & 1))
        expected = text_of("g%lu=%lu %s", names[count], count, expected);
    }
    expect_records(merged, expected);
  }
}

static void expect_labels(spate_sketches *sketches, const char *labels) {
  const char *found = "";
  const spate_sketch *sketch;
  for (uint64_t i = 0; (sketch = spate_sketches_get(sketches, i)); i++)
    found = text_of("%s%s|", found, sketch->label);
  CHECK_THAT(!strcmp(found, labels), "the labels are %s", found);
}

static const char *with_lines(const char *text, const char *old, const char *new) {
  const char *at = strstr(text, old);
  return text_of("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

RANK_TEST(collections, taxonomy_and_labels_last_through_both_formats) {
  save_records(context, "a=1 b=2 c=3 d=4", "plain.tsv");
  const char *text = with_lines(read_file("plain.tsv"), "#name\tb\n#file\tb\n",
                                "#tid\t562\n#name\tE. coli K-12\n#file\tbacteria.fna.gz\n");
  const char *second = strstr(text, "#tid");
  text = text_of("%.*s%s", (int)(second - text), text,
                 with_lines(second, "#len", "#origin\tbacteria\n#lineage\tg__Escherichia\n#len"));
  write_shared_file("rich.tsv", with_lines(text, "#name\tc\n", "#tid\t9\n#name\tc\n"));
  hooks.text_block_scores = 1;
  spate_sketches *sketches;
  const char *const steps[] = {"rich.tsv", "rich.h5", "again.tsv", "mine.tsv", "mine.h5", "end.h5"};
  for (size_t step = 0; step + 1 < COUNT_OF(steps); step++) {
    CHECK_OK(spate_sketches_open(context, steps[step], &sketches));
    expect_labels(sketches, step < 3 ? "|g__Escherichia;taxid=562|taxid=9||"
                                     : "|g__Escherichia;taxid=562|soil, 2021|=1+1|");
    if (step == 2)
      CHECK_OK(spate_sketches_match_labels(sketches, (const char *[]){"c", "d"},
                                           (const char *[]){"soil, 2021", "=1+1"}, 2));
    CHECK_OK(spate_sketches_save(sketches, steps[step + 1]));
    spate_sketches_free(sketches);
  }
  CHECK_TEXT(strstr(read_file("again.tsv"), "#id"), strstr(read_file("rich.tsv"), "#id"));
  spate_merge_options options = {sizeof options, (const char *[]){"plain.tsv", "end.h5"}, 2,
                                 .replace = true, DROP("a")};
  CHECK_OK(spate_sketches_merge(context, &options, &sketches));
  expect_labels(sketches, "|g__Escherichia;taxid=562|soil, 2021|=1+1|");
  CHECK_EQUAL(spate_sketches_get_info(sketches)->labelled, 3);
  spate_sketches_free(sketches);
}

RANK_TEST(collections, queries_mix_sketches_and_sequence) {
  SCOPED_SKETCHES references = sketch_records(context, "r=1"), *queries;
  save_records(context, "x=2 y=3", "q.h5");
  save_records(context, "z=4", "q.tsv");
  write_shared_file("noted.tsv", text_of("# from the freezer\n%s", read_file("q.tsv")));
  write_shared_file("one.fa", text_of("# a comment\n>contig\n%s\n", genome_of(5)));
  write_shared_file("two.fa", text_of(">contig\n%s\n>own\n%s\n", genome_of(6), genome_of(7)));
  write_shared_file("more.txt", "one.fa\n");
  const char *paths[] = {"q.h5", "one.fa", "two.fa", "noted.tsv"};
  spate_sketch_options options = {sizeof options, paths, 4, .per_record = true};
  CHECK_OK(spate_sketches_create_queries(references, &options, &queries));
  expect_records(queries, "x=2 y=3 one.fa:contig=5 two.fa:contig=6 own=7 z=4");
  options = (spate_sketch_options){sizeof options, paths, 1, "more.txt"};
  CHECK_OK(spate_sketches_create_queries(references, &options, &queries));
  expect_records(queries, "x=2 y=3 one.fa=5");
  options.name = "pool";
  CHECK_REFUSED(spate_sketches_create_queries(references, &options, &queries),
                "q.h5 holds sketches");
  options = (spate_sketch_options){sizeof options,
                                   (const char *[]){source_file("tests/genomes/version1.h5")}, 1};
  CHECK_REFUSED(spate_sketches_create_queries(references, &options, &queries),
                "version1.h5 has the cuddl scheme");
}

/* Release 3df4e72 made version1.h5 from these inputs. */
Test(collections, version_1_opens_whole_and_namesakes_stay_apart) {
  write_file("a.fa", ">contig\nGATTACAGGCTTAACCGGATATCGCGTATAGCTAGGACCTTAGCA\n"
                     ">other\nTTGACCGATAGGCATCGATCCGATTAGCAGGTACCATGCAAGT\n");
  write_file("b.fa", ">contig\nCCATGGATCAGTTACGGATTCAGCAGGCTATTACGACTGGACATTAG\n");
  shell_ok("cp %s old.h5", source_file("tests/genomes/version1.h5"));
  struct outcome run = run_spate(ALONE, "info old.h5 --each --json");
  json_t *last = item_at(report_of(run), "genomes", 2);
  CHECK(integer_at(report_of(run), "blacklist_kmers") == 1 && integer_at(last, "bases") == 47);
  cr_assert_str_eq(json_string_value(json_object_get(last, "name")), "contig");
  assert_contains(run.err, "2 sketches have the same name");
  spate_ok(ALONE, "sketch a.fa b.fa --per-record --like old.h5 -o new.h5");
  spate_ok(ON_CPU(2), "compare old.h5 --queries new.h5 --min-ani 100 -o g.h5");
  spate_ok(ALONE, "components g.h5 -o clusters.tsv");
  cr_assert_str_eq(strchr(read_file("clusters.tsv"), '\n'),
                   "\na.fa:contig\ta.fa:contig\nother#1\tother#1\nb.fa:contig\tb.fa:contig\n"
                   "contig#1\ta.fa:contig\nother#2\tother#1\ncontig#2\tb.fa:contig\n");

  write_file("gone.txt", "other\tchimeric\nassembly\tshort\ncontig\tshort\n");
  assert_refused(run_spate(ALONE, "merge old.h5 --drop gone.txt -o fewer.h5"),
                 "--columns-of gone.txt=");
  run = run_spate(ALONE, "merge old.h5 --drop gone.txt --columns-of gone.txt=1 -o fewer.h5");
  assert_contains(run.err, "fit no sketch: assembly");

  write_file("gone.txt", "other\nmisspelt\n");
  run = run_spate(ALONE, "merge old.h5 new.h5 --replace --drop gone.txt -o old.h5 --json");
  CHECK(integer_at(report_of(run), "dropped") == 2 && integer_at(report_of(run), "replaced") == 1);
  CHECK(strstr(run.err, "fit no sketch: misspelt") && strstr(run.err, "own file: contig"));
  assert_refused(run_spate(ALONE, "merge old.h5 --only gone.txt -o old.h5"), "other, misspelt");
  assert_refused(run_spate(ALONE, "compare old.h5 --queries - -o x.tsv < a.fa"),
                 "a pipe is read as");
  assert_refused(run_spate(ALONE, "sketch a.fa --name x --per-record -o x.h5"), "choose one");
  CHECK_EQUAL(integer_at(spate_json(ALONE, "info old.h5"), "sketches"), 3);
}

/* Release e5b8e0d made both files from these inputs, and gave the first these labels. */
Test(collections, version_2_and_an_earlier_dereplication_open_whole) {
  const char *letters = "GATTACAGGCTTAACCGGATATCGCGTATAGCTAGGACCTTAGCA";
  write_file("a.fa",
             text_of(">a\n%s\n>b\n%s\n>c\nCCATGGATCAGTTACGGATTCAGCAGGCTATTACGACTGGACATTAG\n",
                     letters, letters));
  shell_ok("cp %s old.h5 && cp %s result.h5", source_file("tests/genomes/version2.h5"),
           source_file("tests/genomes/dereplication1.h5"));
  spate_ok(ON_CPU(2), "merge old.h5 --only result.h5 -o old.h5");
  spate_ok(ALONE, "compare old.h5 --queries a.fa --per-record -o hits.tsv");
  cr_assert_str_eq(shell_ok("tail -n +2 hits.tsv | cut -f1-3,11").out,
                   "a\ta\t100.0000\tsoil\nb\ta\t100.0000\tsoil\nc\tc\t100.0000\tsea\n");
}

/* Every bucket is equal, which takes all 16 bits of a count. */
DECLARE_BODY(collections, a_database_of_32768_buckets)
FORM(collections, a_database_of_32768_buckets, cpu_2, ON_CPU(2))
FORM(collections, a_database_of_32768_buckets, gpu_1, ON_GPU(1))
BODY(collections, a_database_of_32768_buckets) {
  uint64_t seed = 9;
  write_file("a.fa", text_of(">a\n%s\n", random_letters(&seed, 600000, "ACGT")));
  write_file("b.fa", text_of(">b\n%s\n", random_letters(&seed, 50000, "ACGT")));
  write_file("taxa.tsv", "a\tg__Escherichia\nb\tg__Bacillus\n");
  spate_ok(ALONE, "sketch b.fa a.fa --scheme bbtools --buckets 32768 -o db.h5");
  spate_ok(ALONE, "merge db.h5 --labels taxa.tsv -o db.tsv");
  spate_ok(launch, "compare db.tsv --queries a.fa --min-ani 90 -o hits.tsv");
  cr_assert_str_eq(strchr(read_file("hits.tsv"), '\n'),
                   "\na.fa\ta.fa\t100.0000\t1.000000\t1.000000\t1.000000\t0\t32768\t0\t0\t"
                   "g__Escherichia\t99.9990\t100.0000\n");
}
