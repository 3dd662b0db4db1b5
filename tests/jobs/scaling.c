#include "tests/harness/program.h"

static struct outcome sweep(const char *settings, const char *arguments) {
  return run_shell("SPATE=$(command -v spate) %s '%s' %s", settings, source_file("jobs/scaling.sh"),
                   arguments);
}

static json_t *record_of(const char *path, int line) {
  return report_of(run_shell("sed -n %dp %s", line, path));
}

Test(scaling, a_strong_sweep_records_every_run_and_plots_them) {
  assert_done(sweep("MAX_RANKS=3", "strong kron:8 'my results' --roots 2 --backend cpu"));
  cr_assert_str_eq(run_shell("wc -l <my*/strong.jsonl").out, "3\n");
  for (int ranks = 1; ranks <= 3; ranks++) {
    json_t *record = record_of("my*/strong.jsonl", ranks);
    cr_assert_eq(integer_at(record, "ranks"), ranks);
    cr_assert_eq(integer_at(record, "vertices"), 256);
    cr_assert_str_eq(text_at(record, "version"), SPATE_VERSION);
    cr_assert(*text_at(record, "device") && flag_at(record, "validated"));
    cr_assert_gt(real_at(record, "compute_ms"), 0);
    cr_assert(ranks == 1 || real_at(record, "exchange_ms") > 0);
    cr_assert(ranks == 1 || real_at(record, "exchanged_bytes") > 0);
  }
  assert_contains(read_file("my results/strong.png"), "PNG");
}

Test(scaling, a_weak_sweep_doubles_the_graph_and_keeps_earlier_records) {
  shell_ok("mkdir results; echo earlier >results/weak.jsonl");
  assert_done(sweep("MIN_RANKS=2 MAX_RANKS=5", "weak uniform:7 results --roots 2 --backend cpu"));
  cr_assert_eq(integer_at(record_of("results/weak.jsonl", 1), "vertices"), 128);
  cr_assert_eq(integer_at(record_of("results/weak.jsonl", 2), "vertices"), 256);
  cr_assert_eq(integer_at(record_of("results/weak.jsonl", 2), "ranks"), 4);
  assert_file_is("results/weak.jsonl.old", "earlier\n");
}

Test(scaling, a_sweep_by_weight_has_files_of_its_own) {
  assert_done(sweep("KERNEL=sssp MIN_RANKS=2 MAX_RANKS=2",
                    "strong kron:8 results --roots 1 --backend cpu"));
  json_t *record = record_of("results/sssp-strong.jsonl", 1);
  cr_assert_str_eq(text_at(record, "command"), "bench sssp");
  cr_assert(real_at(record, "exchange_ms") > 0 && file_exists("results/sssp-strong.png"));
}

/* Gives the record of the second of two runs, once they are plotted. */
static json_t *second_of_sweep(const char *kernel, const char *arguments, const char *name) {
  assert_done(
      sweep(text_of("KERNEL=%s MAX_RANKS=2", kernel), text_of("%s --backend cpu", arguments)));
  json_t *record = record_of(text_of("out/%s.jsonl", name), 2);
  cr_assert_str_eq(text_at(record, "command"), text_of("bench %s", kernel));
  cr_assert(real_at(record, "median_ms") > 0 && file_exists(text_of("out/%s.png", name)));
  return record;
}

Test(scaling, takes_any_benchmark_of_any_generated_graph) {
  json_t *record = second_of_sweep("components", "weak shuffled-grid:n=100 out --strong --runs 1",
                                   "strong-components-weak");
  cr_assert_eq(integer_at(record, "vertices"), 200);
  record = second_of_sweep("pairs", "weak chains:7 out --roots 4 --runs 1", "pairs-weak");
  cr_assert_eq(integer_at(record, "vertices"), 256);
}

Test(scaling, takes_a_number_of_genomes) {
  json_t *record =
      second_of_sweep("sketch", "strong 8 out --bases 20000 --repeats 1", "sketch-strong");
  cr_assert_eq(integer_at(record, "bases"), 8 * 20000);
  record = second_of_sweep("compare", "weak 20 out --repeats 1", "compare-weak");
  cr_assert_eq(integer_at(record, "sketches"), 40);
}

Test(scaling, bad_arguments_and_failed_runs_end_the_sweep) {
  cr_assert_eq(sweep("", "weak graph.h5 results").status, 2);
  assert_contains(sweep("KERNEL=walk", "strong kron:8 results").err, "KERNEL is a benchmark");
  assert_contains(sweep("KERNEL=compare", "strong kron:8 results").err, "a number of genomes");
  cr_assert_eq(sweep("MIN_RANKS=4 MAX_RANKS=2", "strong kron:8 results").status, 2);
  assert_refused(sweep("MAX_RANKS=2", "strong missing.h5 results"), "missing.h5");
  cr_assert_str_eq(run_shell("ls -A results").out, "");
}

static const char *weak_record(int ranks, int arcs, int milliseconds, const char *validated) {
  return text_of(
      "{\"record_version\": 1, \"sweep\": \"weak\", \"version\": \"0\", \"device\": "
      "\"$a^{$\", \"exchange\": \"mpi\", \"ranks\": %d, \"arcs\": %d, \"median_ms\": %d, "
      "\"compute_ms\": 1, \"exchange_ms\": 1, \"validated\": %s}\r\n\r\n",
      ranks, arcs, milliseconds, validated);
}

static struct outcome plot(const char *first, const char *second) {
  write_file("weak.jsonl", text_of("%s%s", first, second));
  return run_shell("%s '%s' weak.jsonl", python_with("matplotlib"),
                   source_file("jobs/plot_scaling.py"));
}

Test(scaling, the_plot_relates_each_run_to_the_smallest) {
  const char *smallest = weak_record(2, 100, 4, "true");
  const char *table = assert_done(plot(weak_record(8, 400, 5, "true"), smallest)).out;
  assert_contains(table, "\n2\t4.000\t1.00\t100%\n8\t5.000\t3.20\t80%\n");
  struct outcome run = plot(smallest, weak_record(8, 400, 5, "false"));
  cr_assert(run.status == 2 && strstr(run.err, "line 3: the run was not validated"), "%s", run.err);
}
