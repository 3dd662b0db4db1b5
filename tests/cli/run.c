#include "tests/harness/program.h"

static void write_trips(void) {
  write_file("trips.tsv", "from\tto\tkind\tweight\n"
                          "ann\tbob\troad\t3\nbob\tcy\troad\t4\nann\tcy\trail\t9\n"
                          "cy\tdan o\troad\t2\ncy\tbob\trail\t1\neve\t#1\trail\t1\n"
                          "eve\t$HOME\troad\t1\neve\tO'Neil\troad\t1\n");
}

/* One for each line of the text. */
static json_t *reports_in(const char *text) {
  json_t *reports = json_array();
  for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
    json_t *report = json_loadb(text, (size_t)(end - text), 0, NULL);
    cr_assert(json_is_object(report), "%s", text);
    json_array_append_new(reports, report);
  }
  cr_assert_str_empty(text);
  return reports;
}

/* That key of each report, parted by blanks, with a dash where it is missing. */
static const char *values_in(const char *text, const char *key) {
  json_t *reports = reports_in(text);
  const char *values = "";
  for (size_t i = 0; i < json_array_size(reports); i++) {
    json_t *value = json_object_get(json_array_get(reports, i), key);
    values = text_of("%s%s%s", values, i ? " " : "",
                     value ? json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT) : "-");
  }
  return values;
}

#define assert_values(text, key, values) cr_assert_str_eq(values_in(text, key), values, "%s", text)

static struct outcome run_lines(struct launch launch, const char *options, const char *lines) {
  write_trips();
  write_file("queries.txt", lines);
  return run_spate(launch, "run trips.tsv queries.txt %s", options);
}

static void drop_times_and_places(json_t *report) {
  static const char *const keys[] = {"line",
                                     "ranks",
                                     "backend",
                                     "exchange",
                                     "device",
                                     "threads",
                                     "phase_seconds",
                                     "search_ms",
                                     "components_ms",
                                     "levels",
                                     "plan_cache",
                                     "exchanged_bytes",
                                     "largest_shard_arcs",
                                     "resident_bytes",
                                     "peak_bytes",
                                     "device_peak_bytes",
                                     "host_peak_bytes",
                                     "graph_shards",
                                     "busiest_group",
                                     "warnings"};
  for (size_t i = 0; i < COUNT_OF(keys); i++)
    json_object_del(report, keys[i]);
}

/* Each line differs from the one before in what it could inherit. */
static const char *const QUERIES[] = {
    "bfs --source ann --allow road --max-depth 2 --reached-only --reproducible -o near.tsv",
    "bfs --source ann eve --reproducible --nearest --validate -o all.tsv",
    "bfs --source 'dan o' --reverse --avoid list.tsv --columns-of list.tsv=b --reproducible",
    "sssp --sources near.tsv --max-distance 1 --precision single --reached-only -o w.h5",
    "sssp --source ann --stop-at list.tsv --validate -o near.tsv",
    "bfs --each --sources w.h5 --sources near.tsv -o each.tsv",
    "path --source dan\\ o --target ann --undirected --weighted --validate -o 'a path.tsv'",
    "path --source bob --target ann --reverse --undirected",
    "path --source '#1' \"O'Neil\" --target '$HOME' --undirected # isn't expanded",
    "path --pairs list.tsv --columns-of list.tsv=a,b --weighted --validate",
    "path --source bob --target ann",
    "components --strong --undirected",
    "components --strong --validate -o strong.tsv",
    "components --allow rail -o weak.tsv",
    "centrality --measure betweenness --reverse --graph-shards 1 -o between.tsv",
    "centrality --measure eccentricity --sample 3 --seed 5 --undirected -o sample.tsv",
    "centrality --measure closeness -o close.tsv",
};

LAUNCH_TEST(run, lines_give_what_their_commands_give) {
  const char *lines = "";
  const char *script = "set -e; cd one\n";
  for (size_t i = 0; i < COUNT_OF(QUERIES); i++) {
    int name = (int)strcspn(QUERIES[i], " ");
    lines = text_of("%s%s\n", lines, QUERIES[i]);
    script = text_of("%sspate %.*s trips.tsv --backend cpu --json%s\n", script, name, QUERIES[i],
                     QUERIES[i] + name);
  }
  write_trips();
  write_file("list.tsv", "vertex\ta\tb\nbob\tann\tcy\n");
  write_file("one.sh", script);
  json_t *expected = reports_in(shell_ok("mkdir one; cp *.tsv one; bash one.sh").out);
  json_t *reports = reports_in(assert_done(run_lines(launch, "", lines)).out);
  cr_assert_eq(json_array_size(reports), COUNT_OF(QUERIES));
  for (size_t i = 0; i < COUNT_OF(QUERIES); i++) {
    json_t *report = json_array_get(reports, i);
    cr_assert_eq(integer_at(report, "line"), (int64_t)i + 1);
    cr_assert_eq(integer_at(report, "ranks"), launch.ranks);
    drop_times_and_places(report);
    drop_times_and_places(json_array_get(expected, i));
    cr_assert(json_equal(report, json_array_get(expected, i)), "%s\n%s\n%s", QUERIES[i],
              json_dumps(report, 0), json_dumps(json_array_get(expected, i), 0));
  }
  shell_ok("for table in one/*.tsv; do diff \"$table\" \"${table#one/}\" || exit; done");
}

LAUNCH_TEST(run, a_bad_line_is_reported_and_the_others_run) {
  static const char *const bad[][2] = {
      {"frobnicate", "'frobnicate' is no query; start a line with one of: bfs, "},
      {"run trips.tsv queries.txt", "'run' is no query"},
      {"bfs --help", "--help is no query"},
      {"bfs trips.tsv --source ann", "names no graph"},
      {"bfs --source O'Neil -o x.tsv", "a quote is not closed"},
      {"bfs --source ann \\", "ends in a backslash"},
      {"bfs --max-depth 0 --sauce ann", "--sauce: unknown option"},
      {"bfs --source $(touch made)", "no vertex '$(touch'"},
      {"bfs --source ann --allow air", "no kind 'air'"},
      {"bfs --source ann --avoid missing.txt", "missing.txt"},
      {"bfs --source ann --avoid ann.tsv", "also an avoided vertex"},
      {"bfs --source ann --each --graph-shards 11", "must divide"},
      {"bfs --source ann --min-weight 3", "--min-weight holds for all lines"},
      {"bfs --source ann --timeout 5", "--timeout holds for all lines"},
      {"bfs --sources -", "cannot use standard input"},
      {"bfs --source ann --avoid pipe", "or a pipe, so give --avoid a file"},
      {"bfs --sources ./queries.txt", "holds the queries"},
      {"bfs --source ann -o -", "standard output has the reports"},
      {"bfs --source ann -o trips.tsv", "trips.tsv is an input"},
      {"bfs --sources ann.tsv -o ann.tsv", "ann.tsv is an input"},
      {"bfs --source ann -o nowhere/x.tsv", "cannot write nowhere/x.tsv"},
  };
  const char *lines = "";
  for (size_t i = 0; i < COUNT_OF(bad); i++)
    lines = text_of("%s%s\nbfs --source ann\n", lines, bad[i][0]);
  shell_ok("echo ann >ann.tsv; mkfifo pipe");
  struct outcome run = run_lines(launch, "", lines);
  json_t *reports = reports_in(run.out);
  cr_assert_eq(run.status, 2, "%s", run.err);
  cr_assert_eq(json_array_size(reports), 2 * COUNT_OF(bad));
  for (size_t i = 0; i < COUNT_OF(bad); i++) {
    json_t *report = json_array_get(reports, 2 * i);
    const char *error = text_at(report, "error");
    cr_assert_eq(integer_at(report, "line"), 2 * (int64_t)i + 1);
    cr_assert_eq(integer_at(report, "status"), 2);
    assert_contains(error, text_of("queries.txt, line %zu: ", 2 * i + 1));
    assert_contains(error, bad[i][1]);
    const char *said = strstr(run.err, error);
    cr_assert(said && !strstr(said + 1, error), "%s", run.err);
    cr_assert_eq(integer_at(json_array_get(reports, 2 * i + 1), "reached"), 4);
  }
  assert_contains(run.err, "21 of 42 queries failed, the first on line 1");
  assert_file_is("ann.tsv", "ann\n");
  cr_assert(!file_exists("made"));
}

Test(run, reads_lines_as_people_save_them) {
  const char *out = assert_done(run_lines(ALONE, "",
                                          "\xef\xbb\xbf# Ann's\r\n\r\n  \t\r\n"
                                          "spate bfs --source ann --json\r\n"
                                          "\tbuild/spate  bfs\t--source=cy  # it's \"near\r"
                                          "bfs --source eve --backend cpu"))
                        .out;
  assert_values(out, "line", "4 5 6");
  assert_values(out, "reached", "4 3 4");
  shell_ok("{ echo -n bfs --source; seq -f ' %%g' 30000 | tr -d '\\n'; } >long.txt");
  assert_values(spate_ok(ON_CPU(2), "run grid:16 long.txt").out, "reached", "65536");
  assert_contains(assert_done(run_lines(ALONE, "", "")).err, "queries.txt had no query");
}

Test(run, refuses_queries_that_are_no_text_and_needs_no_graph_for_that) {
  assert_refused(run_spate(ON_CPU(2), "run missing.h5 none.txt"), "cannot open none.txt");
  assert_refused(run_spate(ALONE, "run missing.h5 ."), ". is a folder");
  assert_refused(run_spate(ALONE, "run - - </dev/null"), "both the graph and the queries");
  assert_refused(run_spate(ALONE, "run grid:4 /dev/zero"), "line 1: the line is longer");
  shell_ok("yes 'bfs --source 1' | head -9 | iconv -t UTF-16 >wide.txt");
  assert_refused(run_spate(ALONE, "run grid:4 wide.txt"), "wide.txt, line 1: there is a zero byte");
  write_file("own.txt", "bfs --source 1\n");
  assert_refused(run_spate(ALONE, "run grid:4 own.txt >>own.txt"), "own.txt changed");
}

Test(run, no_output_replaces_what_the_run_reads_or_prints) {
  const char *lines = "bfs --source 1 -o queries.tsv\n";
  write_file("queries.tsv", lines);
  assert_contains(run_spate(ALONE, "run grid:4 queries.tsv").out, "holds the queries");
  assert_contains(run_spate(ON_CPU(2), "run grid:4 - <queries.tsv").out, "holds the queries");
  assert_file_is("queries.tsv", lines);
  write_file("config.tsv", "quiet = yes\n");
  write_file("kinds.tsv", "* all\n");
  struct outcome run = run_lines(ALONE, "--config config.tsv --kind-map kinds.tsv >reports.tsv",
                                 "components -o config.tsv\ncomponents -o kinds.tsv\n"
                                 "components -o reports.tsv\n");
  assert_contains(run.err, "line 1: config.tsv is an input");
  assert_contains(run.err, "line 2: kinds.tsv is an input");
  assert_contains(run.err, "line 3: cannot write reports.tsv");
  assert_values(read_file("reports.tsv"), "status", "2 2 2");
}

Test(run, its_options_and_its_configuration_serve_every_line) {
  const char *lines = "bfs --source cy\nbfs --source cy --allow rail\nbfs --source cy\n";
  const char *out = assert_done(run_lines(ALONE, "--allow road --reverse --validate", lines)).out;
  assert_values(out, "reached", "3 2 3");
  assert_values(out, "validated", "true true true");
  write_file("run.ini", "max-depth = 1\nbackend = cuda\nundirected = yes\nthreads = 2\n"
                        "[run]\nthreads = 1\n[bfs]\nallow = road\n[path]\nvalidate = yes\n"
                        "[sssp]\nundirected = no\n");
  out = run_lines(ALONE, "--config <(cat run.ini)",
                  "bfs --source ann\nbfs --source cy --max-depth 9 --allow rail --undirected\n"
                  "path --source cy --target ann\nsssp --source ann\nbfs --source ann\n")
            .out;
  assert_values(out, "reached", "2 3 - - 2");
  assert_values(out, "validated", "false false true - false");
  assert_contains(out, "line 4: --undirected holds for all lines");
}

Test(run, a_line_picks_among_all_relations) {
  shell_ok("for i in $(seq 40); do echo hub v$i r$i; done >many.txt");
  write_file("queries.txt", "bfs --source hub --allow r2\nbfs --source hub\n"
                            "bfs --source hub --allow r4\n");
  const char *command = "run many.txt queries.txt --columns 1,2,3";
  const char *out = run_spate(ALONE, "%s --allow r1,r2,r3", command).out;
  assert_values(out, "reached", "2 4 2");
  assert_values(run_spate(ALONE, "%s", command).out, "reached", "2 41 2");
}

Test(run, warnings_and_peaks_stay_with_their_line) {
  write_file("list.txt", "who\n5\n");
  write_file("queries.txt", "bfs --source 1\nbfs --sources list.txt\n"
                            "centrality --sample 64 --measure betweenness\n"
                            "bfs --source 1\nbfs --source 1\n");
  json_t *reports = reports_in(spate_ok(ALONE, "run grid:10 queries.txt --quiet").out);
  for (size_t i = 0; i < 5; i++)
    cr_assert_eq(json_array_size(json_object_get(json_array_get(reports, i), "warnings")), i == 1);
  const char *peaks[] = {"peak_bytes", "device_peak_bytes"};
  for (size_t i = 0; i < COUNT_OF(peaks); i++)
    cr_assert_lt(integer_at(json_array_get(reports, 4), peaks[i]),
                 integer_at(json_array_get(reports, 2), peaks[i]));
}

/* Asks as a client does, who waits for each answer, and sleeps between two for longer than the
 * time-out. Prints the answers, and leaves the ranks' ticks of processor time in that sleep. */
static const char CLIENT[] =
    "ticks() { for pid in $(cat pids); do cat /proc/$pid/stat; done |\n"
    "  awk '{ sum += $14 + $15 } END { print sum }'; }\n"
    "ask() { echo \"$1\" >&3; read -t 60 -r answer <&4; echo \"$answer\"; }\n"
    "mkfifo in out\n"
    "$1 bash -c 'echo $$ >>pids; exec spate run grid:4 - --timeout 2 --backend cpu' <in >out &\n"
    "exec 3>in 4<out\n"
    "ask 'bfs --source 0 --max-depth 1 --reached-only -o near.tsv'\n"
    "test -s near.tsv\n"
    "before=$(ticks); sleep 3; echo $(($(ticks) - before)) >ticks\n"
    "ask 'bfs --sources near.tsv --max-depth 1'\n"
    "exec 3>&-\n"
    "wait $!\n";

static void check_open_pipe(struct launch launch) {
  write_file("client.sh", CLIENT);
  assert_values(shell_ok("bash -e client.sh '%s'", launcher_of(launch)).out, "reached", "3 6");
  cr_assert_lt(tab_number(read_file("ticks"), 0), 0.3 * (double)sysconf(_SC_CLK_TCK));
}

Test(run, an_open_pipe_is_answered_at_once_and_idles_for_free) {
  check_open_pipe(ON_CPU(3));
}

Test(run, a_named_pipe_may_get_its_writer_after_the_load_and_a_signal_ends_the_wait) {
  struct outcome run = run_shell(
      "mkfifo in out log; spate run grid:4 in --backend cpu >out 2>log & exec 4<out 5<log; "
      "read -r <&5; exec 3>in; echo bfs --source 0 >&3; head -1 <&4; kill $!; cat <&5 >&2; wait "
      "$!");
  cr_assert_eq(run.status, 128 + 15);
  assert_values(run.out, "reached", "16");
  assert_contains(run.err, "stopped by SIGTERM");
}

Test(run, ends_when_nobody_reads_the_reports) {
  assert_failed(run_shell("set -o pipefail; yes 'bfs --source 1' | "
                          "{ spate run grid:4 - --backend cpu; echo $? >status; } | head -1; "
                          "exit $(cat status)"),
                1, "standard output");
}

Test(run, a_failed_write_costs_one_line_but_a_stuck_rank_ends_all) {
  const char *lines = "bfs --source ann -o a.tsv\nbfs --source zed\nbfs --source ann -o b.tsv\n";
  setenv("SPATE_FAULT", "write:1:1", 1);
  struct outcome run = run_lines(ON_CPU(2), "", lines);
  cr_assert_eq(run.status, 1);
  assert_values(run.out, "status", "1 2 -");
  cr_assert(!file_exists("a.tsv") && file_exists("b.tsv"));
  setenv("SPATE_FAULT", "write:1:1:stall", 1);
  run = assert_failed(run_lines(ON_CPU(2), "--timeout 1", lines), 1, "line 1: rank 0 waited");
  cr_assert_str_empty(run.out);
}

Test(run, gpu_failure_ends_the_run) {
  shell_ok("yes 'bfs --source 1' | head -5000 >queries.txt");
  setenv("SPATE_FAULT", "cuda:0:4000", 1);
  struct outcome run = assert_failed(run_spate(ON_GPU(1), "run grid:8 queries.txt"), 1, ", line ");
  json_t *reports = reports_in(run.out);
  cr_assert_lt(json_array_size(reports), 5000);
  cr_assert_eq(integer_at(json_array_get(reports, json_array_size(reports) - 1), "status"), 1);
}

static bool has_loaded(const json_t *report) {
  return 2 * integer_at(report, "peak_bytes") > 3 * integer_at(report, "resident_bytes");
}

Test(run, a_second_direction_stays_resident_only_while_there_is_room) {
  write_file("queries.txt", "bfs --source 1 --reverse\nbfs --source 1\nbfs --source 1 --reverse\n");
  const char *roomy = spate_ok(ALONE, "run local:14 queries.txt").out;
  int64_t load_bytes = integer_at(json_array_get(reports_in(roomy), 0), "peak_bytes");
  setenv("SPATE_MEMORY_BYTES", text_of("%" PRId64, load_bytes * 3 / 2), 1);
  const char *tight = spate_ok(ALONE, "run local:14 queries.txt").out;
  assert_values(tight, "depth_sum", values_in(roomy, "depth_sum"));
  for (size_t i = 0; i < 3; i++) {
    cr_assert_eq(has_loaded(json_array_get(reports_in(roomy), i)), i == 0, "%s", roomy);
    cr_assert(has_loaded(json_array_get(reports_in(tight), i)), "%s", tight);
  }
}

Test(run, many_searches_get_copies_of_the_graph_where_those_have_room) {
  write_file("queries.txt", "bfs --each --source 1 2\nbfs --source 1\n");
  const char *roomy = spate_ok(ON_CPU(2), "run local:16 queries.txt").out;
  assert_values(roomy, "graph_shards", "1 -");
  int64_t copy_bytes = integer_at(json_array_get(reports_in(roomy), 0), "peak_bytes");
  setenv("SPATE_MEMORY_BYTES", text_of("%" PRId64, copy_bytes * 3 / 2), 1);
  const char *tight = spate_ok(ON_CPU(2), "run local:16 queries.txt").out;
  assert_values(tight, "graph_shards", "2 -");
  assert_values(tight, "each", values_in(roomy, "each"));
}

Test(run, a_line_that_lacks_memory_runs_again_without_the_other_loads) {
  shell_ok("{ echo bfs --source 1 --reverse; yes 'bfs --source 1' | head -1000; } >queries.txt");
  setenv("SPATE_FAULT", "allocation:0:3000", 1);
  struct outcome run = spate_ok(ALONE, "run local:6 queries.txt");
  assert_contains(run.err, "the line runs again");
  cr_assert_eq(json_array_size(reports_in(run.out)), 1001);
}

static int64_t peak_kib_after(int rounds) {
  shell_ok("yes lines.txt | head -%d | xargs cat >queries.txt", rounds);
  return peak_kib("spate run grid:10 queries.txt --backend cpu >/dev/null 2>&1; test $? = 2");
}

Test(run, memory_does_not_grow_with_the_lines) {
  shell_ok("seq 0 1000 >list.txt; paste list.txt list.txt | head -300 >pairs.txt");
  write_file("lines.txt", "bfs --sources list.txt --columns-of list.txt=1 --max-depth 0\n"
                          "path --pairs pairs.txt\n"
                          "bfs --sources list.txt --avoid list.txt --stop-at list.txt\n");
  cr_assert_lt(peak_kib_after(500), peak_kib_after(20) + 1024);
}

/* A small search writes its few rows by a way of its own. */
LAUNCH_TEST(run, a_small_searchs_rows_are_those_of_a_large_one) {
  write_file("queries.txt", "bfs --source 0 40 63 --max-depth 1 --nearest --reached-only -o a.tsv\n"
                            "bfs --source 60 --max-depth 2 --reproducible --reached-only -o b.h5\n"
                            "bfs --sources b.h5 --max-depth 0 --reached-only -o c.tsv\n");
  setenv("SPATE_BALL_ARCS", "0", 1);
  spate_ok(ALONE, "run grid:6 queries.txt");
  const char *large = shell_ok("cat a.tsv c.tsv; rm a.tsv b.h5 c.tsv").out;
  setenv("SPATE_BALL_ARCS", "1000", 1);
  assert_values(spate_ok(launch, "run grid:6 queries.txt").out, "reached", "10 9 9");
  cr_assert_str_eq(shell_ok("cat a.tsv c.tsv").out, large);
}

Test(run, the_manuals_example_gives_what_it_shows) {
  extract_blocks("docs/command-line.md", "csv", "trips.csv");
  extract_blocks("docs/command-line.md", "queries", "queries.txt");
  const char *out = run_spate(ALONE, "run trips.csv queries.txt --undirected").out;
  assert_values(out, "line", "2 3 4 5");
  assert_values(out, "reached", "3 4 - -");
  assert_values(out, "distance", "- - 7.0 -");
  assert_contains(read_file(source_file("docs/command-line.md")), strrchr(out, '{'));
}
