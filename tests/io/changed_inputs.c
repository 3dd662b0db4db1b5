/* An input that is written while it is open is refused, and one that loses its name is not. */
#include "io/input_stream.h"
#include "tests/graph/dump.h"

CPU_SUITE(changed_inputs)

/* The files `in` and `other` are of one size. */
static const char *const WRITES[] = {
    "cp other in",
    ": >in",
    "echo >>in",
    "touch -r in time && cat other >in && touch -r time in",
    "mv in moved && cp other moved",
};

static const char *const OTHER_DEEDS[] = {
    "cp other new && mv new in", "rm in", "mv in moved", "chmod 604 in", "ln -f in second",
};

static void save_as(spate_context *context, const char *edges, const char *path) {
  spate_graph *graph;
  write_shared_file("edges.txt", edges);
  CHECK_OK(spate_graph_open(context, "edges.txt", NULL, &graph));
  CHECK_OK(spate_graph_save(graph, path));
  spate_graph_free(graph);
}

static spate_graph *open_and_then(spate_context *context, const char *command) {
  spate_graph *graph;
  run_once(context, "rm -f in && cp first in");
  CHECK_OK(spate_graph_open(context, "in", NULL, &graph));
  run_once(context, command);
  return graph;
}

RANK_TEST(changed_inputs, an_open_graph) {
  save_as(context, "0 1 1\n1 2 1\n", "first");
  save_as(context, "0 2 5\n1 0 5\n", "other");
  for (size_t i = 0; i < COUNT_OF(WRITES); i++) {
    spate_graph *graph = open_and_then(context, WRITES[i]);
    CHECK_FAILS(spate_graph_save(graph, "out.h5"), SPATE_ERROR_INPUT, "in changed while");
    if (i == 0)
      check_opens_as(context, "in", (spate_import_options){0}, "!close the graph that has it open");
    spate_graph_free(graph);
    if (i == 0)
      check_opens_as(context, "in", (spate_import_options){0}, "0 1 2 | 0>2=5 1>0=5");
  }
  for (size_t i = 0; i < COUNT_OF(OTHER_DEEDS); i++) {
    spate_graph *graph = open_and_then(context, OTHER_DEEDS[i]);
    CHECK(strcmp(dump_graph(graph), "0 1 2 | 0>1=1 1>2=1") == 0);
    spate_graph_free(graph);
  }
}

/* All text, genomes, blacklists and side tables come through a stream. */
static spate_status read_around(const char *command, char *last) {
  enum { BYTES = 1 << 20 };
  SCOPED_POOL(pool);
  struct input_stream *stream;
  char *text = test_array(BYTES + 1, 1);
  size_t count;
  assert_done(run_shell("rm -f in; yes a | head -c %d >in; tr a b <in >other", BYTES));
  TRY(input_stream_open(&pool, "in", &stream));
  assert_done(run_shell("%s", command));
  TRY(input_stream_read(stream, text, BYTES + 1, &count));
  *last = text[BYTES - 2];
  return SPATE_OK;
}

Test(changed_inputs, a_stream) {
  char last = 0;
  for (size_t i = 0; i < COUNT_OF(WRITES); i++)
    CHECK_FAILS(read_around(WRITES[i], &last), SPATE_ERROR_INPUT, "in changed while");
  for (size_t i = 0; i < COUNT_OF(OTHER_DEEDS); i++) {
    CHECK_OK(read_around(OTHER_DEEDS[i], &last));
    CHECK_EQUAL(last, 'a');
  }
}

/* The list of vertices is read between the head and the body, so its writer can strike there. */
Test(changed_inputs, text_that_ranks_share) {
  static const char *const CASES[][2] = {{"cp other in", "in changed while"},
                                         {"mv other in", "in was moved or replaced"}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    write_file("in", "1 2\n2 3\n3 4\n");
    write_file("other", "5 6\n6 7\n7 8\n");
    assert_done(run_shell("rm -f pipe && mkfifo pipe"));
    assert_refused(
        run_shell("{ %s; echo 1; } >pipe & %sspate info in --vertices pipe --backend cpu",
                  CASES[i][0], launcher_of(ON_CPU(3))),
        CASES[i][1]);
  }
}
