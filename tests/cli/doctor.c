#include <string.h>

#include "tests/harness/program.h"

LAUNCH_TEST(doctor, maps_the_ranks_and_passes_its_checks) {
  json_t *report = report_of(run_spate(launch, "doctor --json"));
  bool on_gpu = launch.transport != TRANSPORT_CPU;
  cr_assert_str_eq(text_at(report, "backend"), on_gpu ? "cuda" : "cpu");
  cr_assert_eq(integer_at(report, "nodes"), 1);
  cr_assert(
      strchr(text_at(json_object_get(report, "libraries"), on_gpu ? "cuda_driver" : "hdf5"), '.'));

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
  cr_assert(flag_at(checks, "kernel") && flag_at(checks, "all_gather") &&
            flag_at(checks, "parallel_hdf5"));
  if (launch.ranks > 1)
    cr_assert_gt(real_at(json_object_get(report, "link"), "gb_per_s"), 0);
  cr_assert_str_eq(run_shell("ls -A").out, "");
}

Test(doctor, refuses_a_folder_that_it_cannot_write) {
  assert_refused(run_spate(ON_CPU(2), "doctor nowhere"), "cannot write nowhere/");
}

Test(doctor, gpu_times_the_peer_exchange_beside_the_all_gather) {
  json_t *report = report_of(run_spate(ON_PEERS(2), "doctor --json"));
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
