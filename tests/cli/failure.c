/* Whatever befalls one rank ends the whole job, and leaves the previous output as it was. */
#include "tests/harness/program.h"

#define SEARCH "bfs graph.h5 --source 1 --validate"

static const char *const OUTPUTS[] = {"out/depths.h5", "out/depths.tsv"};

static void prepare(void) {
  spate_ok(ALONE, "generate uniform --scale 12 --edge-factor 4 -o graph.h5");
  shell_ok("mkdir out");
  for (size_t i = 0; i < COUNT_OF(OUTPUTS); i++)
    write_file(OUTPUTS[i], "previous");
}

TestSuite(failure, .init = prepare);

static struct outcome assert_outputs_kept(struct outcome run) {
  cr_assert_neq(run.status, 0, "%s", run.command);
  for (size_t i = 0; i < COUNT_OF(OUTPUTS); i++)
    cr_assert_str_eq(read_file(OUTPUTS[i]), "previous", "%s\n%s", run.command, run.err);
  cr_assert_str_eq(run_shell("ls -A out").out, "depths.h5\ndepths.tsv\n", "%s", run.err);
  return run;
}

/* The time-out is half an hour unless the words after -o say otherwise, so a wait for it fails the
 * test. */
static struct outcome search_with_fault(struct launch launch, const char *fault,
                                        const char *output) {
  launch.timeout_seconds = 60;
  setenv("SPATE_FAULT", fault, 1);
  return assert_outputs_kept(run_spate(launch, SEARCH " -o %s", output));
}

Test(failure, an_allocation_names_its_rank_and_host) {
  struct outcome run = search_with_fault(ON_CPU(3), "allocation:2:30", "out/depths.h5");
  assert_failed(run, 1, text_of("rank 2 on %s: out of ", run_shell("printf $(uname -n)").out));
}

Test(failure, a_read) {
  assert_failed(search_with_fault(ON_CPU(3), "read:1:2", "out/depths.h5"), 1, "graph.h5");
}

Test(failure, a_write) {
  for (size_t i = 0; i < COUNT_OF(OUTPUTS); i++)
    assert_failed(search_with_fault(ON_CPU(3), "write:1:1", OUTPUTS[i]), 1,
                  text_of("cannot write %s", OUTPUTS[i]));
}

Test(failure, a_rank_is_killed_while_writing) {
  setenv("SPATE_FAULT", "write:1:1:kill", 1);
  struct outcome run = run_spate(ON_CPU(3), SEARCH " -o out/depths.h5");
  assert_contains(run.err, "signal 9");
  shell_ok("rm -f out/.spate-*.part"); /* mpirun may kill the peers as suddenly */
  assert_outputs_kept(run);
}

Test(failure, a_rank_is_stopped_while_writing) {
  struct outcome run = search_with_fault(ON_CPU(3), "write:2:1:term", "out/depths.tsv");
  assert_contains(run.err, "signal 15");
}

Test(failure, a_lone_process_says_why_it_stopped) {
  struct outcome run = search_with_fault(ALONE, "write:0:1:term", "out/depths.h5");
  cr_assert(run.status == 143 && strstr(run.err, "stopped by SIGTERM"), "%s", run.err);
}

Test(failure, a_stuck_peer_is_given_up_at_a_vote) {
  assert_failed(search_with_fault(ON_CPU(2), "write:1:1:stall", "out/depths.tsv --timeout 2"), 1,
                "waited 2 s");
}

Test(failure, a_stuck_peer_is_given_up_inside_hdf5) {
  assert_failed(search_with_fault(ON_CPU(2), "HDF5:1:1:stall", "out/depths.h5 --timeout 2"), 1,
                "waited 2 s");
}

Test(failure, a_limit_on_file_size) {
  /* Open MPI's shared memory is a file too, and larger than the limit. */
  setenv("OMPI_MCA_btl", "self,tcp", 1);
  setenv("OMPI_MCA_btl_tcp_if_include", "lo", 1);
  for (size_t i = 0; i < COUNT_OF(OUTPUTS); i++)
    assert_failed(assert_outputs_kept(run_shell("%sprlimit --fsize=20000 spate " SEARCH
                                                " --backend cpu -o %s",
                                                launcher_of(ON_CPU(2)), OUTPUTS[i])),
                  1, "File too large");
}

Test(failure, a_disk_that_is_really_full) {
  skip_without("unshare --mount mount -t tmpfs none out", "mounting a small disk needs root");
  for (size_t i = 0; i < COUNT_OF(OUTPUTS); i++) {
    struct outcome run = run_shell(
        "unshare --mount bash -c 'mount -t tmpfs -o size=32k none out; printf previous >%s\n"
        "%sspate " SEARCH
        " --backend cpu --json -o %s; status=$?; ls -A out; cat out/*; exit $status'",
        OUTPUTS[i], launcher_of(ON_CPU(3)), OUTPUTS[i]);
    assert_failed(run, 1, "No space left");
    cr_assert_str_eq(run.out, text_of("%s\nprevious", OUTPUTS[i] + strlen("out/")));
  }
}

Test(failure, a_locked_file_gets_advice_that_works) {
  const char *locked = "flock graph.h5 spate " SEARCH " --backend cpu";
  unsetenv("HDF5_USE_FILE_LOCKING");
  assert_failed(run_shell("%s", locked), 1, "HDF5_USE_FILE_LOCKING=FALSE");
  shell_ok("HDF5_USE_FILE_LOCKING=FALSE %s", locked);
}

Test(failure, gpu_cuda_fails_alone) {
  assert_failed(search_with_fault(ON_GPU(1), "cuda:0:3", "out/depths.h5"), 1, "CUDA failed");
}

Test(failure, gpu_cuda_fails_on_one_rank) {
  assert_failed(search_with_fault(ON_GPU(2), "cuda:1:3", "out/depths.h5"), 1, "CUDA failed");
}

Test(failure, gpu_cuda_fails_while_nccl_waits) {
  setenv("SPATE_FAULT", "cuda:1:4", 1);
  assert_failed(run_spate(ON_NCCL(2), "doctor"), 1, "CUDA failed");
}

Test(failure, gpu_nccl_fails_in_starting) {
  assert_failed(search_with_fault(ON_NCCL(2), "nccl:1:1", "out/depths.h5"), 1,
                "NCCL failed on rank 1");
}

Test(failure, gpu_nccl_fails_in_a_collective) {
  assert_failed(search_with_fault(ON_NCCL(2), "nccl:1:5", "out/depths.h5"), 1,
                "NCCL failed on rank 1");
}

Test(failure, gpu_nccl_peer_is_stuck) {
  assert_failed(search_with_fault(ON_NCCL(2), "NCCL:1:3:stall", "out/depths.h5 --timeout 15"), 1,
                "waited 15 s");
}

Test(failure, gpu_peer_is_killed_while_the_other_spins) {
  struct outcome run = search_with_fault(ON_PEERS(2), "peer:1:1:kill", "out/depths.h5");
  assert_contains(run.err, "signal 9");
}

Test(failure, gpu_peer_never_comes) {
  assert_failed(search_with_fault(ON_PEERS(2), "peer:1:1:stall", "out/depths.h5 --timeout 5"), 1,
                "stuck or gone");
}

Test(failure, gpu_peer_cannot_be_mapped) {
  assert_failed(search_with_fault(ON_PEERS(2), "mapping:1:1", "out/depths.h5"), 1,
                "rank 1 cannot map the GPU memory of rank 0");
}
