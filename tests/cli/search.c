/* bfs, path and components, as a user runs them. */
#include "tests/harness/program.h"

static void write_calls(void) {
  write_file("calls.csv", "from,to,kind,cost\n"
                          "main,parse,call,1.5\n"
                          "main,log,call,2\n"
                          "parse,\"check, twice\",call,3\n"
                          "parse,\"check, twice\",alias,0.25\n"
                          "log,\"check, twice\",return,4\n"
                          "\"check, twice\",exec,call,5\n"
                          "timer,tick,call,6\n");
}

#define CALLS "calls.csv --columns from,to,kind,cost "

LAUNCH_TEST(search, writes_depths_paths_and_components_in_the_users_ids) {
  write_calls();
  json_t *report =
      spate_json(launch, "bfs " CALLS "--source main --validate --reproducible -o depths.tsv");
  cr_assert(integer_at(report, "vertices") == 7 && integer_at(report, "arcs") == 6);
  cr_assert(integer_at(report, "reached") == 5 && integer_at(report, "max_depth") == 3);
  cr_assert(integer_at(report, "depth_sum") == 7 && flag_at(report, "validated"));
  cr_assert_gt(integer_at(json_object_get(report, "plan_cache"), "misses"), 0);
  json_t *levels = json_object_get(report, "levels");
  cr_assert(json_array_size(levels) == 4 && integer_at(json_array_get(levels, 1), "frontier") == 2);
  cr_assert_eq(integer_at(json_array_get(levels, 0), "exchanged_bytes") > 0,
               strcmp(text_at(report, "exchange"), "none") != 0);
  assert_file_is("depths.tsv",
                 "vertex\tdepth\tparent\nmain\t0\tmain\nparse\t1\tmain\nlog\t1\tmain\n"
                 "check, twice\t2\tparse\nexec\t3\tcheck, twice\ntimer\t-1\t\ntick\t-1\t\n");

  spate_ok(launch, "path " CALLS "--source main --target exec -o path.tsv");
  assert_file_is("path.tsv", "step\tvertex\tkinds\tweight\n0\tmain\t\t\n1\tparse\tcall\t1.5\n"
                             "2\tcheck, twice\tcall,alias\t0.25\n3\texec\tcall\t5\n");

  write_file("avoid.txt", "parse\n");
  report = spate_json(launch,
                      "components " CALLS "--allow call --avoid avoid.txt --validate -o parts.tsv");
  cr_assert(integer_at(report, "components") == 3 && integer_at(report, "largest") == 2);
  assert_file_is("parts.tsv",
                 "vertex\tcomponent\nmain\tmain\nparse\t\nlog\tmain\ncheck, twice\tcheck, twice\n"
                 "exec\tcheck, twice\ntimer\ttimer\ntick\ttimer\n");
}

CPU_TEST(search, writes_the_nearest_sources_to_standard_output) {
  write_calls();
  struct outcome run = spate_ok(launch, "bfs " CALLS "--source log parse --nearest --json -o -");
  cr_assert_str_eq(run.out, "vertex\tdepth\tparent\tsource\nmain\t-1\t\t\nparse\t0\tparse\tparse\n"
                            "log\t0\tlog\tlog\ncheck, twice\t1\tparse\tparse\n"
                            "exec\t2\tcheck, twice\tparse\ntimer\t-1\t\t\ntick\t-1\t\t\n");
  cr_assert(strstr(run.err, "\"reached\": 4") && !file_exists("-"));
}

Test(search, standard_output_may_be_a_closed_pipe_but_no_input) {
  assert_failed(
      run_shell("set -o pipefail; spate bfs grid:16 --source 0 --backend cpu -o - | head -1"), 1,
      "cannot write standard output: Broken pipe");
  write_file("edges.txt", "1 2\n");
  assert_refused(run_shell("spate components edges.txt -o - >>edges.txt"), "edges.txt is an input");
  assert_file_is("edges.txt", "1 2\n");
  assert_refused(run_spate(ALONE, "import edges.txt -o -"), "must end in .h5");
}

Test(search, options_reach_the_query) {
  static const struct {
    const char *options;
    int reached;
  } cases[] = {
      {"--source main --max-depth 0", 1},
      {"--source main --max-depth 1", 3},
      {"--source main timer", 7},
      {"--sources some.txt --source timer", 6},
      {"--source exec --reverse", 5},
      {"--source tick --undirected", 2},
      {"--source log --allow call", 1},
      {"--source log --allow RETURN,call", 3},
      {"--source main --allow 0x0", 1},
      {"--source main --avoid some.txt", 1},
      {"--source main --stop-at some.txt", 3},
      {"--source log --allow return --allow call", 3},
      {"--source main --avoid parse.txt --avoid log.txt", 1},
      {"--source main --stop-at parse.txt --stop-at log.txt", 3},
      {"--source main --strategy four-russians", 5},
  };
  write_calls();
  write_file("some.txt", "parse\r\n\r\nlog\r\n");
  write_file("parse.txt", "parse\n");
  write_file("log.txt", "log\n");
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct outcome run = run_spate(ALONE, "bfs " CALLS "%s --validate --json", cases[i].options);
    cr_assert_eq(integer_at(report_of(run), "reached"), cases[i].reached, "%s", cases[i].options);
  }
  spate_ok(ALONE, "bfs " CALLS "--source timer --reached-only -o few.tsv");
  assert_file_is("few.tsv", "vertex\tdepth\tparent\ntimer\t0\ttimer\ntick\t1\ttimer\n");
}

Test(search, opens_a_file_that_is_named_like_a_generator) {
  write_file("kron:4.txt", "1 2\n");
  cr_assert_eq(integer_at(spate_json(ALONE, "components kron:4.txt"), "vertices"), 2);
}

Test(search, each_gives_a_row_per_source) {
  write_calls();
  json_t *report = spate_json(ON_CPU(2), "bfs " CALLS "--source tick main --each -o each.tsv");
  json_t *row = item_at(report, "each", 1);
  cr_assert(strcmp(text_at(row, "source"), "main") == 0 && integer_at(row, "depth_sum") == 7);
  assert_file_is("each.tsv",
                 "source\treached\tmax_depth\tdepth_sum\ntick\t1\t0\t0\nmain\t5\t3\t7\n");
}

Test(search, small_results_open_with_h5py) {
  write_calls();
  spate_ok(ON_CPU(2), "bfs grid:4 --source 15 5 --each -o each.h5");
  spate_ok(ON_CPU(2), "path " CALLS "--source log --target exec -o path.h5");
  spate_ok(ALONE, "path " CALLS "--source exec --target log -o none.h5");
  struct outcome run = shell_ok(
      "%s -c \"import h5py; e, p, n = (h5py.File(f + '.h5') for f in ('each', 'path', 'none')); "
      "print(e['source'][:], e['max_depth'][:], p['kinds'][:], p['weight'][1:], "
      "p['vertex/bytes'][:].tobytes(), len(n['step']), p.attrs['spate_result_format'])\"",
      python_with("h5py"));
  cr_assert_str_eq(run.out, "[15  5] [6 4] [0 4 1] [4. 5.] b'logcheck, twiceexec' 0 1\n");
}

Test(search, shows_a_path_or_that_there_is_none) {
  write_calls();
  struct outcome run = spate_ok(ALONE, "path " CALLS "--source exec --target log --reverse");
  assert_contains(run.out,
                  "     exec\n  <- check, twice  [call]  weight 5\n  <- log  [return]  weight 4\n");
  json_t *report = spate_json(ALONE, "path " CALLS "--source main --target tick");
  cr_assert(integer_at(report, "length") == -1 &&
            json_array_size(json_object_get(report, "path")) == 0);
  report = spate_json(ALONE, "path grid:4 --source 3 --target 3");
  cr_assert_eq(integer_at(report, "length"), 0);
  cr_assert_eq(json_integer_value(item_at(report, "path", 0)), 3);
}

CPU_TEST(search, an_undirected_path_shows_which_way_each_edge_runs) {
  static const char *const directions[] = {"forward", "backward", "both"};
  const char *question = "--undirected --source a --target d";
  write_file("edges.txt", "a b\nc b\nc d\nd c\n");
  spate_ok(launch, "import edges.txt -o edges.h5");
  assert_contains(spate_ok(launch, "path edges.txt %s", question).out,
                  "     a\n  -> b\n  <- c\n  <-> d\n");
  json_t *report = spate_json(launch, "path edges.h5 %s", question);
  for (size_t i = 0; i < COUNT_OF(directions); i++)
    cr_assert_str_eq(text_at(item_at(report, "steps", i), "direction"), directions[i]);
}

static int64_t peak_of(const char *arguments) {
  return peak_kib(text_of("spate %s --backend cpu --threads 1 >report", arguments));
}

Test(search, long_lists_in_a_report_take_no_memory) {
  static const char *const cases[][2] = {
      {"bfs chain.txt --source 1", "levels"},
      {"path chain.txt --source 1 --target 60000", "path"},
  };
  shell_ok("seq 59999 | awk '{print $1, $1 + 1}' >chain.txt");
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    int64_t plain = peak_of(cases[i][0]);
    cr_assert_lt(peak_of(text_of("%s --json", cases[i][0])), plain + plain / 4);
    cr_assert_eq(json_array_size(json_object_get(report_of(run_shell("cat report")), cases[i][1])),
                 60000);
  }
}

Test(search, refuses_bad_questions_and_writes_nothing) {
  static const char *const cases[][2] = {
      {"bfs " CALLS, "needs --source"},
      {"bfs " CALLS "--source nowhere", "nowhere"},
      {"bfs " CALLS "--source main --allow jump", "no kind 'jump'"},
      {"bfs " CALLS "--source main --avoid main.txt", "'main' is also an avoided vertex"},
      {"bfs " CALLS "--source main --stop-at missing.txt", "missing.txt"},
      {"bfs " CALLS "--source main --each --reached-only", "does not apply"},
      {"bfs " CALLS "--source main --strategy queue --dense-threshold 5", "only applies"},
      {"bfs grid:16 --source 0 --strategy four-russians", "a table of 17179869184 bytes"},
      {"path " CALLS "--source main --target nowhere", "nowhere"},
  };
  write_calls();
  write_file("main.txt", "main\n");
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_refused(run_spate(i % 3 ? ALONE : ON_CPU(2), "%s -o out.tsv", cases[i][0]), cases[i][1]);
    cr_assert(!file_exists("out.tsv"));
  }
}

LAUNCH_TEST(bench, counts_each_undirected_edge_once) {
  json_t *report = spate_json(launch, "bench bfs grid:6 --roots 3");
  cr_assert(flag_at(report, "validated") && integer_at(report, "NBFS") == 3);
  cr_assert(real_at(report, "bfs_min_nedge") == 112 && real_at(report, "bfs_max_nedge") == 112);
  cr_assert_float_eq(
      real_at(report, "harmonic_mean_gteps") * 1e9 * real_at(report, "bfs_mean_time"), 112, 1e-3);
  cr_assert_float_eq(real_at(report, "median_ms"), 1e3 * real_at(report, "bfs_median_time"), 1e-6);
}

static void check_shards_and_components(struct launch launch) {
  json_t *whole = spate_json(launch, "bench bfs kron:12 --kinds 4 --allow 0x3 --roots 4");
  json_t *sharded =
      spate_json(launch, "bench bfs kron:12 --kinds 4 --allow 0x3 --roots 4 --shards 5");
  cr_assert(real_at(sharded, "bfs_mean_nedge") == real_at(whole, "bfs_mean_nedge"));
  cr_assert(real_at(sharded, "shard_imbalance") < 1.1 &&
            integer_at(sharded, "exchanged_bytes") > 0);
  cr_assert_gt(real_at(sharded, "projected_ms"), real_at(sharded, "compute_ms"));
  /* An export is one all-to-all between two votes, and here a ring takes a second. */
  json_t *slow = spate_json(launch, "bench bfs kron:12 --roots 1 --shards 5 --hop-us 250000");
  cr_assert_eq((int)(real_at(slow, "projected_export_ms") / 1000), 3);
  cr_assert_gt(real_at(slow, "projected_first_export_ms"), real_at(slow, "projected_export_ms"));
  cr_assert_float_eq(real_at(slow, "projected_total_ms"),
                     real_at(slow, "projected_ms") + real_at(slow, "projected_export_ms"), 1e-3);
  struct outcome run = run_spate(
      launch, "bench bfs kron:12 --kinds 4 --allow 0x3 --roots 4 --shards 5 --concurrent --json");
  if (launch.transport == TRANSPORT_CPU) {
    assert_refused(run, "needs the CUDA back end");
  } else {
    cr_assert(real_at(report_of(run), "bfs_mean_nedge") == real_at(whole, "bfs_mean_nedge"));
    cr_assert_lt(real_at(sharded, "projected_peer_ms"), real_at(sharded, "projected_ms"));
  }
  json_t *report = spate_json(launch, "bench components grid:12 --runs 2");
  cr_assert(flag_at(report, "validated") && integer_at(report, "largest") == 4096);
  report = spate_json(launch, "bench components grid:12 --strong --runs 2");
  cr_assert(flag_at(report, "validated") && integer_at(report, "arcs") == 2LL * 63 * 64);
  cr_assert(integer_at(report, "largest") > 64 && integer_at(report, "components") > 64);
}

Test(bench, cpu_runs_shards_in_turn_and_components) {
  check_shards_and_components(ALONE);
}

Test(bench, gpu_runs_shards_in_turn_and_components) {
  check_shards_and_components(ON_GPU(1));
}

Test(bench, leaves_out_loops_and_roots_without_an_edge) {
  write_file("edges.txt", "1 1\n2 3\n3 3\n2 3\n");
  struct outcome run = run_spate(ALONE, "bench bfs edges.txt --json");
  cr_assert(integer_at(report_of(run), "NBFS") == 1 &&
            real_at(report_of(run), "bfs_max_nedge") == 1);
  assert_contains(run.err, "only 1 root");
  write_file("typed.txt", "from to kind\n1 2 usual\n2 3 usual\n3 4 rare\n");
  run = run_spate(ON_CPU(2), "bench bfs typed.txt --columns from,to,kind --allow rare --json");
  cr_assert_eq(integer_at(item_at(report_of(run), "roots", 0), "root"), 3);
  assert_refused(run_spate(ALONE, "bench bfs typed.txt --kinds 3"), "is a file");
  write_file("loop.txt", "1 1\n");
  assert_refused(run_spate(ALONE, "bench bfs loop.txt"), "no vertex of loop.txt has an edge");
  assert_refused(run_spate(ON_CPU(2), "bench bfs grid:4 --shards 2"), "start just one");
  assert_refused(run_spate(ALONE, "bench bfs grid:4 --concurrent"), "needs --shards");
}

Test(search, a_colon_in_a_path_names_no_file_system) {
  skip_without("ompi_info | grep romio", "this needs an Open MPI with ROMIO");
  setenv("OMPI_MCA_io", "^ompio", 1);
  shell_ok("mkdir at-12:30");
  spate_ok(ON_CPU(2), "generate grid --scale 4 -o at-12:30/nfs:grid.h5");
  json_t *report = spate_json(ON_CPU(3), "bfs at-12:30/nfs:grid.h5 --source 0");
  cr_assert_eq(integer_at(report, "depth_sum"), 48);
}

Test(bench, the_edge_factor_is_the_generators) {
  const char *const cases[][2] = {
      {"kron:8", "16"}, {"kron:8 --edge-factor 40", "40"}, {"grid:8", "2"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const char *said = spate_ok(ALONE, "bench bfs %s --roots 1", cases[i][0]).out;
    assert_contains(said, text_of("\nedgefactor: %s\n", cases[i][1]));
  }
}
