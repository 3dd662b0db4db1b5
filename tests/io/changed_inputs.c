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
    "touch -r in other && cp -p other in && mv in moved",
    "touch -r in other && cp -p other in && chmod 604 in",
    "mv in moved && cp other moved",
};

static const char *const OTHER_CHANGES[] = {
    "cp other new && mv new in", "rm in", "mv in moved", "chmod 604 in", "ln -f in second",
};

/* These leave no trace but a time, so only a file whose contents are all checked gets past them. */
static const char *const UNDONE_CHANGES[] = {"mv in z && mv z in", "ln in z && rm z"};

static spate_graph *open_and_then(spate_context *context, const char *command) {
  run_once(context, "rm -f in && cp first in");
  spate_graph *graph = open_graph(context, "in", NO_OPTIONS);
  run_once(context, command);
  return graph;
}

RANK_TEST(changed_inputs, an_open_graph) {
  write_shared_file("first.txt", "0 1 1\n1 2 1\n");
  write_shared_file("other.txt", "0 2 5\n1 0 5\n");
  CHECK_OK(import_file(context, "first.txt", "first"));
  CHECK_OK(import_file(context, "other.txt", "other"));
  for (size_t i = 0; i < COUNT_OF(WRITES); i++) {
    spate_graph *graph = open_and_then(context, WRITES[i]);
    CHECK_REFUSED(spate_graph_save(graph, "out.h5"), "in changed while");
    if (i == 0)
      check_opens_as(context, "in", NO_OPTIONS, "!close the graph that has it open");
    spate_graph_free(graph);
    if (i == 0)
      check_opens_as(context, "in", NO_OPTIONS, "0 1 2 | 0>2=5 1>0=5");
  }
  for (size_t i = 0; i < COUNT_OF(OTHER_CHANGES); i++) {
    SCOPED_GRAPH graph = open_and_then(context, OTHER_CHANGES[i]);
    CHECK_TEXT(dump_graph(graph), "0 1 2 | 0>1=1 1>2=1");
  }
}

static void check_farthest(spate_graph *graph, double weight) {
  SCOPED_SEARCHER searcher = NULL;
  const spate_sssp_result *result;
  spate_query query = {sizeof query, .sources = (spate_vertex[]){0}, .source_count = 1};
  CHECK_OK(spate_searcher_create(graph, NULL, &searcher));
  CHECK_OK(spate_sssp(searcher, &query, NULL, &result));
  CHECK(result->max_distance == weight);
}

RANK_TEST(changed_inputs, a_large_graph_file) {
  run_once(context, "seq 200000 | awk '{ print 0, $1, $1 }' >star.txt");
  CHECK_OK(import_file(context, "star.txt", "first"));
  for (size_t i = 0; i < COUNT_OF(UNDONE_CHANGES); i++) {
    SCOPED_GRAPH graph = open_and_then(context, UNDONE_CHANGES[i]);
    check_farthest(graph, 200000);
  }
  /* One byte of the weights, which have been verified before. */
  SCOPED_GRAPH graph = open_and_then(context, "touch -r in time");
  check_farthest(graph, 200000);
  run_once(context, "printf x | dd of=in bs=1 seek=2900000 conv=notrunc status=none && "
                    "touch -r time in && mv in moved");
  CHECK_REFUSED(spate_graph_save(graph, "out.h5"), "do not match their checksum");
}

/* All text, genomes, blacklists and side tables come through a stream. */
static spate_status read_around(const char *command, char *last) {
  enum { BYTES = 1 << 20 };
  SCOPED_POOL(pool);
  struct input_stream *stream;
  char *text = test_array(BYTES + 1, 1);
  size_t count;
  shell_ok("rm -f in; yes a | head -c %d >in; tr a b <in >other", BYTES);
  TRY(input_stream_open(&pool, "in", &stream));
  shell_ok("%s", command);
  TRY(input_stream_read(stream, text, BYTES + 1, &count));
  *last = text[BYTES - 2];
  return SPATE_OK;
}

Test(changed_inputs, a_stream) {
  char last = 0;
  for (size_t i = 0; i < COUNT_OF(WRITES); i++)
    CHECK_REFUSED(read_around(WRITES[i], &last), "in changed while");
  for (size_t i = 0; i < COUNT_OF(OTHER_CHANGES); i++) {
    CHECK_OK(read_around(OTHER_CHANGES[i], &last));
    CHECK_EQUAL(last, 'a');
  }
}

Test(changed_inputs, a_small_file_may_be_moved_there_and_back) {
  for (size_t i = 0; i < COUNT_OF(UNDONE_CHANGES); i++) {
    SCOPED_POOL(pool);
    struct input_stream *stream;
    write_file("in", "1 2\n");
    CHECK_OK(input_stream_open(&pool, "in", &stream));
    shell_ok("%s", UNDONE_CHANGES[i]);
    CHECK_OK(input_file_check(input_stream_file(stream)));
  }
}

/* The list of vertices is read between the head and the body, so its writer can strike there. */
Test(changed_inputs, text_that_ranks_share) {
  static const char *const CASES[][2] = {{"cp other in", "in changed while"},
                                         {"mv other in", "in was moved or replaced"}};
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    write_file("in", "1 2\n2 3\n3 4\n");
    write_file("other", "5 6\n6 7\n7 8\n");
    shell_ok("rm -f pipe && mkfifo pipe");
    assert_refused(
        run_shell("{ %s; echo 1; } >pipe & %sspate info in --vertices pipe --backend cpu",
                  CASES[i][0], launcher_of(ON_CPU(3))),
        CASES[i][1]);
  }
}
