/* Writes our graph file: Binsparse CSR, with ids, kind names and weights beside it. */
#include <inttypes.h>

#include "io/hdf5/dataset.h"
#include "io/hdf5/versions.h"
#include "kernels/shard/heavier.h"
#include "src/graph/edge_rows.h"
#include "src/graph/graph.h"
#include "src/graph/parallel_names.h"

enum { WEIGHTS_PER_WRITE = 1 << 15 };

struct saving {
  spate_graph *graph;
  struct stored_csr csr;
};

/* Both entries of a pair of genomes have one weight. */
static bool may_have_heavier(const spate_graph *graph) {
  if (graph->edges.numbers_kinds)
    return true;
  return graph->edges.has_kinds && graph->edges.has_weights && !graph->info.thresholds &&
         graph->earlier_repeats + graph->info.repeats > 0;
}

static spate_status write_weights(struct hdf5_file *file, const char *name, struct weights weights,
                                  uint64_t count, bool is_wide) {
  if (!is_wide)
    return hdf5_write_array(file, name, HDF5_F32, weights.upper, count);
  SCOPED_POOL(scratch);
  struct hdf5_dataset dataset;
  double *joined;
  uint64_t first;
  uint64_t total;
  TRY(HOST_ARRAY(&scratch, joined, min_u64(count, WEIGHTS_PER_WRITE)));
  TRY(team_prefix(file->team, count, &first, &total));
  TRY(hdf5_create_dataset(file, name, HDF5_F64, total, 0, &dataset));
  for (uint64_t done = 0; done < count; done += WEIGHTS_PER_WRITE) {
    uint64_t piece = min_u64(count - done, WEIGHTS_PER_WRITE);
    for (uint64_t i = 0; i < piece; i++)
      joined[i] = weight_at(weights, done + i);
    TRY(hdf5_write(&dataset, first + done, piece, HDF5_F64, joined));
  }
  return SPATE_OK;
}

static spate_status write_heavier(struct hdf5_file *file, const struct stored_csr *csr,
                                  const struct edge_source *source) {
  SCOPED_POOL(scratch);
  const struct parallel_names *names = parallel_names_of(source);
  bool is_wide = gives_wide_weights(source);
  uint64_t count = csr->heavier_count;
  uint64_t *arcs;
  struct edge_batch edges = {0};
  TRY(HOST_ARRAY(&scratch, arcs, count));
  TRY(HOST_ARRAY(&scratch, edges.targets, count));
  TRY(HOST_ARRAY(&scratch, edges.kinds, count));
  TRY(HOST_ARRAY(&scratch, edges.weights.upper, count));
  if (is_wide)
    TRY(HOST_ARRAY(&scratch, edges.weights.lower, count));
  for (uint64_t i = 0; i < count; i++) {
    arcs[i] = csr->first_arc + csr->heavier[i].arc;
    edges.targets[i] = csr->targets[csr->heavier[i].arc];
    edges.kinds[i] = csr->heavier[i].kinds;
    put_weight(edges.weights, i, csr->heavier[i].weight);
  }
  TRY(hdf5_write_array(file, names->arcs, HDF5_U64, arcs, count));
  TRY(hdf5_write_array(file, names->targets, HDF5_U32, edges.targets, count));
  TRY(hdf5_write_array(file, names->kinds, HDF5_U32, edges.kinds, count));
  return source->has_weights ? write_weights(file, names->weights, edges.weights, count, is_wide)
                             : SPATE_OK;
}

static spate_status write_attributes(struct hdf5_file *file, const spate_graph *graph) {
  uint32_t vertices = graph->edges.vertex_count;
  char description[512] = "";
  text_append(description, sizeof description,
              "{\"binsparse\": {\"version\": \"0.1.0\", \"format\": \"CSR\", \"shape\": [%" PRIu32
              ", %" PRIu32 "], \"number_of_stored_values\": %" PRIu64
              ", \"data_types\": {\"pointers_to_1\": \"uint64\", \"indices_1\": \"uint32\", "
              "\"values\": \"%s\"}}}",
              vertices, vertices, graph->info.arcs,
              graph->edges.has_kinds ? "uint32" : "iso[uint32]");
  TRY(hdf5_set_text(file, "/", "binsparse", description));
  TRY(hdf5_set_version(file, GRAPH_VERSION_NAME, GRAPH_VERSION));
  if (graph->lost_weights)
    TRY(hdf5_set_number(file, "/", "lost_weights", HDF5_U8, &(uint8_t){1}));
  if (graph->float_weights && graph->edges.has_weights && !graph->info.thresholds)
    TRY(hdf5_set_number(file, "/", "float_weights", HDF5_U8, &(uint8_t){1}));
  if (graph->info.weight && graph->edges.has_weights)
    TRY(hdf5_set_text(file, "/", "weight_column", graph->info.weight));
  if (graph->info.rounded_weights)
    TRY(hdf5_set_number(file, "/", "rounded_weights", HDF5_U8, &(uint8_t){1}));
  uint8_t symmetric = graph->edges.symmetry != EDGES_DIRECTED;
  TRY(hdf5_set_number(file, "/", "symmetric", HDF5_U8, &symmetric));
  TRY(hdf5_set_number(file, "/", "loops", HDF5_U64, &graph->info.loops));
  uint64_t repeats = graph->earlier_repeats + graph->info.repeats;
  if (graph->edges.has_weights && repeats > 0)
    TRY(hdf5_set_number(file, "/", "merged_repeats", HDF5_U64, &repeats));
  const spate_thresholds *thresholds = graph->info.thresholds;
  if (!thresholds)
    return SPATE_OK;
  TRY(hdf5_set_number(file, "/", "min_ani", HDF5_F64, &thresholds->min_ani));
  TRY(hdf5_set_number(file, "/", "min_size_ratio", HDF5_F64, &thresholds->min_size_ratio));
  TRY(hdf5_set_number(file, "/", "min_matches", HDF5_U32, &thresholds->min_matches));
  return hdf5_set_number(file, "/", "top", HDF5_U32, &thresholds->top);
}

static spate_status write_graph(struct hdf5_file *file, void *user) {
  const spate_graph *graph = ((struct saving *)user)->graph;
  struct stored_csr *csr = &((struct saving *)user)->csr;
  const struct team *team = file->team;
  TRY(write_attributes(file, graph));
  for (uint64_t row = 0; row <= csr->rows; row++)
    csr->offsets[row] += csr->first_arc;
  TRY(hdf5_write_array(file, "pointers_to_1", HDF5_U64, csr->offsets,
                       (uint64_t)csr->rows + (team->rank == team->size - 1)));
  TRY(hdf5_write_array(file, "indices_1", HDF5_U32, csr->targets, csr->arcs));
  const uint32_t shared_kind = DEFAULT_KIND;
  if (graph->edges.has_kinds)
    TRY(hdf5_write_array(file, "values", HDF5_U32, csr->kinds, csr->arcs));
  else
    TRY(hdf5_write_array(file, "values", HDF5_U32, &shared_kind, team->rank == 0));
  if (graph->edges.numbers_kinds) /* as one long name would pad all others */
    TRY(hdf5_write_strings(file, "kind_names", &graph->kinds.set.names, 0,
                           team->rank == 0 ? graph->info.kind_count : 0));
  else if (graph->info.kind_count)
    TRY(hdf5_write_labels(file, "kind_names", graph->info.kind_names, graph->info.kind_count));
  bool is_wide = gives_wide_weights(&graph->edges);
  if (graph->edges.has_weights)
    TRY(write_weights(file, "weights", csr->weights, csr->arcs, is_wide));
  if (may_have_heavier(graph))
    TRY(write_heavier(file, csr, &graph->edges));
  TRY(graph_write_ids(graph, file));
  return graph->write_more ? graph->write_more(file, graph->more) : SPATE_OK;
}

static spate_status sort_and_write(struct saving *saving, const char *path) {
  spate_graph *graph = saving->graph;
  TRY(graph_sort_edges(graph, &saving->csr));
  return path ? hdf5_write_checked_file(&graph->context->team, path, write_graph, saving)
              : SPATE_OK;
}

/* Without a path it only counts. */
static spate_status count_and_save(spate_graph *graph, const char *path) {
  struct saving saving = {.graph = graph};
  spate_status status = sort_and_write(&saving, path);
  pool_release(&saving.csr.pool);
  return status;
}

spate_status spate_graph_save(spate_graph *graph, const char *path) {
  ENTER_CONTEXT(graph->context);
  TRACK_INPUTS(&graph->inputs);
  TRY(spate_check_output(graph->context, path, SPATE_OUTPUT_ANY));
  return team_finish(&graph->context->team, count_and_save(graph, path));
}

spate_status spate_graph_count(spate_graph *graph) {
  ENTER_CONTEXT(graph->context);
  return team_finish(&graph->context->team,
                     graph->info.counted ? SPATE_OK : count_and_save(graph, NULL));
}
