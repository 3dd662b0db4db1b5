#include <sched.h>
#include <string.h>

#include "base/host.h"
#include "partition/ranks/nccl.h"
#include "tests/harness/program.h"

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
  cr_assert(strstr(run.err, "--bind-to none"), "%s", run.err);
  cr_assert_str_eq(run_shell("%s --threads 1", pinned).err, "");
  cr_assert_str_eq(run_shell("%s --quiet", pinned).err, "");
  cr_assert_str_eq(run_spate(ALONE, "doctor").err, "");
}

Test(placement, a_gpu_that_was_promised_and_is_missing_is_not_passed_over) {
  setenv("CUDA_VISIBLE_DEVICES", "99", 1);
  struct outcome run = run_shell("spate doctor --json");
  cr_assert_str_eq(text_at(report_of(run), "backend"), "cpu");
  cr_assert(strstr(run.err, "no GPU can be used"), "%s", run.err);
  assert_failed(run_shell("spate doctor --backend cuda"), 1, "needs a GPU");
  assert_refused(run_shell("spate doctor --exchange nccl"), "needs the CUDA back end");
}

Test(placement, tasks_that_mpi_has_not_joined_stop_with_advice) {
  setenv("SLURM_PROCID", "0", 1);
  setenv("SLURM_NTASKS", "4", 1);
  assert_done(run_spate(ALONE, "doctor"));
  setenv("SLURM_STEP_NUM_TASKS", "4", 1);
  assert_refused(run_spate(ALONE, "doctor"), "--mpi=pmix");
  assert_done(run_spate(ALONE, "doctor --independent"));
  /* As srun --mpi=pmi2 leaves a step of one task. */
  assert_done(run_shell("SLURM_STEP_NUM_TASKS=1 SLURM_JOBID=1 SLURM_STEP_ID=0 SLURM_NODELIST=n "
                        "PMI_RANK=0 PMI_SIZE=1 PMI_FD=9 spate doctor"));
  /* As another MPI's launcher would leave it. */
  assert_refused(run_shell("PMI_RANK=0 PMI_SIZE=3 spate doctor"), "3 tasks were started");
}

Test(placement, independent_tasks_each_run_alone) {
  struct outcome farm = assert_done(run_spate(ON_CPU(2), "doctor --independent --json"));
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
