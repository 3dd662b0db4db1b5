/* Each program alone, on a frontier made by hand. */
#include "src/algorithms/bfs/engine/traversal.h"
#include "tests/algorithms/oracle.h"

DEVICE_SUITE(programs)

enum { ALLOW_MASK = 0x5, GUARD = 0x7f7f7f7f };

/* Vertices are named by id here. A vertex in the frontier is also visited. */
struct setup {
  struct pool pool;
  struct plain_graph graph;
  struct loaded loaded;
  struct traversal *traversal;
  struct search search;
  struct level level;
  uint32_t ids;
  uint32_t *id_of;
  uint32_t *frontier;
  uint32_t *visited;
  uint32_t frontier_size;
};

static void *download(const struct setup *setup, const void *from, size_t count, size_t size) {
  return host_copy_of(setup->loaded.searcher->context, from, count * size);
}

static void *upload(struct setup *setup, const void *from, size_t bytes) {
  char *copy;
  CHECK_OK(DEVICE_ARRAY(setup->loaded.searcher->device, &setup->pool, copy, bytes));
  if (from)
    device_copy(setup->loaded.searcher->device, copy, from, bytes);
  else
    device_fill(setup->loaded.searcher->device, copy, GUARD & 0xff, bytes);
  return copy;
}

static struct setup make_setup(spate_context *context, struct plain_graph graph,
                               spate_strategy strategy) {
  struct setup setup = {.graph = graph, .loaded = load_plain(context, &graph)};
  spate_searcher *searcher = setup.loaded.searcher;
  spate_query query = {.size = sizeof query, .allow_mask = ALLOW_MASK, .strategy = strategy};
  CHECK_OK(query_take(searcher, "programs", &query));
  CHECK_OK(traversal_prepare(searcher, 1, &setup.traversal));
  setup.search = setup.traversal->parts->search;
  setup.ids = setup.search.shard.layout.words * 32;
  setup.id_of =
      download(&setup, searcher->sharded.numbering.id_of, graph.vertices, sizeof(uint32_t));
  return setup;
}

/* Id 0 is the largest hub, and the last id shares its word with padding. */
static void choose_frontier(struct setup *setup, struct dice *dice, uint32_t per_thousand) {
  uint32_t owned = setup->search.shard.layout.owned;
  uint32_t *queue = test_array(setup->ids, sizeof *queue);
  setup->frontier = test_array(setup->ids / 32, sizeof(uint32_t));
  setup->visited = test_array(setup->ids / 32, sizeof(uint32_t));
  setup->frontier_size = 0;
  for (uint32_t id = 0; id < owned; id++) {
    if (roll(dice, 1000) < per_thousand || (per_thousand % 2 && (id == 0 || id + 1 == owned))) {
      bitset_add(setup->frontier, id);
      queue[setup->frontier_size++] = id;
    }
    if (bitset_has(setup->frontier, id) || (id > 1 && roll(dice, 5) == 0))
      bitset_add(setup->visited, id);
  }
  pool_release(&setup->pool);
  setup->level = (struct level){.depth = 7,
                                .frontier = upload(setup, setup->frontier, setup->ids / 8),
                                .visited = upload(setup, setup->visited, setup->ids / 8),
                                .queue = upload(setup, queue, setup->ids * sizeof *queue),
                                .queue_len = setup->frontier_size};
  setup->level.reached = setup->level.frontier;
}

/* Everything that the stages write starts as rubbish. */
static struct header run(struct setup *setup, struct choice choice) {
  spate_searcher *searcher = setup->loaded.searcher;
  struct level *level = &setup->level;
  level->choice = choice;
  level->header = upload(setup, NULL, sizeof *level->header);
  level->claimed = upload(setup, choice.pulls ? NULL : setup->visited, setup->ids / 8);
  level->found_bits = upload(setup, NULL, setup->ids / 8);
  level->found_ids = upload(setup, NULL, setup->ids * sizeof(uint32_t));
  setup->search.visits = upload(setup, NULL, setup->ids * sizeof(struct visit));
  for (uint32_t stages = choice.stages | STAGE_BIT(STAGE_INIT); stages; stages &= stages - 1) {
    enum stage stage = (enum stage)lowest_bit(stages);
    const struct plan *plan;
    CHECK_OK(part_plan(setup->traversal, setup->traversal->parts, program_of(stage), &plan));
    programs_of(searcher->device)->run_stage(searcher->device, plan, stage, &setup->search, level);
  }
  struct header header;
  CHECK_OK(device_download(searcher->device, &header, level->header, sizeof header));
  return header;
}

static void check_finds(struct setup *setup, struct choice choice) {
  struct header header = run(setup, choice);
  struct visit *visits = download(setup, setup->search.visits, setup->ids, sizeof *visits);
  uint32_t *expected = test_array(setup->ids / 32, sizeof *expected);
  uint32_t *witnessed = test_array(setup->ids / 32, sizeof *witnessed);
  for (uint32_t i = 0; i < setup->graph.edges; i++) {
    uint32_t from = setup->id_of[setup->graph.sources[i]];
    uint32_t to = setup->id_of[setup->graph.targets[i]];
    if (!(setup->graph.kinds[i] & ALLOW_MASK) || !bitset_has(setup->frontier, from) ||
        bitset_has(setup->visited, to))
      continue;
    bitset_add(expected, to);
    if (visits[to].parent == from && visits[to].depth == setup->level.depth)
      bitset_add(witnessed, to);
  }
  uint32_t *claimed = download(setup, setup->level.claimed, setup->ids / 32, sizeof *claimed);
  uint32_t *bits = download(setup, setup->level.found_bits, setup->ids / 32, sizeof *bits);
  uint32_t count = 0;
  for (uint32_t word = 0; word < setup->ids / 32; word++) {
    CHECK_EQUAL(witnessed[word], expected[word]);
    CHECK_EQUAL(claimed[word], expected[word] | setup->visited[word]);
    CHECK_EQUAL(bits[word], choice.lists_ids ? GUARD : expected[word]);
    count += count_bits(expected[word]);
  }
  CHECK_EQUAL(header.tally.found, count);
  uint32_t *list = download(setup, setup->level.found_ids, setup->ids, sizeof *list);
  uint32_t listed = choice.lists_ids ? min_u32(count, setup->level.found_capacity) : 0;
  for (uint32_t i = 0; i < listed; i++) {
    CHECK(bitset_has(expected, list[i]));
    expected[list[i] / 32] ^= bit_of(list[i]);
  }
  CHECK_EQUAL(list[listed], GUARD);
}

static void free_setup(struct setup *setup) {
  pool_release(&setup->pool);
  unload(&setup->loaded);
}

/* Vertex 5 points at all; most vertices point at vertex 9, by a kind that only the last few allow.
 */
static struct plain_graph graph_with_giant_hubs(struct dice *dice, uint32_t vertices) {
  struct plain_graph graph = plain_graph(vertices, 5 * vertices);
  for (uint32_t vertex = 0; vertex < vertices; vertex++) {
    add_edge(&graph, 5, vertex);
    add_edge(&graph, vertex, vertex % 10 ? 9 : vertex);
  }
  add_random_edges(&graph, dice, 3 * vertices);
  add_kinds(&graph, dice);
  for (uint32_t vertex = 0; vertex < vertices; vertex++)
    graph.kinds[2 * vertex + 1] = vertex % 1000 == 1 ? 1 : 2;
  return graph;
}

static const uint32_t DENSITIES[] = {0, 1, 20, 301, 1000}; /* per thousand; odd takes both ends */

RANK_TEST(programs, pushes_lose_no_edge) {
  const uint32_t hubs = STAGE_BIT(STAGE_PUSH_HUBS);
  const uint32_t counted = STAGE_BIT(STAGE_CLEAR) | STAGE_BIT(STAGE_POPCOUNT);
  const uint32_t pushes[] = {STAGE_BIT(STAGE_FORWARD), STAGE_BIT(STAGE_STRIDED),
                             STAGE_BIT(STAGE_SPLIT_LOW) | hubs, STAGE_BIT(STAGE_PUSH_BITS) | hubs};
  struct dice dice = {1};
  struct setup setup =
      make_setup(context, graph_with_giant_hubs(&dice, 20011), SPATE_STRATEGY_QUEUE);
  const uint32_t hub_capacities[] = {setup.search.hub_capacity, 1};
  for (size_t density = 0; density < COUNT_OF(DENSITIES); density++) {
    choose_frontier(&setup, &dice, DENSITIES[density]);
    for (size_t i = 0; i < 2 * COUNT_OF(pushes); i++) {
      setup.search.hub_capacity = hub_capacities[i % 2];
      setup.level.found_capacity = i % 2 ? 10 : setup.ids - 1;
      check_finds(&setup, (struct choice){.stages = pushes[i / 2] | counted});
      check_finds(&setup, (struct choice){.stages = pushes[i / 2], .lists_ids = true});
    }
  }
  free_setup(&setup);
}

RANK_TEST(programs, pulls_over_rows_find_every_parent) {
  struct dice dice = {2};
  struct setup setup =
      make_setup(context, graph_with_giant_hubs(&dice, 20011), SPATE_STRATEGY_DENSE);
  const uint32_t hub_capacities[] = {setup.search.hub_capacity, 1};
  const uint32_t pull = STAGE_BIT(STAGE_PULL);
  for (size_t i = 0; i < 2 * COUNT_OF(DENSITIES); i++) {
    choose_frontier(&setup, &dice, DENSITIES[i / 2]);
    setup.search.hub_capacity = hub_capacities[i % 2];
    check_finds(&setup, (struct choice){.stages = pull, .pulls = true});
    check_finds(&setup,
                (struct choice){.stages = pull | STAGE_BIT(STAGE_PULL_HUBS), .pulls = true});
    check_finds(&setup, (struct choice){.stages = pull | STAGE_BIT(STAGE_SPLIT_LOW) |
                                                  STAGE_BIT(STAGE_PUSH_HUBS),
                                        .hub_limit = 96,
                                        .pulls = true});
  }
  free_setup(&setup);
}

/* Hub h allows h arcs, scattered over a row of many runs. */
RANK_TEST(programs, heads_hold_the_first_allowed_ids_of_long_rows) {
  enum { VERTICES = 3000, HUBS = 12 };
  struct dice dice = {5};
  struct plain_graph graph = plain_graph(VERTICES, HUBS * VERTICES);
  for (uint32_t i = 0; i < graph.capacity; i++)
    add_edge(&graph, i % VERTICES, i / VERTICES);
  add_kinds(&graph, &dice);
  for (uint32_t i = 0; i < graph.edges; i++)
    graph.kinds[i] = 2;
  for (uint32_t hub = 0; hub < HUBS; hub++)
    for (uint32_t k = 0; k < hub; k++)
      graph.kinds[hub * VERTICES + roll(&dice, k % 3 ? VERTICES : 300)] = 1;
  struct setup setup = make_setup(context, graph, SPATE_STRATEGY_DENSE);
  const bit_id *firsts = download(&setup, setup.search.shard.firsts, setup.ids, sizeof *firsts);
  const bit_id *heads =
      download(&setup, setup.search.shard.heads, setup.ids, sizeof(struct row_head));
  for (uint32_t hub = 0; hub < HUBS; hub++) {
    bit_id lowest[5];
    for (uint32_t k = 0; k < 5; k++) {
      lowest[k] = NO_VERTEX;
      for (uint32_t from = 0; from < VERTICES; from++)
        if (graph.kinds[hub * VERTICES + from] == 1 &&
            (k == 0 || setup.id_of[from] > lowest[k - 1]))
          lowest[k] = min_u32(lowest[k], setup.id_of[from]);
    }
    CHECK_EQUAL(firsts[setup.id_of[hub]], lowest[0]);
    for (uint32_t k = 0; k < 4; k++)
      CHECK_EQUAL(heads[4 * setup.id_of[hub] + k],
                  lowest[k < 2 && lowest[4] != NO_VERTEX ? 1 - k : k]);
  }
  free_setup(&setup);
}

RANK_TEST(programs, matrix_and_table_obey_the_mask) {
  struct dice dice = {3};
  struct plain_graph graph = uniform_graph(&dice, 333, 30000);
  add_kinds(&graph, &dice);
  struct setup setup = make_setup(context, graph, SPATE_STRATEGY_FOUR_RUSSIANS);
  CHECK(setup.search.shard.matrix && setup.search.shard.table);
  for (size_t density = 0; density < COUNT_OF(DENSITIES); density++) {
    choose_frontier(&setup, &dice, DENSITIES[density]);
    check_finds(&setup, (struct choice){.stages = STAGE_BIT(STAGE_PULL_MATRIX), .pulls = true});
    check_finds(&setup, (struct choice){.stages = STAGE_BIT(STAGE_FOUR_RUSSIANS), .pulls = true});
  }
  free_setup(&setup);
}

static void check_queue(struct setup *setup, uint32_t stages, uint32_t capacity) {
  setup->search.queue_capacity = capacity;
  setup->level.queue = upload(setup, NULL, setup->ids * sizeof(uint32_t));
  CHECK_EQUAL(run(setup, (struct choice){.stages = stages}).queue_len, setup->frontier_size);
  uint32_t *queue = download(setup, setup->level.queue, setup->ids, sizeof *queue);
  uint32_t *left = download(setup, setup->level.frontier, setup->ids / 32, sizeof *left);
  uint32_t kept = min_u32(capacity, setup->frontier_size);
  for (uint32_t i = 0, lowest = 0; i < kept; i++) {
    CHECK(bitset_has(left, queue[i]));
    while (!bitset_has(left, lowest))
      lowest++;
    CHECK(stages == STAGE_BIT(STAGE_TO_QUEUE) || queue[i] == lowest);
    left[queue[i] / 32] ^= bit_of(queue[i]);
  }
  CHECK_EQUAL(queue[kept], GUARD);
}

RANK_TEST(programs, queues_hold_the_frontier_and_count_what_overflows) {
  const uint32_t counts = STAGE_BIT(STAGE_WORD_COUNTS);
  const uint32_t builders[] = {STAGE_BIT(STAGE_TO_QUEUE), counts | STAGE_BIT(STAGE_PREFIX_QUEUE),
                               counts | STAGE_BIT(STAGE_BLOCK_OFFSETS) |
                                   STAGE_BIT(STAGE_OFFSETS_QUEUE)};
  struct dice dice = {4};
  struct plain_graph graph = plain_graph(100003, 100003);
  for (uint32_t vertex = 0; vertex < graph.vertices; vertex++)
    add_edge(&graph, vertex, vertex);
  struct setup setup = make_setup(context, graph, SPATE_STRATEGY_QUEUE);
  for (size_t density = 0; density < COUNT_OF(DENSITIES); density++) {
    choose_frontier(&setup, &dice, DENSITIES[density]);
    for (size_t i = 0; i < 2 * COUNT_OF(builders); i++)
      check_queue(&setup, builders[i / 2], i % 2 ? 50 : graph.vertices);
  }

  /* The rubbish has 28 bits in each word, and 3 among the last word's 3 vertices. */
  struct header header = run(&setup, (struct choice){.stages = STAGE_BIT(STAGE_POPCOUNT)});
  CHECK_EQUAL(header.tally.found, graph.vertices / 32 * 28 + 3);
  CHECK_EQUAL(header.queue_len | header.high_len, 0);
  header =
      run(&setup, (struct choice){.stages = STAGE_BIT(STAGE_CLEAR) | STAGE_BIT(STAGE_POPCOUNT)});
  CHECK_EQUAL(header.tally.found, 0);
  free_setup(&setup);
}
