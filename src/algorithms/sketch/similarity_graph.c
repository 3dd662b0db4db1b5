/* The kept pairs as a graph, and the files that they are saved in. */
#include <math.h>

#include "io/hdf5/dataset.h"
#include "src/algorithms/sketch/pairs.h"
#include "src/algorithms/sketch/unique_names.h"
#include "src/graph/graph.h"

static const char *const KIND_NAMES[] = {"kept",  "ani80", "ani85", "ani90",
                                         "ani95", "ani97", "ani99", "ani99.9"};
static const double KIND_ANIS[] = {0, 80, 85, 90, 95, 97, 99, 99.9};
enum { KINDS = COUNT_OF(KIND_NAMES) };

/* A cut by weight compares floats. So that one of up to four decimals keeps just what that least
 * ANI would, a pair below it must not be rounded up to it. */
static float weight_of_ani(double ani, struct identity identity, uint32_t k) {
  double cut = round(ani * 1e4) / 1e4;
  float weight = (float)ani;
  bool is_rounded_up = weight == (float)cut && !reaches_wkid(identity, wkid_of_ani(cut, k));
  return is_rounded_up ? nextafterf(weight, 0) : weight;
}

static spate_status make_edges(const spate_pairs *pairs, struct pool *pool,
                               struct edge_batch *edges) {
  double wkids[KINDS];
  for (uint32_t kind = 0; kind < KINDS; kind++)
    wkids[kind] = wkid_of_ani(KIND_ANIS[kind], pairs->scheme.k);
  edges->count = pairs->kept.count;
  TRY(HOST_ARRAY(pool, edges->sources, edges->count));
  TRY(HOST_ARRAY(pool, edges->targets, edges->count));
  TRY(HOST_ARRAY(pool, edges->kinds, edges->count));
  TRY(HOST_ARRAY(pool, edges->weights.upper, edges->count));
#pragma omp parallel for
  for (uint64_t i = 0; i < edges->count; i++) {
    spate_pair pair = pair_at(pairs, i);
    struct identity identity = kept_identity(&pairs->kept, i, pairs->shares);
    edges->sources[i] = (uint32_t)pair.query;
    edges->targets[i] = (uint32_t)pair.reference + pairs->first_reference;
    put_weight(edges->weights, i, weight_of_ani(pair.ani, identity, pairs->scheme.k));
    for (uint32_t kind = 0; kind < KINDS; kind++)
      edges->kinds[i] |= (uint32_t)reaches_wkid(identity, wkids[kind]) << kind;
  }
  return SPATE_OK;
}

static spate_status name_vertices(const spate_pairs *pairs, spate_graph *graph) {
  SCOPED_POOL(scratch);
  struct string_table unique;
  struct namesakes found;
  TRY(names_make_unique(&pairs->names, &(struct string_table){0}, &scratch, &unique, &found));
  if (found.count)
    team_warn(
        &pairs->context->team,
        "some queries have the same name as a reference, so the graph numbers both, as in %.*s",
        QUOTED(string_table_get(&unique, found.first)));
  return graph_name_vertices(graph, &unique);
}

static spate_status make_graph(const spate_pairs *pairs, spate_graph **graph) {
  const spate_compare_options *options = &pairs->options;
  struct edge_batch edges = {0};
  TRY(graph_create(pairs->context, graph));
  TRACK_INPUTS(&(*graph)->inputs);
  TRY(inputs_inherit(&pairs->inputs, false));
  TRY(make_edges(pairs, &(*graph)->pool, &edges));
  TRY(graph_use_edges(*graph, "the similarity graph", (uint32_t)pairs->names.count, EDGES_MIRRORED,
                      &edges));
  TRY(graph_name_kinds(*graph, KIND_NAMES, KINDS));
  graph_set_thresholds(*graph, &(spate_thresholds){options->min_ani, options->min_size_ratio,
                                                   pairs->info.min_matches, options->top});
  return name_vertices(pairs, *graph);
}

spate_status spate_pairs_to_graph(const spate_pairs *pairs, spate_graph **graph) {
  ENTER_CONTEXT(pairs->context);
  *graph = NULL;
  return graph_finish(pairs->context, make_graph(pairs, graph), graph);
}

/* The pairs as a table in the graph's file, as its edges have room for only one number. */
static spate_status write_arrays(struct hdf5_file *file, void *user) {
  SCOPED_POOL(scratch);
  static const char *const ENDS[] = {"pairs/query", "pairs/reference"};
  static const char *const ANIS[] = {"pairs/ani", "pairs/ani_low", "pairs/ani_high"};
  const spate_pairs *pairs = user;
  uint64_t count = pairs->kept.count;
  uint32_t *ends;
  float *anis;
  TRY(HOST_ARRAY(&scratch, ends, COUNT_OF(ENDS) * count));
  TRY(HOST_ARRAY(&scratch, anis, COUNT_OF(ANIS) * count));
#pragma omp parallel for
  for (uint64_t i = 0; i < count; i++) {
    spate_pair pair = pair_with_interval(pairs, i);
    ends[i] = (uint32_t)pair.query;
    ends[count + i] = (uint32_t)pair.reference + pairs->first_reference;
    anis[i] = (float)pair.ani;
    anis[count + i] = (float)pair.ani_low;
    anis[2 * count + i] = (float)pair.ani_high;
  }
  for (size_t i = 0; i < COUNT_OF(ENDS); i++)
    TRY(hdf5_write_array(file, ENDS[i], HDF5_U32, ends + i * count, count));
  for (size_t i = 0; i < COUNT_OF(ANIS); i++)
    TRY(hdf5_write_array(file, ANIS[i], HDF5_F32, anis + i * count, count));
  return SPATE_OK;
}

spate_status spate_pairs_save(const spate_pairs *pairs, const char *path) {
  ENTER_CONTEXT(pairs->context);
  TRACK_INPUTS(&pairs->inputs);
  TRY(spate_check_output(pairs->context, path, SPATE_OUTPUT_TABLE));
  if (is_text_table(path))
    return team_finish(&pairs->context->team, pairs_write_table(pairs, path));
  spate_graph *graph;
  TRY(spate_pairs_to_graph(pairs, &graph));
  graph->write_more = write_arrays;
  graph->more = (void *)pairs;
  spate_status status = spate_graph_save(graph, path);
  spate_graph_free(graph);
  return status;
}
