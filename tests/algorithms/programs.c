/* Each program alone, on a frontier made by hand. */
#include "src/algorithms/bfs/engine/traversal.h"
#include "tests/algorithms/oracle.h"

DEVICE_SUITE(programs)

enum { ALLOW_MASK = 0x5, GUARD = 0x7f7f7f7f };

/* Vertices are named by id here. A vertex in the frontier is also visited. */
struct rig {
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

static void *download(const struct rig *rig, const void *from, size_t count, size_t size) {
  void *copy = test_array(count + 1, size);
  CHECK_OK(device_download(rig->loaded.searcher->device, copy, from, count * size));
  return copy;
}

static void *upload(struct rig *rig, const void *from, size_t bytes) {
  char *copy;
  CHECK_OK(DEVICE_ARRAY(rig->loaded.searcher->device, &rig->pool, copy, bytes));
  if (from)
    device_copy(rig->loaded.searcher->device, copy, from, bytes);
  else
    device_fill(rig->loaded.searcher->device, copy, GUARD & 0xff, bytes);
  return copy;
}

static struct rig make_rig(spate_context *context, struct plain_graph graph,
                           spate_strategy strategy) {
  struct rig rig = {.graph = graph, .loaded = load_plain(context, &graph, SPATE_DIRECTION_FORWARD)};
  spate_searcher *searcher = rig.loaded.searcher;
  spate_query query = {.size = sizeof query, .allow_mask = ALLOW_MASK, .strategy = strategy};
  CHECK_OK(query_take(searcher, "programs", &query));
  CHECK_OK(traversal_prepare(searcher, 1, &rig.traversal));
  rig.search = rig.traversal->parts->search;
  rig.ids = rig.search.shard.layout.words * 32;
  rig.id_of = download(&rig, searcher->sharded.numbering.id_of, graph.vertices, sizeof(uint32_t));
  return rig;
}

/* Id 0 is the largest hub, and the last id shares its word with padding. */
static void choose_frontier(struct rig *rig, struct dice *dice, uint32_t per_thousand) {
  uint32_t owned = rig->search.shard.layout.owned;
  uint32_t *queue = test_array(rig->ids, sizeof *queue);
  rig->frontier = test_array(rig->ids / 32, sizeof(uint32_t));
  rig->visited = test_array(rig->ids / 32, sizeof(uint32_t));
  rig->frontier_size = 0;
  for (uint32_t id = 0; id < owned; id++) {
    if (roll(dice, 1000) < per_thousand || (per_thousand % 2 && (id == 0 || id + 1 == owned))) {
      bitset_add(rig->frontier, id);
      queue[rig->frontier_size++] = id;
    }
    if (bitset_has(rig->frontier, id) || (id > 1 && roll(dice, 5) == 0))
      bitset_add(rig->visited, id);
  }
  pool_release(&rig->pool);
  rig->level = (struct level){.depth = 7,
                              .frontier = upload(rig, rig->frontier, rig->ids / 8),
                              .visited = upload(rig, rig->visited, rig->ids / 8),
                              .queue = upload(rig, queue, rig->ids * sizeof *queue),
                              .queue_len = rig->frontier_size};
  rig->level.reached = rig->level.frontier;
}

/* Everything that the stages write starts as rubbish. */
static struct header run(struct rig *rig, struct choice choice) {
  spate_searcher *searcher = rig->loaded.searcher;
  struct level *level = &rig->level;
  level->choice = choice;
  level->header = upload(rig, NULL, sizeof *level->header);
  level->claimed = upload(rig, choice.pulls ? NULL : rig->visited, rig->ids / 8);
  level->found_bits = upload(rig, NULL, rig->ids / 8);
  level->found_ids = upload(rig, NULL, rig->ids * sizeof(uint32_t));
  rig->search.visits = upload(rig, NULL, rig->ids * sizeof(struct visit));
  for (uint32_t stages = choice.stages | STAGE_BIT(STAGE_INIT); stages; stages &= stages - 1) {
    enum stage stage = (enum stage)lowest_bit(stages);
    const struct plan *plan;
    CHECK_OK(part_plan(rig->traversal, rig->traversal->parts, program_of(stage), &plan));
    programs_of(searcher->device)->run_stage(searcher->device, plan, stage, &rig->search, level);
  }
  struct header header;
  CHECK_OK(device_download(searcher->device, &header, level->header, sizeof header));
  return header;
}

static void check_finds(struct rig *rig, struct choice choice) {
  struct header header = run(rig, choice);
  struct visit *visits = download(rig, rig->search.visits, rig->ids, sizeof *visits);
  uint32_t *expected = test_array(rig->ids / 32, sizeof *expected);
  uint32_t *witnessed = test_array(rig->ids / 32, sizeof *witnessed);
  for (uint32_t i = 0; i < rig->graph.edges; i++) {
    uint32_t from = rig->id_of[rig->graph.sources[i]];
    uint32_t to = rig->id_of[rig->graph.targets[i]];
    if (!(rig->graph.kinds[i] & ALLOW_MASK) || !bitset_has(rig->frontier, from) ||
        bitset_has(rig->visited, to))
      continue;
    bitset_add(expected, to);
    if (visits[to].parent == from && visits[to].depth == rig->level.depth)
      bitset_add(witnessed, to);
  }
  uint32_t *claimed = download(rig, rig->level.claimed, rig->ids / 32, sizeof *claimed);
  uint32_t *bits = download(rig, rig->level.found_bits, rig->ids / 32, sizeof *bits);
  uint32_t count = 0;
  for (uint32_t word = 0; word < rig->ids / 32; word++) {
    CHECK_EQUAL(witnessed[word], expected[word]);
    CHECK_EQUAL(claimed[word], expected[word] | rig->visited[word]);
    CHECK_EQUAL(bits[word], choice.lists_ids ? GUARD : expected[word]);
    count += count_bits(expected[word]);
  }
  CHECK_EQUAL(header.tally.found, count);
  uint32_t *list = download(rig, rig->level.found_ids, rig->ids, sizeof *list);
  uint32_t listed = choice.lists_ids ? min_u32(count, rig->level.found_capacity) : 0;
  for (uint32_t i = 0; i < listed; i++) {
    CHECK(bitset_has(expected, list[i]));
    expected[list[i] / 32] ^= bit_of(list[i]);
  }
  CHECK_EQUAL(list[listed], GUARD);
}

static void free_rig(struct rig *rig) {
  pool_release(&rig->pool);
  unload(rig->loaded);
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
  struct rig rig = make_rig(context, graph_with_giant_hubs(&dice, 20011), SPATE_STRATEGY_QUEUE);
  const uint32_t hub_capacities[] = {rig.search.hub_capacity, 1};
  for (size_t density = 0; density < COUNT_OF(DENSITIES); density++) {
    choose_frontier(&rig, &dice, DENSITIES[density]);
    for (size_t i = 0; i < 2 * COUNT_OF(pushes); i++) {
      rig.search.hub_capacity = hub_capacities[i % 2];
      rig.level.found_capacity = i % 2 ? 10 : rig.ids - 1;
      check_finds(&rig, (struct choice){.stages = pushes[i / 2] | counted});
      check_finds(&rig, (struct choice){.stages = pushes[i / 2], .lists_ids = true});
    }
  }
  free_rig(&rig);
}

RANK_TEST(programs, pulls_over_rows_find_every_parent) {
  struct dice dice = {2};
  struct rig rig = make_rig(context, graph_with_giant_hubs(&dice, 20011), SPATE_STRATEGY_DENSE);
  const uint32_t hub_capacities[] = {rig.search.hub_capacity, 1};
  const uint32_t pull = STAGE_BIT(STAGE_PULL);
  for (size_t i = 0; i < 2 * COUNT_OF(DENSITIES); i++) {
    choose_frontier(&rig, &dice, DENSITIES[i / 2]);
    rig.search.hub_capacity = hub_capacities[i % 2];
    check_finds(&rig, (struct choice){.stages = pull, .pulls = true});
    check_finds(&rig, (struct choice){.stages = pull | STAGE_BIT(STAGE_PULL_HUBS), .pulls = true});
    check_finds(&rig, (struct choice){.stages = pull | STAGE_BIT(STAGE_SPLIT_LOW) |
                                                STAGE_BIT(STAGE_PUSH_HUBS),
                                      .hub_limit = 96,
                                      .pulls = true});
  }
  free_rig(&rig);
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
  struct rig rig = make_rig(context, graph, SPATE_STRATEGY_DENSE);
  const bit_id *firsts = download(&rig, rig.search.shard.firsts, rig.ids, sizeof *firsts);
  const bit_id *heads = download(&rig, rig.search.shard.heads, rig.ids, sizeof(struct row_head));
  for (uint32_t hub = 0; hub < HUBS; hub++) {
    bit_id lowest[5];
    for (uint32_t k = 0; k < 5; k++) {
      lowest[k] = NO_VERTEX;
      for (uint32_t from = 0; from < VERTICES; from++)
        if (graph.kinds[hub * VERTICES + from] == 1 && (k == 0 || rig.id_of[from] > lowest[k - 1]))
          lowest[k] = min_u32(lowest[k], rig.id_of[from]);
    }
    CHECK_EQUAL(firsts[rig.id_of[hub]], lowest[0]);
    for (uint32_t k = 0; k < 4; k++)
      CHECK_EQUAL(heads[4 * rig.id_of[hub] + k],
                  lowest[k < 2 && lowest[4] != NO_VERTEX ? 1 - k : k]);
  }
  free_rig(&rig);
}

RANK_TEST(programs, matrix_and_table_obey_the_mask) {
  struct dice dice = {3};
  struct plain_graph graph = plain_graph(333, 30000);
  add_random_edges(&graph, &dice, graph.capacity);
  add_kinds(&graph, &dice);
  struct rig rig = make_rig(context, graph, SPATE_STRATEGY_FOUR_RUSSIANS);
  CHECK(rig.search.shard.matrix && rig.search.shard.table);
  for (size_t density = 0; density < COUNT_OF(DENSITIES); density++) {
    choose_frontier(&rig, &dice, DENSITIES[density]);
    check_finds(&rig, (struct choice){.stages = STAGE_BIT(STAGE_PULL_MATRIX), .pulls = true});
    check_finds(&rig, (struct choice){.stages = STAGE_BIT(STAGE_FOUR_RUSSIANS), .pulls = true});
  }
  free_rig(&rig);
}

static void check_queue(struct rig *rig, uint32_t stages, uint32_t capacity) {
  rig->search.queue_capacity = capacity;
  rig->level.queue = upload(rig, NULL, rig->ids * sizeof(uint32_t));
  CHECK_EQUAL(run(rig, (struct choice){.stages = stages}).queue_len, rig->frontier_size);
  uint32_t *queue = download(rig, rig->level.queue, rig->ids, sizeof *queue);
  uint32_t *left = download(rig, rig->level.frontier, rig->ids / 32, sizeof *left);
  uint32_t kept = min_u32(capacity, rig->frontier_size);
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
  struct rig rig = make_rig(context, graph, SPATE_STRATEGY_QUEUE);
  for (size_t density = 0; density < COUNT_OF(DENSITIES); density++) {
    choose_frontier(&rig, &dice, DENSITIES[density]);
    for (size_t i = 0; i < 2 * COUNT_OF(builders); i++)
      check_queue(&rig, builders[i / 2], i % 2 ? 50 : graph.vertices);
  }

  /* The rubbish has 28 bits in each word, and 3 among the last word's 3 vertices. */
  struct header header = run(&rig, (struct choice){.stages = STAGE_BIT(STAGE_POPCOUNT)});
  CHECK_EQUAL(header.tally.found, graph.vertices / 32 * 28 + 3);
  CHECK_EQUAL(header.queue_len | header.high_len, 0);
  header = run(&rig, (struct choice){.stages = STAGE_BIT(STAGE_CLEAR) | STAGE_BIT(STAGE_POPCOUNT)});
  CHECK_EQUAL(header.tally.found, 0);
  free_rig(&rig);
}
