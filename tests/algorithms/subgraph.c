/* Derived graphs and edge tables, against a plain list of the edges. */
#include "partition/graph/edge_reader.h"
#include "src/graph/derived.h"
#include "tests/algorithms/checks.h"

ROUTED_SUITE(subgraph)

struct plain_row {
  int64_t key[3]; /* source, target and kind */
  double weight;
};

static int compare_rows(const void *a, const void *b) {
  const struct plain_row *left = a;
  const struct plain_row *right = b;
  for (int i = 0; i < 3; i++)
    if (left->key[i] != right->key[i])
      return left->key[i] < right->key[i] ? -1 : 1;
  return (left->weight > right->weight) - (left->weight < right->weight);
}

/* The text of the edge table of the allowed edges between the kept vertices. */
static const char *plain_table(const struct plain_graph *graph, const bool *kept, uint32_t mask) {
  struct plain_row *rows = test_array(4 * (size_t)graph->edges, sizeof *rows);
  size_t count = 0;
  for (uint32_t i = 0; i < graph->edges; i++) {
    int64_t ends[] = {graph->sources[i], graph->targets[i]};
    bool turns = graph->undirected && ends[0] > ends[1];
    for (int kind = 0; kind < 4 && kept[ends[0]] && kept[ends[1]]; kind++)
      if (((graph->kinds ? graph->kinds[i] : 1) & mask) >> kind & 1)
        rows[count++] = (struct plain_row){{ends[turns], ends[!turns], kind},
                                           graph->weights ? graph->weights[i] : 0};
  }
  qsort(rows, count, sizeof *rows, compare_rows);
  char *text = test_array(count + 1, 64);
  char *end =
      text + sprintf(text, "source\ttarget%s%s%s\n", graph->kinds ? "\tkind" : "",
                     graph->weights ? "\tweight" : "", graph->undirected ? "\tdirected" : "");
  for (size_t i = 0; i < count; i++) {
    if (i > 0 && memcmp(rows[i].key, rows[i - 1].key, sizeof rows->key) == 0)
      continue;
    end += sprintf(end, "%" PRId64 "\t%" PRId64, rows[i].key[0], rows[i].key[1]);
    if (graph->kinds)
      end += sprintf(end, "\tkind%" PRId64, rows[i].key[2]);
    if (graph->weights)
      end += sprintf(end, "\t%g", rows[i].weight);
    end += sprintf(end, graph->undirected ? "\t0\n" : "\n");
  }
  return text;
}

static void check_table(spate_graph *graph, const char *expected) {
  CHECK_OK(spate_graph_write(graph, "edges.tsv"));
  CHECK_TEXT(read_file("edges.tsv"), expected);
}

/* Few of its vertices have an edge if there are many. */
static struct plain_graph random_graph(struct dice *dice, uint32_t vertices) {
  struct plain_graph graph = uniform_graph(dice, 40, roll(dice, 300));
  graph.vertices = vertices;
  shuffle_vertices(&graph, dice);
  add_kinds(&graph, dice);
  graph.kinds = roll(dice, 2) ? graph.kinds : NULL;
  graph.weights = roll(dice, 2) ? graph.weights : NULL;
  graph.undirected = roll(dice, 2);
  graph.direction = (spate_direction)roll(dice, 3);
  return graph;
}

RANK_TEST(subgraph, a_derived_graph_has_the_entries_that_were_kept) {
  for (uint32_t seed = 0; seed < by_cost(context, 12, 4, 2); seed++) {
    SCOPED_POOL(pool);
    struct dice dice = {mix_u64(100 * (uint64_t)context->team.size + seed)};
    struct plain_graph graph = random_graph(&dice, seed % 2 ? 50 : 700000);
    SCOPED_LOADED loaded = load_plain(context, &graph);
    SCOPED_GRAPH made = NULL;
    struct derivation derived;
    struct edge_reader reader;
    CHECK_OK(derivation_start(&derived, loaded.graph, "a copy", DERIVED_AS_PARENT, &made));
    CHECK_OK(edge_reader_open(&reader, &pool, context, &loaded.graph->edges, READ_WEIGHTS));
    for (uint64_t round = 0; round < reader.rounds; round++) {
      struct edge_batch batch;
      CHECK_OK(edge_reader_read(&reader, round, &batch));
      CHECK_OK(derivation_keep(&derived, &batch));
    }
    CHECK_OK(derivation_finish(&derived, NULL));
    bool *kept = memset(test_array(graph.vertices, 1), true, graph.vertices);
    check_table(made, plain_table(&graph, kept, UINT32_MAX));
  }
}
