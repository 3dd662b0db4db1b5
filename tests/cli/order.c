/* components --order, --condense and --sizes, and path --all, as a user runs them. */
#include "tests/harness/program.h"

static void write_graphs(void) {
  write_file("depends.txt", "app web\napp log\nweb tls\ntls crypto\ncrypto tls\nweb log\nx x\n");
  write_file("roads.csv", "from,to,kind,weight\na,b,road,1\na,b,rail,2\na,c,road,1\nb,d,road,2\n"
                          "c,d,rail,2\ne,d,road,0\n");
}

/* One start of the ranks serves all lines. */
LAUNCH_TEST(order, gives_a_build_order_and_all_paths) {
  write_graphs();
  write_file("lines.txt",
             "components --strong --order --reverse --validate -o build.tsv --condense groups.tsv\n"
             "components --strong --order -o order.tsv --condense groups.h5 --sizes strong.tsv\n"
             "components --sizes weak.tsv\n"
             "path --source app --target log --all --validate -o log.tsv\n"
             "path --source log --target tls --all --undirected --validate -o both.tsv\n"
             "path --source log --target app --all -o none.tsv\n");
  const char *reports = spate_ok(launch, "run depends.txt lines.txt").out;
  assert_contains(reports, "targets first");
  assert_file_is("build.tsv", "vertex\tcomponent\torder\napp\tapp\t4\nweb\tweb\t3\nlog\tlog\t0\n"
                              "tls\ttls\t1\ncrypto\ttls\t1\nx\tx\t2\n");
  assert_file_is("order.tsv", "vertex\tcomponent\torder\napp\tapp\t0\nweb\tweb\t2\nlog\tlog\t3\n"
                              "tls\ttls\t4\ncrypto\ttls\t4\nx\tx\t1\n");
  assert_file_is("groups.tsv", "source\ttarget\napp\tweb\napp\tlog\nweb\tlog\nweb\ttls\n");
  assert_file_is("strong.tsv", "component\tsize\ntls\t2\napp\t1\nweb\t1\nlog\t1\nx\t1\n");
  assert_file_is("weak.tsv", "component\tsize\napp\t5\nx\t1\n");
  assert_file_is("log.tsv", "source\ttarget\napp\tlog\n");
  assert_file_is("both.tsv", "source\ttarget\nweb\tlog\nweb\ttls\n");
  assert_file_is("none.tsv", "source\ttarget\n");
  json_t *groups = spate_json(ALONE, "info groups.h5");
  cr_assert(integer_at(groups, "vertices") == 5 && integer_at(groups, "arcs") == 4);
}

Test(order, all_paths_show_the_inputs_edges) {
  static const struct {
    const char *options;
    int64_t paths;
    const char *rows;
  } cases[] = {
      {"--source a --target d", 2,
       "a\tb\troad\t1\na\tb\trail\t2\na\tc\troad\t1\nb\td\troad\t2\nc\td\trail\t2\n"},
      {"--source d --target a --reverse --allow road", 1, "a\tb\troad\t1\nb\td\troad\t2\n"},
      {"--source a --target e --undirected --weighted", 2,
       "a\tb\troad\t1\na\tc\troad\t1\nb\td\troad\t2\nc\td\trail\t2\ne\td\troad\t0\n"},
      {"--source a --target d --stop-at b.txt", 1, "a\tc\troad\t1\nc\td\trail\t2\n"},
      {"--source a --target b --avoid b.txt", 0, ""},
  };
  write_graphs();
  write_file("b.txt", "b\n");
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    json_t *report =
        spate_json(ALONE, "path roads.csv --all --validate -o edges.tsv %s", cases[i].options);
    cr_assert(integer_at(report, "paths") == cases[i].paths && flag_at(report, "paths_exact"));
    assert_file_is("edges.tsv", text_of("source\ttarget\tkind\tweight\n%s", cases[i].rows));
  }
}

Test(order, a_grids_count_is_marked_as_rounded) {
  json_t *report = spate_json(ALONE, "path grid:12 --source 0 --target 4095 --all");
  cr_assert(!flag_at(report, "paths_exact"));
  cr_assert_eq(real_at(report, "paths"), 6034934435761406706427864636568328000.0);
  assert_contains(spate_ok(ALONE, "path grid:12 --source 0 --target 4095 --all").out,
                  "about 6.03493443576e+36 shortest paths");
}

Test(order, refuses_options_that_do_not_apply) {
  static const char *const cases[][2] = {
      {"components depends.txt --order", "needs --strong"},
      {"components depends.txt --condense c.tsv", "needs --strong"},
      {"components depends.txt --strong --reverse", "needs --order"},
      {"components depends.txt --sizes a.tsv -o a.tsv", "would both write"},
      {"path depends.txt --pairs depends.txt --all", "--pairs"},
      {"path roads.csv --source a --target d --all --pattern road", "--pattern"},
  };
  write_graphs();
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_refused(run_spate(ALONE, "%s", cases[i][0]), cases[i][1]);
}
