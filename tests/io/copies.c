/* Ranks that find different files under one path, as each node's own copy. */
#include "tests/graph/webgraph_writer.h"
#include "tests/harness/program.h"

/* The last rank works in `far`, and the others in `near`. */
static struct outcome run_apart(struct launch launch, const char *words) {
  const char *spate = text_of("spate %s --backend cpu --json", words);
  if (launch.ranks == 1)
    return run_shell("cd near && %s", spate);
  return run_shell("%s sh -c 'cd near; [ ${OMPI_COMM_WORLD_RANK:-$PMI_RANK} = %d ] && cd ../far; "
                   "exec %s'",
                   launcher_of(launch), launch.ranks - 1, spate);
}

/* The files `name` in `near` and `far` differ. Gives the report once they no longer do. */
static json_t *check_copies(struct launch launch, const char *words, const char *name) {
  shell_ok("touch -r near/%s far/%s", name, name);
  if (launch.ranks > 1)
    assert_refused(run_apart(launch, words),
                   text_of("%s is not the same on rank %d as on rank 0", name, launch.ranks - 1));
  shell_ok("cp near/%s far/%s", name, name);
  return report_of(run_apart(launch, words));
}

/* Stars of 300,000 edges that differ in one weight, in the middle. */
static void write_stars(void) {
  shell_ok("mkdir near far; seq 300000 | awk '{ print 0, $1, 1 }' >near/g.txt; "
           "sed '150001s/1$/2/' near/g.txt >far/g.txt");
}

CPU_TEST(input_copies, of_text_and_graph_files) {
  write_stars();
  shell_ok("for d in near far; do spate import $d/g.txt -o $d/g.h5 || exit; done");
  const char *names[] = {"g.txt", "g.h5"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const char *words = text_of("sssp %s --source 0 --validate", names[i]);
    cr_assert(real_at(check_copies(launch, words, names[i]), "distance_sum") == 300000);
  }
  shell_ok("echo 1 2 3 >>far/g.txt");
  check_copies(launch, "info g.txt", "g.txt");
}

Test(input_copies, of_other_hdf5_files) {
  write_stars();
  write_file("write.py", "import h5py, numpy\n"
                         "for d in 'near', 'far':\n"
                         "  s, t, w = numpy.loadtxt(d + '/g.txt', int).T\n"
                         "  h5py.File(d + '/e.h5', 'w').update(s=s, t=t, w=w)\n"
                         "  h5py.File(d + '/in.h5', 'w').update(w=w)\n"
                         "  h5py.File(d + '/out.h5', 'w').update(\n"
                         "    s=s, t=t, w=h5py.ExternalLink('in.h5', 'w'))\n"
                         "  del h5py.File(d + '/g.h5', 'r+')['checksums/weights']\n");
  shell_ok("for d in near far; do spate import $d/g.txt -o $d/g.h5; done; %s write.py "
           "&& cp near/out.h5 far",
           python_with("h5py"));
  static const char *const CASES[][2] = {
      {"e.h5 --datasets s,t,,w", "e.h5"}, {"out.h5 --datasets s,t,,w", "in.h5"}, {"g.h5", "g.h5"}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    const char *words = text_of("sssp %s --source 0", CASES[i][0]);
    cr_assert(real_at(check_copies(ON_CPU(3), words, CASES[i][1]), "distance_sum") == 300000);
  }
}

Test(input_copies, of_webgraphs) {
  shell_ok("mkdir near far");
  struct plain_graph graph = random_web(1, 300);
  write_webgraph("near/g", &graph, USUAL_STYLE);
  static const char *const NAMES[] = {"g.graph", "g.offsets"};
  for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
    shell_ok("cp near/g.graph near/g.offsets far; printf xy | dd of=far/%s conv=notrunc", NAMES[i]);
    cr_assert_eq(integer_at(check_copies(ON_CPU(2), "info g", NAMES[i]), "arcs"),
                 (int64_t)graph.starts[300]);
  }
}

Test(input_copies, of_genomes_and_sketches) {
  shell_ok("mkdir near far");
  write_file("near/a.fa", random_genome(1, 3000, 100));
  write_file("near/b.fa", random_genome(2, 3000, 100));
  write_file("far/b.fa", random_genome(3, 3000, 100));
  shell_ok("for d in near far; do (cd $d; spate sketch b.fa -o s.h5) || exit; done");
  check_copies(ON_CPU(2), "info s.h5", "s.h5");
  check_copies(ON_CPU(2), "sketch a.fa b.fa -o ../all.h5", "b.fa");
}
