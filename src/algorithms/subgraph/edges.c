/* The edges among some vertices.
 *
 * The vertices are a set that is whole on every rank. So one sweep of the input leaves each rank
 * the edges of its own share, with no traffic. A small subgraph of a resident graph reads just its
 * vertices' rows instead: the shard's (from_shard.c), or, as those have no weights, a sorted copy
 * of the edges (from_sorted.c). */
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/subgraph/subgraph.h"

/* A subgraph is small if it has few vertices, or no more than this share of them. */
enum { FEW_VERTICES = 1 << 10, SMALL_SHARE = 16 };

/* A bitset on the device; NULL if all are kept. */
static spate_status upload_kept(const struct extraction *job, struct pool *pool,
                                const uint32_t **on_device) {
  SCOPED_POOL(scratch);
  const struct kept_vertices *kept = &job->kept;
  struct device *device = &job->graph->context->device;
  uint64_t words = bitset_words(job->graph->edges.vertex_count);
  uint32_t *bits;
  *on_device = NULL;
  if (kept->count == job->graph->edges.vertex_count)
    return SPATE_OK;
  TRY(HOST_ARRAY(&scratch, bits, words));
  for (uint64_t word = 0; kept->index && word < words; word++)
    bits[word] = kept->index[word].present;
  for (uint64_t i = 0; kept->list && i < kept->count; i++)
    bitset_add(bits, kept->list[i]);
  TRY(DEVICE_COPY(device, pool, *on_device, bits, words));
  return device_wait(device);
}

static spate_status extract_by_sweep(struct extraction *job) {
  SCOPED_POOL(scratch);
  spate_context *context = job->graph->context;
  struct device *device = &context->device;
  const uint32_t *kept;
  struct edge_reader reader;
  TRY(upload_kept(job, &scratch, &kept));
  TRY(edge_reader_open(&reader, &scratch, context, &job->graph->edges, READ_WEIGHTS));
  for (uint64_t round = 0; round < reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&reader, round, &batch));
    FOR_EACH(device, drop_others, batch.count, .batch = batch, .kept = kept,
             .kinds = job->device_kinds);
    TRY(derivation_keep(job->derived, &batch));
    edge_reader_report(&reader, round, "choosing edges");
  }
  return SPATE_OK;
}

static bool shard_will_do(const struct extraction *job) {
  const spate_searcher *searcher = job->searcher;
  bool lacks_directions = searcher->direction == SPATE_DIRECTION_UNDIRECTED &&
                          job->graph->edges.symmetry == EDGES_DIRECTED &&
                          job->derived->symmetry == EDGES_DIRECTED;
  return !lacks_directions && !job->derived->edges.weights.upper && searcher->copy == searcher;
}

spate_status subgraph_add_edges(spate_graph *graph, spate_searcher *searcher,
                                struct entry_filter kinds, const struct kept_vertices *kept,
                                struct derivation *derived) {
  SCOPED_POOL(scratch);
  struct extraction job = {graph, searcher, *kept, derived, kinds, kinds};
  bool is_small = kept->count <= max_u64(FEW_VERTICES, graph->edges.vertex_count / SMALL_SHARE);
  bool is_done = kept->count == 0;
  if (kinds.numbers)
    TRY(DEVICE_COPY(&graph->context->device, &scratch, job.device_kinds.numbers, kinds.numbers,
                    bitset_words(graph->info.kind_count)));
  if (!is_done && searcher && is_small)
    TRY((shard_will_do(&job) ? extract_from_shard : extract_from_sorted)(&job, &is_done));
  return is_done ? SPATE_OK : extract_by_sweep(&job);
}
