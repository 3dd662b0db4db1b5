/* The estimate beside what runs really take. */
#include <inttypes.h>

#include "base/portable.h"
#include "tests/harness/program.h"

static double peak_of(struct launch launch, const char *job, const char *graph) {
  return (double)integer_at(spate_json(launch, "%s %s --validate -o result.h5", job, graph),
                            "device_peak_bytes");
}

static const char *make_graph(const char *how) {
  setenv("SPATE_ROUND_BYTES", "262144", 1);
  spate_ok(ALONE, "generate %s -o graph.h5", how);
  return "graph.h5";
}

/* Gives the search's peak. */
static double check_estimate(struct launch launch, const char *graph) {
  double search = peak_of(launch, "bfs --source 1", graph);
  double most = fmax(search, fmax(peak_of(launch, "components", graph),
                                  peak_of(launch, "components --strong", graph)));
  double estimate = (double)integer_at(
      spate_json(ALONE, "estimate %s --ranks %d", graph, launch.ranks), "device_bytes");
  cr_assert(estimate >= most && estimate <= 1.15 * most + (1 << 18),
            "%g estimated on %d ranks, and %g taken", estimate, launch.ranks, most);
  return search;
}

Test(estimate, covers_a_skewed_graph) {
  const char *graph = make_graph("kron --scale 15 --kinds 3");
  check_estimate(ALONE, graph);
  check_estimate(ON_CPU(3), graph);
}

Test(estimate, covers_a_mesh_and_a_directed_graph) {
  check_estimate(ON_CPU(3), make_graph("grid --scale 16"));
  check_estimate(ALONE, make_graph("local --scale 18 --edge-factor 2"));
  check_estimate(ON_CPU(2), "graph.h5");
}

/* Each vertex has arcs to the next and to the one 256 on. Vertex 1 has `out` more, and `in` arrive
 * there. */
static const char *make_band(int vertices, int out, int in, const char *how) {
  setenv("SPATE_ROUND_BYTES", "262144", 1);
  FILE *file = fopen("band.txt", "w");
  cr_assert_not_null(file);
  for (int i = 0; i + 256 < vertices; i++)
    (void)fprintf(file, "%d %d\n%d %d\n", i, i + 1, i, i + 256);
  for (int i = 0; i < out + in; i++)
    (void)fprintf(file, i < out ? "1 %d\n" : "%d 1\n", 300 + i);
  cr_assert_eq(fclose(file), 0);
  spate_ok(ALONE, "import band.txt %s -o graph.h5", how);
  return "graph.h5";
}

Test(estimate, covers_directed_hubs_and_their_components) {
  check_estimate(ON_CPU(3), make_band(1 << 16, 150, 150, ""));
  check_estimate(ON_CPU(3), make_band(1 << 16, 65000, 0, ""));
  check_estimate(ALONE, make_band(1 << 16, 0, 65000, ""));
}

/* Past 2^19 vertices, degrees are summed by blocks. Both hubs make the ranks take vertices in turn.
 */
Test(estimate, sees_a_small_hub_in_a_large_mesh) {
  int64_t bytes[2];
  for (int i = 0; i < 2; i++) {
    const char *graph = make_band((1 << 19) + 2, i ? 300 : 254, 0, "--undirected");
    bytes[i] = integer_at(spate_json(ALONE, "estimate %s --ranks 8", graph), "device_bytes");
  }
  cr_assert_float_eq((double)bytes[0] / (double)bytes[1], 1, 0.01);
}

Test(estimate, covers_a_sparse_graph_that_more_ranks_share) {
  const char *graph = make_graph("uniform --scale 18 --edge-factor 1");
  double of_two = check_estimate(ON_CPU(2), graph);
  cr_assert_leq(check_estimate(ON_CPU(8), graph), of_two / 3);
}

/* Random arcs, with weights that are no floats. */
static void make_weighted_graph(void) {
  enum { VERTICES = 1 << 16 };
  setenv("SPATE_ROUND_BYTES", "262144", 1);
  FILE *file = fopen("arcs.txt", "w");
  cr_assert_not_null(file);
  for (uint64_t i = 0; i < 3ULL * VERTICES; i++)
    (void)fprintf(file, "%d %d 0.%d\n", (int)(i / 3), (int)(random_u64(1, i) % VERTICES),
                  (int)(i % 89 + 1));
  cr_assert_eq(fclose(file), 0);
  spate_ok(ALONE, "import arcs.txt -o graph.h5");
  write_file("pairs.txt", "1 50\n2 60\n");
}

static double estimate_of(const char *job, int ranks) {
  return (double)integer_at(spate_json(ALONE, "estimate graph.h5 --job %s --ranks %d", job, ranks),
                            "device_bytes");
}

static void check_single_searches(struct launch launch) {
  static const char *const jobs[][2] = {
      {"nearest", "bfs --nearest --source 1 --source 2"},
      {"path", "path --source 1 --target 50"},
      {"sssp", "sssp --source 1"},
      {"sssp-nearest", "sssp --nearest --source 1 --source 2"},
      {"weighted-path", "path --weighted --source 1 --target 50"}};
  make_weighted_graph();
  for (size_t i = 0; i < COUNT_OF(jobs); i++) {
    double peak = peak_of(launch, jobs[i][1], "graph.h5");
    double estimate = estimate_of(jobs[i][0], launch.ranks);
    double gpu_only = i < 2 ? 1 << 18 : 8 << 20; /* by weight, a GPU has larger piles */
    cr_assert(estimate >= peak && estimate <= 1.2 * peak + gpu_only,
              "%s: %g estimated on %d ranks, and %g taken", jobs[i][0], estimate, launch.ranks,
              peak);
  }
}

Test(estimate, more_ranks_share_a_search_by_weight) {
  setenv("SPATE_ROUND_BYTES", "262144", 1);
  const char *bench = "bench sssp uniform:18 --edge-factor 1 --roots 1 --precision double";
  cr_assert_leq(integer_at(spate_json(ON_CPU(8), "%s", bench), "device_peak_bytes"),
                integer_at(spate_json(ON_CPU(2), "%s", bench), "device_peak_bytes") / 3);
}

Test(estimate, covers_each_single_search_on_one_rank) {
  check_single_searches(ALONE);
}

Test(estimate, covers_each_single_search_on_three_ranks) {
  check_single_searches(ON_CPU(3));
}

Test(estimate, jobs_of_many_searches_run_within_it) {
  static const char *const jobs[][2] = {
      {"each", "bfs --each --source 1 --source 2 --source 3 --source 4"},
      {"centrality", "centrality --sample 5"},
      {"betweenness", "centrality --measure betweenness --sample 5"},
      {"pairs", "path --pairs pairs.txt"},
      {"weighted-pairs", "path --weighted --pairs pairs.txt"},
      {"matrix", "matrix --source 1 2 3 4"},
      {"weighted-matrix", "matrix --weighted --source 1 2 3 4"},
      {"weighted-centrality", "centrality --weighted --estimate 3"},
      {"flows", "centrality --weighted --sample 3 --edge-scores edges.h5"}};
  make_weighted_graph();
  for (size_t i = 0; i < 2 * COUNT_OF(jobs); i++) {
    struct launch launch = i % 2 ? ON_CPU(2) : ALONE;
    double estimate = estimate_of(jobs[i / 2][0], launch.ranks);
    setenv("SPATE_MEMORY_BYTES", text_of("%.0f", estimate), 1);
    double peak =
        peak_of(launch, text_of("%s --graph-shards %d", jobs[i / 2][1], launch.ranks), "graph.h5");
    cr_assert(estimate >= peak && estimate <= 3 * peak,
              "%s: %g estimated on %d ranks, and %g taken", jobs[i / 2][0], estimate, launch.ranks,
              peak);
  }
}

Test(estimate, covers_the_diameter_of_a_directed_graph) {
  setenv("SPATE_ROUND_BYTES", "262144", 1);
  shell_ok("awk 'BEGIN { for (i = 1; i < 60000; i++) print i, int(i / 2), 1 + i %% 7 \"\\n\" int(i "
           "/ 2), i, 2; print 5, 900, 1 }' >g.txt");
  spate_ok(ALONE, "import g.txt -o graph.h5");
  for (int i = 0; i < 4; i++) {
    struct launch launch = i % 2 ? ON_CPU(2) : ALONE;
    double estimate = estimate_of(i / 2 ? "weighted-diameter" : "diameter", launch.ranks);
    double peak = peak_of(
        launch, text_of("diameter %s --graph-shards %d", i / 2 ? "--weighted" : "", launch.ranks),
        "graph.h5");
    cr_assert(estimate >= peak && estimate <= 2 * peak + (16 << 20),
              "%g estimated on %d ranks, and %g taken", estimate, launch.ranks, peak);
  }
}

Test(estimate, several_jobs_take_the_most_of_any) {
  make_graph("kron --scale 10");
  double most = fmax(estimate_of("sssp", 2), estimate_of("each", 2));
  cr_assert_eq(estimate_of("sssp,each", 2), most);
  cr_assert(estimate_of("bfs", 2) < most && most <= estimate_of("all", 2));
}

/* The long names come last, so one rank holds them all. */
Test(estimate, covers_names_and_the_writing_of_them) {
  skip_under_sanitizer();
  shell_ok("awk 'BEGIN { s = sprintf(\"%%1000s\", \"\"); gsub(/ /, \"x\", s); for (i = 0; i < "
           "20000; i++) "
           "print \"v\" i, \"v\" int(i / 2); for (i = 0; i < 20000; i++) print s i, s int(i / 2) "
           "}' >g.txt");
  spate_ok(ALONE, "import g.txt -o graph.h5");
  for (int ranks = 1; ranks <= 2; ranks++) {
    json_t *said =
        spate_json(ALONE, "estimate graph.h5 --job components --ranks %d --threads 1", ranks);
    int64_t bytes = integer_at(said, "device_bytes") + integer_at(said, "host_bytes");
    int64_t used = integer_at(
        spate_json(ranks > 1 ? ON_CPU(ranks) : ALONE, "components graph.h5 -o out.tsv --threads 1"),
        "host_peak_bytes");
    cr_assert(used <= bytes && bytes < 2 * used, "%" PRId64 " estimated, and %" PRId64 " used",
              bytes, used);
  }
}

Test(estimate, counts_may_have_names) {
  const char *counts =
      "estimate --vertices 1000000000 --arcs 8000000000 --ranks 10 --job components";
  int64_t more = integer_at(spate_json(ALONE, "%s --name-bytes 72", counts), "host_bytes") -
                 integer_at(spate_json(ALONE, "%s", counts), "host_bytes");
  cr_assert(more >= 8000000000 && more < 8400000000);
}

Test(estimate, gpu_1_covers_the_resident_search) {
  check_estimate(ON_GPU(1), make_graph("uniform --scale 19 --edge-factor 2"));
}

Test(estimate, fits_the_largest_public_web_graph_on_32_cards) {
  json_t *report =
      spate_json(ALONE, "estimate --vertices 3563602789 --arcs 128736914167 --ranks 32");
  cr_assert_leq(integer_at(report, "device_bytes"), 70000000000);
  cr_assert_gt(integer_at(report, "device_bytes"), 8 * 128736914167 / 32);
  cr_assert(flag_at(report, "fits"));
  int64_t fewest = integer_at(report, "fewest_ranks");
  for (int64_t ranks = fewest - 1; ranks <= fewest; ranks++)
    cr_assert_eq(
        flag_at(spate_json(ALONE, "estimate --vertices 3563602789 --arcs 128736914167 --ranks %d",
                           (int)ranks),
                "fits"),
        ranks == fewest);
}

Test(estimate, scales_a_generated_graph_up) {
  json_t *report = spate_json(ALONE, "estimate kron:31 --ranks 16");
  cr_assert_eq(integer_at(report, "arcs"), 32LL << 31);
  cr_assert_leq(integer_at(report, "device_bytes"), 70000000000);
  cr_assert_gt(integer_at(report, "device_bytes"), 8 * (32LL << 31) / 16);
}

Test(estimate, says_what_is_missing_or_hopeless) {
  assert_refused(run_spate(ALONE, "estimate --vertices 100"), "both --vertices N and --arcs M");
  assert_refused(run_spate(ALONE, "estimate kron:10 --arcs 5"), "not both");
  assert_refused(run_spate(ALONE, "estimate --vertices 9 --arcs 5 --min-weight 1"),
                 "--min-weight needs a graph");
  assert_refused(run_spate(ALONE, "estimate kron:10 --name-bytes 5"), "not both");
  assert_refused(run_spate(ALONE, "estimate kron:10 --job walk"), "--job takes one of");
  assert_refused(run_spate(ALONE, "estimate --vertices 5000000000 --arcs 5"), "--vertices");
  json_t *report =
      spate_json(ALONE, "estimate --vertices 4000000000 --arcs 9000000000 --device-gb 1");
  cr_assert(json_is_null(json_object_get(report, "fewest_ranks")));
}
