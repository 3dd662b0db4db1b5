/* An output never destroys an input, by whichever way that came in. */
#include "tests/harness/program.h"

static void assert_kept(const char *path, const char *command) {
  const char *before = read_file(path);
  assert_refused(run_shell("%s --backend cpu", command), "would be lost");
  cr_assert_str_eq(read_file(path), before, "%s", command);
}

Test(overwrite, a_graph_or_a_list) {
  static const char *const commands[] = {
      "spate components e.tsv -o ./e.tsv",
      "spate components - -o e.tsv <e.tsv",
      "spate components /dev/stdin -o e.tsv <e.tsv",
      "cat e.tsv | spate components - -o e.tsv",
      "spate components <(cat e.tsv) -o e.tsv",
      "spate bfs grid:4 --sources e.tsv -o e.tsv",
      "spate bfs grid:4 --source 0 --avoid /dev/null --avoid e.tsv -o e.tsv",
      "spate components other.txt --vertices e.tsv -o e.tsv",
      "spate components other.txt --kind-map e.tsv -o link.tsv",
  };
  write_file("e.tsv", "from\tto\n1\t2\n2\t3\n");
  write_file("other.txt", "1 2\n");
  shell_ok("ln -s e.tsv link.tsv");
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    assert_kept("e.tsv", commands[i]);
  assert_kept("e.tsv", text_of("%sspate components - -o e.tsv <e.tsv", launcher_of(ON_CPU(3))));
  write_file("list.tsv", "1\n");
  assert_kept("list.tsv", "cat list.tsv | spate bfs grid:4 --source 0 --stop-at - -o list.tsv");
  write_file("run.tsv", "quiet = yes\n");
  assert_kept("run.tsv", "spate components grid:4 --config run.tsv -o run.tsv");

  shell_ok("cat other.txt | spate components - -o e.tsv --backend cpu");
  assert_file_is("e.tsv", "vertex\tcomponent\n1\t1\n2\t1\n");
}

Test(overwrite, by_a_further_table) {
  static const char *const refused[][2] = {
      {"--steps new.tsv --loads ./new.tsv", "--steps and --loads would both write new.tsv"},
      {"-o new.tsv --loads link.tsv", "would both write"},
      {"-o - --steps -", "would both write standard output"},
      {"--loads - --steps out.tsv >out.tsv", "would both write"},
      {"-o new.tsv --steps steps.csv", "must end in .h5 or .tsv"},
      {"-o new.tsv --loads nowhere/loads.tsv", "No such file"}};
  write_file("e.tsv", "1\t2\n");
  assert_kept("e.tsv", "spate centrality e.tsv --edge-scores e.tsv");
  assert_kept("e.tsv", "spate centrality grid:4 --values e.tsv --edge-scores e.tsv");
  assert_kept("e.tsv", "cat e.tsv | spate path grid:4 --pairs - --loads e.tsv");
  shell_ok("ln -s new.tsv link.tsv");
  for (size_t i = 0; i < COUNT_OF(refused); i++)
    assert_refused(run_spate(ALONE, "path absent.txt --pairs e.tsv %s", refused[i][0]),
                   refused[i][1]);
  cr_assert(!file_exists("new.tsv"));
  write_file("line", "centrality --edge-scores -\n");
  assert_contains(run_spate(ALONE, "run e.tsv line").out, "standard output has the reports");
}

Test(overwrite, a_genome) {
  write_file("a.fa", random_genome(1, 5000, 100));
  assert_kept("a.fa", "spate blacklist - --min-genomes 1 -o a.fa <a.fa");
  assert_kept("a.fa", "cat a.fa | spate blacklist - --min-genomes 1 -o a.fa");
  assert_kept("a.fa", "spate blacklist . --min-genomes 1 -o a.fa");
}

Test(overwrite, the_log_is_not_taken_for_standard_output) {
  write_file("a.fa", random_genome(1, 5000, 100));
  const char *command = "spate blacklist a.fa --min-genomes 1 --backend cpu -o /dev/stdout";
  shell_ok("%s >kmers.fa 2>log", command);
  cr_assert(read_file("kmers.fa")[0] == '>' && !strchr(read_file("log"), '>'));
  assert_refused(run_shell("set -o pipefail; %s | cat", command), "not a regular file");
}

Test(overwrite, merge_works_in_place_unless_it_would_drop_a_line) {
  static const char *const edits[] = {"s/^#name/#strain\\tK-12\\n&/", "s/^#id.*/#id\\t77/",
                                      "1a # from the freezer"};
  write_file("a.fa", random_genome(1, 5000, 100));
  spate_ok(ALONE, "sketch a.fa --scheme bbtools -o a.h5");
  spate_ok(ALONE, "merge a.h5 -o plain.tsv");
  for (size_t i = 0; i < COUNT_OF(edits); i++) {
    shell_ok("sed '%s' plain.tsv >rich.tsv", edits[i]);
    assert_kept("rich.tsv",
                text_of("%sspate merge a.h5 rich.tsv -o rich.tsv", launcher_of(ON_CPU(i ? 1 : 2))));
  }
  assert_kept("rich.tsv", "spate merge - a.h5 -o rich.tsv <rich.tsv");
  cr_assert_eq(integer_at(spate_json(ALONE, "merge plain.tsv a.h5 -o plain.tsv"), "sketches"), 2);
  cr_assert_eq(integer_at(spate_json(ALONE, "merge a.h5 plain.tsv -o a.h5"), "sketches"), 3);
}
