/* `spate dereplicate`, as a user runs it. */
#include "tests/genomes/oracle.h"

static const char *cut_columns(const char *path, const char *columns) {
  return shell_ok("tail -n +2 %s | cut -f%s | tr '\\t\\n' ': '", path, columns).out;
}

/* 0.fa to 7.fa, of one size, each 2% from the last. */
static void sketch_steps(void) {
  uint64_t seed = 1;
  const char *letters = random_letters(&seed, 100000, "ACGT");
  for (int step = 0; step < 8; step++, letters = mutated(&seed, letters, 0.02))
    write_genome(text_of("%d.fa", step), letters);
  spate_ok(ALONE, "sketch ?.fa -o steps.h5");
}

Test(representatives, small_steps_do_not_chain) {
  sketch_steps();
  json_t *report = spate_json(ON_CPU(3), "dereplicate steps.h5 --ani 95 -o r.tsv");
  CHECK_EQUAL(integer_at(report, "representatives"), 3);
  /* 2.fa is covered by 0.fa, but nearer to 3.fa, which comes later. */
  cr_assert_str_eq(cut_columns("r.tsv", "2"), "0.fa 0.fa 3.fa 3.fa 3.fa 6.fa 6.fa 6.fa ");
  const char *table = spate_ok(ALONE, "dereplicate steps.h5 --ani 95 -o -").out;
  cr_assert_str_eq(table, read_file("r.tsv"));
  const char *start = "genome\trepresentative\tani\tani_low\tani_high\n"
                      "0.fa\t0.fa\t100.0000\t100.0000\t100.0000\n1.fa\t0.fa\t9";
  CHECK(strncmp(table, start, strlen(start)) == 0);
  spate_ok(ALONE, "compare steps.h5 -o pairs.tsv");
  assert_contains(table, shell_ok("grep '^2.fa.3.fa' pairs.tsv | cut -f1-3,11,12").out);
  assert_contains(read_file("pairs.tsv"), "\n2.fa\t3.fa\t");
}

Test(representatives, kept_ones_stay) {
  sketch_steps();
  spate_ok(ALONE, "sketch 1.fa 2.fa 5.fa -o old.h5");
  spate_ok(ALONE, "dereplicate old.h5 --ani 95 -o old.tsv");
  spate_ok(ON_CPU(2), "dereplicate old.h5 --ani 95 -o old-result.h5");
  write_file("list.txt", "# ours\r\n5\r\n\r\n./1.fa\r\nlost.fa\r\n");
  static const char *const KEEPS[] = {"old.tsv", "old-result.h5", "list.txt"};
  for (size_t i = 0; i < COUNT_OF(KEEPS); i++) {
    struct outcome run = run_spate(
        ON_CPU(1 + (i == 1)), "dereplicate steps.h5 --ani 95 --keep %s -o r.tsv --json", KEEPS[i]);
    CHECK_EQUAL(integer_at(report_of(run), "kept"), 2);
    CHECK_EQUAL(integer_at(report_of(run), "representatives"), 2);
    assert_contains(cut_columns("r.tsv", "1,2"), "0.fa:1.fa 1.fa:1.fa 2.fa:1.fa ");
    assert_contains(cut_columns("r.tsv", "1,2"), "4.fa:5.fa 5.fa:5.fa 6.fa:5.fa 7.fa:5.fa ");
    CHECK_EQUAL(strstr(run.err, "represent nothing: lost.fa") != NULL, i == 2);
  }
  json_t *merged = spate_json(ALONE, "merge steps.h5 --only old-result.h5 -o o.h5");
  CHECK_EQUAL(integer_at(merged, "dropped"), 1);
  write_file("lost.txt", "lost.fa\n");
  assert_refused(run_spate(ALONE, "dereplicate steps.h5 --ani 95 --keep lost.txt"), "lost.fa");
  assert_refused(run_spate(ALONE, "dereplicate steps.h5 --ani 95 --keep old.h5"), "no result of");
}

Test(representatives, partial_assemblies_of_a_strain_have_one) {
  enum { CONTIGS = 200, CONTIG_BASES = 1500 };
  uint64_t seed = 2;
  const char *letters = random_letters(&seed, CONTIGS * CONTIG_BASES, "ACGT");
  const char *quality = "Name\tCompleteness\tContamination\n";
  for (int bin = 0; bin < 8; bin++) {
    write_assembly(text_of("bin%d.fa", bin), &seed, letters, CONTIGS, 70);
    quality = text_of("%sbin%d\t70\t%d\n", quality, bin, bin == 5 ? 0 : 4);
  }
  write_file("quality.tsv", quality);
  spate_ok(ALONE, "sketch bin?.fa -o bins.h5");
  json_t *report = spate_json(ALONE, "dereplicate bins.h5 --ani 99.3");
  CHECK_EQUAL(integer_at(report, "representatives"), 8);
  spate_ok(ON_CPU(2), "dereplicate bins.h5 --ani 99.3 --quality quality.tsv -o r.tsv");
  cr_assert_str_eq(shell_ok("cut -f2 r.tsv | uniq").out, "representative\nbin5.fa\n");
}

Test(representatives, plasmids_and_empty_genomes_are_pointed_out) {
  uint64_t seed = 3;
  const char *letters = random_letters(&seed, 200000, "ACGT");
  write_file("all.fa", text_of(">plasmid\n%.10000s\n>host\n%s\n>empty\nNNNN\n>tiny\n%.27s\n",
                               letters, letters, letters));
  spate_ok(ALONE, "sketch all.fa --per-record -o all.h5");
  struct outcome run = spate_ok(ALONE, "dereplicate all.h5 --ani 95 -o r.tsv");
  cr_assert_str_eq(cut_columns("r.tsv", "2"), "host host empty tiny ");
  CHECK(strstr(run.err, "only themselves: empty, tiny\n") && strstr(run.err, "apart: plasmid\n"));
  run = spate_ok(ALONE, "dereplicate all.h5 --ani 95 --min-size-ratio 0.5 -o r.tsv");
  cr_assert_str_eq(cut_columns("r.tsv", "2"), "plasmid host empty tiny ");
  CHECK(!strstr(run.err, "plasmid"));
}

static void check_bench(struct launch launch, int sketches) {
  json_t *report = spate_json(
      launch, "bench dereplicate --sketches %d --family-size 10 --divergence 1 --repeats 1",
      sketches);
  CHECK(flag_at(report, "validated") && real_at(report, "median_ms") > 0);
  CHECK_EQUAL(integer_at(report, "representatives"), sketches / 10);
  CHECK(integer_at(report, "pairs_counted") < 50 * sketches);
}

Test(representatives, the_bench_finds_its_families) {
  check_bench(ON_CPU(2), 1200);
}

/* More representatives than a panel holds. */
Test(representatives, gpu_the_bench_finds_its_families) {
  check_bench(ON_GPU(1), 340000);
}

/* As in docs/dereplication.md. */
Test(representatives, real_assemblies_give_a_tree) {
  spate_ok(ALONE, "sketch %s -o all.h5", test_data("data/genomes"));
  json_t *report = spate_json(ALONE, "dereplicate all.h5 --ani 99 -o strains.tsv");
  CHECK_EQUAL(integer_at(report, "representatives"), 10);
  spate_ok(ALONE, "merge all.h5 --only strains.tsv -o strains.h5");
  spate_ok(ALONE, "compare strains.h5 --format phylip -o strains.phy");
  CHECK_EQUAL(strtol(read_file("strains.phy"), NULL, 10), 10);
  skip_without("command -v quicktree", "quicktree is not installed, to build the tree");
  const char *tree = shell_ok("quicktree -in m strains.phy").out;
  CHECK(strstr(tree, "Enterococcus_faecalis_T2") && !strstr(tree, "YI6-1"));
}
