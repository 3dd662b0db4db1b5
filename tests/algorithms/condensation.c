#include "tests/algorithms/condensation.h"

#include <stdlib.h>

#include "src/searcher/searcher.h"
#include "tests/algorithms/checks.h"

/* Pairs of labels as the input has them: ascending, and each once. */
static uint64_t *plain_links(const struct plain_graph *graph, const spate_query *query,
                             const spate_vertex *labels, uint32_t *count) {
  uint64_t *links = test_array(graph->edges + 1, sizeof *links);
  uint32_t all = 0;
  for (uint32_t i = 0; i < graph->edges; i++) {
    spate_vertex from = labels[graph->sources[i]];
    spate_vertex to = labels[graph->targets[i]];
    if (from != to && from >= 0 && to >= 0 && edge_is_allowed(graph, i, query))
      links[all++] = (uint64_t)from << 32 | (uint64_t)to;
  }
  qsort(links, all, sizeof *links, compare_u64);
  *count = 0;
  for (uint32_t i = 0; i < all; i++)
    if (i == 0 || links[i] != links[i - 1])
      links[(*count)++] = links[i];
  return links;
}

/* Chains grow along the links until none does. */
static spate_vertex *plain_order(const struct plain_graph *graph, const spate_vertex *labels,
                                 const uint64_t *links, uint32_t link_count) {
  uint64_t *chains = test_array(graph->vertices, sizeof *chains);
  spate_vertex *orders = test_array(graph->vertices, sizeof *orders);
  uint32_t turn = graph->direction == SPATE_DIRECTION_REVERSE ? 32 : 0;
  for (bool grew = true; grew;) {
    grew = false;
    for (uint32_t i = 0; i < link_count; i++) {
      uint64_t offered = chains[(uint32_t)(links[i] >> (32 - turn))] + 1;
      uint64_t *chain = &chains[(uint32_t)(links[i] >> turn)];
      grew |= *chain < offered;
      *chain = max_u64(*chain, offered);
    }
  }
  uint32_t count = 0;
  for (uint32_t vertex = 0; vertex < graph->vertices; vertex++)
    if (labels[vertex] == vertex)
      chains[count++] = chains[vertex] << 32 | vertex;
  qsort(chains, count, sizeof *chains, compare_u64);
  for (uint32_t place = 0; place < count; place++)
    orders[(uint32_t)chains[place]] = place;
  for (uint32_t vertex = 0; vertex < graph->vertices; vertex++)
    orders[vertex] = labels[vertex] < 0 ? -1 : orders[labels[vertex]];
  return orders;
}

void check_condensation(spate_searcher *searcher, const struct plain_graph *graph,
                        const spate_query *query, const spate_vertex *labels) {
  uint32_t count;
  const uint64_t *links = plain_links(graph, query, labels, &count);
  CHECK_OK(spate_components_add_order(searcher));
  check_vertex_column(searcher, "order", plain_order(graph, labels, links, count));
  check_vertex_column(searcher, "component", labels);

  SCOPED_GRAPH condensation = NULL;
  CHECK_OK(spate_components_graph(searcher, &condensation));
  struct listed_edges listed = list_derived(condensation);
  uint32_t place = 0;
  for (uint32_t vertex = 0; vertex < graph->vertices; vertex++)
    if (labels[vertex] == vertex)
      CHECK(place < listed.vertices && listed.ids[place++] == vertex);
  CHECK_EQUAL(listed.vertices, place);
  CHECK_EQUAL(listed.count, count);
  for (uint32_t i = 0; i < count; i++)
    CHECK_EQUAL((uint64_t)listed.rows[i].source << 32 | listed.rows[i].target, links[i]);
}

void check_sizes(spate_searcher *searcher, const spate_vertex *labels) {
  uint64_t vertices = searcher->info.vertices;
  uint64_t *keys = test_array(vertices, sizeof *keys);
  uint64_t count = 0;
  for (uint64_t vertex = 0; vertex < vertices; vertex++)
    if (labels[vertex] >= 0)
      keys[labels[vertex]]++;
  for (uint64_t vertex = 0; vertex < vertices; vertex++)
    if (keys[vertex])
      keys[count++] = (vertices - keys[vertex]) << 32 | vertex;
  qsort(keys, count, sizeof *keys, compare_u64);
  CHECK_OK(spate_components_add_sizes(searcher));
  CHECK_OK(spate_searcher_choose_table(searcher, "sizes"));
  CHECK_EQUAL(spate_searcher_get_column(searcher, 0)->rows, count);
  const double *components = read_column(searcher, "component");
  const double *sizes = read_column(searcher, "size");
  for (uint64_t i = 0; i < count; i++) {
    CHECK_EQUAL(components[i], (uint32_t)keys[i]);
    CHECK_EQUAL(sizes[i], vertices - (keys[i] >> 32));
  }
  CHECK_OK(spate_searcher_choose_table(searcher, NULL));
}

struct listed_edges list_derived(spate_graph *graph) {
  SCOPED_POOL(pool);
  struct team *team = &graph->context->team;
  struct listed_edges listed = {graph->edges.vertex_count};
  struct edge_rows own;
  struct id_list ids;
  uint64_t before;
  uint32_t *vertices = test_array(listed.vertices + 1, sizeof *vertices);
  for (uint32_t i = 0; i < listed.vertices; i++)
    vertices[i] = i;
  CHECK_OK(vertex_ids_fetch(&graph->ids, vertices, listed.vertices, &pool, &ids));
  listed.ids = test_array(listed.vertices + 1, sizeof *listed.ids);
  memcpy(listed.ids, ids.numbers, listed.vertices * sizeof *listed.ids);
  CHECK_OK(edge_rows_list(graph, &pool, &own));
  CHECK_OK(team_prefix(team, own.count, &before, &listed.count));
  listed.rows = test_array(listed.count + 1, sizeof *listed.rows);
  for (uint64_t i = 0; i < own.count; i++) {
    struct edge_row *row = &listed.rows[before + i];
    *row =
        (struct edge_row){own.sources[i], own.targets[i], own.kinds ? own.kinds[i] : DEFAULT_KIND,
                          own.weights ? own.weights[i] : 0};
    row->source = (stored_index)listed.ids[row->source];
    row->target = (stored_index)listed.ids[row->target];
  }
  CHECK_OK(team_reduce(team, listed.rows, listed.count * sizeof *listed.rows / 4, MPI_UINT32_T,
                       MPI_BOR));
  return listed;
}
