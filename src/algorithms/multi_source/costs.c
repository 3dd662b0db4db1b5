#include "src/algorithms/multi_source/costs.h"

#include <math.h>

#include "kernels/multi_source/bit_batch.h"
#include "kernels/multi_source/path_batch.h"

/* Nanoseconds. Those for an arc are of the whole device on a GPU, and of one thread otherwise. */
struct prices {
  double single_arc, single_skewed_arc, single_deep_arc, single_vertex, single_level, single_start;
  double walked_arc, walked_level;
  double batch_level, batch_vertex;
  double bit_arc, bit_word;
  double path_arc, path_lane;
};

static const struct prices GPU_PRICES = {.single_arc = .003,
                                         .single_skewed_arc = .0005,
                                         .single_deep_arc = .05,
                                         .single_vertex = .001,
                                         .single_level = 2000,
                                         .single_start = 40000,
                                         .walked_arc = .015,
                                         .walked_level = 2000,
                                         .batch_level = 50000,
                                         .batch_vertex = .001,
                                         .bit_arc = .003,
                                         .bit_word = .0012,
                                         .path_arc = .015,
                                         .path_lane = .003};

static const struct prices CPU_PRICES = {.single_arc = 1,
                                         .single_skewed_arc = .2,
                                         .single_deep_arc = 5,
                                         .single_vertex = .05,
                                         .single_level = 5000,
                                         .single_start = 10000,
                                         .walked_arc = 2.2,
                                         .walked_level = 20,
                                         .batch_level = 3000,
                                         .batch_vertex = .3,
                                         .bit_arc = 2.5,
                                         .bit_word = .6,
                                         .path_arc = 4,
                                         .path_lane = 1.5};

/* Up to this mean depth, a single search skips most arcs by pulling. */
enum { SHALLOW_DEPTH = 9 };

/* To meet a vertex costs a batch as much as this many arcs. */
enum { ARCS_PER_VERTEX = 10 };

/* A mean search. */
struct outlook {
  const struct prices *prices;
  double pace; /* how much faster than its prices the device is */
  double vertices;
  double arcs;
  double crossed_arcs;
  double levels;
  double mean_depth; /* about in how many levels a batch meets a vertex */
};

static struct outlook outlook_of(const spate_searcher *copy, const struct search_totals *so_far) {
  double vertices = copy->sharded.numbering.facts.vertices + 1.0;
  double arcs = (double)copy->sharded.arcs;
  return (struct outlook){
      .prices = copy->device->is_gpu ? &GPU_PRICES : &CPU_PRICES,
      .pace = 1e9 * (copy->device->is_gpu ? 1 : copy->context->info.threads),
      .vertices = vertices,
      .arcs = arcs,
      .crossed_arcs = so_far->reached / so_far->searches * arcs / vertices,
      .levels = so_far->max_depths / so_far->searches + 1,
      .mean_depth = so_far->depth_sum / so_far->reached + 1,
  };
}

double single_seconds(const spate_searcher *copy, const struct search_totals *so_far) {
  struct outlook mean = outlook_of(copy, so_far);
  const struct prices *prices = mean.prices;
  double arc = copy->sharded.numbering.skewed ? prices->single_skewed_arc : prices->single_arc;
  if (mean.mean_depth > SHALLOW_DEPTH)
    arc = prices->single_deep_arc;
  return (mean.crossed_arcs * arc + mean.vertices * prices->single_vertex) / mean.pace +
         (mean.levels * prices->single_level + prices->single_start) * 1e-9;
}

double walk_seconds(const spate_searcher *copy, const struct search_totals *so_far,
                    uint64_t sources) {
  struct outlook mean = outlook_of(copy, so_far);
  double walkers =
      copy->device->is_gpu ? (int)copy->device->processors : copy->context->info.threads;
  double busy = fmin(walkers, (double)sources);
  return mean.crossed_arcs * mean.prices->walked_arc / mean.pace * walkers / busy +
         mean.levels * mean.prices->walked_level * 1e-9 / busy;
}

static double batch_seconds(struct outlook mean, double batch, double arc_price) {
  double arcs = fmin(mean.arcs * mean.mean_depth, mean.crossed_arcs * batch);
  arcs *= 1 + ARCS_PER_VERTEX * mean.vertices / (mean.arcs + 1);
  return ((arcs * arc_price + mean.levels * mean.vertices * mean.prices->batch_vertex) / mean.pace +
          mean.levels * mean.prices->batch_level * 1e-9) /
         batch;
}

double bit_batch_seconds(const spate_searcher *copy, const struct search_totals *so_far,
                         uint64_t sources) {
  struct outlook mean = outlook_of(copy, so_far);
  double batch = fmin((double)sources, MOST_BATCH_SOURCES);
  return batch_seconds(mean, batch, mean.prices->bit_arc + mean.prices->bit_word * batch / 64);
}

double path_batch_seconds(const spate_searcher *copy, const struct search_totals *so_far,
                          uint64_t sources) {
  struct outlook mean = outlook_of(copy, so_far);
  return 2 * batch_seconds(mean, fmin((double)sources, MOST_PATH_LANES), mean.prices->path_arc) +
         2 * mean.crossed_arcs * mean.prices->path_lane / mean.pace;
}

uint64_t walks_per_chunk(double seconds_each, uint32_t walkers) {
  enum { LEAST_SEARCHES_EACH = 4 }; /* as walkers stand idle at the end of a chunk */
  double sources = fmin(CHUNK_SECONDS / seconds_each, MOST_CHUNK_SOURCES);
  return round_up(max_u64((uint64_t)sources, (uint64_t)LEAST_SEARCHES_EACH * walkers), walkers);
}
