/* path --pairs and bench pairs, as a user runs them. */
#include "tests/harness/program.h"

static void write_roads(void) {
  write_file("roads.csv",
             "from,to,kind,weight\n"
             "n1,n2,road,1\nn2,n3,road,2.5\nn3,n4,road,1\nn1,n4,ferry,9\nn5,n1,road,0\n");
}

LAUNCH_TEST(trips, give_a_row_each_in_the_files_order) {
  write_roads();
  write_file("trips.txt", "n2 n1\nn5 n4\nn1 n4\nn5 n5\nn5 n2\n");
  json_t *report =
      spate_json(launch, "path roads.csv --pairs trips.txt --weighted --validate -o routes.tsv");
  cr_assert(integer_at(report, "pairs") == 5 && integer_at(report, "connected") == 4);
  cr_assert_eq(integer_at(report, "graph_shards"), 1);
  cr_assert_str_eq(text_at(report, "weight"), "weight");
  assert_file_is(
      "routes.tsv",
      "source\ttarget\tlength\tdistance\nn2\tn1\t-1\tinf\nn5\tn4\t4\t4.5\nn1\tn4\t3\t4.5\n"
      "n5\tn5\t0\t0\nn5\tn2\t2\t1\n");
}

Test(trips, options_reach_the_query) {
  static const char *const cases[][2] = {{"", "1\t1"},
                                         {"--allow road", "3\t3"},
                                         {"--allow road --max-depth 2", "-1\tinf"},
                                         {"--reverse", "-1\tinf"},
                                         {"--weighted --avoid n3.txt", "1\t9"},
                                         {"--weighted --stop-at n3.txt --precision single", "1\t9"},
                                         {"--weighted --max-distance 4", "-1\tinf"},
                                         {"--weighted --reverse --undirected", "3\t4.5"}};
  write_roads();
  write_file("trip.txt", "n1 n4\n");
  write_file("n3.txt", "n3\n");
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    cr_assert_str_eq(spate_ok(ALONE, "path roads.csv --pairs trip.txt -o - %s", cases[i][0]).out,
                     text_of("source\ttarget\tlength\tdistance\nn1\tn4\t%s\n", cases[i][1]), "%s",
                     cases[i][0]);
  assert_refused(run_spate(ALONE, "path roads.csv --pairs trip.txt --source n1"), "does not apply");
  assert_refused(run_spate(ALONE, "path roads.csv --source n1"), "--target is missing");
  assert_refused(run_spate(ALONE, "path roads.csv --pairs trip.txt -o trip.txt"), "is an input");
}

Test(trips, are_read_as_people_save_them) {
  static const char *const alike[] = {
      "n2,n1\nn1,n3",
      "\xef\xbb\xbf\"Source\";\"Target\"\r\n\r\nn2;n1\r\n;\r\nn1 ; n3\r\n",
      "Trips from north to south\n# of May\norigin destination\nn2 n1\nn1 n3\n",
      "dest,orig\nn1,n2\nn3,n1\n",
      "who,whom\nn2,n1\nn1,n3\n",
      ",o_zone_id,d_zone_id,volume\n0,n2,n1,5\n1,n1,n3,7\n",
      "trip\tto\tfrom\n1\tn1\tn2\ntrip\tto\tfrom\n2\tn3\tn1\n",
  };
  static const char *const refused[][2] = {
      {"n2,n1\nn1,n9\n", "line 2: roads.csv has no vertex 'n9'"},
      {"n9,n1\nn1,n3\n", "line 1: roads.csv has no vertex 'n9'"},
      {"n2,n1\nn1\n", "line 2: the row is too short"},
      {"n2,n1,n3\n", "--columns-of trips=SOURCE,TARGET"},
      {"source,target\n", "lists no pair"}};
  write_roads();
  for (size_t i = 0; i < COUNT_OF(alike); i++) {
    write_file("trips", alike[i]);
    cr_assert_str_eq(spate_ok(ALONE, "path roads.csv --pairs - -o - <trips").out,
                     "source\ttarget\tlength\tdistance\nn2\tn1\t-1\tinf\nn1\tn3\t2\t2\n", "%s",
                     alike[i]);
  }
  write_file("trips", "5,n3,n1\n");
  assert_contains(
      spate_ok(ON_CPU(2), "path roads.csv --pairs trips --columns-of trips=3,2 -o -").out,
      "n1\tn3\t2");
  assert_refused(run_spate(ON_CPU(2), "path roads.csv --pairs trips --columns-of trip=3,2"),
                 "no such file");
  for (size_t i = 0; i < COUNT_OF(refused); i++) {
    write_file("trips", refused[i][0]);
    assert_refused(run_spate(ON_CPU(i ? 1 : 2), "path roads.csv --pairs trips"), refused[i][1]);
  }
}

LAUNCH_TEST(trips, give_their_steps_and_loads) {
  write_roads();
  write_file("trips.csv", "from,to,cars\nn1,n4,10\nn4,n1,7\nn2,n2,1\nn2,n3,0.5\n");
  json_t *report = spate_json(launch, "path roads.csv --pairs trips.csv --weighted --validate "
                                      "--steps steps.tsv --loads loads.tsv --volume cars -o r.tsv");
  cr_assert(real_at(report, "trips") == 18.5 && real_at(report, "connected_trips") == 11.5);
  assert_file_is("steps.tsv", "pair\tstep\tvertex\n0\t0\tn1\n0\t1\tn2\n0\t2\tn3\n0\t3\tn4\n"
                              "2\t0\tn2\n3\t0\tn2\n3\t1\tn3\n");
  assert_file_is("loads.tsv", "source\ttarget\tload\nn1\tn2\t10\nn1\tn4\t0\nn2\tn3\t10.5\n"
                              "n3\tn4\t10\nn5\tn1\t0\n");
  assert_contains(read_file("r.tsv"), "length\tdistance\nn1\tn4\t3\t4.5\n");
}

Test(trips, never_count_once_in_silence) {
  static const char *const refused[][2] = {
      {"--pairs trips.csv --loads l.tsv", "give --volume 3"},
      {"--pairs trips.csv --volume cars", "--volume needs --loads"},
      {"--source n1 --target n4 --steps s.tsv", "--steps needs --pairs"}};
  write_roads();
  write_file("trips.csv", "from,to,cars\nn1,n4,10\n");
  for (size_t i = 0; i < COUNT_OF(refused); i++)
    assert_refused(run_spate(ALONE, "path roads.csv %s", refused[i][0]), refused[i][1]);
  struct outcome run = spate_ok(ALONE, "path roads.csv --pairs trips.csv --loads - --volume none");
  assert_contains(run.out, "load\nn1\tn2\t0\nn1\tn4\t1\n");
  assert_contains(run.err, "one trip for each pair");
}

Test(trips, of_tntp_need_no_volume) {
  write_roads();
  write_file("trips.tntp",
             "<NUMBER OF ZONES> 4\n<TOTAL OD FLOW> 12\nOrigin n1\nn2 : 0; n4 : 10;\n");
  struct outcome run = spate_ok(ALONE, "path roads.csv --pairs trips.tntp --loads -");
  assert_contains(run.out, "load\nn1\tn2\t0\nn1\tn4\t10\n");
  assert_contains(run.err, "10 of 10 trips have a path, with the file's volumes");
  assert_contains(run.err, "has 10 trips, but its <TOTAL OD FLOW> is 12");
}

Test(trips, on_romes_roads_match_scipy) {
  const char *roads = test_data("data/graphs/rome99.gr");
  const char *python = python_with("numpy, scipy");
  shell_ok("for i in $(seq 60); do echo $((i %% 20 * 157 + 1)) $((i * 55)); done >trips");
  spate_ok(ON_CPU(2), "path %s --pairs trips --weighted -o weights.tsv", roads);
  spate_ok(ON_CPU(2), "path %s --pairs trips --graph-shards 2 -o hops.tsv", roads);
  write_file(
      "check.py",
      "import sys, numpy\n"
      "from scipy.sparse import csgraph, dok_matrix\n"
      "arcs = [[int(x) for x in line.split()[1:]] for line in open(sys.argv[1]) if line[0] == "
      "'a']\n"
      "graph = dok_matrix((3354, 3354))\n"
      "for u, v, w in sorted(arcs, reverse=True):\n"
      "    graph[u, v] = w\n"
      "for name in 'weights', 'hops':\n"
      "    rows = numpy.loadtxt(name + '.tsv', skiprows=1)\n"
      "    sources, targets = rows[:, :2].astype(int).T\n"
      "    found = csgraph.dijkstra(graph.tocsr(), indices=sources, unweighted=name == 'hops')\n"
      "    assert (found[range(60), targets] == rows[:, 3]).all(), name\n");
  shell_ok("%s check.py %s", python, roads);
}

Test(trips, benchmark_validates_its_routes) {
  json_t *report = spate_json(ON_CPU(2), "bench pairs grid:8 --roots 5");
  cr_assert(flag_at(report, "validated") && integer_at(report, "connected") == 5);
  cr_assert_gt(real_at(report, "median_ms"), 0);
  report = spate_json(ALONE, "bench pairs kron:8 --hops --roots 9 --runs 1");
  cr_assert(flag_at(report, "validated") && integer_at(report, "pairs") == 9);
}
