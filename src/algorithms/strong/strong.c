/* Strong components. A lone rank finds them by a depth-first search on the CPU (depth_first.c), and
 * by floods on a GPU (floods.c). Several ranks close vertices in these steps, the cheapest first:
 *
 * 1. Two searches from a pivot find a giant component (giant.c).
 * 2. Each rank finds the components of its own open vertices, as a lone one would, and closes those
 *    that no cycle through other ranks can touch.
 * 3. Each open component now counts as one vertex. If the arcs between them are few, rank 0
 * finishes (remainder.c).
 * 4. Until they are, all ranks flood together. */
#include "src/algorithms/strong/strong.h"

#include <assert.h>

#include "base/hooks.h"
#include "src/algorithms/components/labels.h"
#include "src/algorithms/strong/depth_first.h"
#include "src/algorithms/strong/floods.h"
#include "src/algorithms/strong/remainder.h"
#include "src/searcher/route.h"

enum { FEW_ARCS_SHARE = 16 };

struct strong_job {
  spate_searcher *searcher;
  struct floods floods;
  local_index *links; /* per own vertex: the root of its component among the own ones */
  uint32_t *spare;    /* likewise */
  struct trees trees; /* a lone rank has only their scratch */

  /* On several ranks. */
  bit_id *joins; /* per root of `links`: that of the whole component */
  struct marker marker;
  struct remainder rest;
  struct label_exchange exchange;
};

static_assert(SCRATCH_SLICES * sizeof(uint32_t) >= WAYS * sizeof(flood_tag) &&
                  SCRATCH_SLICES >= (int)DEPTH_FIRST_WORDS,
              "floods and searches work in the trees' scratch");

/* `labels` serves as a queue. */
static spate_status equip(struct strong_job *job, uint32_t *labels, struct pool *pool) {
  spate_searcher *searcher = job->searcher;
  struct device *device = searcher->device;
  struct layout layout = query_shard(searcher, 0).layout;
  struct flood *flood = &job->floods.settling.flood;
  TRY(DEVICE_ARRAY(device, pool, job->links, layout.owned));
  TRY(DEVICE_ARRAY(device, pool, job->spare, layout.owned));
  TRY(layout.ranks > 1 ? trees_equip(searcher, pool, job->links, 0, &job->trees)
                       : DEVICE_ARRAY(device, pool, job->trees.scratch,
                                      32ULL * SCRATCH_SLICES * layout.slice_words));
  TRY(floods_equip(searcher, (flood_tag *)job->trees.scratch, (uint32_t *[]){labels, job->spare},
                   pool, &job->floods));
  if (layout.ranks == 1)
    return SPATE_OK;
  TRY(DEVICE_ARRAY(device, pool, job->joins, layout.owned));
  TRY(marker_equip(&job->trees, pool, &job->marker));
  TRY(remainder_equip(&job->marker, pool, &job->rest));
  flood->filter.avoided = job->marker.marks.border.closed;
  return label_exchange_equip(&job->trees, flood, job->marker.search.level.giant, pool,
                              &job->exchange);
}

spate_status dry_strong(struct dry_run *run) {
  SCOPED_POOL(pool);
  struct strong_job job = {&run->searcher};
  TRY(dry_take(run, &pool, components_label_room(&run->searcher) * sizeof(stored_index)));
  TRY(dry_route(run, &pool, false));
  TRY(dry_strong_validation(run));
  TRY(equip(&job, NULL, &pool));
  return dry_take(run, &pool, routing_bytes(&run->footprint, id_round_keys(&run->searcher), 2, 1));
}

/* A later pass has no new components to find. */
static spate_status link_own(struct strong_job *job, struct border border, bool is_first) {
  spate_searcher *searcher = job->searcher;
  if (searcher->device->is_gpu || hooks.floods_own == 1)
    return floods_run_alone(&job->floods, border, is_first ? job->links : NULL);
  struct shard_view shard = query_shard(searcher, 0);
  struct host_graph graph = {shard.layout, shard.by_destination, searcher->query.filter, border};
  if (border.closed)
    graph.filter.avoided = border.closed;
  return search_depth_first(searcher->team, &graph, job->trees.scratch, job->spare, job->links);
}

/* A rank that has closed all takes entries or exits from others, as in an acyclic graph in its own
 * order. So that calls for another pass, unless rank 0 would finish sooner. */
static spate_status close_inner(struct strong_job *job) {
  const struct remainder *rest = &job->rest;
  uint64_t few_arcs = job->searcher->sharded.largest_shard_arcs / FEW_ARCS_SHARE;
  uint64_t all_ranks = job->trees.layout.ranks;
  for (uint64_t ranks = all_ranks;; ranks = rest->all.ranks) {
    TRY(marker_find_border(&job->marker));
    TRY(link_own(job, job->marker.marks.border, ranks == all_ranks));
    TRY(remainder_measure(&job->rest));
    if (rest->all.ranks == ranks || (rest->fits && rest->all.arcs <= few_arcs))
      return SPATE_OK;
  }
}

static spate_status flood_until_it_fits(struct strong_job *job) {
  struct device *device = job->searcher->device;
  const struct flood *flood = &job->floods.settling.flood;
  job->floods.exchange = &job->exchange;
  FOR_EACH(device, open_tags, flood->layout.owned, .flood = *flood);
  while (!job->rest.fits) {
    bool any_open;
    TRY(floods_run_one(&job->floods, &any_open));
    FOR_EACH(device, close_finished, flood->layout.owned, .flood = *flood,
             .closed = job->marker.marks.border.closed, .joins = job->joins);
    TRY(remainder_measure(&job->rest));
  }
  return SPATE_OK;
}

/* Leaves the ids of the roots in the links. */
static spate_status link_all(struct strong_job *job) {
  TRY(close_giant(&job->marker, job->joins));
  TRY(close_inner(job));
  job->floods.rounds = 0; /* only those of all ranks count */
  if (!job->rest.fits)
    TRY(flood_until_it_fits(job));
  TRY(remainder_finish(&job->rest, &job->trees.router, job->joins));
  FOR_EACH(job->searcher->device, name_trees, job->trees.layout.owned, .trees = job->links,
           .names = job->joins, .labels = job->links);
  return SPATE_OK;
}

static spate_status find_labels(spate_searcher *searcher, struct pool *pool,
                                struct labelling labelling) {
  if (searcher->mask.allowed_arcs == 0)
    return WEAK_COMPONENTS.label(searcher, pool, labelling);
  bool is_alone = searcher->team->size == 1;
  struct strong_job job = {searcher};
  TRY(equip(&job, labelling.labels, pool));
  TRY(team_agree(searcher->team, SPATE_OK));
  searcher_mark(searcher, 0);
  TRY(is_alone ? link_own(&job, (struct border){0}, true) : link_all(&job));
  components_of(searcher)->rounds = job.floods.rounds;
  if (!is_alone)
    return label_trees(&job.trees, labelling);
  label_alone(&(struct union_find){searcher, query_shard(searcher, 0), job.links}, job.spare,
              labelling);
  return SPATE_OK;
}

spate_status spate_strong_components(spate_searcher *searcher, const spate_query *query,
                                     const spate_components_result **result) {
  static const struct component_method strong = {find_labels, strong_components_validate};
  return components_find(searcher, "strong components",
                         searcher->sharded.undirected ? &WEAK_COMPONENTS : &strong, query, result);
}
