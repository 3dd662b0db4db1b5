/* Labels are right if no edge joins two of them, and a validated search from the vertices that
 * name them reaches everything. */
#include "src/bench/components.h"

#include "kernels/traverse/components.h"
#include "src/algorithms/components.h"

static spate_status fail_as_wrong(const spate_searcher *searcher, const char *cause) {
  return FAIL(SPATE_ERROR_VALIDATION, "the components of %s are wrong: %s",
              searcher->graph->edges.name, cause);
}

static spate_status check_edges_stay_inside(spate_searcher *searcher) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  struct edge_reader reader;
  uint32_t *crossed;
  TRY(DEVICE_ZEROS(device, &scratch, crossed, 1));
  TRY(edge_reader_open(&reader, &scratch, searcher->context, &searcher->graph->edges, 0));
  for (uint64_t round = 0; round < reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&reader, round, &batch));
    FOR_EACH(device, check_labels, batch.count, batch, searcher->query.allow_mask,
             components_of(searcher)->labels, crossed);
  }
  uint32_t verdict;
  TRY(device_download(device, &verdict, crossed, sizeof verdict));
  return verdict ? fail_as_wrong(searcher, "an edge joins two of them") : SPATE_OK;
}

static spate_status check_components(spate_searcher *searcher, spate_query query,
                                     const spate_components_result *result) {
  SCOPED_POOL(scratch);
  uint64_t vertices = searcher->info.vertices;
  spate_vertex *labels;
  spate_vertex *names;
  uint32_t *sizes;
  TRY(check_edges_stay_inside(searcher));
  TRY(HOST_ARRAY(&scratch, labels, vertices));
  TRY(HOST_ARRAY(&scratch, names, vertices));
  TRY(HOST_ARRAY(&scratch, sizes, vertices));
  TRY(spate_components_read(searcher, 0, vertices, labels));
  uint64_t largest = 0;
  for (spate_vertex vertex = 0; vertex < (spate_vertex)vertices; vertex++) {
    spate_vertex label = labels[vertex];
    if (label < 0 || label > vertex || labels[label] != label)
      return fail_as_wrong(searcher, "one is not named by its lowest vertex");
    if (label == vertex)
      names[query.source_count++] = vertex;
    largest = max_u64(largest, ++sizes[label]);
  }
  if (query.source_count != result->components || largest != result->largest)
    return fail_as_wrong(searcher, "they are miscounted");
  if (vertices == 0)
    return SPATE_OK;

  const spate_bfs_result *search;
  query.sources = names;
  query.validates = true;
  TRY(spate_bfs(searcher, &query, &search));
  return search->reached == vertices ? SPATE_OK : fail_as_wrong(searcher, "one is not connected");
}

static spate_status time_runs(spate_searcher *searcher, const spate_query *query, uint32_t runs,
                              double *seconds, spate_components_result *result) {
  for (uint32_t run = 0; run < runs; run++) {
    const spate_components_result *found;
    TRY(spate_components(searcher, query, &found));
    *result = *found;
    seconds[run] = found->seconds;
    TRY(check_components(searcher, *query, result));
  }
  return team_reduce(searcher->team, seconds, runs, MPI_DOUBLE, MPI_MAX);
}

spate_status bench_components(spate_searcher *searcher, const spate_query *query, uint32_t runs,
                              double *seconds, spate_components_result *result) {
  ENTER_CONTEXT(searcher->context);
  return team_finish(searcher->team, time_runs(searcher, query, runs, seconds, result));
}
