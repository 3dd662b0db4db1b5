/* spate subgraph, as a user runs it. */
#include "tests/harness/program.h"

#define LINKS                                                                                      \
  "from,to,type,cost\nmill,park,road,4\nmill,park,bus,3\nmill,park,bus,5\npark,zoo,road,0.1\n"     \
  "zoo,mill,bus,\n\"#1\",zoo,road,1\nfar,away,road,2\n"
#define CORE                                                                                       \
  "source\ttarget\tkind\tweight\nmill\tpark\troad\t4\nmill\tpark\tbus\t3\npark\tzoo\troad\t0.1\n"  \
  "zoo\tmill\tbus\t\n"

LAUNCH_TEST(subgraph_command, gives_the_same_table_in_every_way) {
  write_file("links.csv", LINKS);
  write_file("lines.txt", "bfs --source park -o near.h5\n"
                          "subgraph --only near.h5 -o first.tsv\n"
                          "subgraph --only near.h5 -o second.tsv\n"
                          "subgraph --largest strong --validate -o core.h5\n"
                          "subgraph --largest weak --allow road --avoid far.txt -o roads.tsv\n");
  write_file("far.txt", "far\n");
  spate_ok(launch, "run links.csv lines.txt --comment none");
  json_t *report = spate_json(launch, "subgraph core.h5 -o third.tsv");
  cr_assert_eq(integer_at(report, "vertices"), 3);
  cr_assert_eq(integer_at(report, "arcs"), 3);
  assert_file_is("first.tsv", CORE);
  assert_file_is("second.tsv", CORE);
  assert_file_is("third.tsv", CORE);
  assert_file_is("roads.tsv", "source\ttarget\tkind\tweight\nmill\tpark\troad\t4\n"
                              "park\tzoo\troad\t0.1\n\"#1\"\tzoo\troad\t1\n");
}

LAUNCH_TEST(subgraph_command, takes_all_vertices_of_any_answer) {
  write_file("forks.txt", "0 1\n0 2\n1 3\n2 3\n3 4\n4 3\n");
  write_file("indexed.csv", ",vertex,note,depth\n0,0,,0\n1,1,,1\n2,2,,1\n3,3,,2\n4,4,,-1\n");
  write_file("lines.txt", "path --all --source 0 --target 3 -o all.tsv\n"
                          "path --all --source 0 --target 3 -o all.h5\n"
                          "components --strong --sizes sizes.h5\n"
                          "path --pairs all.tsv -o routes.h5\n"
                          "subgraph --only all.tsv -o 0.tsv\n"
                          "subgraph --only all.h5 -o 1.tsv\n"
                          "subgraph --only sizes.h5 -o 2.tsv\n"
                          "subgraph --only routes.h5 -o 3.tsv\n"
                          "subgraph --only indexed.csv -o 4.tsv\n");
  spate_ok(launch, "run forks.txt lines.txt");
  for (int i = 0; i < 5; i++)
    assert_file_is(text_of("%d.tsv", i), "source\ttarget\n0\t1\n0\t2\n1\t3\n2\t3\n");
}

Test(subgraph_command, tables_are_read_back_as_the_same_graph) {
  write_file("links.csv", LINKS);
  spate_ok(ALONE, "subgraph links.csv -o once.tsv");
  spate_ok(ALONE, "subgraph once.tsv -o twice.tsv");
  assert_file_is("twice.tsv", read_file("once.tsv"));
  write_file("ring.txt", "2 1\n1 2\n2 3\n3 3\n");
  spate_ok(ALONE, "subgraph ring.txt --undirected -o ring.tsv");
  assert_file_is("ring.tsv", "source\ttarget\tdirected\n1\t2\t0\n2\t3\t0\n3\t3\t0\n");
  cr_assert_eq(integer_at(spate_json(ALONE, "info ring.tsv"), "arcs"), 5);
}

Test(subgraph_command, says_what_a_table_lacks) {
  write_file("links.csv", LINKS);
  write_file("some.txt", "mill\npark\nfar\n");
  struct outcome outcome = spate_ok(ALONE, "subgraph links.csv --only some.txt -o some.tsv");
  assert_contains(outcome.err, "some.tsv lacks 1 of the 3 vertices");
  assert_contains(outcome.err, "one row for parallel edges");
  spate_ok(ALONE, "subgraph links.csv --only some.txt -o some.h5");
  cr_assert_eq(integer_at(spate_json(ALONE, "info some.h5"), "vertices"), 3);
  write_file("two.csv", "from,to,length,time\n1,2,5,6\n");
  assert_contains(spate_ok(ALONE, "subgraph two.csv --largest weak -o two.h5").err,
                  "two.csv is read without weights");
}

Test(subgraph_command, refuses_misuse) {
  write_file("links.tsv", "1\t2\n");
  write_file("some.tsv", "1\n");
  assert_refused(run_spate(ALONE, "subgraph links.tsv -o links.tsv"), "is an input");
  assert_refused(run_spate(ALONE, "subgraph links.tsv --only some.tsv -o some.tsv"), "is an input");
  assert_refused(run_spate(ALONE, "subgraph links.tsv --only some.tsv --largest weak"), "not both");
  assert_refused(run_spate(ALONE, "subgraph links.tsv --validate"), "--largest");
  assert_refused(run_spate(ALONE, "subgraph links.tsv -o out.csv"), ".h5 or .tsv");
  write_file("lines.txt", "subgraph --largest weak -o links.tsv\n");
  assert_contains(run_spate(ALONE, "run links.tsv lines.txt").err, "is an input");
}

/* Of 50 kinds, with several on most arcs. The later subgraphs come from the resident graph. */
static void check_many_kinds(struct launch launch) {
  shell_ok(
      "awk 'BEGIN { srand(5); print \"source,target,kind,weight\"; for (i = 0; i < 900; i++) "
      "print int(20 * rand()) \",\" int(20 * rand()) \",r\" i %% 50 \",\" i }' >many.csv; "
      "seq 3 11 >some.txt; echo 'subgraph --only some.txt --allow r1*,r4* -o one.tsv' >lines.txt; "
      "echo 'subgraph --only some.txt --allow r1*,r4* -o two.tsv' >>lines.txt");
  const char *plain = "awk -F, 'NR > 1 && $1 > 2 && $1 < 12 && $2 > 2 && $2 < 12 && $3 ~ /^r[14]/ "
                      "&& !seen[$1, $2, $3]++' many.csv | tr , '\\t'";
  for (int fields = 3; fields <= 4; fields++) {
    spate_ok(launch, "run many.csv lines.txt --columns 1,2,3%s", fields == 4 ? ",4" : "");
    const char *expected =
        shell_ok("%s | cut -f1-%d | sort -k1,1n -k2,2n -k3.2,3n -t '\t'", plain, fields).out;
    cr_assert_gt(strlen(expected), 300);
    cr_assert_str_eq(strchr(read_file("one.tsv"), '\n') + 1, expected);
    assert_file_is("two.tsv", read_file("one.tsv"));
  }
}

Test(subgraph_command, cpu_3_keeps_numbered_kinds) {
  check_many_kinds(ON_CPU(3));
}

Test(subgraph_command, gpu_1_keeps_numbered_kinds) {
  check_many_kinds(ON_GPU(1));
}
