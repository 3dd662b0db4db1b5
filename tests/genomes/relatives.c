/* What `compare` tells a user: partial genomes, chance, best hits, trees and cuts. */
#include "tests/genomes/oracle.h"

/* A field, from 0, of the row that starts with those two. */
static const char *field_of(const char *table, const char *one, const char *other, int column) {
  const char *at = strstr(text_of("\n%s", table), text_of("\n%s\t%s\t", one, other));
  CHECK_THAT(at, "no row for %s and %s in\n%s", one, other, table);
  return tab_field(at + 1, column);
}

static double number_of(const char *table, const char *one, const char *other, int column) {
  return strtod(field_of(table, one, other, column), NULL);
}

Test(relatives, quality_restores_the_ani_of_partial_genomes) {
  static const size_t ANIS[] = {95, 99, 100}, PERCENTS[] = {50, 70, 100};
  uint64_t seed = 1;
  const char *letters = random_letters(&seed, 800000, "ACGT");
  const char *quality = "genome,completeness,contamination\n";
  for (size_t i = 0; i < 12; i++) {
    size_t percent = PERCENTS[i % 3], ani = i < 9 ? ANIS[i / 3] : 0;
    const char *name = text_of("%zu_%zu.fa", ani, percent);
    write_assembly(name, &seed, ani ? mutated(&seed, letters, 1 - (double)ani / 100) : letters, 800,
                   percent);
    quality = text_of("%s%s,%zu,0\n", quality, name, percent);
  }
  write_file("quality.csv", quality);
  spate_ok(ALONE, "sketch *.fa --buckets 8192 -o s.h5");
  const char *plain = spate_ok(ALONE, "compare s.h5 -o -").out;
  const char *corrected = spate_ok(ALONE, "compare s.h5 --quality quality.csv -o -").out;
  for (size_t i = 0; i < 27; i++) {
    size_t ani = ANIS[i / 9], one = PERCENTS[i % 3], other = PERCENTS[i / 3 % 3];
    const char *wild = text_of("0_%zu.fa", one), *mutant = text_of("%zu_%zu.fa", ani, other);
    double found = number_of(corrected, wild, mutant, 2);
    CHECK_THAT(found <= 100 && fabs(found - (double)ani) < (one == 50 || other == 50 ? 0.5 : 0.3),
               "%s and %s read %g", wild, mutant, found);
    double bias = found - number_of(plain, wild, mutant, 2);
    CHECK(one == 100 || other == 100 ? bias == 0 : bias > 1);
  }
  spate_ok(ALONE, "compare s.h5 --quality quality.csv -o g.h5");
  json_t *strains = spate_json(ALONE, "components g.h5 --allow ani97");
  CHECK_EQUAL(integer_at(strains, "largest"), 9);
}

Test(relatives, unrelated_genomes_form_no_pair) {
  static const struct {
    const char *options;
    int matches, chance_pairs;
  } CASES[] = {{"", 5, 0},
               {"--buckets 8192", 8, 10},
               {"--buckets 8192 --exponent-bits 6 --scheme bbtools", 11, 300},
               {"-k 13", 12, 1000}};
  uint64_t seed = 5; /* at 2e-6 a pair, one seed in five has a pair in some case */
  FILE *file = fopen("all.fa", "w");
  for (int i = 0; i < 300; i++)
    CHECK(fprintf(file, ">%d\n%s\n", i, random_letters(&seed, 50000, "ACGT")) > 0);
  CHECK(fclose(file) == 0);
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    spate_ok(ALONE, "sketch all.fa --per-record %s -o s.h5", CASES[i].options);
    json_t *found = spate_json(ALONE, "compare s.h5 -o p.tsv");
    CHECK_EQUAL(integer_at(found, "min_matches"), CASES[i].matches);
    CHECK_THAT(integer_at(found, "pairs_kept") == 0, "a pair with %s", CASES[i].options);
    /* A true p-value says how many pairs have as many matches. */
    found = spate_json(ALONE, "compare s.h5 --min-matches 5 --format mash -o p.txt");
    double kept = (double)integer_at(found, "pairs_kept");
    CHECK_THAT(kept >= CASES[i].chance_pairs, "%g pairs with %s", kept, CASES[i].options);
    const char *five = strstr(read_file("p.txt"), "\t5/");
    if (!five)
      continue;
    while (*--five != '\t') {
    }
    double expected = strtod(five, NULL) * 300 * 299 / 2;
    CHECK_THAT(fabs(kept - expected) < 0.2 * expected + 3 * sqrt(expected) + 1,
               "%g pairs, where %g were expected", kept, expected);
  }
}

Test(relatives, a_fragment_does_not_outrank_the_relative) {
  enum { LENGTH = 200000 };
  uint64_t seed = 3;
  const char *letters = random_letters(&seed, LENGTH, "ACGT");
  const char *other = random_letters(&seed, LENGTH, "ACGT");
  shell_ok("mkdir queries");
  write_genome("a_fragment.fa", text_of("%.*s", LENGTH / 10, letters));
  write_genome("b_cousin.fa", mutated(&seed, letters, 0.08));
  write_genome("c_sibling.fa", mutated(&seed, letters, 0.03));
  write_genome("d_host.fa", other);
  write_genome("queries/piece.fa", text_of("%.*s", LENGTH / 40, other));
  write_genome("queries/stranger.fa", random_letters(&seed, LENGTH, "ACGT"));
  write_genome("whole.fna", letters);
  write_file("taxa.tsv", "c_sibling\tg__Our genus\nd_host\tg__Another\n");
  spate_ok(ALONE, "sketch ?_*.fa -o s.h5");
  const char *asking = "compare s.h5 --queries whole.fna --queries queries";
  struct outcome run =
      run_spate(ON_CPU(3), "%s --top 3 --labels taxa.tsv -o hits.tsv --json", asking);
  CHECK_EQUAL(integer_at(report_of(run), "queries_without_hit"), 1);
  CHECK(strstr(run.out, "queries/stranger.fa") && strstr(run.err, "a_fragment.fa, b_cousin.fa"));
  const char *hits = read_file("hits.tsv");
  assert_contains(hits, "\tboth_empty\treference_label\trank\tani_low\tani_high\n");
  cr_assert_str_eq(field_of(hits, "whole.fna", "c_sibling.fa", 10), "g__Our genus");
  CHECK(number_of(hits, "whole.fna", "c_sibling.fa", 11) == 1);
  CHECK(number_of(hits, "whole.fna", "b_cousin.fa", 11) == 2);
  CHECK(number_of(hits, "whole.fna", "a_fragment.fa", 11) == 3);
  CHECK(number_of(hits, "queries/piece.fa", "d_host.fa", 11) == 1);
  run = spate_ok(ALONE, "%s --top 1 --format mash -o -", asking);
  CHECK(strstr(run.err, "no hit: queries/stranger.fa") && !strstr(run.out, "fragment"));
  CHECK(fabs(number_of(run.out, "c_sibling.fa", "whole.fna", 2) +
             number_of(hits, "whole.fna", "c_sibling.fa", 2) / 100 - 1) < 1e-6);
  assert_refused(run_spate(ALONE, "%s --format mash -o queries/piece.fa", asking), "plain text");
  assert_refused(run_spate(ALONE, "%s --labels taxa.tsv -o g.h5", asking), "needs a table");
  assert_refused(run_spate(ALONE, "%s --format phylip -o -", asking), "leave --queries out");
}

Test(relatives, names_survive_in_a_tree) {
  const char *folder = text_of("%0100d", 0);
  shell_ok("mkdir %s", folder);
  write_file(text_of("%s/E. coli (K:12), 5%%.fa", folder), random_genome(1, 20000, 20000));
  write_file(text_of("%s/b.fa", folder), random_genome(1, 20000, 20000));
  write_file(text_of("%s/c.fa", folder), random_genome(2, 20000, 20000));
  spate_ok(ALONE, "sketch %s -o s.h5", folder);
  struct outcome run = spate_ok(ALONE, "compare s.h5 --format phylip -o -");
  cr_assert_str_eq(run.out, "3\nE.%20coli%20%28K%3A12%29%2C%205%25.fa 0.000000 0.000000 0.262865\n"
                            "b.fa       0.000000 0.000000 0.262865\n"
                            "c.fa       0.262865 0.262865 0.000000\n");
  assert_contains(run.err, "2 of 3 pairs have too few matches");
  spate_ok(ALONE, "sketch %s/b.fa ./%s/c.fa -o s.h5", folder, folder);
  assert_refused(run_spate(ALONE, "compare s.h5 --format phylip -o d.phy"), "105 bytes");
  CHECK(!file_exists("d.phy"));
}

Test(relatives, a_graph_is_cut_at_any_ani) {
  uint64_t seed = 4;
  const char *letters = random_letters(&seed, 30000, "ACGT");
  for (int i = 0; i < 4; i++)
    write_genome(text_of("%d.fa", i), letters = mutated(&seed, letters, 0.008 * i));
  spate_ok(ALONE, "sketch ?.fa -o s.h5");
  spate_ok(ALONE, "compare s.h5 --min-ani 90 -o g.h5");
  assert_refused(run_spate(ALONE, "components g.h5 --allow ani98"), "give --min-weight 98");
  json_t *clusters = spate_json(ALONE, "components g.h5 --min-weight 98");
  CHECK_EQUAL(integer_at(clusters, "largest"), 3);
  assert_contains(spate_ok(ALONE, "components g.h5 --min-weight 89").err, "-ani 89");
  assert_contains(spate_ok(ALONE, "components g.h5 --min-weight .98").err, "write 98");
}
