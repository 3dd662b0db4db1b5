/* sssp, path --weighted and bench sssp, as a user runs them. */
#include "tests/harness/program.h"

static const char TRIPS[] = "source,target,kind,weight\nquay,mill,cart,40\nquay,mill,barge,4\n"
                            "mill,ford,cart,3\nquay,ford,cart,50\nquay,mill,cart,41\n"
                            "weir,ford,foot,0.5\n";

LAUNCH_TEST(sssp, takes_the_least_allowed_weight_from_a_saved_file) {
  write_file("trips.csv", TRIPS);
  spate_ok(launch, "import trips.csv -o trips.h5");
  const json_t *report =
      spate_json(launch, "sssp trips.h5 --source quay --allow cart --validate -o out.tsv");
  cr_assert(integer_at(report, "reached") == 3 && real_at(report, "max_distance") == 43 &&
            real_at(report, "distance_sum") == 83);
  assert_file_is(
      "out.tsv",
      "vertex\tdistance\tparent\nquay\t0\tquay\nmill\t40\tquay\nford\t43\tmill\nweir\tinf\t\n");
}

LAUNCH_TEST(sssp, a_missing_weight_outlasts_the_merging_of_repeats) {
  write_file("plain.txt", "source target weight\na b 3\na b NA\n");
  write_file("kinds.txt", "source target kind weight\na b x 0.1\na b x NA\na b y 3\n");
  spate_ok(launch, "import plain.txt -o plain.h5");
  spate_ok(launch, "import kinds.txt -o kinds.h5");
  const char *refused[] = {"plain.txt", "plain.h5", "kinds.txt --allow x", "kinds.h5 --allow x"};
  for (size_t i = 0; i < COUNT_OF(refused); i++)
    assert_refused(run_spate(launch, "sssp %s --source a", refused[i]), "'a' to 'b' has no weight");
  const json_t *report = spate_json(launch, "sssp kinds.h5 --allow y --source a");
  cr_assert(real_at(report, "max_distance") == 3);
}

Test(sssp, narrows_and_names_the_nearest_source) {
  write_file("trips.csv", TRIPS);
  spate_ok(ALONE, "sssp trips.csv --source quay weir --nearest --undirected "
                  "--max-distance 3 --reached-only --precision single -o out.tsv");
  assert_file_is("out.tsv",
                 "vertex\tdistance\tparent\tsource\nquay\t0\tquay\tquay\nford\t0.5\tweir\tweir\n"
                 "weir\t0\tweir\tweir\n");
}

Test(sssp, paths_say_what_they_are_shortest_by) {
  write_file("trips.csv", TRIPS);
  const char *path = "path trips.csv --source quay --target ford";
  assert_contains(spate_ok(ALONE, "%s", path).out, "fewest edges has 1 step");
  const json_t *report = spate_json(ALONE, "%s --weighted -o out.tsv", path);
  cr_assert(integer_at(report, "length") == 2 && real_at(report, "distance") == 7);
  assert_file_is(
      "out.tsv",
      "step\tvertex\tkinds\tweight\n0\tquay\t\t\n1\tmill\tcart,barge\t4\n2\tford\tcart\t3\n");
  assert_contains(run_spate(ALONE, "path trips.csv --source quay --target mill --allow cart").out,
                  "weight 40\n");
  assert_refused(run_spate(ALONE, "%s --max-distance 3", path), "needs --weighted");
}

Test(sssp, refuses_a_graph_without_weights) {
  write_file("plain.txt", "1 2\n");
  assert_refused(run_spate(ALONE, "sssp plain.txt --source 1"), "has no weights");
}

LAUNCH_TEST(sssp, keeps_each_weight_as_it_was_typed) {
  write_file("g.txt", "source target weight\na b 0.1\na c 16777217\nb c 16777216.8\na d 1e-40\n"
                      "a e 1e-100\ne d 1e-50\na f inf\n");
  spate_ok(launch, "import g.txt -o g.h5");
  spate_ok(launch, "sssp g.h5 --source a --validate -o out.tsv");
  assert_file_is("out.tsv",
                 "vertex\tdistance\tparent\na\t0\ta\nb\t0.1\ta\nc\t16777216.900000002\tb\n"
                 "d\t1e-50\te\ne\t1e-100\ta\nf\tinf\t\n");
}

Test(sssp, compares_and_shows_weights_as_they_were_typed) {
  write_file("g.txt", "source target weight\na b 0.1\nb c 12345678.9\nc d 1e-300\nd e inf\n");
  const char *within = "sssp g.txt --source a --max-distance 0.1 --validate --json";
  cr_assert_eq(integer_at(report_of(run_spate(ALONE, "%s", within)), "reached"), 2);
  cr_assert_eq(integer_at(report_of(run_spate(ALONE, "%s --precision single", within)), "reached"),
               2);
  cr_assert_eq(integer_at(spate_json(ALONE, "info g.txt --min-weight 1e-299"), "arcs"), 3);
  double sum = real_at(spate_json(ALONE, "sssp g.txt --source c"), "distance_sum");
  cr_assert(sum == 1e-300, "%g", sum);
  struct outcome run = spate_ok(ALONE, "path g.txt --source a --target e -o out.tsv");
  assert_contains(run.out, "weight 12345678.9\n");
  assert_file_is(
      "out.tsv",
      "step\tvertex\tweight\n0\ta\t\n1\tb\t0.1\n2\tc\t12345678.9\n3\td\t1e-300\n4\te\tinf\n");
}

/* The first release made the file of quay-mill by cart (40) and barge (4), and mill-ford (3). */
Test(sssp, opens_version_1_and_says_what_it_may_have_lost) {
  const char *old = source_file("tests/graph/version1.h5");
  struct outcome run = run_spate(ALONE, "sssp %s --source quay -o out.tsv", old);
  cr_assert_str_empty(assert_done(run).err);
  assert_file_is("out.tsv",
                 "vertex\tdistance\tparent\nquay\t0\tquay\nmill\t4\tquay\nford\t7\tmill\n");
  spate_ok(ALONE, "import %s -o again.h5", old);
  const char *files[] = {old, "again.h5"};
  for (size_t i = 0; i < COUNT_OF(files); i++) {
    run = spate_ok(ALONE, "sssp %s --source quay --allow cart", files[i]);
    assert_contains(run.err, "format version 1");
  }
}

Test(sssp, bench_validates_both_precisions) {
  const json_t *report = spate_json(ON_CPU(2), "bench sssp kron:9 --roots 2");
  cr_assert(flag_at(report, "validated") && real_at(report, "median_ms") > 0);
  cr_assert_str_eq(text_at(report, "precision"), "single");
  cr_assert(real_at(json_object_get(report, "double"), "median_ms") > 0);
}

Test(sssp, matches_graphalytics) {
  static const char *const CASES[][3] = {
      {"sssp/dir-input", "--source 1", "sssp/dir-output"},
      {"sssp/undir-input", "--source 1 --undirected", "sssp/undir-output"},
      {"example/example-directed", "--source 1", "example/example-directed-SSSP"},
      {"example/example-undirected", "--source 2 --undirected", "example/example-undirected-SSSP"}};
  const char *folder = test_data("data/graphalytics");
  const char *rounded =
      "NF && $1 != \"vertex\" { print $1, tolower($2) ~ /^inf/ ? -1 : sprintf(\"%.6g\", $2) }";
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    const char *input = text_of("%s/%s", folder, CASES[i][0]);
    spate_ok(ALONE, "sssp %s.e --vertices %s.v --columns 1,2,,3 %s -o out.tsv", input, input,
             CASES[i][1]);
    const char *ours = run_shell("awk '%s' out.tsv", rounded).out;
    cr_assert_str_not_empty(ours);
    cr_assert_str_eq(ours, run_shell("awk '%s' %s/%s | sort -n", rounded, folder, CASES[i][2]).out);
  }
}

Test(sssp, matches_scipy) {
  const char *python = python_with("h5py, scipy");
  shell_ok("%s '%s' '%s'", python, source_file("tests/cli/scipy_distances.py"),
           test_data("data/graphs/rome99.gr"));
}
