/* The planner: which stages a level runs. It sees only what every rank knows, so all ranks choose
 * alike, and it runs on the host or inside the resident kernel.
 *
 * Costs are counted in probes of the visited set. A push pays a fixed price per frontier edge. A
 * pull pays for each unvisited row until its first hit; if a share p of the open edges leave the
 * frontier, that is about min(length, 1 / p). In a skewed graph a third way is often cheapest: the
 * few hubs of the frontier hold most of its edges, and come first in every row, so pull only as
 * far as the hubs go and push the rest. */
#pragma once

#include "kernels/bfs/level.h"

enum strategy { STRATEGY_AUTO, STRATEGY_QUEUE, STRATEGY_DENSE, STRATEGY_FOUR_RUSSIANS };

enum {
  ROW_CAPS = 24,
  SHORT_ROW = 8,        /* up to this mean length, a thread per row is enough */
  PLANNED_WARPS = 4096, /* about what a large GPU runs at once */
  STRIDES_PER_LANE = 8,
  SORTED_QUEUE_VERTICES = 512,
  SORTED_QUEUE_EDGES =
      1 << 18, /* below this, the scan's extra barriers cost more than order saves */
  PREFIX_QUEUE_BLOCKS = 8,
  SHELL_RATIO = 16,
};

/* Per edge of a push, per bitset word of a pull, and per arc of a pull on a shell. */
#define PUSHED_EDGE_COST 4.5F
#define WORD_COST 2.0F
#define SHELL_PULL_COST 3.0F
/* More for an arc in host memory, which a push reads with its row and a pull a few at a time. */
#define SPILLED_PUSH_COST 10.0F
#define SPILLED_PULL_COST 150.0F

/* From the degrees, with repeated edges still counted. */
struct graph_facts {
  uint32_t vertices; /* not counting the isolated */
  uint32_t words;
  uint32_t longest_in;
  uint32_t longest_out;
  uint64_t edges;              /* the sum of degree_bound */
  float capped_arcs[ROW_CAPS]; /* [k]: the sum of min(in-degree, 2^k) */
};

struct policy {
  struct graph_facts graph;
  enum strategy strategy;
  uint32_t dense_threshold_pct; /* 0 to weigh edges */
  uint32_t max_depth;
  bool one_hop;
  bool only_counts; /* the visits will not be read, so the unreached need no mark */
  bool has_matrix;
  bool has_table;
  float allowed_share; /* of the arcs */
  float hub_share;     /* of the arcs, that leave the ids below `hub_ids` */
  float spilled_share; /* of the arcs */
  bit_id hub_ids;
  uint32_t hub_degree;
  uint32_t queue_capacity;
  uint32_t most_listed_edges; /* a push over more edges writes a bitset */
  uint32_t longest_pulled_row;
};

struct progress {
  uint32_t depth; /* of the frontier */
  struct tally frontier;
  bool in_queue;
  bool ended;             /* the frontier found nothing, or holds the target */
  uint32_t guessed_depth; /* that the open vertices' visits hold; a loop need not keep it */
  uint32_t reached;
  uint64_t reached_edges;
  uint64_t depth_sum;
};

/* Takes in what the level at `depth` found. */
PORTABLE void progress_add(struct progress *progress, uint32_t depth, const struct tally *found,
                           bool in_queue) {
  progress->ended = found->found == 0 || found->has_target;
  if (found->found == 0)
    return;
  progress->depth = depth;
  progress->frontier = *found;
  progress->in_queue = in_queue;
  progress->reached += found->found;
  progress->reached_edges += found->edges;
  progress->depth_sum += (uint64_t)depth * found->found;
}

PORTABLE bool search_is_over(const struct policy *policy, const struct progress *progress) {
  return progress->ended || progress->depth >= policy->max_depth ||
         (progress->reached == policy->graph.vertices && !policy->one_hop);
}

PORTABLE float min_float(float a, float b) {
  return a < b ? a : b;
}

/* A frontier that is small beside all that lies behind it, as in a mesh. Few open vertices are
 * near it, so a pull reads whole rows, and a push finds its words in the cache. */
PORTABLE bool is_shell(const struct policy *policy, const struct progress *progress) {
  return !policy->hub_ids && progress->frontier.found <= progress->reached / SHELL_RATIO;
}

PORTABLE float pull_probes(const struct policy *policy, const struct progress *progress) {
  const struct graph_facts *graph = &policy->graph;
  float open_edges = (float)(graph->edges - min_u64(graph->edges, progress->reached_edges));
  /* Of a skewed graph it is the hubs' rows that spill, and those hit at once. */
  float spilled_cost = policy->hub_ids ? 0 : SPILLED_PULL_COST * policy->spilled_share;
  if (is_shell(policy, progress))
    return open_edges * (SHELL_PULL_COST + spilled_cost);
  float frontier_edges = (float)progress->frontier.edges + 1;
  float cap = min_float((open_edges + frontier_edges) / (frontier_edges * policy->allowed_share),
                        (float)((1 << (ROW_CAPS - 1)) - 1));
  uint32_t step = bit_width((uint32_t)cap >> 1);
  float low = graph->capped_arcs[step];
  float capped = low + (graph->capped_arcs[step + 1] - low) * (cap / (float)(1U << step) - 1);
  float open_share = (float)(graph->vertices - progress->reached) / (float)graph->vertices;
  float misses = (1 - 1 / cap) * (1 - 1 / cap); /* two arcs, and a head has four */
  return min_float(open_edges, capped * open_share) * (1 + spilled_cost * misses * misses);
}

/* Edges are counted by bounds on degrees, which are this tight on average. */
PORTABLE float edge_tightness(const struct policy *policy) {
  return policy->graph.capped_arcs[ROW_CAPS - 1] / (float)policy->graph.edges;
}

PORTABLE float push_price(const struct policy *policy, uint64_t edges) {
  return (float)edges * edge_tightness(policy) *
         (1 + (PUSHED_EDGE_COST - 1) * policy->allowed_share +
          SPILLED_PUSH_COST * policy->spilled_share);
}

/* What a pull pays even if every row hits at once. */
PORTABLE float pull_overhead(const struct policy *policy) {
  return WORD_COST * (float)policy->graph.words;
}

PORTABLE bool weighs_edges(const struct policy *policy) {
  return policy->strategy == STRATEGY_AUTO && !policy->dense_threshold_pct;
}

PORTABLE uint64_t dense_threshold(const struct policy *policy) {
  return divide_up((uint64_t)policy->graph.vertices * policy->dense_threshold_pct, 100);
}

PORTABLE uint32_t queue_builder(const struct policy *policy, const struct tally *frontier) {
  if (frontier->found < SORTED_QUEUE_VERTICES || frontier->edges < SORTED_QUEUE_EDGES)
    return STAGE_BIT(STAGE_TO_QUEUE);
  if (policy->graph.words <= PREFIX_QUEUE_BLOCKS * SCAN_BLOCK_WORDS)
    return STAGE_BIT(STAGE_WORD_COUNTS) | STAGE_BIT(STAGE_PREFIX_QUEUE);
  return STAGE_BIT(STAGE_WORD_COUNTS) | STAGE_BIT(STAGE_BLOCK_OFFSETS) |
         STAGE_BIT(STAGE_OFFSETS_QUEUE);
}

PORTABLE bool has_short_rows(const struct tally *frontier) {
  return frontier->edges <= (uint64_t)SHORT_ROW * frontier->found;
}

PORTABLE uint32_t hub_pass(const struct policy *policy, const struct tally *frontier) {
  return frontier->longest > policy->hub_degree ? STAGE_BIT(STAGE_PUSH_HUBS) : 0;
}

PORTABLE uint32_t queue_expander(const struct policy *policy, const struct tally *frontier) {
  if (has_short_rows(frontier) && !hub_pass(policy, frontier))
    return STAGE_BIT(STAGE_FORWARD);
  /* A few rows can share the grid at once, which saves the hub pass and its barrier. */
  uint32_t lanes = 32 * (PLANNED_WARPS / frontier->found);
  if (frontier->longest <= lanes * STRIDES_PER_LANE)
    return STAGE_BIT(STAGE_STRIDED);
  return STAGE_BIT(STAGE_SPLIT_LOW) | hub_pass(policy, frontier);
}

PORTABLE struct choice choose_push(const struct policy *policy, const struct progress *progress,
                                   uint64_t most_listed_edges) {
  const struct tally *frontier = &progress->frontier;
  struct choice choice = {STAGE_BIT(STAGE_INIT), 0, false, false, false};
  bool from_bits =
      !progress->in_queue && (frontier->found > policy->queue_capacity ||
                              (has_short_rows(frontier) && policy->strategy != STRATEGY_QUEUE));
  if (from_bits)
    choice.stages |= STAGE_BIT(STAGE_PUSH_BITS) | hub_pass(policy, frontier);
  else
    choice.stages |= queue_expander(policy, frontier) |
                     (progress->in_queue ? 0 : queue_builder(policy, frontier));
  /* Edges bound the finds, so a list that is chosen always fits the queue. */
  choice.lists_ids = !policy->one_hop && frontier->edges <= most_listed_edges &&
                     min_u64(frontier->edges, policy->graph.vertices) <= policy->queue_capacity;
  if (!choice.lists_ids)
    choice.stages |= STAGE_BIT(STAGE_CLEAR) | STAGE_BIT(STAGE_POPCOUNT);
  return choice;
}

PORTABLE struct choice choose_pull(const struct policy *policy, const struct progress *progress,
                                   bool hubs_only) {
  struct choice choice = {STAGE_BIT(STAGE_INIT), 0, true, false, false};
  /* The table costs an eighth of a matrix pull in which every vertex is open. */
  uint32_t open = policy->graph.vertices - progress->reached;
  if (policy->has_table &&
      (policy->strategy == STRATEGY_FOUR_RUSSIANS || open >= policy->graph.vertices / 8)) {
    choice.stages |= STAGE_BIT(STAGE_FOUR_RUSSIANS);
    return choice;
  }
  if (policy->has_matrix) {
    choice.stages |= STAGE_BIT(STAGE_PULL_MATRIX);
    return choice;
  }
  choice.stages |= STAGE_BIT(STAGE_PULL);
  choice.guessed = progress->guessed_depth == progress->depth + 1;
  if (hubs_only) {
    choice.hub_limit = policy->hub_ids;
    choice.stages |= STAGE_BIT(STAGE_SPLIT_LOW) | hub_pass(policy, &progress->frontier) |
                     (progress->in_queue ? 0 : STAGE_BIT(STAGE_TO_QUEUE));
  } else if (policy->graph.longest_in > policy->longest_pulled_row) {
    choice.stages |= STAGE_BIT(STAGE_PULL_HUBS);
  }
  return choice;
}

PORTABLE struct choice choose_level(const struct policy *policy, const struct progress *progress,
                                    uint64_t most_listed_edges) {
  const struct tally *frontier = &progress->frontier;
  bool pulls = policy->strategy >= STRATEGY_DENSE;
  bool weighs = weighs_edges(policy);
  if (policy->strategy == STRATEGY_AUTO && !weighs)
    pulls = frontier->found >= dense_threshold(policy);
  float push = push_price(policy, frontier->edges);
  if (weighs ? push <= pull_overhead(policy) : !pulls)
    return choose_push(policy, progress, most_listed_edges);

  if (!weighs)
    return choose_pull(policy, progress, false);
  float probes = pull_probes(policy, progress);
  float pull = probes + pull_overhead(policy);
  float mixed = probes * policy->hub_share + 2 * pull_overhead(policy) +
                push_price(policy, frontier->edges - frontier->hub_edges);
  bool mixes =
      policy->hub_ids && frontier->found <= policy->queue_capacity && mixed < min_float(push, pull);
  if (mixes || pull < push)
    return choose_pull(policy, progress, mixes);
  return choose_push(policy, progress, most_listed_edges);
}

/* The largest frontier that may be pushed without asking. */
PORTABLE uint32_t largest_pushed_frontier(const struct policy *policy) {
  bool counts = policy->strategy == STRATEGY_AUTO && policy->dense_threshold_pct;
  return counts ? (uint32_t)dense_threshold(policy) - 1 : UINT32_MAX;
}

/* Whether a push by windows is quicker than the chosen push or pull, by picoseconds as measured on
 * an H100. */
PORTABLE bool windows_pay(const struct policy *policy, const struct progress *progress, bool pulls,
                          uint32_t windows) {
  const struct tally *frontier = &progress->frontier;
  if (frontier->found > policy->queue_capacity || hub_pass(policy, frontier) ||
      has_short_rows(frontier) || (pulls && !weighs_edges(policy)))
    return false;
  float vertices = (float)policy->graph.vertices;
  float arcs = (float)frontier->edges * edge_tightness(policy);
  float offers = arcs * policy->allowed_share;
  float finds = offers * vertices / (offers + vertices);
  return (3 + 100 * policy->spilled_share) * arcs * (float)windows + 12 * offers + 12 * vertices <
         (pulls ? 10 * pull_probes(policy, progress)
                : 110 * finds + 100 * policy->spilled_share * arcs);
}

/* The largest frontier of rows of this length that may be pushed into a list without asking. */
PORTABLE uint32_t largest_unplanned_frontier(const struct policy *policy, uint32_t row_length) {
  uint64_t most = policy->most_listed_edges / row_length;
  if (policy->queue_capacity < policy->graph.vertices)
    most = min_u64(most, policy->queue_capacity / row_length);
  return (uint32_t)min_u64(most, largest_pushed_frontier(policy));
}
