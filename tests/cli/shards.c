/* --shards for the benchmarks that simulate their ranks. */
#include "tests/harness/program.h"

static void check_simulated_ranks(struct launch launch) {
  const char *const jobs[] = {"components kron:12 --runs 2", "components grid:12 --runs 2",
                              "components kron:12 --strong --runs 2", "sssp kron:12 --roots 2",
                              "sssp grid:10 --roots 2"};
  for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
    json_t *whole = spate_json(launch, "bench %s", jobs[i]);
    json_t *sharded = spate_json(launch, "bench %s --shards 5 --hop-us 250000", jobs[i]);
    cr_assert(flag_at(sharded, "validated") && integer_at(sharded, "shards") == 5);
    cr_assert_lt(integer_at(sharded, "largest_shard_arcs"), integer_at(whole, "arcs") / 4);
    if (json_object_get(whole, "roots"))
      cr_assert(real_at(item_at(sharded, "roots", 1), "distance_sum") ==
                real_at(item_at(whole, "roots", 1), "distance_sum"));
    else
      cr_assert_eq(integer_at(sharded, "components"), integer_at(whole, "components"));
    /* Here a round takes a second on the link. */
    int64_t rounds = integer_at(sharded, "exchanges");
    cr_assert(rounds > 0 && integer_at(sharded, "exchanged_bytes") > 0);
    cr_assert_float_eq((real_at(sharded, "projected_ms") - real_at(sharded, "compute_ms")) / 1000,
                       (double)rounds, 0.6);
  }
}

Test(simulation, cpu_gives_the_answers_of_one_rank) {
  check_simulated_ranks(ALONE);
}

Test(simulation, gpu_gives_the_answers_of_one_rank) {
  check_simulated_ranks(ON_GPU(1));
}

Test(simulation, reads_a_file_and_fails_as_ranks_do) {
  write_file("roads.csv", "from,to,weight\ndepot,mill,4\nmill,school,-3\n");
  cr_assert_eq(integer_at(spate_json(ALONE, "bench components roads.csv --shards 20"), "largest"),
               3);
  assert_refused(run_spate(ALONE, "bench sssp roads.csv --shards 3"),
                 "from 'mill' to 'school' has a negative weight");
  assert_refused(run_spate(ON_CPU(2), "bench sssp grid:4 --shards 2"), "start just one");
  setenv("SPATE_FAULT", "allocation:0:400", 1);
  assert_failed(run_spate(ALONE, "bench components kron:10 --shards 7"), 1, "out of");
}
