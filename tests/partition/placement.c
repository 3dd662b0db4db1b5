#include <sched.h>

#include "base/host.h"
#include "base/launcher.h"
#include "partition/ranks/nccl.h"
#include "partition/ranks/placement.h"
#include "tests/harness/ranks.h"

static int64_t threads_of(struct outcome doctor, size_t rank) {
  json_t *places = json_object_get(report_of(doctor), "placement");
  return integer_at(json_array_get(places, rank), "threads");
}

/* Leaves the test two processors, on different cores, and gives the first. */
static size_t keep_two_cores(void) {
  cpu_set_t allowed;
  cpu_set_t kept;
  CPU_ZERO(&kept);
  sched_getaffinity(0, sizeof allowed, &allowed);
  size_t first = 0;
  for (size_t processor = CPU_SETSIZE; processor-- > 0 && CPU_COUNT(&kept) < 2;)
    if (CPU_ISSET(processor, &allowed) && host_core_of(processor) == processor)
      CPU_SET(first = processor, &kept);
  if (CPU_COUNT(&kept) < 2 || host_processor_quota("") < 2)
    cr_skip_test("this needs two cores");
  sched_setaffinity(0, sizeof kept, &kept);
  unsetenv("OMP_NUM_THREADS");
  return first;
}

Test(placement, threads_follow_the_cores_of_a_rank) {
  keep_two_cores();
  cr_assert_eq(threads_of(run_spate(ALONE, "doctor --json"), 0), 2);
  cr_assert_eq(threads_of(run_shell("OMP_PROC_BIND=true spate doctor --json"), 0), 2);
  cr_assert_eq(threads_of(run_spate(ON_CPU(2), "doctor --json"), 1), 1);
  cr_assert_eq(threads_of(run_spate(ON_CPU(3), "doctor --json"), 2), 1);
  setenv("OMP_NUM_THREADS", "5", 1);
  cr_assert_eq(threads_of(run_spate(ALONE, "doctor --json"), 0), 5);
  cr_assert_eq(threads_of(run_spate(ALONE, "doctor --json --threads 3"), 0), 3);
}

Test(placement, a_rank_pinned_to_one_core_is_warned) {
  const char *pinned =
      text_of("taskset -c %zu spate doctor --backend cpu --json", keep_two_cores());
  struct outcome run = run_shell("%s", pinned);
  cr_assert_eq(threads_of(run, 0), 1);
  assert_contains(run.err, "--bind-to none");
  cr_assert_str_eq(run_shell("%s --threads 1", pinned).err, "");
  cr_assert_str_eq(run_shell("%s --quiet", pinned).err, "");
  cr_assert_str_eq(run_spate(ALONE, "doctor").err, "");
}

Test(placement, a_gpu_that_was_promised_and_is_missing_is_not_passed_over) {
  setenv("CUDA_VISIBLE_DEVICES", "99", 1);
  struct outcome run = run_shell("spate doctor --json");
  cr_assert_str_eq(text_at(report_of(run), "backend"), "cpu");
  assert_contains(run.err, "no GPU can be used");
  assert_failed(run_shell("spate doctor --backend cuda"), 1, "needs a GPU");
  assert_refused(run_shell("spate doctor --exchange nccl"), "needs the CUDA back end");
}

/* A query opens its file while CUDA starts, and so learns of this later. */
Test(placement, nor_is_one_that_was_to_start_beside_the_opening_of_a_file) {
  setenv("CUDA_VISIBLE_DEVICES", "99", 1);
  write_file("edges.txt", "1 2\n3 4\n");
  struct outcome run = run_shell("spate components edges.txt --json");
  cr_assert_str_eq(text_at(report_of(run), "backend"), "cpu");
  cr_assert_eq(integer_at(report_of(run), "components"), 2);
  assert_contains(run.err, "no GPU can be used");
  assert_failed(run_shell("spate components edges.txt --backend cuda"), 1, "needs a GPU");
  assert_refused(run_shell("spate components edges.txt --columns 7,8"), "edges.txt");
}

Test(placement, tasks_that_mpi_has_not_joined_stop_with_advice) {
  setenv("SLURM_PROCID", "0", 1);
  setenv("SLURM_NTASKS", "4", 1);
  spate_ok(ALONE, "doctor");
  setenv("SLURM_STEP_NUM_TASKS", "4", 1);
  assert_refused(run_spate(ALONE, "doctor"), "--mpi=pmix");
  spate_ok(ALONE, "doctor --independent");
  /* As srun --mpi=pmi2 leaves a step of one task. */
  shell_ok("SLURM_STEP_NUM_TASKS=1 SLURM_JOBID=1 SLURM_STEP_ID=0 SLURM_NODELIST=n "
           "PMI_RANK=0 PMI_SIZE=1 PMI_FD=9 spate doctor");
  /* As another MPI's launcher would leave it. */
  assert_refused(run_shell("PMI_RANK=0 PMI_SIZE=3 spate doctor"), "3 tasks were started");
}

Test(placement, independent_tasks_each_run_alone) {
  struct outcome farm = spate_ok(ON_CPU(2), "doctor --independent --json");
  const char *first = strstr(farm.out, "\"ranks\": 1,");
  cr_assert(first && strstr(first + 1, "\"ranks\": 1,"), "%s", farm.out);
}

Test(placement, binding_per_task_is_told_in_each_of_slurms_spellings) {
  static const struct {
    const char *name, *value;
    bool hides;
  } cases[] = {
      {"SLURM_GPUS_PER_TASK", "1", true},
      {"SLURM_GPU_BIND", "closest", true},
      {"SLURM_GPU_BIND", "none", false},
      {"SLURM_TRES_BIND", "gpu:per_task:1", true},
      {"SLURM_TRES_BIND", "gres/gpu:single:1", true},
      {"SLURM_TRES_BIND", "gres/gpu:verbose,none", false},
      {"SLURM_TRES_PER_TASK", "cpu=4,gres/gpu=1", true},
      {"SLURM_TRES_PER_TASK", "cpu=4", false},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    clearenv();
    setenv(cases[i].name, cases[i].value, 1);
    cr_assert_eq(slurm_hides_gpus(), cases[i].hides, "%s=%s", cases[i].name, cases[i].value);
  }
}

Test(placement, a_task_keeps_the_place_that_its_innermost_launcher_gave_it) {
  clearenv();
  cr_assert_eq(launcher_local_rank(), -1);
  setenv("PMI_RANK", "11", 1);
  setenv("SLURM_LOCALID", "3", 1);
  cr_assert_eq(launcher_local_rank(), 3);
  setenv("MPI_LOCALRANKID", "2", 1);
  cr_assert_eq(launcher_local_rank(), 2);
  unsetenv("MPI_LOCALRANKID");
  setenv("OMPI_COMM_WORLD_LOCAL_RANK", "5", 1);
  launcher_forget();
  cr_assert_null(getenv("OMPI_COMM_WORLD_LOCAL_RANK"));
  cr_assert_eq(launcher_local_rank(), 5);
}

Test(placement, a_rank_takes_the_gpu_of_its_place_on_the_node) {
  static const struct {
    const char *team;
    int gpus;
    const char *nodes, *local_ranks, *taken; /* a digit for each rank */
  } cases[] = {
      {"an independent task", 8, "0", "5", "5"},
      {"one of more tasks than GPUs", 4, "0", "5", "1"},
      {"the upper half of a split", 8, "0000", "4567", "4567"},
      {"the odd half, on two nodes", 4, "0101", "1133", "1133"},
      {"a half whose places collide", 4, "0000", "0246", "0123"},
      {"no launcher", 4, "0011", "////", "0101"},
      {"an outer launcher's place for all", 2, "000", "000", "010"},
      {"binding per task", 1, "000", "012", "000"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct placement all[4];
    int ranks = (int)strlen(cases[i].nodes);
    for (int rank = 0; rank < ranks; rank++)
      all[rank] =
          (struct placement){cases[i].nodes[rank], cases[i].local_ranks[rank] - '0', cases[i].gpus};
    for (int rank = 0; rank < ranks; rank++)
      cr_assert_eq(choose_gpu(all, ranks, rank), cases[i].taken[rank] - '0', "%s", cases[i].team);
  }
}

Test(placement, mig_slices_share_a_card_but_no_memory) {
  static const struct placement all[] = {{0, .uuid = {1}, .address = {"0000:3B:00.0"}},
                                         {0, .uuid = {2}, .address = {"0000:3B:00.0"}},
                                         {0, .uuid = {3}, .address = {"0000:5E:00.0"}},
                                         {0, .uuid = {3}, .address = {"0000:5E:00.0"}},
                                         {4, .uuid = {4}, .address = {"0000:3B:00.0"}}};
  static const struct sharers expected[] = {{1, 2}, {1, 2}, {2, 2}, {2, 2}, {1, 1}};
  for (int rank = 0; rank < (int)COUNT_OF(all); rank++) {
    struct sharers found = count_sharers(all, COUNT_OF(all), rank);
    cr_assert(found.of_memory == expected[rank].of_memory &&
                  found.of_card == expected[rank].of_card,
              "rank %d", rank);
  }
}

CPU_SUITE(links)

/* Made-up cards, one for each rank. Only the last has no atomics. */
static spate_status made_up_address(const struct device *device, struct pci_address *address) {
  address->text[0] = (char)('0' + device->ordinal);
  return SPATE_OK;
}

static spate_status made_up_atomics(const struct device *device, const struct pci_address *peer,
                                    bool *has) {
  *has = peer->text[0] != '0' + device->sharers - 1;
  return SPATE_OK;
}

RANK_TEST(links, without_atomics_refuse_the_peer_exchange) {
  static const struct gpu_operations made_up = {.find_address = made_up_address,
                                                .has_peer_atomics = made_up_atomics};
  struct team *team = &context->team;
  struct device device = context->device;
  struct peer_buffers peer_buffers = {0};
  device.gpu = &made_up;
  device.ordinal = team->rank;
  spate_status status = team_finish(team, peer_buffers_reserve(&peer_buffers, team, &device, 64));
  if (team->size == 1)
    CHECK_OK(status);
  else
    CHECK_FAILS(status, SPATE_ERROR_DEVICE,
                text_of("rank 0 to that of rank %d has no atomic", team->size - 1));
  peer_buffers_close(&peer_buffers, team);
}
