#include "tests/harness/ranks.h"

static int64_t threads_with(const char *config, const char *options) {
  write_file("run.ini", config);
  return integer_at(spate_json(ALONE, "doctor --config run.ini %s", options), "threads");
}

static void assert_config_refused(const char *config, const char *cause) {
  write_file("run.ini", config);
  assert_refused(run_spate(ALONE, "doctor --config run.ini"), cause);
}

Test(config, the_command_line_beats_a_section_which_beats_the_top) {
  cr_assert_eq(threads_with("threads = 3\n[info]\nthreads = 4\n", ""), 3);
  cr_assert_eq(threads_with("threads = 3\n[doctor]\nthreads = 5\n", ""), 5);
  cr_assert_eq(threads_with("threads = 3\n[doctor]\nthreads = 5\n", "--threads 6"), 6);
}

Test(config, a_key_of_another_command_is_passed_over) {
  cr_assert_eq(threads_with("scale = 20\nthreads = 3\n", ""), 3);
}

Test(config, reads_files_as_people_type_them) {
  const char *forms[] = {
      "\xef\xbb\xbfthreads=3\r\n\r\nquiet = YES\r\n",
      "quiet = yes\rthreads = 3\r",
      "  quiet = on\n\t  Threads : 3 ; a few\n",
      "[Doctor]\n--threads = 3 # a few",
      "[ doctor ]\nthreads = \"3\"\n",
      text_of("#%0500d\nthreads = 3\n", 0),
  };
  for (size_t i = 0; i < COUNT_OF(forms); i++)
    cr_assert_eq(threads_with(forms[i], ""), 3, "%s", forms[i]);
}

Test(config, a_value_may_be_as_long_as_on_the_command_line) {
  for (int digits = 180; digits < 4000; digits += digits < 192 ? 3 : 3000)
    cr_assert_eq(threads_with(text_of("threads = '%0*d'  # three\nquiet = no\n", digits, 3), ""),
                 3);
  cr_assert_eq(threads_with(text_of("threads = %300s\n", "3"), ""), 3);
}

static int64_t reached_with(const char *config, const char *options) {
  write_file("run.ini", config);
  return integer_at(spate_json(ALONE, "bfs grid:4 --source 0 --config run.ini %s", options),
                    "reached");
}

Test(config, repeats_add_up_in_one_place_and_the_nearest_place_wins) {
  write_file("east", "1\n");
  write_file("south", "4\n");
  cr_assert_eq(reached_with("[bfs]\navoid = east\navoid = south\n", ""), 1);
  cr_assert_eq(reached_with("avoid = east\n[bfs]\navoid = south\n", ""), 15);
  cr_assert_eq(reached_with("avoid = east\n", "--avoid south"), 15);
}

Test(config, conflicting_values_are_refused_with_both_lines) {
  assert_config_refused("threads = 2\n\nthreads = 3\n",
                        "run.ini:3: threads is '3', but line 1 gave '2'");
  assert_config_refused("[doctor]\nquiet = yes\n[info]\n[Doctor]\nquiet = no\n",
                        "run.ini:5: quiet is 'no', but line 2 gave 'yes'");
  cr_assert_eq(
      threads_with("[doctor]\nthreads = 3\nquiet = on\n[doctor]\nthreads = 03\nquiet = 1\n", ""),
      3);
  write_file("run.ini", "[bfs]\nsource = 1\n[bfs]\nsource = 2\n");
  assert_refused(run_spate(ALONE, "bfs grid:4 --config run.ini"),
                 "run.ini:4: source is '2', but line 2 gave '1' in another section");
}

Test(config, names_the_line_and_the_cause) {
  assert_config_refused("\r\nthreds = 3\r\n", "run.ini:2: unknown key 'threds'");
  assert_config_refused("[doctor]\nscale = 3\n", "run.ini:2: unknown key 'scale'");
  assert_config_refused("config = other.ini\n", "unknown key 'config'");
  assert_config_refused("[docter]\nthreads = 3\n", "[docter] is not the name of a command");
  assert_config_refused("threads = 3,5\n", "run.ini:1: threads takes a whole number");
  assert_config_refused("quiet = maybe\n", "not 'maybe'");
  assert_config_refused("threads =\n", "empty value");
  assert_config_refused("threads = 3\nquiet\n", "run.ini:2: expected 'key = value'");
  assert_config_refused(text_of("threads = %070000d\n", 3), "run.ini:1: the line is longer");
  write_bytes("run.ini", "\xff\xfet\0h\0", 6);
  assert_refused(run_spate(ALONE, "doctor --config run.ini"), "save it as UTF-8");
  assert_refused(run_spate(ON_CPU(3), "doctor --config none.ini"), "none.ini: No such file");
  assert_refused(run_spate(ALONE, "doctor --config ."), "Is a directory");
}

Test(config, the_presets_serve_every_command_that_they_name) {
  const char *presets[] = {"laptop", "node-8gpu", "cluster"};
  const char *commands[] = {"bench bfs kron:6", "doctor"};
  for (size_t i = 0; i < COUNT_OF(presets); i++)
    for (size_t k = 0; k < COUNT_OF(commands); k++)
      spate_ok(ALONE, "%s --exchange auto --config '%s/%s.ini'", commands[k],
               source_file("configs"), presets[i]);
}
