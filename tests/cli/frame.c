#include "tests/harness/program.h"

CPU_TEST(frame, bad_usage_gets_one_message) {
  assert_refused(run_spate(launch, "frobnicate"), "unknown command 'frobnicate'");
}

Test(frame, options_are_strict) {
  assert_refused(run_shell("spate"), "no command");
  assert_refused(run_shell("spate bench"), "spate bench --help");
  assert_refused(run_shell("spate doctor --thread 2"), "--thread: unknown option");
  assert_refused(run_shell("spate doctor --threads"), "--threads: missing argument");
  assert_refused(run_shell("spate doctor --json=1"), "--json=1");
  assert_refused(run_shell("spate doctor a b"), "unexpected argument 'b'");
  assert_refused(run_shell("spate info"), "an argument is missing");
  assert_refused(run_shell("spate doctor --backend gpu"), "one of auto|cuda|cpu, not 'gpu'");
  const char *bad_counts[] = {"0", "-1", "2x", "1.5", " 2", "18446744073709551617"};
  for (size_t i = 0; i < COUNT_OF(bad_counts); i++)
    assert_refused(run_shell("spate doctor --threads='%s'", bad_counts[i]), "from 1 to 4096");
  assert_refused(run_shell("spate doctor --timeout nan"), "not 'nan'");
  assert_refused(run_shell("spate doctor --timeout 5s"), "not '5s'");
}

Test(frame, a_repeat_that_would_lose_a_value_is_refused) {
  assert_refused(run_shell("spate doctor --threads 1 --threads=2"),
                 "--threads takes one value, but was given '1' and then '2'");
  assert_refused(run_shell("spate bfs grid:4 --source 1 -o a.tsv --output b.tsv"),
                 "--output takes");
  assert_refused(run_shell("spate path grid:4 --source 1 --target 2 --target 3"), "--target takes");
  assert_refused(run_shell("spate doctor --config a.ini --config b.ini"), "--config takes");
  spate_ok(ALONE, "doctor --threads 1 --json --threads 01 --json --backend cpu "
                  "--backend CPU --timeout 9 --timeout 9.0");
}

/* As UCX and NCCL do, the library prints while MPI starts. */
Test(frame, a_librarys_log_stays_out_of_the_report) {
  const char *talk = "#include <mpi.h>\n#include <stdio.h>\n"
                     "int MPI_Init_thread(int *count, char ***words, int level, int *given) {\n"
                     "  puts(\"a warning\");\n"
                     "  return PMPI_Init_thread(count, words, level, given);\n}\n";
  struct outcome run = run_with_library(talk, "doctor --json");
  cr_assert_eq(integer_at(report_of(run), "ranks"), 2);
  assert_contains(run.err, "a warning");
}

Test(frame, gpu_nccls_log_stays_out_of_the_report) {
  setenv("NCCL_DEBUG", "INFO", 1);
  struct outcome run = run_spate(ON_NCCL(2), "bench bfs kron:8 --roots 2 --json");
  cr_assert(flag_at(report_of(run), "validated") && strstr(run.err, "NCCL INFO"), "%s", run.err);
}

Test(frame, plain_runs_side_by_side_share_no_folder) {
  write_file("edges.txt", "1 2\n");
  shell_ok("seq 40 | xargs -P 8 -I{} spate info edges.txt");
  /* Where none can be made, none is needed. */
  shell_ok("TMPDIR=$PWD/edges.txt spate info edges.txt");
}

Test(frame, users_text_breaks_neither_a_message_nor_the_report) {
  assert_refused(run_shell("spate $'a\\nb\\e[0m'"), "'a?b?[0m'");
  json_t *report =
      report_of(run_shell("CUDA_VISIBLE_DEVICES=$'\\xff\"\\xc3\\xa9\\xc3' spate doctor --json"));
  json_t *place = item_at(report, "placement", 0);
  cr_assert_str_eq(text_at(place, "cuda_visible_devices"), "\ufffd\"\u00e9\ufffd");
}

Test(frame, a_report_that_cannot_be_written_is_a_failure) {
  assert_failed(run_shell("spate doctor --backend cpu --json >/dev/full"), 1, "standard output");
}

Test(frame, version_and_help_are_printed_once) {
  cr_assert_str_eq(shell_ok("%sspate --version", launcher_of(ON_CPU(2))).out,
                   "spate " SPATE_VERSION "\n");
  const char *help = shell_ok("%sspate --help", launcher_of(ON_CPU(2))).out;
  cr_assert(strstr(help, "Usage: ") == help && !strstr(help + 1, "Usage: "));
}

static void assert_documented(const char *page, const char *word, size_t length) {
  cr_assert(memmem(page, strlen(page), word, length),
            "%.*s is nowhere in docs/; add it to command-line.md", (int)length, word);
}

Test(frame, every_command_has_an_example_and_is_in_the_manual) {
  const char *page = run_shell("cat '%s'/*.md", source_file("docs")).out;
  const char *line = strstr(shell_ok("spate --help").out, "Commands:\n");
  int commands = 0;
  while (*(line = strchr(line, '\n') + 1) == ' ') {
    if (line[2] == ' ')
      continue;
    const char *name = text_of("%.*s", (int)(strstr(line + 2, "  ") - line - 2), line + 2);
    const char *help = shell_ok("spate %s --help", name).out;
    const char *example = strstr(help, "\nExample:\n");
    cr_assert(example && strstr(example, text_of("spate %s", name)), "%s", help);
    assert_documented(page, name, strlen(name));
    for (const char *option = help; (option = strstr(option + 1, "  --"));)
      assert_documented(page, option + 2, strcspn(option + 2, " \n"));
    commands++;
  }
  cr_assert_geq(commands, 15);
}

Test(frame, the_manuals_example_gives_what_it_shows) {
  extract_blocks("docs/command-line.md", "csv", "trips.csv");
  extract_blocks("docs/command-line.md", "tsv", "expected");
  extract_blocks("docs/command-line.md", "sh", "example.sh");
  shell_ok("bash example.sh");
  assert_file_is("depths.tsv", read_file("expected"));
}

Test(frame, ranks_must_have_the_same_hooks) {
  assert_refused(run_shell("mpirun -np 1 spate bench bfs grid:4 --backend cpu : "
                           "-np 1 env SPATE_HUB_DEGREE=5 spate bench bfs grid:4 --backend cpu"),
                 "the same SPATE_ variables");
}
