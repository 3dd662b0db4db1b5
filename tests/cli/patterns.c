/* --pattern, as a user gives it. */
#include "tests/harness/program.h"

static void write_facts(void) {
  extract_blocks("docs/patterns.md", "tsv", "facts.tsv");
}

Test(pattern_commands, the_manuals_example_gives_what_it_shows) {
  write_facts();
  extract_blocks("docs/patterns.md", "sh", "example.sh");
  extract_blocks("docs/patterns.md", "text", "expected");
  const char *out = shell_ok("bash example.sh").out;
  for (char *line = strtok((char *)read_file("expected"), "\n"); line; line = strtok(NULL, "\n"))
    assert_contains(out, line);
}

static void check_w3c(struct launch launch) {
  const char *archive = test_data("data/w3c-property-path.tar.gz");
  assert_contains(shell_ok("%s '%s' '%s' %sspate --backend %s", python_with("tarfile"),
                           source_file("tests/algorithms/pattern/w3c.py"), archive,
                           launcher_of(launch), launch.transport == TRANSPORT_CPU ? "cpu" : "cuda")
                      .out,
                  "28 tests passed");
}

Test(pattern_commands, cpu_1_passes_the_w3c_tests) {
  check_w3c(ALONE);
}

Test(pattern_commands, cpu_3_passes_the_w3c_tests) {
  check_w3c(ON_CPU(3));
}

Test(pattern_commands, gpu_1_passes_the_w3c_tests) {
  check_w3c(ON_GPU(1));
}

LAUNCH_TEST(pattern_commands, are_lines_of_a_run) {
  write_facts();
  write_file("pairs.txt", "rome bonn\nrome rome\nitaly rome\n");
  write_file("queries.txt",
             "bfs --source rome --pattern type/subclass+ --validate -o above.h5\n"
             "bfs --sources above.h5 --pattern ^type --reached-only -o below.tsv\n"
             "bfs --source rome --reached-only --max-depth 0 -o plain.tsv\n"
             "bfs --source city --pattern type/subclass --reverse --undirected --reached-only "
             "-o both.tsv\n"
             "bfs --each --source city italy --reverse --pattern type/subclass* --validate "
             "-o each.tsv\n"
             "path --pairs pairs.txt --pattern 'type / subclass* / ^type' --validate -o pairs.tsv\n"
             "path --source rome --target rome --pattern in/^in --validate -o walk.tsv\n"
             "bfs --source italy --pattern type --reached-only -o none.tsv\n");
  const char *out = spate_ok(launch, "run facts.tsv queries.txt").out;
  assert_file_is("below.tsv", "vertex\tdepth\tparent\nbonn\t1\tcity\n");
  assert_file_is("plain.tsv", "vertex\tdepth\tparent\nrome\t0\trome\n");
  assert_file_is("both.tsv", "vertex\tdepth\tparent\nrome\t2\tcapital\n");
  assert_file_is("each.tsv",
                 "source\treached\tmax_depth\tdepth_sum\ncity\t2\t2\t3\nitaly\t0\t0\t0\n");
  assert_file_is("pairs.tsv", "source\ttarget\tlength\tdistance\n"
                              "rome\tbonn\t3\t3\nrome\trome\t2\t2\nitaly\trome\t-1\tinf\n");
  assert_file_is(
      "walk.tsv",
      "step\tvertex\tkinds\tdirection\n0\trome\t\t0\n1\titaly\tin\t1\n2\trome\tin\t-1\n");
  assert_file_is("none.tsv", "vertex\tdepth\tparent\n");
  assert_contains(out, "\"backward\"");
  assert_contains(out, "\"in/^in\"");
}

Test(pattern_commands, turn_round_on_an_undirected_graph) {
  write_facts();
  spate_ok(ALONE, "bfs facts.tsv --undirected --reverse --source city --pattern type/subclass "
                  "--reached-only --validate -o out.tsv");
  assert_file_is("out.tsv", "vertex\tdepth\tparent\nrome\t2\tcapital\n");
}

Test(pattern_commands, take_names_of_any_form) {
  write_file("odd.tsv", "source\trelation\ttarget\n0\t/film/genre\t1\n1\tGr>G\t2\n2\tpart of\t3\n"
                        "3\tà(b)\t4\n4\ta\t5\n");
  const char *pattern = "</film/genre>/Gr>G/<part of>/à\\(b\\)/a";
  json_t *report = spate_json(ALONE, "bfs odd.tsv --source 0 --pattern '%s'", pattern);
  cr_assert_eq(integer_at(report, "depth_sum"), 5);
  cr_assert_eq(json_array_size(json_object_get(report, "levels")), 6);
  cr_assert_str_eq(text_at(json_object_get(report, "limits"), "pattern"), pattern);
}

Test(pattern_commands, refuse_what_does_not_fit) {
  write_facts();
  struct outcome misspelt =
      run_spate(ON_CPU(2), "bfs facts.tsv --source rome --pattern type/subclas");
  assert_contains(assert_refused(misspelt, "character 6 (type/[here]subclas)").err, "subclass");
  static const char *const lines[][2] = {
      {"bfs facts.tsv --source rome --nearest", "--nearest does not apply"},
      {"path facts.tsv --source rome --target city --weighted", "--weighted does not apply"},
      {"path facts.tsv --pairs facts.tsv --steps steps.tsv", "--steps does not apply"},
      {"bfs facts.tsv --source rome --strategy four-russians", "cannot follow a pattern"},
      {"bench bfs facts.tsv --shards 2", "--shards does not apply"},
      {"bench bfs facts.tsv --allow in", "can start the pattern"}};
  for (size_t i = 0; i < COUNT_OF(lines); i++)
    assert_refused(run_spate(ALONE, "%s --pattern type", lines[i][0]), lines[i][1]);
}

LAUNCH_TEST(pattern_commands, are_timed_from_roots_that_can_start_them) {
  const char *words = "bench bfs kron:12 --kinds 40 --roots 4 --pattern 'kind39/(!kind1)*'";
  json_t *report = spate_json(launch, "%s", words);
  cr_assert(flag_at(report, "validated"));
  cr_assert_gt(real_at(report, "median_ms"), 0);
  for (size_t i = 0; i < 4; i++)
    cr_assert_gt(integer_at(item_at(report, "roots", i), "reached"), 1000);
}

Test(pattern_commands, read_odd_names_or_say_how_to_write_them) {
  write_file("odd.tsv", "source\tkind\ttarget\na\tE\tb\nb\tE\tc\na\tE+\td\na\tGr>G\te\n"
                        "a\tcaf\\u00E9\tf\nf\tbinds to\tg\n");
  const char *const matches[][2] = {{"<E+>", "d"},         {"E\\+", "d"},
                                    {"<E>/<E>+", "c"},     {"<Gr>G>", "e"},
                                    {"<caf\\u00E9>", "f"}, {"!()/<binds to>", "g"}};
  for (size_t i = 0; i < COUNT_OF(matches); i++) {
    spate_ok(ALONE, "bfs odd.tsv --source a --pattern '%s' --reached-only -o o.tsv", matches[i][0]);
    cr_assert_str_eq(shell_ok("cut -f1 o.tsv").out, text_of("vertex\n%s\n", matches[i][1]));
  }
  const char *const faults[][2] = {{"E+", "write <E+> for that, or start with <E>"},
                                   {"E/binds to", "write <binds to>"},
                                   {"E{2}", "no prefixes, wildcards or counts"}};
  for (size_t i = 0; i < COUNT_OF(faults); i++)
    assert_refused(run_spate(ALONE, "bfs odd.tsv --source a --pattern '%s'", faults[i][0]),
                   faults[i][1]);
}
