/* The estimate beside what runs really take. */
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
  assert_refused(run_spate(ALONE, "estimate --vertices 5000000000 --arcs 5"), "--vertices");
  json_t *report =
      spate_json(ALONE, "estimate --vertices 4000000000 --arcs 9000000000 --device-gb 1");
  cr_assert(json_is_null(json_object_get(report, "fewest_ranks")));
}
