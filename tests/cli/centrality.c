/* The commands of many searches, as a user runs them. */
#include "tests/harness/program.h"

#define ALL_MEASURES "--measure closeness,harmonic,eccentricity,betweenness"

Test(centrality, writes_scores_in_the_users_ids) {
  write_file("e.txt", "ann bob\nbob cy\nann dee\ndee cy\ncy eve\n");
  json_t *report = spate_json(ON_CPU(2), "centrality e.txt " ALL_MEASURES " --validate -o c.tsv");
  cr_assert_eq(integer_at(report, "diameter"), 3);
  cr_assert_eq(integer_at(report, "graph_shards"), 1);
  cr_assert_str_eq(json_dumps(json_object_get(report, "distance_counts"), 0), "[5, 5, 3, 1]");
  cr_assert_str_eq(shell_ok("sort c.tsv").out,
                   "ann\t5\t0.5714285714285714\t2.8333333333333335\t3\t0\n"
                   "bob\t3\t0.3333333333333333\t1.5\t2\t1\n"
                   "cy\t2\t0.25\t1\t1\t3\n"
                   "dee\t3\t0.3333333333333333\t1.5\t2\t1\n"
                   "eve\t1\t0\t0\t0\t0\n"
                   "vertex\treached\tcloseness\tharmonic\teccentricity\tbetweenness\n");
  write_file("some.txt", "eve\ncy\neve\n");
  report = spate_json(ON_CPU(3), "centrality e.txt --sources some.txt --reverse --measure "
                                 "eccentricity --graph-shards 3 -o c.tsv");
  cr_assert_null(json_object_get(report, "diameter"));
  cr_assert_str_eq(shell_ok("sort c.tsv").out,
                   "cy\t4\t2\neve\t5\t3\nvertex\treached\teccentricity\n");
}

Test(centrality, a_limited_search_gives_no_diameter) {
  write_file("line.txt", "1 2\n2 3\n3 4\n4 5\n");
  write_file("middle.txt", "3\n");
  const char *limits[] = {"--max-depth 2", "--max-depth 0", "--stop-at middle.txt"};
  for (size_t i = 0; i < COUNT_OF(limits); i++)
    cr_assert_null(
        json_object_get(spate_json(ALONE, "centrality line.txt %s", limits[i]), "diameter"), "%s",
        limits[i]);
  cr_assert_null(strstr(spate_ok(ON_CPU(2), "centrality line.txt --max-depth 2").out, "diameter"));
}

Test(centrality, says_what_it_measured_and_what_it_checked) {
  write_file("plain.txt", "1 2\n2 3\n");
  write_file("heavy.txt", "source target weight\n1 2 5\n2 3 7\n");
  json_t *report = spate_json(ALONE, "centrality plain.txt --validate");
  cr_assert_str_eq(text_at(report, "direction"), "forward");
  cr_assert(flag_at(report, "validated") && !flag_at(report, "ignores_weights"));
  cr_assert(!flag_at(report, "estimated"));
  report = spate_json(ALONE, "centrality plain.txt --sample 2 --measure betweenness");
  cr_assert(flag_at(report, "estimated"));
  report = spate_json(ON_CPU(2), "centrality heavy.txt --reverse --measure betweenness --validate");
  cr_assert_str_eq(text_at(report, "direction"), "reverse");
  cr_assert(!flag_at(report, "validated") && flag_at(report, "ignores_weights"));
  const char *text =
      spate_ok(ALONE, "centrality heavy.txt --undirected --measure betweenness --validate").out;
  cr_assert(strstr(text, "undirected; the graph's weights are ignored\n") &&
                strstr(text, "not the betweenness") && !strstr(text, "validated"),
            "%s", text);
}

Test(centrality, refuses_bad_questions) {
  static const char *const cases[][2] = {
      {"centrality grid:4 --measure fame", "fame"},
      {"centrality grid:4 --sample 17", "more than the 16 vertices"},
      {"centrality grid:4 --sample 2 --source 1", "not both"},
      {"centrality grid:4 --sources none.txt", "lists no vertex"},
      {"centrality grid:4 --graph-shards 2", "must divide"},
      {"bfs grid:4 --source 1 --graph-shards 1", "needs --each"},
  };
  write_file("none.txt", "");
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_refused(run_spate(ALONE, "%s -o c.tsv", cases[i][0]), cases[i][1]);
  cr_assert(!file_exists("c.tsv"));
}

Test(centrality, shards_a_graph_only_if_it_must) {
  const char *job = "bfs uniform:15 --each --source 1 2 3 4 5 6 --json";
  json_t *apart = report_of(run_spate(ON_CPU(2), "%s", job));
  int64_t whole = integer_at(spate_json(ALONE, "estimate uniform:15"), "device_bytes");
  setenv("SPATE_MEMORY_BYTES", text_of("%lld", (long long)whole * 97 / 100), 1);
  json_t *sharded = report_of(run_spate(ON_CPU(2), "%s", job));
  cr_assert_eq(integer_at(apart, "graph_shards"), 1);
  cr_assert_eq(integer_at(sharded, "graph_shards"), 2);
  cr_assert(json_equal(json_object_get(apart, "each"), json_object_get(sharded, "each")));
}

static void compare_with_igraph(struct launch launch, const char *options, const char *direction) {
  const char *python = python_with("igraph");
  write_file("report.json",
             spate_ok(launch, "centrality e.txt " ALL_MEASURES " %s --json -o c.tsv", options).out);
  shell_ok("%s %s e.txt c.tsv report.json %s", python,
           source_file("tests/algorithms/centrality_peer.py"), direction);
}

Test(centrality, agrees_with_igraph_on_real_graphs) {
  shell_ok("gzip -dc %s >e.txt", test_data("data/graphs/wiki-Vote.txt.gz"));
  compare_with_igraph(ALONE, "--sample 150 --reverse", "reverse");
  shell_ok("sed -n 's/^a \\([0-9]* [0-9]*\\).*/\\1/p' %s >e.txt",
           test_data("data/graphs/rome99.gr"));
  compare_with_igraph(ON_CPU(2), "--sample 150 --seed 3 --undirected", "undirected");
}

Test(centrality, agrees_with_igraph_on_all_of_a_seeded_graph) {
  shell_ok("awk 'BEGIN { srand(1); for (i = 0; i < 1200; i++) "
           "print int(400 * rand() ^ 2), int(400 * rand()) }' >e.txt");
  compare_with_igraph(ALONE, "", "directed");
}

static void run_benchmarks(struct launch launch) {
  json_t *each = spate_json(launch, "bench each kron:9 --roots 100 --runs 1");
  json_t *paths = spate_json(launch, "bench betweenness kron:9 --roots 100 --runs 1");
  cr_assert(flag_at(each, "validated") && flag_at(paths, "validated"));
  assert_contains(text_at(each, "checked"), "16 of the 100 roots");
  cr_assert(real_at(each, "median_ms") > 0 && real_at(paths, "median_ms") > 0);
  cr_assert_eq(integer_at(each, "depth_sum"), integer_at(paths, "depth_sum"));
}

Test(centrality, cpu_benchmarks_validate) {
  run_benchmarks(ON_CPU(2));
}

Test(centrality, gpu_benchmarks_validate) {
  run_benchmarks(ON_GPU(1));
}
