/* What all commands owe their reader: warnings, plain text, exact numbers, and one job. */
#include <fcntl.h>

#include "io/tsv.h"
#include "tests/harness/program.h"

CPU_TEST(reports, hold_the_warnings_even_if_quiet) {
  write_file("zero.txt", "source target weight\n1 2 0\n2 3 1\n");
  struct outcome run = run_spate(launch, "info zero.txt --json --quiet");
  json_t *warnings = json_object_get(report_of(run), "warnings");
  cr_assert_eq(json_array_size(warnings), 1);
  assert_contains(json_string_value(json_array_get(warnings, 0)), "1 of 2 entries are zero");
  cr_assert_null(strstr(run.err, "warning"));
}

Test(reports, have_an_empty_list_without_warnings) {
  json_t *warnings = json_object_get(spate_json(ALONE, "bfs grid:2 --source 0"), "warnings");
  cr_assert(json_is_array(warnings) && json_array_size(warnings) == 0);
}

Test(reports, give_reals_exactly_and_in_few_digits) {
  write_file("e.txt", "source target weight\n1 2 0.5\n2 3 8589934592\n");
  const char *text =
      spate_ok(ALONE, "sssp e.txt --source 1 --max-distance 9999999999.9 --json").out;
  cr_assert(strstr(text, ": 8589934592.5,") && strstr(text, ": 9999999999.9}"), "%s", text);
}

Test(reports, name_the_limits_under_which_they_hold) {
  write_file("one.txt", "1\n");
  const char *path = "path grid:n=16 --source 0 --target 15";
  const char *text = spate_ok(ALONE, "%s --max-depth 3", path).out;
  assert_contains(text, "no path to 15\nlimit: only paths of at most 3 edges count\n");
  json_t *limits =
      json_object_get(spate_json(ALONE, "%s --max-depth 0 --stop-at one.txt", path), "limits");
  cr_assert(integer_at(limits, "max_depth") == 0 && flag_at(limits, "stop_at"));
  limits = json_object_get(spate_json(ALONE, "%s", path), "limits");
  cr_assert(json_is_object(limits) && json_object_size(limits) == 0);
}

/* ESC, DEL and CSI in two forms; then U+0101, whose second byte alone would be a control. */
#define ODD_NAME "a\x1b[m\x7f\xc2\x9b-\xc4\x81"
#define SHOWN_NAME "a?[m??\?-\xc4\x81"

/* An edge list refuses such names, but a genome's is that of its file. */
static void write_odd_graph(void) {
  write_file(ODD_NAME, random_genome(1, 20000, 100));
  write_file("b\tc\x9b", random_genome(1, 20000, 100));
  spate_ok(ALONE, "sketch '" ODD_NAME "' 'b\tc\x9b' -o s.h5");
  spate_ok(ALONE, "compare s.h5 -o e.h5");
}

Test(reports, show_no_control_character_of_a_name) {
  write_odd_graph();
  const char *text = spate_ok(ALONE, "info s.h5 --each").out;
  cr_assert(strstr(text, " " SHOWN_NAME "\n") && strstr(text, " b?c?\n"), "%s", text);
  const char *path = "path e.h5 --source '" ODD_NAME "' --target 'b\tc\x9b'";
  text = spate_ok(ALONE, "%s -o p.tsv", path).out;
  assert_contains(text, " " SHOWN_NAME "\n  -> b?c?  [");
  assert_contains(read_file("p.tsv"), ODD_NAME);
  struct outcome run = run_spate(ALONE, "%s --json", path);
  cr_assert_str_eq(json_string_value(item_at(report_of(run), "path", 0)), ODD_NAME);
  cr_assert(!strpbrk(run.out, "\x1b\x7f\x9b"), "%s", run.out);
  assert_refused(run_spate(ALONE, "bfs e.h5 --source 'x" ODD_NAME "'"), "x" SHOWN_NAME);
  text = shell_ok("cp e.h5 $'e\\n.h5'; spate info $'e\\n.h5'").out;
  cr_assert(strstr(text, "e?.h5\n") == text, "%s", text);
}

Test(reports, only_a_terminal_gets_a_table_without_control_characters) {
  write_odd_graph();
  int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  cr_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
  spate_ok(ALONE, "components e.h5 -o - >%s", ptsname(terminal));
  char shown[256] = "";
  for (size_t length = 0; read(terminal, shown + length, 1) == 1;)
    cr_assert_lt(++length, sizeof shown);
  assert_contains(shown, "\n\"b?c?\"\t" SHOWN_NAME "\r\n");
  assert_contains(spate_ok(ALONE, "components e.h5 -o -").out, ODD_NAME);
  for (int ranks = 1; ranks <= 2; ranks++)
    assert_contains(shell_ok("mpirun -np %d spate components e.h5 -o - --backend cpu", ranks).out,
                    ODD_NAME);
}

Test(reports, a_table_for_a_terminal_keeps_only_its_separators) {
  const char rows[] = ODD_NAME "\t\"b\t\"\"\nc\"\n5\"\t\r\n";
  char shown[sizeof rows] = "";
  tsv_put_printable(shown, rows, strlen(rows));
  cr_assert_str_eq(shown, SHOWN_NAME "\t\"b?\"\"?c\"\n5\"\t?\n");
}

static struct outcome run_apart(const char *both, const char *first, const char *last) {
  return run_shell("%sspate %s %s --backend cpu : -np 1 spate %s %s --backend cpu",
                   launcher_of(ON_CPU(2)), both, first, both, last);
}

Test(reports, ranks_that_were_asked_different_things_are_refused) {
  static const char *const cases[][4] = {
      {"", "bfs e.txt --source 1", "sssp e.txt --source 1", "command"},
      {"info", "e.txt", "other.txt", "arguments"},
      {"components", "grid:4", "grid:5", "arguments"},
      {"info e.txt", "--comment x", "--comment y", "--comment"},
      {"info e.txt", "--json", "", "--json"},
      {"info e.txt", "--timeout 50", "--timeout 60", "--timeout"},
      {"bfs e.txt", "--source 1 2", "--source 1", "--source"},
      {"bfs e.txt --source 1", "", "--max-depth 0", "--max-depth"},
      {"bfs e.txt --source 1", "", "--avoid two.txt", "--avoid"},
      {"bfs e.txt --source 1", "--avoid two.txt", "--avoid three.txt", "--avoid"},
      {"bfs e.txt --source 1", "-o a.tsv", "-o b.tsv", "--output"},
      {"bfs e.txt --source 1", "-o a.tsv", "-o folder/a.tsv", "--output"},
      {"info", "long.txt", "longer.txt", "arguments"},
  };
  write_file("e.txt", "1 2\n2 3\n");
  write_file("other.txt", "1 3\n3 2\n");
  write_file("two.txt", "2\n");
  write_file("three.txt", "3\n");
  shell_ok("mkdir folder; yes 1 2 | head -300000 | tee long.txt >longer.txt; echo 2 3 "
           ">>long.txt; echo 3 2 >>longer.txt");
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_refused(run_apart(cases[i][0], cases[i][1], cases[i][2]),
                   text_of("not all given the same %s", cases[i][3]));
}

Test(reports, a_task_that_would_not_join_the_others_is_explained) {
  write_file("e.txt", "1 2\n");
  for (int last = 0; last < 2; last++) {
    struct outcome run = run_apart("info e.txt --timeout 1", last ? "" : "--independent",
                                   last ? "--independent" : "");
    /* The launcher may end the job before the others have begun. */
    cr_assert(run.status != 0 && (strstr(run.err, "if one was given --independent") ||
                                  strstr(run.err, "exiting improperly")),
              "%s", run.err);
  }
}

Test(reports, help_for_only_some_tasks_is_refused) {
  skip_without("mpirun --version | grep 'Open MPI'",
               "only Open MPI tells of several command lines");
  assert_refused(run_apart("info e.txt", "--help", ""), "not all given --help");
  assert_refused(run_apart("info e.txt", "", "--help"), "not all given --help");
  assert_done(run_apart("info", "--help", "-h"));
}

Test(reports, ranks_may_spell_paths_and_values_differently) {
  write_file("e.txt", "1 2\n2 3\n");
  write_file("run.ini", "max-depth = 1\n");
  shell_ok("ln -s . mount; cp e.txt copy.txt");
  json_t *report =
      report_of(run_apart("bfs --json --source 1", "e.txt -o d.tsv --config run.ini",
                          "copy.txt --output mount/d.tsv --config mount/run.ini --max-depth 01"));
  cr_assert_eq(integer_at(report, "reached"), 2);
}
