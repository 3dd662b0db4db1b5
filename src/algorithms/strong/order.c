/* A topological order of the components: by the longest chain of components that leads to each,
 * and then by label. Neither depends on the ranks. */
#include "base/clock.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/acyclic/pass.h"
#include "src/algorithms/components/ranking.h"
#include "src/algorithms/strong/strong.h"

struct chain {
  stored_index label;
  uint32_t links;
};

static void lengthen(void *end, const void *start) {
  struct chain *chain = end;
  chain->links = max_u32(chain->links, ((const struct chain *)start)->links + 1);
}

/* Turns a host copy of the slab's labels into orders, where a vertex is its own label. */
static spate_status order_labels(spate_searcher *searcher, uint32_t *slab) {
  static const struct chain unlinked;
  static const struct pass_rule rule = {&unlinked, sizeof unlinked, lengthen};
  SCOPED_POOL(scratch);
  const struct components *found = components_of(searcher);
  struct share own = team_share(searcher->team, searcher->info.vertices);
  const struct chain *chains;
  uint64_t chain_count;
  uint64_t *items;
  uint64_t count = 0;
  TRY(pass_along_arcs(searcher, found->links, &rule, &scratch, (void *)&chains, &chain_count));
  TRY(HOST_ARRAY(&scratch, items, min_u64(own.count, found->totals.components)));
  for (uint64_t i = 0, next = 0; i < own.count; i++) {
    if (slab[i] != own.first + i)
      continue;
    bool is_linked = next < chain_count && chains[next].label == slab[i];
    items[count++] = (uint64_t)slab[i] << 32 | (is_linked ? chains[next++].links : 0);
  }
  TRY(rank_components(searcher, &scratch, &items, count));
  for (uint64_t i = 0; i < count; i++)
    slab[(items[i] >> 32) - own.first] = (uint32_t)items[i];
  return SPATE_OK;
}

static spate_status find_orders(spate_searcher *searcher, uint32_t **orders) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  const struct spread *slabs = &searcher->sharded.numbering.by_stored;
  const stored_index *labels = components_of(searcher)->labels;
  struct router router = router_for(searcher->context, &scratch, slabs->total);
  uint32_t *slab;
  uint32_t *of_labels;
  TRY(find_links(searcher));
  TRY(HOST_ARRAY(&scratch, slab, slabs->count));
  TRY(device_download(device, slab, labels, slabs->count * sizeof *slab));
  TRY(order_labels(searcher, slab));
  TRY(DEVICE_COPY(device, &scratch, of_labels, slab, slabs->count));
  TRY(DEVICE_ARRAY(device, &searcher->result.pool, *orders, slabs->count));
  TRY(spread_look_up(&router, slabs, of_labels, labels, slabs->count, *orders));
  return device_wait(device);
}

static spate_status add_order(spate_searcher *searcher) {
  struct components *found = components_of(searcher);
  uint32_t *orders;
  TRY(find_orders(searcher, &orders));
  if (searcher->query.given.validates) {
    double start = clock_seconds();
    TRY(order_validate(searcher, found, orders));
    found->totals.validation_seconds += clock_seconds() - start;
  }
  TRY(team_agree(searcher->team, SPATE_OK));
  found->orders = orders;
  return SPATE_OK;
}

spate_status spate_components_add_order(spate_searcher *searcher) {
  return components_extend(searcher, "order", add_order);
}
