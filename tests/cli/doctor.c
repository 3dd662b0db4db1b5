#include "tests/harness/program.h"

LAUNCH_TEST(doctor, maps_the_ranks_and_passes_its_checks) {
  launch.timeout_seconds = 600; /* NCCL is slow between ranks on one card */
  json_t *report = spate_json(launch, "doctor --timeout 300");
  bool on_gpu = launch.transport != TRANSPORT_CPU;
  cr_assert_str_eq(text_at(report, "backend"), on_gpu ? "cuda" : "cpu");
  cr_assert_eq(integer_at(report, "nodes"), 1);
  cr_assert(
      strchr(text_at(json_object_get(report, "libraries"), on_gpu ? "cuda_driver" : "hdf5"), '.'));

  cr_assert_null(strpbrk(text_at(json_object_get(report, "libraries"), "mpi"), "\t\n"));

  json_t *places = json_object_get(report, "placement");
  cr_assert_eq(json_array_size(places), (size_t)launch.ranks);
  for (int rank = 0; rank < launch.ranks; rank++) {
    json_t *place = json_array_get(places, (size_t)rank);
    cr_assert_str_eq(text_of("%s\n", text_at(place, "host")), run_shell("uname -n").out);
    cr_assert_gt(integer_at(place, "free_bytes"), 0);
    cr_assert_eq(integer_at(place, "gpu"), on_gpu ? rank % integer_at(place, "visible_gpus") : -1);
    if (on_gpu)
      cr_assert_eq(strlen(text_at(place, "gpu_uuid")), 40);
  }
  json_t *checks = json_object_get(report, "checks");
  static const char *const keys[] = {
      "kernel",     "all_gather",
      "all_to_all", "parallel_hdf5",
      "bfs",        "path",
      "pattern",    "sssp",
      "routes",     "matrix",
      "centrality", "diameter",
      "components", "strong_components",
      "subgraph",   "sketch",
      "compare",    "dereplicate",
  };
  for (size_t i = 0; i < COUNT_OF(keys); i++)
    cr_assert(flag_at(checks, keys[i]));
  if (launch.ranks > 1)
    cr_assert_gt(real_at(json_object_get(report, "link"), "gb_per_s"), 0);
  cr_assert_str_eq(run_shell("ls -A").out, "");
}

/* On two ranks, with an MPI that runs these statements before each of its reductions. */
static struct outcome run_on_faulty_mpi(const char *statements, const char *options) {
  shell_ok("mkdir -p files");
  struct outcome run = run_with_library(
      text_of("#include <mpi.h>\n#include <unistd.h>\n"
              "int MPI_Iallreduce(const void *in, void *out, int count, MPI_Datatype type,\n"
              "                   MPI_Op op, MPI_Comm comm, MPI_Request *request) {\n  %s\n"
              "  return PMPI_Iallreduce(in, out, count, type, op, comm, request);\n}\n",
              statements),
      text_of("doctor files %s", options));
  cr_assert_str_eq(run_shell("ls -A files").out, "");
  return run;
}

/* MPICH 4.0's fault the other way round, which undoes the flipping of top bits. */
Test(doctor, finds_an_mpi_that_gets_signs_wrong) {
  struct outcome run = run_on_faulty_mpi("if (type == MPI_INT32_T) type = MPI_UINT32_T;", "");
  assert_failed(run, 1, "the check of path failed");
  cr_assert(strstr(run.out, "bfs") && !strstr(run.out, "path"), "%s", run.out);
  assert_failed(run_on_faulty_mpi("if (type == MPI_INT16_T) type = MPI_UINT16_T;", ""), 1,
                "the check of sketch failed");
}

Test(doctor, ends_a_case_that_goes_on_and_on) {
  assert_failed(
      run_on_faulty_mpi("static int calls; if (++calls > 150) usleep(200000);", "--timeout 5"), 1,
      "the check of bfs did not end within 5 s");
}

Test(doctor, names_the_case_in_which_a_rank_got_stuck) {
  setenv("SPATE_FAULT", "vote:1:150:stall", 1);
  assert_failed(run_spate(ON_CPU(2), "doctor --timeout 4"), 1,
                "the check of bfs failed: rank 0 waited 4 s");
}

Test(doctor, has_a_short_time_limit_unless_given_one) {
  write_file("slow.ini", "timeout = 1800\n");
  cr_assert_eq(real_at(spate_json(ALONE, "doctor"), "timeout_seconds"), 60);
  cr_assert_eq(real_at(spate_json(ALONE, "doctor --config slow.ini"), "timeout_seconds"), 1800);
}

Test(doctor, refuses_a_folder_that_it_cannot_write) {
  assert_refused(run_spate(ON_CPU(2), "doctor nowhere"), "cannot write nowhere/");
}

Test(doctor, gpu_times_the_peer_exchange_beside_the_all_gather) {
  json_t *report = spate_json(ON_PEERS(2), "doctor");
  cr_assert_str_eq(text_at(report, "exchange"), "peer");
  cr_assert(flag_at(json_object_get(report, "checks"), "peer_search"));
  static const char *const exchanges[] = {"mpi", "peer"}; /* NCCL does not share a card */
  for (size_t i = 0; i < COUNT_OF(exchanges); i++) {
    json_t *times = json_object_get(json_object_get(report, "searches"), exchanges[i]);
    cr_assert(real_at(times, "narrow_level_us") > 0 && real_at(times, "wide_search_ms") > 0);
  }
}

Test(doctor, says_why_there_is_no_peer_exchange) {
  assert_refused(run_spate(ON_CPU(2), "doctor --exchange peer"), "needs the CUDA back end");
}
