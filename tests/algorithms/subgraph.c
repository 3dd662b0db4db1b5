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

/* The lowest label among those of the largest components. */
static spate_vertex largest_label(const struct plain_graph *graph, const spate_vertex *labels) {
  uint32_t *sizes = test_array(graph->vertices, sizeof *sizes);
  spate_vertex best = 0;
  for (uint32_t v = 0; v < graph->vertices; v++)
    if (labels[v] >= 0)
      sizes[labels[v]]++;
  for (uint32_t v = 0; v < graph->vertices; v++)
    best = sizes[v] > sizes[best] ? v : best;
  return best;
}

static void check_subgraph(const struct loaded *loaded, const struct plain_graph *graph,
                           const spate_query *query, const spate_subgraph_options *options) {
  bool *kept = memset(test_array(graph->vertices, 1), !options->only, graph->vertices);
  for (uint64_t i = 0; i < options->only_count; i++)
    kept[options->only[i]] = true;
  if (options->largest) {
    const spate_vertex *labels =
        (options->largest == SPATE_LARGEST_WEAK ? plain_components : plain_strong)(graph, query);
    spate_vertex best = largest_label(graph, labels);
    for (uint32_t v = 0; v < graph->vertices; v++)
      kept[v] = labels[v] == best;
  }
  for (uint64_t i = 0; i < query->avoid_count; i++)
    kept[query->avoid[i]] = false;
  uint64_t count = 0;
  for (uint32_t v = 0; v < graph->vertices; v++)
    count += kept[v];
  SCOPED_GRAPH made = NULL;
  CHECK_OK(spate_subgraph(loaded->graph, query, options, &made));
  CHECK_EQUAL(spate_graph_get_info(made)->vertices, count);
  struct plain_graph seen = *graph;
  seen.undirected |= options->undirected;
  check_table(made, plain_table(&seen, kept, query->allow_mask ? query->allow_mask : UINT32_MAX));
}

/* Lists of a few vertices probe the longer rows, and the others are probed by them. */
RANK_TEST(subgraph, matches_the_oracle) {
  for (uint32_t seed = 0; seed < by_cost(context, 60, 8, 3); seed++) {
    struct dice dice = {mix_u64(100 * (uint64_t)context->team.size + seed)};
    struct plain_graph graph = random_graph(&dice, seed % 3 ? 45 : 30000);
    SCOPED_LOADED loaded = load_plain(context, &graph);
    for (int turn = 0; turn < 5; turn++) {
      spate_vertex listed[40];
      for (size_t i = 0; i < COUNT_OF(listed); i++)
        listed[i] = graph.edges && i % 8 ? graph.sources[roll(&dice, graph.edges)]
                                         : roll(&dice, graph.vertices);
      spate_query query = {sizeof query, .avoid = listed + 2, .avoid_count = roll(&dice, 3),
                           .allow_mask = graph.kinds ? roll(&dice, 16) : 0};
      spate_subgraph_options options = {sizeof options, .searcher = loaded.searcher};
      if (turn < 3) {
        options.only = listed;
        options.only_count = roll(&dice, roll(&dice, 2) ? 12 : COUNT_OF(listed));
        options.undirected = roll(&dice, 4) == 0;
      } else if (turn == 3) {
        bool has_directions = graph.direction != SPATE_DIRECTION_UNDIRECTED;
        options.largest = has_directions && seed % 2 ? SPATE_LARGEST_STRONG : SPATE_LARGEST_WEAK;
      } else {
        options.searcher = NULL;
      }
      check_subgraph(&loaded, &graph, &query, &options);
    }
  }
}

static uint64_t reads;
static spate_status (*plain_read)(void *state, uint64_t first, const struct edge_batch *batch);

static spate_status counted_read(void *state, uint64_t first, const struct edge_batch *batch) {
  reads++;
  return plain_read(state, first, batch);
}

RANK_TEST(subgraph, a_small_one_of_a_resident_graph_leaves_the_input_alone) {
  for (int weighted = 0; weighted < 2; weighted++) {
    struct plain_graph graph = weighted ? weighted_line(5000, 0.1) : line_graph(5000);
    SCOPED_LOADED loaded = load_plain(context, &graph);
    spate_subgraph_options options = {sizeof options, (spate_vertex[]){7, 9, 8, 4000}, 4,
                                      loaded.searcher};
    plain_read = loaded.graph->edges.read;
    loaded.graph->edges.read = counted_read;
    for (int turn = 0; turn < 3; turn++) {
      reads = 0;
      check_subgraph(&loaded, &graph, &(spate_query)SPATE_QUERY_INIT, &options);
      CHECK_EQUAL(reads > 0, weighted && turn < 2);
    }
  }
}

RANK_TEST(subgraph, refuses_what_it_cannot_do) {
  struct plain_graph graph = line_graph(9);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_graph *made;
  spate_vertex vertex = is_last_rank(context) ? 9 : 1;
  spate_subgraph_options options = {sizeof options, &vertex, 1};
  CHECK_REFUSED(spate_subgraph(loaded.graph, NULL, &options, &made), "9");
  vertex = context->team.rank;
  if (context->team.size > 1)
    CHECK_REFUSED(spate_subgraph(loaded.graph, NULL, &options, &made), "not all given the same");
  CHECK_REFUSED(spate_subgraph(loaded.graph, &QUERY_FROM(1), NULL, &made), "takes only kinds");
  options = (spate_subgraph_options){sizeof options, .largest = SPATE_LARGEST_WEAK};
  CHECK_REFUSED(spate_subgraph(loaded.graph, NULL, &options, &made), "needs a searcher");
  CHECK(!made);
}

RANK_TEST(subgraph, a_failure_on_one_rank_ends_all_and_spoils_nothing) {
  struct plain_graph graph = weighted_line(9, 0.1);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_subgraph_options options = {sizeof options, (spate_vertex[]){1, 2, 3}, 3, loaded.searcher};
  for (int turn = 0; turn < 2; turn++) {
    SCOPED_GRAPH made = NULL;
    spate_status status = SPATE_ERROR_MEMORY;
    for (int visit = 1; status != SPATE_OK; visit += (int)by_cost(context, 1, 3, 11)) {
      CHECK_EQUAL(status, SPATE_ERROR_MEMORY);
      fail_allocation(context, visit);
      status = spate_subgraph(loaded.graph, NULL, &options, &made);
    }
    fail_allocation(context, 0);
    check_table(made, "source\ttarget\tweight\n1\t2\t0.1\n2\t3\t0.1\n");
  }
}
