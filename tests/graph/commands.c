/* import, info and generate, as a user runs them. */
#include "tests/harness/program.h"

Test(import, reports_what_it_read_from_a_pipe) {
  write_file("in.csv", "from,to,kind,weight\n5,7,a,0\n5,7,b,1\n7,7,a,1\n");
  for (int ranks = 1; ranks <= 2; ranks++) {
    struct outcome run =
        run_shell("xz <in.csv | %sspate import - -o g.h5 --json", launcher_of(ON_CPU(ranks)));
    const json_t *report = report_of(run);
    cr_assert_str_eq(text_at(report, "compression"), "xz");
    assert_contains(text_at(report, "columns"), "target 2 (to), kind 3 (kind)");
    cr_assert(integer_at(report, "vertices") == 2 && integer_at(report, "arcs") == 2);
    cr_assert(integer_at(report, "repeats") == 1 && integer_at(report, "loops") == 1);
    cr_assert(integer_at(report, "zeros") == 1 && strstr(run.err, "--drop-zeros"));
  }
  assert_contains(spate_ok(ALONE, "info g.h5").out, "2, with ids from 5 to 7");
}

Test(import, warns_of_rows_that_may_be_meant_otherwise) {
  static const char *const CASES[][2] = {
      {"My edges, by hand\n1 2\n2 3\n", "line 1: 'My edges, by hand' is skipped as a title"},
      {"hero comic\nx y\ny z\n", "--header yes"},
      {"1 2\n2 3\n3 4x\n", "line 3: '4x' is not an integer"},
      {"u v\nNA 2\n2 3\n", "line 2: 'NA' among numbers is a missing id"},
      {"1.5 2.0\n", "line 1: '1.5' is not an integer"},
      {"1 2\n#N/A 3\n", "line 2: '#N/A' among numbers is a missing id"},
      {"from,to\na,b\nc,\n", "line 3: an id is missing"},
      {"from,to,km,time\n1,2,3,4\n", "without weights: both 'km' and 'time'"},
      {"from,to,weight\n1,2,heavy\n", "'weight' holds no numbers"},
      {"1 2 3\n2 3 NA\n", "line 2: the weight 'NA' is missing"},
      {"9 2\n0 1\n1 5\n", "line 1: the row is read as an edge, but also fits the counts"},
      {"1;2\n2;1.000\n", "line 2: '1.000' is read as 1;"},
      {"9\n1\n0 1\n", "only 2 of the 9 vertices"},
      {"ann bo\ncy 1\ndi 2\n", "line 1: 'ann bo' is read as the header"},
      {"1 2 {'weight': 3}\n2 3 {}\n", "line 2: the weight '{}' is missing"},
      {"# Nodes: 3 Edges: 3\n1 2\n", "promises 3 entries, but there are 1"},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    write_file("in", CASES[i][0]);
    assert_contains(spate_ok(ALONE, "info in").err, CASES[i][1]);
  }
}

Test(import, hears_a_warning_from_any_rank) {
  write_file("in", "1 2\n2 3\n3 4\n4 5\n5 6\n#N/A 3\n");
  assert_contains(spate_ok(ON_CPU(2), "info in").err, "line 6: '#N/A' among numbers");
}

Test(import, searches_pick_among_many_relations) {
  shell_ok("(echo from to kind; seq 40 | awk '{ print $1, $1 + 1, \"/r/\" $1 }') >in");
  static const struct {
    const char *flags;
    int reached;
  } CASES[] = {{"", 41},
               {"--allow '/r/?'", 10},
               {"--allow '/r/*'", 41},
               {"--allow /r/1 --allow /r/2", 3},
               {"--allow $(seq -s, -f /r/%g 35)", 36}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    struct outcome run = run_shell("%sspate bfs in --source 1.0 %s --validate --json",
                                   launcher_of(ON_CPU(1 + (int)i % 2)), CASES[i].flags);
    cr_assert_eq(integer_at(report_of(run), "reached"), CASES[i].reached, "%s", CASES[i].flags);
    cr_assert(!strstr(run.err, "relations"));
  }
  assert_contains(spate_ok(ALONE, "import in -o all.h5").out, "kinds     40, ");
  assert_contains(spate_ok(ON_CPU(2), "path all.h5 --source 39 --target 41 -o -").out,
                  "0\t39\t\n1\t40\t/r/39\n2\t41\t/r/40\n");
  assert_contains(spate_ok(ON_CPU(2), "path all.h5 --source 39 --target 41 -o p.h5").out,
                  "-> 41  [/r/40]");
  shell_ok("spate import in --allow '/r/?' --allow '/r/1?' -o g.h5");
  struct outcome run = run_shell("spate bfs g.h5 --source 1 --allow '/r/[1-4]' --json");
  cr_assert_eq(integer_at(report_of(run), "reached"), 5);
  write_file("map", "/r/1 first\n/r/99 first\n* other\n");
  assert_contains(spate_ok(ALONE, "info in --kind-map map").err,
                  "map, line 2: '/r/99' is no relation of in");
}

Test(import, lists_of_sources_add_up) {
  write_file("in.sif", "1 r 2\n3 r 4\n5 r 6\n");
  write_file("one", "1\n");
  write_file("two", "3\n");
  struct outcome run =
      run_shell("spate bfs in.sif --sources one --sources two --sources one --each -o -");
  cr_assert(strstr(assert_done(run).out, "\n1\t") && strstr(run.out, "\n3\t") &&
            !strstr(strstr(run.out, "\n3\t"), "\n1\t"));
  assert_refused(run_shell("spate bfs in.sif --sources one --sources two -o two"), "is an input");
  cr_assert_str_eq(text_at(report_of(run_shell("spate info in.sif --json")), "format"), "sif");
}

Test(import, warns_of_a_filter_after_merging) {
  write_file("in", "a,b,0.2\nb,a,0.9\n");
  struct outcome run =
      run_shell("spate import in --undirected -o g.h5 && spate import g.h5 -o h.h5 "
                "&& spate info h.h5 --min-weight 0.5");
  assert_contains(assert_done(run).err, "repeats were merged at import");
}

Test(import, reads_back_ids_that_look_like_comments) {
  write_file("in", "from,to\nt,#a\nt,%b\nt,c\n");
  write_file("unquoted", "vertex\tdepth\n#a\t0\n# a comment\n%b\t0\n");
  spate_ok(ALONE, "bfs in --sources unquoted --reached-only -o out.tsv");
  cr_assert(strstr(read_file("out.tsv"), "\n\"#a\"\t0") &&
            strstr(read_file("out.tsv"), "\n\"%b\"\t0"));
  shell_ok("spate bfs in --sources out.tsv --reached-only -o again.tsv && cmp out.tsv again.tsv");
}

Test(import, loses_nothing_when_it_fails) {
  write_file("good", "1 2\n");
  write_file("bad", "1 2\n2 3\n3 4\n4\n");
  shell_ok("spate import good -o g.h5 && cp g.h5 before");
  assert_refused(run_spate(ON_CPU(3), "import bad -o g.h5"), "bad, line 4");
  assert_refused(run_spate(ALONE, "import g.h5 -o ./g.h5"), "is an input");
  assert_refused(run_spate(ALONE, "import good -o g.txt"), "must end in .h5");
  assert_refused(run_spate(ALONE, "import good -o nowhere/g.h5"), "cannot write nowhere/g.h5");
  setenv("SPATE_FAULT", "write:1:1", 1);
  assert_failed(run_spate(ON_CPU(2), "import good -o g.h5"), 1, "No space left");
  shell_ok("cmp g.h5 before");
  cr_assert_str_eq(run_shell("ls -A | grep -c '\\.part$'").out, "0\n");
}

Test(import, takes_under_32_bytes_for_an_edge) {
  enum { EDGES = 3000000 };
  write_file("tiny", "1 2\n");
  int64_t least = peak_kib("spate import tiny --undirected -o g.h5 >&2");
  shell_ok("awk 'BEGIN { for (i = 0; i < %d; i++) print i * 7919 %% 200003, i %% 199999 }' "
           ">big",
           EDGES);
  int64_t more = peak_kib("spate import big --undirected -o g.h5 >&2") - least;
  cr_assert_gt(more, 0);
  cr_assert_leq(more * 1024 / EDGES, 32);
}

/* At this size buffers weigh more than in the manual's figures, but whole tables would show. */
Test(import, takes_less_on_each_of_more_ranks) {
  skip_under_sanitizer();
  json_t *peaks = report_of(
      run_shell("SPATE_ROUND_BYTES=262144 LAUNCHER='mpirun --bind-to none -np' %s '%s' 20 named.gz",
                python_with("gzip"), source_file("tests/graph/host_memory.py")));
  double of_two = json_real_value(item_at(peaks, "named.gz import", 0));
  double of_eight = json_real_value(item_at(peaks, "named.gz import", 1));
  cr_assert(of_eight > 0 && of_eight < of_two / 2, "%g MiB on 2 ranks, %g on 8", of_two, of_eight);
}

LAUNCH_TEST(generate, gives_one_graph_everywhere) {
  const char *how = "generate kron --scale 9 --seed 4 --kinds 3 --json -o";
  const json_t *alone = report_of(run_spate(ALONE, "%s one.h5", how));
  setenv("SPATE_PASS_ARCS", "3000", 1);
  const json_t *spread = report_of(run_spate(launch, "%s many.h5", how));
  cr_assert_eq(integer_at(spread, "vertices"), 512);
  cr_assert_eq(integer_at(spread, "arcs"), integer_at(alone, "arcs"));
  shell_ok("cmp one.h5 many.h5");
}

Test(generate, makes_a_grid) {
  const json_t *report = spate_json(ALONE, "generate grid --scale 6 -o g.h5");
  cr_assert_eq(integer_at(report, "arcs"), 2 * 2 * 8 * 7);
  assert_refused(run_spate(ALONE, "generate ring --scale 6 -o g.h5"), "ring");
}

/* The docs' block of Python that starts so, then a line of ours. */
static const char *run_documented(const char *python, const char *start, const char *check) {
  const char *block = strstr(read_file(source_file("docs/formats.md")), start);
  cr_assert(block, "the docs have no '%s'", start);
  write_file("read.py", text_of("%.*s%s\n", (int)(strstr(block, "```") - block), block, check));
  return shell_ok("%s read.py", python).out;
}

static void check_documented_reader(const char *modules, const char *start) {
  const char *python = python_with(modules);
  write_file("typed", "from to kind\nb a x\nb a y\na c y\n");
  write_file("plain", "5 9\n");
  spate_ok(ON_CPU(3), "import typed -o graph.h5");
  cr_assert_str_eq(run_documented(python, start, "print(A.toarray().tolist())"),
                   "[[0, 3, 0], [0, 0, 2], [0, 0, 0]]\n");
  spate_ok(ALONE, "import plain --undirected -o graph.h5");
  cr_assert_str_eq(run_documented(python, start, "print(A.toarray().tolist())"),
                   "[[0, 1], [1, 0]]\n");
}

Test(other_readers, scipy) {
  check_documented_reader("h5py, scipy", "import h5py, numpy, scipy.sparse\n");
}

Test(other_readers, binsparse) {
  check_documented_reader("binsparse, scipy", "import binsparse");
}

/* The ranks' shares end within blocks, and some datasets have fewer values than there are ranks. */
CPU_TEST(other_readers, checksums) {
  const char *python = python_with("h5py");
  shell_ok("awk 'BEGIN { print \"from to kind weight\"; for (i = 0; i < 40000; i++) "
           "print \"v\" i %% 39999, \"v\" i %% 3, \"k\" i %% 2, i / 10 }' >edges");
  spate_ok(ALONE, "import edges -o alone.h5");
  spate_ok(launch, "import edges -o graph.h5");
  shell_ok("cmp alone.h5 graph.h5");
  const char *check = "def sums(path):\n"
                      "    group = h5py.File(path)['checksums']\n"
                      "    found = dict(group.attrs)\n"
                      "    group.visititems(lambda name, d: found.update({name: list(d)}))\n"
                      "    return found\n"
                      "print(sums('graph.h5') == sums('alone.h5'), len(sums('alone.h5')))";
  cr_assert_str_eq(run_documented(python, "import zlib", check), "True 20\n");
  spate_ok(launch, "import graph.h5 -o again.h5");
}

Test(other_readers, results_with_their_ids) {
  const char *python = python_with("h5py");
  write_file("named", "b é\nc b\n");
  write_file("numbered", "5 9\n");
  write_file("counted", "1 0\n");
  static const char *const CASES[][2] = {{"named --source b", "{'b': 0, 'é': 1, 'c': -1}\n"},
                                         {"numbered --source 9", "{5: -1, 9: 0}\n"},
                                         {"counted --source 1", "{0: 1, 1: 0}\n"}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    spate_ok(ALONE, "bfs %s -o depths.h5", CASES[i][0]);
    cr_assert_str_eq(run_documented(python, "import h5py\n", "print(depth)"), CASES[i][1]);
  }
}
