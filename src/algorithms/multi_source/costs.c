#include "src/algorithms/multi_source/costs.h"

#include <math.h>

#include "kernels/multi_source/bit_batch.h"
#include "kernels/multi_source/path_batch.h"
#include "src/algorithms/near_far/searches.h"

/* Nanoseconds, by `is_gpu`. Those for an arc are of one thread, or of a whole GPU. */
static const double SINGLE_ARC_NS[] = {1, .003};
static const double SINGLE_SKEWED_ARC_NS[] = {.2, .0005};
static const double SINGLE_DEEP_ARC_NS[] = {5, .05};
static const double SINGLE_VERTEX_NS[] = {.05, .001};
static const double SINGLE_LEVEL_NS[] = {5000, 2000};
static const double SINGLE_START_NS[] = {10000, 40000};
static const double WALKED_ARC_NS[] = {2.2, .015};
static const double WALKED_LEVEL_NS[] = {20, 2000};
static const double LANE_ARC_NS[] = {1.2, .004};
static const double BATCH_LEVEL_NS[] = {3000, 50000};
static const double BATCH_VERTEX_NS[] = {.3, .001};
static const double BIT_ARC_NS[] = {2.5, .003};
static const double BIT_WORD_NS[] = {.6, .0012};
static const double PATH_ARC_NS[] = {4, .015};
static const double PATH_LANE_NS[] = {1.5, .003};

/* Rows on the host. A batch reads them about twice, and a single search takes longer by these
 * multiples of its own time. */
static const double SPILLED_BATCH_ARC_NS = .25;
static const double SPILLED_NARROW_BATCH_ARC_NS = .7;
enum { SPILLED_SLOWDOWN = 5, SPILLED_SKEWED_SLOWDOWN = 1 };

/* A chunk should take about this long, so that progress is reported often enough. */
static const double CHUNK_SECONDS = 0.25;

/* Up to this mean depth, a single search skips most arcs by pulling. */
enum { SHALLOW_DEPTH = 9 };

/* To meet a vertex costs a batch as much as this many arcs. */
enum { ARCS_PER_VERTEX = 10 };

struct mean_search {
  bool is_gpu;
  double pace; /* how much faster than those times the device is */
  double vertices;
  double arcs;
  double spilled_share; /* of the arcs */
  double crossed_arcs;
  double levels;
  double mean_depth; /* about in how many levels a batch meets a vertex */
};

static struct mean_search mean_of(const spate_searcher *copy, const struct search_totals *so_far) {
  double vertices = copy->sharded.numbering.facts.vertices + 1.0;
  double arcs = (double)copy->sharded.arcs;
  return (struct mean_search){
      .is_gpu = copy->device->is_gpu,
      .pace = 1e9 * (copy->device->is_gpu ? 1 : copy->context->info.threads),
      .vertices = vertices,
      .arcs = arcs,
      .spilled_share = (double)copy->spilled_percent / 100,
      .crossed_arcs = so_far->reached / so_far->searches * arcs / vertices,
      .levels = so_far->max_depths / so_far->searches + 1,
      .mean_depth = so_far->depth_sum / so_far->reached + 1,
  };
}

double single_seconds(const spate_searcher *copy, const struct search_totals *so_far) {
  struct mean_search mean = mean_of(copy, so_far);
  double arc = copy->sharded.numbering.skewed ? SINGLE_SKEWED_ARC_NS[mean.is_gpu]
                                              : SINGLE_ARC_NS[mean.is_gpu];
  if (mean.mean_depth > SHALLOW_DEPTH)
    arc = SINGLE_DEEP_ARC_NS[mean.is_gpu];
  arc *= 1 + mean.spilled_share *
                 (copy->sharded.numbering.skewed ? SPILLED_SKEWED_SLOWDOWN : SPILLED_SLOWDOWN);
  return (mean.crossed_arcs * arc + mean.vertices * SINGLE_VERTEX_NS[mean.is_gpu]) / mean.pace +
         (mean.levels * SINGLE_LEVEL_NS[mean.is_gpu] + SINGLE_START_NS[mean.is_gpu]) * 1e-9;
}

double walk_seconds(const spate_searcher *copy, const struct search_totals *so_far,
                    uint64_t sources) {
  struct mean_search mean = mean_of(copy, so_far);
  double walkers =
      copy->device->is_gpu ? (int)copy->device->processors : copy->context->info.threads;
  double busy = fmin(walkers, (double)sources);
  return mean.crossed_arcs * WALKED_ARC_NS[mean.is_gpu] / mean.pace * walkers / busy +
         mean.levels * WALKED_LEVEL_NS[mean.is_gpu] * 1e-9 / busy;
}

/* The host first finds the neighbours. Sources must lie close together, beside how far they reach.
 */
double lane_seconds(const spate_searcher *copy, const struct search_totals *so_far,
                    uint64_t sources) {
  enum { LEAST_LEVELS = 64, LEAST_BATCHES_EACH = 2, LEAST_SHARING = 4 * MOST_LANES };
  struct mean_search mean = mean_of(copy, so_far);
  if (copy->sharded.numbering.skewed || mean.levels < LEAST_LEVELS ||
      sources < (uint64_t)LEAST_BATCHES_EACH * MOST_LANES * copy->device->processors ||
      mean.crossed_arcs * (double)sources < LEAST_SHARING * mean.arcs)
    return INFINITY;
  return mean.crossed_arcs * LANE_ARC_NS[mean.is_gpu] / mean.pace +
         2 * neighbours_seconds(copy) / (double)sources;
}

static double batch_seconds(struct mean_search mean, double batch, double arc_ns) {
  double arcs = fmin(mean.arcs * mean.mean_depth, mean.crossed_arcs * batch);
  arcs *= 1 + ARCS_PER_VERTEX * mean.vertices / (mean.arcs + 1);
  return ((arcs * arc_ns + mean.levels * mean.vertices * BATCH_VERTEX_NS[mean.is_gpu]) / mean.pace +
          mean.levels * BATCH_LEVEL_NS[mean.is_gpu] * 1e-9) /
         batch;
}

double bit_batch_seconds(const spate_searcher *copy, const struct search_totals *so_far,
                         uint64_t sources) {
  struct mean_search mean = mean_of(copy, so_far);
  double batch = fmin((double)sources, MOST_BATCH_SOURCES);
  double spilled_ns =
      batch > 64 * BATCH_WORDS_STEP ? SPILLED_BATCH_ARC_NS : SPILLED_NARROW_BATCH_ARC_NS;
  return batch_seconds(mean, batch,
                       BIT_ARC_NS[mean.is_gpu] + BIT_WORD_NS[mean.is_gpu] * batch / 64) +
         mean.spilled_share * fmin(mean.arcs / batch, mean.crossed_arcs) * spilled_ns * 1e-9;
}

double path_batch_seconds(const spate_searcher *copy, const struct search_totals *so_far,
                          uint64_t sources) {
  struct mean_search mean = mean_of(copy, so_far);
  return 2 * batch_seconds(mean, fmin((double)sources, MOST_PATH_LANES), PATH_ARC_NS[mean.is_gpu]) +
         2 * mean.crossed_arcs * PATH_LANE_NS[mean.is_gpu] / mean.pace;
}

uint64_t walks_per_chunk(double seconds_each, uint32_t walkers) {
  enum { LEAST_SEARCHES_EACH = 4 }; /* as walkers stand idle at the end of a chunk */
  double sources = fmin(CHUNK_SECONDS / seconds_each, MOST_CHUNK_SOURCES);
  return round_up(max_u64((uint64_t)sources, (uint64_t)LEAST_SEARCHES_EACH * walkers), walkers);
}
