/* A small subgraph that the shards cannot give, as they have no weights.
 *
 * A searcher's first comes from a sweep. A second shows that more will come, so then the edges are
 * sorted as for a graph file, and stay on the hosts for as long as the searcher. */
#include "src/algorithms/subgraph/subgraph.h"
#include "src/graph/edge_rows.h"

/* More than an arc or a vertex takes, while they are sorted or afterwards. */
enum { ITEM_BYTES = 24 };

static void free_sorted(void *owner, void *pool, uint64_t bytes) {
  (void)owner;
  (void)bytes;
  pool_release(pool);
}

/* Leaves them unmade for the first subgraph, and if they would take much of the room left. */
static spate_status consider_sorting(spate_searcher *searcher) {
  struct team *team = searcher->team;
  const struct edge_source *edges = &searcher->graph->edges;
  struct stored_csr *sorted = searcher->sorted_edges;
  if (!sorted) {
    TRY(team_agree(team, HOST_ARRAY(&searcher->pool, sorted, 1)));
    TRY(team_agree(team, pool_adopt(&searcher->pool, &sorted->pool, 0, free_sorted, NULL)));
    searcher->sorted_edges = sorted;
    return SPATE_OK;
  }
  if (sorted->offsets)
    return SPATE_OK;
  uint64_t items = edges->local_count << (edges->symmetry == EDGES_MIRRORED);
  uint64_t room;
  TRY(team_sum(team, &items));
  TRY(device_room(searcher->device, &room));
  room = min_u64(room, spate_context_host_room(searcher->context));
  uint64_t is_short = room / 2 < (items + edges->vertex_count) / (uint64_t)team->size * ITEM_BYTES;
  TRY(team_max(team, &is_short));
  if (is_short)
    return SPATE_OK;
  spate_status status = team_agree(team, graph_sort_edges(searcher->graph, sorted));
  if (status != SPATE_OK) {
    pool_release(&sorted->pool);
    sorted->offsets = NULL;
  }
  return status;
}

static spate_status add_arc(struct extraction *job, stored_index source, uint64_t arc) {
  const struct stored_csr *sorted = job->searcher->sorted_edges;
  for (uint64_t place = arc_row_count(sorted, arc); place-- > 0;) {
    struct edge_row row = arc_row(sorted, source, arc, place);
    struct edge_batch added;
    if (!keeps_kinds(&job->kinds, &row.kind))
      continue;
    TRY(derivation_add(job->derived, 1, &added));
    *added.sources = row.source;
    *added.targets = row.target;
    if (added.kinds)
      *added.kinds = row.kind;
    if (added.weights.upper)
      put_weight(added.weights, 0, row.weight);
  }
  return SPATE_OK;
}

/* The first place from `low` on whose item is `key` or more, in an ascending array. */
static uint64_t skip_to(const stored_index *items, uint64_t low, uint64_t end, stored_index key) {
  uint64_t step = 1;
  for (; low + step < end && items[low + step] < key; step *= 2)
    low += step;
  for (end = min_u64(end, low + step); low < end;) {
    uint64_t middle = low + (end - low) / 2;
    if (items[middle] < key)
      low = middle + 1;
    else
      end = middle;
  }
  return low;
}

/* The row and the list skip ahead in turn, so the shorter of the two sets the cost. */
static spate_status add_row(struct extraction *job, const stored_index *vertices, uint64_t member) {
  const struct stored_csr *sorted = job->searcher->sorted_edges;
  const uint64_t *bounds = &sorted->offsets[vertices[member] - sorted->first_row];
  uint64_t other = job->graph->edges.symmetry == EDGES_DIRECTED ? 0 : member;
  for (uint64_t arc = bounds[0]; arc < bounds[1] && other < job->kept.count;) {
    if (sorted->targets[arc] < vertices[other])
      arc = skip_to(sorted->targets, arc, bounds[1], vertices[other]);
    else if (sorted->targets[arc] > vertices[other])
      other = skip_to(vertices, other, job->kept.count, sorted->targets[arc]);
    else
      TRY(add_arc(job, vertices[member], arc++));
  }
  return interrupt_poll();
}

spate_status extract_from_sorted(struct extraction *job, bool *is_done) {
  SCOPED_POOL(scratch);
  stored_index *vertices;
  TRY(consider_sorting(job->searcher));
  const struct stored_csr *sorted = job->searcher->sorted_edges;
  *is_done = sorted->offsets;
  if (!*is_done)
    return SPATE_OK;
  if (job->derived->symmetry == EDGES_SYMMETRIC)
    job->derived->symmetry = EDGES_MIRRORED;
  TRY(HOST_ARRAY(&scratch, vertices, job->kept.count));
  kept_vertices_list(&job->kept, (struct share){0, job->kept.count}, vertices);
  for (uint64_t member = 0; member < job->kept.count; member++)
    if (vertices[member] - sorted->first_row < sorted->rows)
      TRY(add_row(job, vertices, member));
  return SPATE_OK;
}
