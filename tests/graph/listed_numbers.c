/* Tables of values and of trips. */
#include "tests/graph/dump.h"

CPU_SUITE(listed_numbers)

/* In both, the stored indices are 0, 1 and 2. */
#define NAMED "from,to\nann,bob\nbob,cy\n"
#define NUMBERED "10 20\n20 30\n"

/* `expected` has the rows, as in "0=1.5" or "0>2=4"; or "!" and a part of the message. */
static void check_rows(const char *text, spate_status status, const spate_vertex *const ends[2],
                       const double *numbers, uint64_t count, const char *expected) {
  const char *got = status == SPATE_OK ? "" : text_of("!%s", spate_error_message());
  for (uint64_t i = 0; i < count; i++)
    got = text_of("%s%s%" PRId64 "%s%s", got, i ? " " : "", ends[0][i],
                  ends[1] ? text_of(">%" PRId64, ends[1][i]) : "",
                  numbers ? text_of("=%g", numbers[i]) : "");
  CHECK_THAT(*expected == '!' ? *got == '!' && strstr(got, expected + 1) : !strcmp(got, expected),
             "\"%s\" gave \"%s\", not \"%s\"", text, got, expected);
}

static void check_values(spate_graph *graph, const char *text, const char *expected) {
  spate_values values;
  write_shared_file("values.txt", text);
  spate_status status = spate_graph_read_values(graph, "values.txt", &values);
  check_rows(text, status, (const spate_vertex *[]){values.vertices, NULL}, values.values,
             values.count, expected);
}

static void check_trips(spate_graph *graph, const char *text, const char *volume,
                        const char *expected) {
  const spate_vertex *ends[2];
  const double *volumes;
  uint64_t count;
  write_shared_file("trips.txt", text);
  spate_status status =
      spate_graph_read_trips(graph, "trips.txt", volume, &ends[0], &ends[1], &volumes, &count);
  check_rows(text, status, ends, volumes, count, expected);
}

RANK_TEST(listed_numbers, values_are_read_as_people_save_them) {
  static const char *const named[] = {
      "cy 1.5\nann -2",
      "place,schools\ncy,1.5\nann,-2\n",
      "Schools of the county\n\nplace;schools\r\ncy;1,5\r\n;\r\n\"ann\" ; -2\r\n",
      "# counted in May\nzone\t2021\ncy\t1.5\n# none, for\tbob\nann\t-2e0\n",
      "Jobs,Node\n1.5,cy\n-2,ann\n",
      "cy;1.500\nann;-2.0\n",
      ",0\ncy,1.5\nann,-2\n",
      ",id,town,population\n0,cy,Ely,1.5\n1,ann,Rye,-2\n",
  };
  static const char *const numbered[] = {"30 1.5\n10 -2\n",
                                         "taz,beds\n30,1.5\n10,-2\n",
                                         "name,zone,jobs\nEly,30,1.5\nRye,10,-2\n",
                                         "node_id,zone_id,jobs\n30,10,1.5\n10,20,-2\n",
                                         "tract,2021\n30,1.5\n10,-2\n",
                                         "name,node_id,x,jobs\nEly,30,7,1.5\nRye,10,8,-2\n"};
  SCOPED_GRAPH names = graph_of_text(context, "names.csv", NAMED);
  SCOPED_GRAPH numbers = graph_of_text(context, "numbers.txt", NUMBERED);
  for (size_t i = 0; i < COUNT_OF(named); i++)
    check_values(names, named[i], "2=1.5 0=-2");
  for (size_t i = 0; i < COUNT_OF(numbered); i++)
    check_values(numbers, numbered[i], "2=1.5 0=-2");
  check_values(names, "id,jobs\n", "");
  CHECK_OK(spate_context_pick_columns(context, "values.txt", "id,jobs"));
  check_values(names, "people,jobs,id\n7,3,bob\n", "1=3");
  CHECK_OK(spate_context_pick_columns(context, "values.txt", NULL));
}

RANK_TEST(listed_numbers, bad_values_are_refused) {
  static const char *const cases[][2] = {
      {"ann,1\nbob,\n", "!values.txt, line 2: the value is missing"},
      {"ann,NA\nbob,1\n", "!line 1: the value is missing"},
      {"ann,many\nbob,1\ncy,2\n", "!line 1: the value 'many' is not a number"},
      {"Our jobs\n\nann,many\nbob,1\ncy,2\n", "!line 3: the value 'many' is not a number"},
      {"ann,1\nbob,inf\n", "!line 2: the value 'inf' is not finite"},
      {"ann,1e999\n", "!'1e999' is not finite"},
      {"ann\t1,500\n", "!may mark thousands"},
      {"ann;0,5\nbob;1.500\n", "!line 2: the value '1.500' has a point that may mark thousands"},
      {"place,shops\nann,#REF!\nbob,1\ncy,2\nbob,3\n",
       "!line 2: the value '#REF!' is not a number"},
      {"zed,5\nann,1\n", "!line 1: names.csv has no vertex 'zed'"},
      {"ann\nbob\n", "!line 1: the row is too short"},
      {"id,jobs,people\nann,1,2\n", "!values.txt=1,2 or --columns-of values.txt=1,3"},
      {"id,zone,jobs\nann,bob,2\n", "!values.txt=1,3 or --columns-of values.txt=2,3"},
      {"jobs,TAZ,id\n2,ann,bob\n", "!values.txt=3,1 or --columns-of values.txt=2,1"},
      {"<NUMBER OF ZONES> 2\n", "!is a file of TNTP"},
      {"ann,1,2\n", "!--columns-of values.txt=VERTICES,VALUE"},
  };
  SCOPED_GRAPH graph = graph_of_text(context, "names.csv", NAMED);
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    check_values(graph, cases[i][0], cases[i][1]);
  spate_values values;
  CHECK_OK(import_file(context, "names.csv", "names.h5"));
  CHECK_REFUSED(spate_graph_read_values(graph, "names.h5", &values), "only from a text table");
}

RANK_TEST(listed_numbers, values_keep_their_rows_over_many_batches) {
  SCOPED_GRAPH graph = graph_of_text(context, "numbers.txt", NUMBERED);
  run_once(context, "seq 0 69999 | awk '{ print 10 + $1 % 3 * 10, $1 }' >long.txt");
  spate_values values;
  CHECK_OK(spate_graph_read_values(graph, "long.txt", &values));
  uint64_t right = 0;
  for (uint64_t i = 0; i < values.count; i++)
    right += values.vertices[i] == (spate_vertex)(i % 3) && values.values[i] == (double)i;
  CHECK_EQUAL(right, 70000);
}

RANK_TEST(listed_numbers, trips_have_the_volumes_that_were_asked_for) {
  static const char *const cases[][3] = {
      {"ann cy 4\nbob ann 0.5\n", "3", "0>2=4 1>0=0.5"},
      {"4 ann cy\n0.5 bob ann\n", "1", "0>2=4 1>0=0.5"},
      {"who;whom;AM Peak\nann;cy;4\nbob;ann;0,5\n", "am_peak", "0>2=4 1>0=0.5"},
      {"Trips\n\ncars,to,vans,from\n4,cy,1,ann\n", "vans", "0>2=1"},
      {"from,to,2024\nann,cy,4\n", "3", "0>2=4"},
      {"ann,cy,4\nbob,ann,-1\n", "3", "!trips.txt, line 2: the volume '-1' is negative"},
      {"ann,cy,some\nbob,bob,1\nbob,bob,1\n", "3", "!line 1: the volume 'some' is not a number"},
      {"from,to,trips\nann,cy,\n", "trips", "!line 2: the volume is missing"},
      {"from,to,trips\nann,cy,4\n", "cars", "!there is no column named 'cars'"},
      {"from,to,trips\nann,cy,4\n", "to", "!column 2 holds the targets"},
      {"ann,cy\n", "3", "!there is no column 3"},
      {"ann,cy\n", NULL, "0>2"},
      {"trip,from,to,mode\n1,ann,cy,bus\n", NULL, "0>2"},
      {"ann,cy,4\n", NULL, "!give --volume 3"},
      {"cars,from,to\n4,ann,cy\n", NULL, "!give --volume 1"},
  };
  SCOPED_GRAPH graph = graph_of_text(context, "names.csv", NAMED);
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    check_trips(graph, cases[i][0], cases[i][1], cases[i][2]);
}

#define METADATA "<NUMBER OF ZONES> 3\n<TOTAL OD FLOW> 4.5\n<END OF METADATA>\n"

RANK_TEST(listed_numbers, tntps_trips_bring_their_volumes) {
  static const char *const cases[][3] = {
      {METADATA
       "\n~ May: all;\nOrigin \t10 \r\n 10 : 0.0;\t30:4 ;\r\nOrigin 30\n\nOrigin 20\n10 : 0.5",
       NULL, "0>0=0 0>2=4 1>0=0.5"},
      {METADATA "Origin 10\n20 : 4.5;\n", "3", "!no columns for --volume"},
      {METADATA "Origin 10\n20 : 1;\n40 : 1;\n", NULL, "!line 6: numbers.txt has no vertex '40'"},
      {METADATA "Origin 10\n20 : -1;\n", NULL, "!line 5: the volume '-1' is negative"},
      {METADATA "Origin 10\n20 : 1 30 : 2;\n", NULL, "!line 5: '20 : 1 30 : 2' does not fit TNTP"},
      {METADATA "20 : 1;\n", NULL, "!line 4: '20 : 1' does not fit TNTP"},
      {METADATA "Origin 10\n20;\n", NULL, "!line 5: '20' does not fit TNTP"},
  };
  SCOPED_GRAPH graph = graph_of_text(context, "numbers.txt", NUMBERED);
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    check_trips(graph, cases[i][0], cases[i][1], cases[i][2]);
}

RANK_TEST(listed_numbers, a_table_of_pairs_lists_either_end) {
  static const char *const cases[][3] = {
      {"source\ttarget\tdistance\nbob\tcy\t1\nbob\tann\tinf\nann\tcy\t2\n", "1 0", "2 0"},
      {"Trips\n\nDestination;Origin\ncy;bob\n", "1", "2"},
      {"sep=,\nid,from,to\nann,bob,cy\n", "1", "2"},
      {"node,from,to\nann,1990,1995\nann,1997,1999\n", "0 0", "0 0"},
      {"source,target,from,to\nann,bob,cy,cy\n", "!sources; give", "!targets; give"},
      {"id,i,j\nann,1,2\n", "0", "0"},
      {"target\ncy\ncy\n", "2 2", "2 2"},
      {"id,zone\nann,bob\n", "!leave open", "!leave open"},
      {METADATA "Origin bob\ncy : 4; ann : 0.5;\n", "1", "2 0"},
  };
  SCOPED_GRAPH graph = graph_of_text(context, "names.csv", NAMED);
  for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
    const spate_vertex *listed[2] = {NULL};
    uint64_t count;
    write_shared_file("list", cases[i / 2][0]);
    spate_status status = (i % 2 ? spate_graph_read_targets
                                 : spate_graph_read_sources)(graph, "list", listed, &count);
    check_rows(cases[i / 2][0], status, listed, NULL, count, cases[i / 2][1 + i % 2]);
  }
}
