/* The condensation: the graph that has a vertex for each component. */
#include "kernels/strong/condense.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/strong/strong.h"
#include "src/graph/derived.h"

static spate_status list_own_links(spate_searcher *searcher, struct arc_list *links) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  const struct sharded_graph *sharded = &searcher->sharded;
  const struct numbering *numbering = &sharded->numbering;
  struct router router = router_for(searcher->context, &scratch, sharded->arcs / 2);
  uint64_t most = round_up(min_u64(router.round_keys, sharded->largest_shard_arcs), ARCS_PER_RUN);
  struct list_links_args args = {query_shard(searcher, 0), searcher->query.filter.allow_mask};
  TRY(DEVICE_ARRAY(device, &scratch, args.own_labels, numbering->by_id.count));
  TRY(DEVICE_ARRAY(device, &scratch, args.start_labels, most));
  TRY(DEVICE_ARRAY(device, &scratch, args.links, most));
  TRY(DEVICE_ARRAY(device, &scratch, args.count, 1));
  TRY(spread_look_up(&router, &numbering->by_stored, components_of(searcher)->labels,
                     numbering->stored_of, numbering->by_id.count, args.own_labels));
  for (uint64_t done = 0; done < sharded->largest_shard_arcs; done += most) {
    args.first = min_u64(done, args.shard.arcs);
    uint64_t count = min_u64(most, args.shard.arcs - args.first);
    TRY(spread_look_up(&router, &numbering->by_id, args.own_labels,
                       args.shard.by_destination.ids + args.first, count, args.start_labels));
    device_fill(device, args.count, 0, sizeof *args.count);
    TWIN(device, list_links)(device, &args, divide_up(count, ARCS_PER_RUN));
    TRY(device_read_u64(device, args.count, &count));
    TRY(arc_list_download(device, args.links, count, &searcher->result.pool, links));
    TRY(interrupt_poll());
  }
  return SPATE_OK;
}

spate_status find_links(spate_searcher *searcher) {
  struct components *found = components_of(searcher);
  struct arc_list links = {0};
  if (found->links.arcs)
    return SPATE_OK;
  TRY(list_own_links(searcher, &links));
  TRY(team_agree(searcher->team, arc_list_settle(searcher, &searcher->result.pool, &links)));
  found->links = links;
  return SPATE_OK;
}

static spate_status keep_labels(spate_searcher *searcher, struct pool *pool,
                                struct kept_vertices *kept) {
  SCOPED_POOL(scratch);
  struct share own = team_share(searcher->team, searcher->info.vertices);
  stored_index *labels;
  uint64_t count = 0;
  TRY(HOST_ARRAY(&scratch, labels, own.count));
  TRY(device_download(searcher->device, labels, components_of(searcher)->labels,
                      own.count * sizeof *labels));
  for (uint64_t i = 0; i < own.count; i++)
    if (labels[i] == own.first + i)
      labels[count++] = labels[i];
  return kept_vertices_unite(searcher->team, searcher->graph->edges.vertex_count,
                             VERTEX_RUNS({labels, count}), pool, kept);
}

static spate_status condense(spate_searcher *searcher, spate_graph **graph) {
  SCOPED_POOL(scratch);
  struct derivation derived;
  struct kept_vertices kept;
  TRY(team_agree(searcher->team, components_expect(searcher, "graph of them")));
  TRY(find_links(searcher));
  TRY(derivation_start(&derived, searcher->graph, "the condensation",
                       DERIVED_WITHOUT_KINDS | DERIVED_WITHOUT_WEIGHTS | DERIVED_DIRECTED, graph));
  TRY(arc_list_derive(components_of(searcher)->links, !follows_forwards(searcher), &derived));
  TRY(keep_labels(searcher, &scratch, &kept));
  return derivation_finish(&derived, &kept);
}

spate_status spate_components_graph(spate_searcher *searcher, spate_graph **graph) {
  ENTER_CONTEXT(searcher->context);
  *graph = NULL;
  return graph_finish(searcher->context, condense(searcher, graph), graph);
}
