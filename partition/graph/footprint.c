/* Follows shard.c stage by stage, with the sizes that its parts give. */
#include "partition/graph/footprint.h"

#include <math.h>

#include "partition/graph/csr.h"

/* For what a sample misses, and for what chance adds to the fullest rank. */
static const double MARGIN = 1.01;

struct graph_shape shape_of_counts(uint64_t vertices, uint64_t entries, enum edge_symmetry symmetry,
                                   enum arc_form form, bool has_kinds) {
  form = form_for(symmetry, form);
  return (struct graph_shape){
      .vertices = vertices,
      .connected = min_u64(vertices, symmetry == EDGES_SYMMETRIC ? entries : 2 * entries),
      .entries = entries,
      .arcs = form == ROW_IS_EITHER ? 2 * entries : entries,
      .undirected = symmetry != EDGES_DIRECTED || form == ROW_IS_EITHER,
      .has_kinds = has_kinds};
}

static bool is_connected(const struct sampled_block *block) {
  return block->drawn_in_arcs || block->drawn_out_arcs;
}

/* The fullest run's arcs over an even share, if the connected vertices are cut into equal runs. */
static double run_excess(const struct graph_shape *shape, uint32_t ranks) {
  uint64_t connected = 0;
  uint64_t total = 0;
  for (uint64_t i = 0; i < shape->blocks; i++)
    connected += is_connected(&shape->sample[i]);
  uint64_t most = 0;
  for (uint64_t i = 0, passed = 0, rank = 0, arcs = 0; i < shape->blocks; i++) {
    if (passed >= share_start(connected, rank + 1, ranks) && rank + 1 < ranks) {
      rank++;
      arcs = 0;
    }
    passed += is_connected(&shape->sample[i]);
    arcs += shape->sample[i].in_arcs;
    total += shape->sample[i].in_arcs;
    most = max_u64(most, arcs);
  }
  return total ? (double)most * ranks / (double)total : 1;
}

/* How far a run may begin from its rank's slab, in stored indices, with a margin for chance. */
static uint64_t run_drift(const struct graph_shape *shape, uint32_t ranks) {
  uint64_t connected = 0;
  for (uint64_t i = 0; i < shape->blocks; i++)
    connected += is_connected(&shape->sample[i]);
  double most = 0;
  for (uint64_t i = 0, passed = 0; i < shape->blocks && connected; i++) {
    passed += is_connected(&shape->sample[i]);
    most = fmax(most,
                fabs((double)passed / (double)connected - (double)(i + 1) / (double)shape->blocks));
  }
  return (uint64_t)((most + (MARGIN - 1) / ranks) * (double)shape->vertices);
}

/* The sources that have an arc on a rank which holds this share of all arcs. In runs, a vertex
 * reaches only the ranks between its first neighbour and its last. */
static uint64_t source_rows(const struct graph_shape *shape, double share, bool in_runs) {
  double missed = log1p(-fmin(share, 0.999));
  if (!shape->sample) /* equal degrees give the most */
    return (uint64_t)(-(double)shape->connected *
                      expm1(missed * (double)shape->arcs / (double)max_u64(shape->connected, 1)));
  double rows = 0;
  for (const struct sampled_block *block = shape->sample; block < shape->sample + shape->blocks;
       block++) {
    double span =
        (double)(block->greatest + block->negated_least) / (double)shape->sampled_vertices;
    if (block->drawn_out_arcs)
      rows += fmin(-expm1(missed * (double)block->drawn_out_arcs), in_runs ? share + span : 1);
  }
  return (uint64_t)(MARGIN * rows / (double)shape->blocks * (double)shape->vertices);
}

/* Dealing by falling degree gives the first rank the longest row, and at most a share of the rest.
 * In a directed graph that degree counts both ways, so chance has a part. */
static double dealt_arcs(const struct graph_shape *shape, uint32_t ranks) {
  double longest = (double)shape->longest_in;
  return longest + (shape->undirected ? 1 : MARGIN) * ((double)shape->arcs - longest) / ranks;
}

static uint64_t numbering_peak(const struct graph_shape *shape, const struct footprint *footprint) {
  uint64_t places = (uint64_t)footprint->layout.slice_words * 32;
  uint64_t degree_bytes = (shape->undirected ? 1 : 2) * sizeof(uint64_t);
  uint64_t counting =
      footprint->batch_bytes + routing_bytes(footprint, footprint->entry_keys, 0, 0);
  uint64_t sorting = footprint->slab * (2 * sizeof(uint64_t) + 1);
  uint64_t telling = footprint->slab * (sizeof(bit_id) + sizeof(stored_index)) +
                     places * (sizeof(stored_index) + degree_bytes) +
                     routing_bytes(footprint, footprint->vertex_keys, 3, 0);
  return footprint->slab * degree_bytes + max_u64(counting, max_u64(sorting, telling));
}

/* `filling` is what dropping the arcs in takes. */
static void add_rows(const struct graph_shape *shape, uint64_t round_bytes, uint64_t rows,
                     uint64_t longest, uint64_t filling, struct footprint *footprint) {
  bool is_wide = footprint->arcs > UINT32_MAX;
  uint64_t arc_bytes =
      shape->has_spilled ? 0 : footprint->arcs * (shape->has_kinds ? 2 : 1) * sizeof(uint32_t);
  uint64_t sorting = csr_sort_bytes(round_bytes, footprint->arcs, longest, shape->has_kinds);
  /* A shard that is near the limit may yet be narrowed, once its repeats are merged. */
  uint64_t narrowing = footprint->arcs / 2 > UINT32_MAX ? 0 : rows * sizeof(uint32_t);
  footprint->peak_bytes = max_u64(footprint->peak_bytes,
                                  footprint->resident_bytes + arc_bytes + rows * sizeof(uint64_t) +
                                      max_u64(filling, max_u64(sorting, narrowing)));
  footprint->resident_bytes += arc_bytes + rows * (is_wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

struct footprint footprint_of(const struct graph_shape *shape, uint32_t ranks,
                              uint64_t round_bytes) {
  const double most_excess = 1 + RUN_EXCESS_PERCENT / 100.0;
  double excess =
      shape->sample && !shape->skewed && ranks > 1 ? run_excess(shape, ranks) : INFINITY;
  double arcs = shape->skewed ? dealt_arcs(shape, ranks)
                              : (double)shape->arcs / ranks * fmin(MARGIN * excess, most_excess);
  struct footprint footprint = {
      .layout = layout_for(shape->connected, ranks, false),
      .slab = divide_up(shape->vertices, ranks),
      .arcs = min_u64((uint64_t)arcs + 1, shape->arcs),
      .entry_keys = min_u64(router_round_keys(round_bytes, shape->entries, ranks), shape->entries),
      .vertex_keys =
          min_u64(router_round_keys(round_bytes, shape->vertices, ranks), shape->vertices)};
  uint64_t places = (uint64_t)footprint.layout.slice_words * 32;
  uint64_t words = footprint.layout.words;
  footprint.batch_bytes = footprint.entry_keys * (2U + shape->has_kinds) * sizeof(uint32_t);
  footprint.peak_bytes = numbering_peak(shape, &footprint);
  footprint.resident_bytes =
      footprint.slab * sizeof(bit_id) + places * sizeof(stored_index) +
      (EXACT_DEGREE_IDS + (32 * words >> group_bits_for(ranks))) * sizeof(uint32_t);
  const uint64_t longest[] = {shape->longest_in, shape->longest_out};
  bool first = ranks == 1 && shape->starts_by_source;
  add_rows(shape, round_bytes, places, longest[first],
           footprint.batch_bytes +
               routing_bytes(&footprint, footprint.entry_keys, 1U + shape->has_kinds, 1),
           &footprint);
  uint64_t listing = 2 * sizeof(uint32_t) *
                     min_u64(router_round_keys(round_bytes, footprint.arcs, 1), footprint.arcs);
  uint64_t longest_second = min_u64(longest[!first], places); /* the repeats are gone by then */
  if (ranks > 1) {
    double share = (double)footprint.arcs / (double)max_u64(shape->arcs, 1);
    footprint.resident_bytes += words * sizeof(struct row_index);
    bool in_runs = shape->sample && MARGIN * excess < most_excess;
    footprint.routed_rows =
        in_runs ? min_u64(footprint.slab, 2 * run_drift(shape, ranks)) : footprint.slab;
    footprint.source_rows = source_rows(shape, share, in_runs);
    add_rows(shape, round_bytes, footprint.source_rows, longest_second, listing, &footprint);
  } else if (!shape->undirected) {
    add_rows(shape, round_bytes, places, longest_second, listing, &footprint);
  }
  return footprint;
}
