/* The job scripts, unchanged, on a real Slurm of two nodes that each test starts and stops. */
#include "tests/harness/program.h"

static void need_slurm(void) {
  const char *probe =
      "export PATH=$PATH:/usr/sbin; for tool in slurmctld slurmd sbatch munged ip; "
      "do command -v $tool || exit; done; unshare --net --pid --mount-proc --fork true";
  if (geteuid() == 0 && run_shell("%s", probe).status == 0)
    return;
  cr_assert(!getenv("SPATE_TEST_NEEDS_SLURM"), "Slurm cannot be started here");
  cr_skip_test("this needs Slurm, munge and root");
}

/* The script may use run_job and $jobs. Slurm's GPUs are dummies, so Spate runs on the CPU. */
static struct outcome run_on_slurm(const char *script) {
  need_slurm();
  write_file("script.sh", script);
  setenv("jobs", source_file("jobs"), 1);
  setenv("OMP_NUM_THREADS", "1", 1);
  return shell_ok("'%s' bash -e script.sh", source_file("tests/jobs/with_slurm.sh"));
}

static json_t *report_in(const char *path) {
  return report_of(run_shell("grep -m1 '^{' %s", path));
}

static void assert_spread(const json_t *report, int nodes, int ranks) {
  cr_assert_eq(integer_at(report, "nodes"), nodes);
  cr_assert_eq(integer_at(report, "ranks"), ranks);
}

Test(slurm, a_search_spans_two_nodes_by_srun_and_by_mpirun) {
  const char *search = "graph.h5 --source 1 --validate --reproducible --json";
  spate_ok(ALONE, "generate uniform --scale 10 -o graph.h5");
  spate_ok(ALONE, "bfs %s -o alone.tsv", search);
  setenv("search", search, 1);
  run_on_slurm("run_job --nodes=2 \"$jobs/search.sbatch\" $search -o srun.tsv >srun.log\n"
               "SPATE_LAUNCH='mpirun --bind-to none' run_job --nodes=2 --ntasks-per-node=2 "
               "\"$jobs/search.sbatch\" $search -o mpirun.tsv >mpirun.log\n");
  assert_spread(report_in("srun.log"), 2, 8);
  assert_spread(report_in("mpirun.log"), 2, 4);
  shell_ok("cmp alone.tsv srun.tsv && cmp alone.tsv mpirun.tsv");
}

/* The piped queries are more than the pipe of a task that does not read them holds. */
Test(slurm, many_queries_share_one_load) {
  spate_ok(ALONE, "generate uniform --scale 10 -o graph.h5");
  spate_ok(ALONE, "bfs graph.h5 --source 1 --max-depth 1 --reached-only -o first.tsv");
  spate_ok(ALONE, "bfs graph.h5 --sources first.tsv --reproducible -o alone.tsv");
  write_file("queries.txt", "bfs --source 1 --max-depth 1 --reached-only -o near.tsv\n"
                            "bfs --sources near.tsv --reproducible -o job.tsv\n");
  run_on_slurm("KERNEL=run run_job --nodes=2 --ntasks-per-node=2 \"$jobs/search.sbatch\" graph.h5 "
               "queries.txt >job.log\n"
               "{ seq -f '#%0999g' 3000; echo components; } | "
               "srun --mpi=pmix -N2 -n2 spate run graph.h5 - >piped.log\n");
  assert_spread(report_in("job.log"), 2, 4);
  shell_ok("cmp alone.tsv job.tsv");
  cr_assert_eq(integer_at(report_in("piped.log"), "line"), 3001);
}

Test(slurm, a_sweep_fills_one_node_before_the_next) {
  run_on_slurm("run_job --ntasks-per-node=2 \"$jobs/scaling.sh\" weak kron:8 results --roots 2\n");
  assert_spread(report_of(run_shell("sed -n 1p results/weak.jsonl")), 1, 1);
  assert_spread(report_of(run_shell("sed -n 2p results/weak.jsonl")), 1, 2);
  assert_spread(report_of(run_shell("sed -n '3,$p' results/weak.jsonl")), 2, 4);
  cr_assert(file_exists("results/weak.png"));
}

Test(slurm, the_genome_pipeline_clusters_relatives) {
  shell_ok("mkdir genomes");
  write_file("genomes/a.fa", random_genome(1, 30000, 500));
  write_file("genomes/b.fa", random_genome(2, 30000, 500));
  write_file("genomes/c.fa", random_genome(1, 30000, 700));
  run_on_slurm("run_job --nodes=2 --ntasks-per-node=2 \"$jobs/genomes.sbatch\" genomes results\n");
  assert_file_is("results/clusters.tsv", "vertex\tcomponent\n"
                                         "genomes/a.fa\tgenomes/a.fa\n"
                                         "genomes/b.fa\tgenomes/b.fa\n"
                                         "genomes/c.fa\tgenomes/a.fa\n");
}

static const char *gpus_of(const char *log, size_t rank) {
  json_t *places = json_object_get(report_in(log), "placement");
  return text_at(json_array_get(places, rank), "cuda_visible_devices");
}

Test(slurm, doctor_shows_the_binding_and_plain_srun_gets_advice) {
  run_on_slurm("doctor='spate doctor --backend cpu --json'\n"
               "srun --mpi=pmix -N2 --ntasks-per-node=2 --gpus-per-node=2 $doctor >node.log\n"
               "srun --mpi=pmix -N2 --ntasks-per-node=2 --gpus-per-task=1 $doctor >task.log\n"
               "srun -N2 -n2 $doctor 2>plain.log && exit 1\n"
               "srun --mpi=pmi2 -n1 $doctor >pmi2.log\n"
               "srun -N2 -n2 $doctor --independent >farm.log\n"
               "script -qec \"srun -n2 --pty bash -c '$doctor >>typed.log'\" /dev/null || true\n");
  cr_assert_str_eq(gpus_of("node.log", 3), "0,1");
  cr_assert_str_eq(gpus_of("task.log", 2), "0");
  cr_assert_str_eq(gpus_of("task.log", 3), "1");
  cr_assert_str_eq(run_shell("grep -c -e --mpi=pmix plain.log").out, "1\n");
  cr_assert_str_eq(run_shell("grep -c '\"ranks\": 1,' farm.log").out, "2\n");
  assert_spread(report_in("typed.log"), 1, 1);
  assert_spread(report_in("pmi2.log"), 1, 1);
}

/* scancel signals a job just as its time limit does, which cannot be set below a minute. srun's own
 * SIGKILL may overtake the SIGTERM, so the message and the cleaning up are tested without Slurm. */
Test(slurm, a_job_that_is_ended_while_writing_keeps_the_previous_output) {
  spate_ok(ALONE, "generate uniform --scale 10 -o graph.h5");
  shell_ok("mkdir out; printf previous >out/depths.h5");
  run_on_slurm("SPATE_FAULT=write:1:1:stall run_job --nodes=2 --ntasks-per-node=1 "
               "\"$jobs/search.sbatch\" graph.h5 --source 1 -o out/depths.h5 >job.log &\n"
               "until find out -name '*.part' -size +0 | grep -q .; do sleep 0.1; done\n"
               "scancel --name=spate-search\n"
               "wait $! && exit 1\n"
               "exit 0\n");
  cr_assert_str_eq(run_shell("ls out; cat out/*").out, "depths.h5\nprevious");
}
