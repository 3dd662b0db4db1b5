/* Sweeps and degrees of a graph file, whose rows reach a GPU as offsets. */
#include "partition/graph/census.h"
#include "tests/graph/dump.h"

/* So few rows would not go by NCCL. */
CPU_SUITE(edge_reader)
SUITE_FORM(edge_reader, gpu_1, ON_GPU(1))
SUITE_FORM(edge_reader, gpu_shared_2, ON_GPU(2))

enum { VERTICES = 6000, HUB = 2500, MOST_EDGES = 20000 };

/* Stretches of short rows, of single arcs and of rows that are nearly all empty, around a hub. */
static uint64_t degree_of(uint64_t vertex) {
  uint64_t bits = random_u64(1, vertex);
  const uint64_t degrees[] = {bits % 100 == 0, bits % 7, 1};
  return vertex == HUB ? 1500 : degrees[vertex / 450 % 3];
}

static void check_sweep(spate_context *context, const struct edge_source *source,
                        const spate_edge_arrays *all) {
  SCOPED_POOL(scratch);
  struct edge_reader reader;
  struct share own = team_share(&context->team, all->edge_count);
  uint64_t entry = own.first;
  CHECK_OK(edge_reader_open(&reader, &scratch, context, source, 0));
  for (uint64_t round = 0; round < reader.rounds; round++) {
    struct edge_batch batch;
    CHECK_OK(edge_reader_read(&reader, round, &batch));
    const uint32_t *sources = host_copy_of(context, batch.sources, batch.count * sizeof *sources);
    const uint32_t *targets = host_copy_of(context, batch.targets, batch.count * sizeof *targets);
    for (uint64_t i = 0; i < batch.count; i++, entry++)
      CHECK(sources[i] == all->sources[entry] && targets[i] == all->targets[entry]);
  }
  CHECK_EQUAL(entry, own.first + own.count);
}

RANK_TEST(edge_reader, rows_give_every_entry_its_source_and_every_vertex_its_degree) {
  spate_vertex *from = test_array(MOST_EDGES, sizeof *from);
  spate_vertex *to = test_array(MOST_EDGES, sizeof *to);
  uint64_t edges = 0;
  for (uint64_t vertex = 0; vertex < VERTICES; vertex++)
    for (uint64_t i = 0; i < degree_of(vertex); i++, edges++) {
      from[edges] = (spate_vertex)vertex;
      to[edges] = (spate_vertex)(vertex % 1000 + 3 * i);
    }
  const spate_edge_arrays all = {sizeof all, VERTICES, edges, from, to};
  spate_edge_arrays own = all;
  own.edge_count = context->team.rank == 0 ? edges : 0;
  SCOPED_GRAPH made = NULL;
  CHECK_OK(spate_graph_from_arrays(context, &own, &made));
  CHECK_OK(spate_graph_save(made, "rows.h5"));
  SCOPED_GRAPH graph = open_graph(context, "rows.h5", NO_OPTIONS);
  CHECK(graph->edges.rows);
  hooks.staged_edges = 1;
  for (uint64_t bytes = 1 << 14; bytes <= 1 << 22; bytes <<= 4) {
    SCOPED_POOL(scratch);
    struct census census;
    context->team.round_bytes = bytes;
    check_sweep(context, &graph->edges, &all);
    CHECK_OK(census_take(context, &graph->edges, ROW_IS_SOURCE, false, &scratch, &census));
    const uint64_t *degrees =
        host_copy_of(context, census.row_degrees, census.slabs.count * sizeof *degrees);
    for (uint64_t i = 0; i < census.slabs.count; i++)
      CHECK_EQUAL(degrees[i], degree_of(census.slabs.first + i));
  }
}
