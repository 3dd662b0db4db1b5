/* Brandes' algorithm as it is printed, in long double, whose range holds any count that matters. */
#include <inttypes.h>
#include <math.h>

#include "partition/graph/stored_csr.h"
#include "src/bench/multi_source.h"
#include "src/searcher/searcher.h"

struct plain_count {
  struct pool *pool;
  uint64_t vertices;
  uint64_t *ends; /* of the rows */
  stored_index *targets;
  stored_index *queue;
  uint32_t *depths; /* from 1; 0 for the unreached */
  long double *paths;
  double *shares;
  double *scores;
};

static spate_status gather_allowed(spate_searcher *searcher, struct stored_csr *own,
                                   struct plain_count *plain) {
  uint64_t kept = 0;
  for (uint64_t row = 0, arc = 0; row < own->rows; row++) {
    for (; arc < own->offsets[row + 1]; arc++)
      if ((own->kinds ? own->kinds[arc] : DEFAULT_KIND) & searcher->query.filter.allow_mask)
        own->targets[kept++] = own->targets[arc];
    own->offsets[row] = kept;
  }
  uint64_t before;
  uint64_t total;
  TRY(team_prefix(searcher->team, kept, &before, &total));
  for (uint64_t row = 0; row < own->rows; row++)
    own->offsets[row] += before;
  uint64_t rows = own->rows;
  TRY(team_collect(searcher->team, own->offsets, sizeof *own->offsets, plain->pool,
                   (void *)&plain->ends, &rows));
  return team_collect(searcher->team, own->targets, sizeof *own->targets, plain->pool,
                      (void *)&plain->targets, &kept);
}

static void add_source(const struct plain_count *plain, stored_index source) {
  uint64_t end = 0;
  plain->queue[end++] = source;
  plain->depths[source] = 1;
  plain->paths[source] = 1;
  for (uint64_t next = 0; next < end; next++) {
    stored_index u = plain->queue[next];
    for (uint64_t arc = u ? plain->ends[u - 1] : 0; arc < plain->ends[u]; arc++) {
      stored_index v = plain->targets[arc];
      if (plain->depths[v] == 0) {
        plain->depths[v] = plain->depths[u] + 1;
        plain->paths[v] = 0;
        plain->queue[end++] = v;
      }
      if (plain->depths[v] == plain->depths[u] + 1)
        plain->paths[v] += plain->paths[u];
    }
  }
  while (--end > 0) {
    stored_index u = plain->queue[end];
    plain->shares[u] = 0;
    for (uint64_t arc = u ? plain->ends[u - 1] : 0; arc < plain->ends[u]; arc++) {
      stored_index v = plain->targets[arc];
      if (plain->depths[v] == plain->depths[u] + 1)
        plain->shares[u] += (double)(plain->paths[u] / plain->paths[v]) * (1 + plain->shares[v]);
    }
    plain->scores[u] += plain->shares[u];
  }
  memset(plain->depths, 0, plain->vertices * sizeof *plain->depths);
}

spate_status check_betweenness(spate_searcher *searcher, const spate_vertex *sources,
                               uint64_t count) {
  SCOPED_POOL(scratch);
  const struct edge_source *edges = &searcher->graph->edges;
  struct plain_count plain = {&scratch, searcher->team->rank == 0 ? edges->vertex_count : 0};
  struct stored_csr own;
  spate_status status = stored_csr_build(searcher->context, edges, &own);
  if (status == SPATE_OK)
    status = gather_allowed(searcher, &own, &plain);
  pool_release(&own.pool);
  TRY(status);
  double *claimed;
  TRY(HOST_ARRAY(&scratch, claimed, plain.vertices));
  TRY(HOST_ARRAY(&scratch, plain.queue, plain.vertices));
  TRY(HOST_ARRAY(&scratch, plain.depths, plain.vertices));
  TRY(HOST_ARRAY(&scratch, plain.paths, plain.vertices));
  TRY(HOST_ARRAY(&scratch, plain.shares, plain.vertices));
  TRY(HOST_ARRAY(&scratch, plain.scores, plain.vertices));
  TRY(team_agree(searcher->team, SPATE_OK));
  TRY(spate_searcher_export(searcher, "betweenness", 0,
                            &(spate_array){claimed, plain.vertices, 1, SPATE_TYPE_FLOAT64}));
  for (uint64_t i = 0; plain.vertices && i < count; i++)
    add_source(&plain, (stored_index)sources[i]);
  for (uint64_t v = 0; v < plain.vertices; v++) {
    double expected = plain.scores[v] / (edges->symmetry == EDGES_DIRECTED ? 1 : 2);
    if (!(fabs(claimed[v] - expected) <= 1e-9 * fmax(expected, 1)))
      return FAIL(SPATE_ERROR_VALIDATION,
                  "the betweenness of %s is wrong: stored index %" PRIu64 " has %.17g, not %.17g",
                  edges->name, v, claimed[v], expected);
  }
  return team_agree(searcher->team, SPATE_OK);
}
