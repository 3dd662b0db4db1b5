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
  cr_assert(flag_at(report, "validated") && flag_at(report, "ignores_weights"));
  const char *text =
      spate_ok(ALONE, "centrality heavy.txt --undirected --measure betweenness --validate").out;
  cr_assert(strstr(text, "undirected; the graph's weights are ignored\n") &&
                strstr(text, "3 validated sources"),
            "%s", text);
}

/* From a to d, the ways by b and by c tie, and the direct edge is longer. */
static void write_diamond(void) {
  write_file("e.txt", "from to km\na b 1\na c 2\nb d 3\nc d 2\na d 5\n");
  write_file("jobs.csv", "zone,jobs\na,1\nb,10\nd,100.5\n");
}

LAUNCH_TEST(centrality, scores_vertices_and_edges_by_weight) {
  write_diamond();
  json_t *report = spate_json(launch, "centrality e.txt --weighted --measure eccentricity --values "
                                      "jobs.csv --edge-scores edges.tsv --validate -o c.tsv");
  cr_assert(real_at(report, "diameter") == 4 && real_at(report, "distance_sum") == 12);
  cr_assert(flag_at(report, "validated") && !flag_at(report, "ignores_weights"));
  cr_assert_str_eq(text_at(report, "weight"), "km");
  assert_file_is("edges.tsv", "source\ttarget\tbetweenness\n"
                              "a\tb\t1.5\na\tc\t1.5\na\td\t0\nb\td\t1.5\nc\td\t1.5\n");
  assert_file_is("c.tsv", "vertex\treached\teccentricity\tbetweenness\tvalue_sum\n"
                          "a\t4\t4\t0\t111.5\nb\t2\t3\t0.5\t110.5\nc\t2\t2\t0.5\t100.5\n"
                          "d\t1\t0\t0\t100.5\n");
}

Test(centrality, each_source_adds_up_the_values_within_reach) {
  write_diamond();
  json_t *report = spate_json(ON_CPU(2), "sssp e.txt --each --source b a --max-distance 3 --values "
                                         "jobs.csv --validate -o each.tsv");
  cr_assert(real_at(item_at(report, "each", 1), "value_sum") == 11);
  assert_file_is("each.tsv", "source\treached\tmax_distance\tdistance_sum\tvalue_sum\n"
                             "b\t2\t3\t3\t110.5\na\t3\t2\t3\t11\n");
  assert_contains(spate_ok(ALONE, "bfs e.txt --each --source d --reverse --values jobs.csv").out,
                  "   reached  max_depth      depth_sum      value_sum  source\n"
                  "         4          1              3          111.5  d\n"
                  "distances count hops from each source, against the edges' direction");
}

/* As lines of one run, which must also forget each other's options. */
Test(centrality, counts_one_search_in_the_singular) {
  assert_contains(spate_ok(ALONE, "centrality grid:4 --estimate 1").out, "from 1 search,");
}

Test(centrality, an_estimate_from_all_vertices_is_exact) {
  write_diamond();
  write_file("lines", "centrality --weighted --values jobs.csv --edge-scores edges.tsv\n"
                      "centrality --estimate 4 --seed 5 -o 0.tsv\n"
                      "centrality --measure closeness,harmonic -o 1.tsv\n"
                      "centrality --estimate 4 --weighted --reverse -o 2.tsv\n"
                      "centrality --measure closeness,harmonic --weighted --reverse -o 3.tsv\n");
  const char *reports = spate_ok(ON_CPU(2), "run e.txt lines").out;
  json_t *second = json_loads(strchr(reports, '\n'), JSON_DISABLE_EOF_CHECK, NULL);
  cr_assert(flag_at(second, "estimated") && !json_object_get(second, "diameter"));
  cr_assert_str_eq(text_at(second, "direction"), "forward");
  const char *scores[4];
  for (int i = 0; i < 4; i++)
    scores[i] = shell_ok("awk 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next } { printf "
                         "\"%%.9f %%.9f\\n\", $at[\"closeness\"], $at[\"harmonic\"] }' %d.tsv",
                         i)
                    .out;
  cr_assert_str_eq(scores[0], scores[1]);
  cr_assert_str_eq(scores[2], scores[3]);
  assert_contains(scores[0], "1.000000000 3.000000000\n");
  cr_assert_null(strstr(read_file("1.tsv"), "value_sum"));
}

Test(centrality, refuses_bad_questions) {
  static const char *const cases[][2] = {
      {"centrality grid:4 --measure fame", "fame"},
      {"centrality grid:4 --sample 17", "more than the 16 vertices"},
      {"centrality grid:4 --sample 2 --source 1", "not both"},
      {"centrality grid:4 --sources none.txt", "lists no vertex"},
      {"centrality grid:4 --graph-shards 2", "must divide"},
      {"centrality grid:4 --estimate 2 --sample 2", "--sample does not apply"},
      {"centrality grid:4 --estimate 2 --measure eccentricity", "only closeness and harmonic"},
      {"centrality grid:4 --max-distance 2", "needs --weighted"},
      {"centrality grid:4 --values none.txt", "lists no value"},
      {"sssp grid:4 --source 1 --values none.txt", "needs --each"},
      {"sssp grid:4 --source 1 --each --nearest", "does not apply"},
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
