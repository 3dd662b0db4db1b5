#include "tests/algorithms/plain_weights.h"

void add_weights(struct plain_graph *graph, struct dice *dice, enum law law) {
  graph->weights = test_array(graph->edges + 1, sizeof *graph->weights);
  for (uint32_t i = 0; i < graph->edges; i++) {
    float fraction = (float)roll(dice, 1 << 24) / (1 << 24);
    const double weights[] = {[WHOLE] = floorf(fraction * 6) + 1,
                              [MOSTLY_ZERO] = fraction < 0.6 ? -0.0F : 1,
                              [FRACTIONS] = fraction,
                              [EQUAL] = 3,
                              [MANY_ORDERS] = powf(10, 20 * fraction - 10),
                              [TENTHS] = floorf(fraction * 30) / 10.0,
                              [CLOSE] = fraction < 0.05 ? INFINITY : 1 + fraction * 0x1p-30};
    graph->weights[i] = weights[law];
  }
}

static double offer_of(const struct plain_distances *answer, const struct plain_arc *arc) {
  double start = answer->distances[arc->from];
  return answer->single ? (float)start + (float)arc->weight : start + arc->weight;
}

static bool is_tight(const struct plain_distances *answer, const struct plain_arc *arc) {
  return answer->distances[arc->to] < INFINITY &&
         offer_of(answer, arc) == answer->distances[arc->to];
}

/* Both say whether the arc changed its head. */
static bool lower_distance(struct plain_distances *answer, const struct plain_arc *arc) {
  double offer = offer_of(answer, arc);
  if (offer > answer->limit || offer >= answer->distances[arc->to])
    return false;
  answer->distances[arc->to] = offer;
  return true;
}

static bool lower_source(struct plain_distances *answer, const struct plain_arc *arc) {
  spate_vertex *sources = answer->sources;
  if (!is_tight(answer, arc) || (uint64_t)sources[arc->from] >= (uint64_t)sources[arc->to])
    return false;
  sources[arc->to] = sources[arc->from];
  return true;
}

/* Bellman, Ford and Moore: a vertex that has changed waits in a queue to have its arcs tried. */
static void relax(struct plain_distances *answer, uint32_t vertices,
                  bool (*lower)(struct plain_distances *, const struct plain_arc *)) {
  uint32_t *row_ends = test_array(vertices, sizeof *row_ends);
  spate_vertex *queue = test_array(vertices, sizeof *queue);
  bool *waits = test_array(vertices, sizeof *waits);
  uint64_t count = 0;
  for (uint32_t i = 0; i < answer->arcs; i++)
    row_ends[answer->arc[i].from] = i + 1;
  for (uint32_t vertex = 0; vertex < vertices; vertex++)
    if ((waits[vertex] = answer->sources[vertex] >= 0))
      queue[count++] = vertex;
  for (uint64_t done = 0; done < count; done++) {
    spate_vertex from = queue[done % vertices];
    waits[from] = false;
    for (uint32_t i = row_ends[from]; i-- > 0 && answer->arc[i].from == from;) {
      spate_vertex to = answer->arc[i].to;
      if (lower(answer, &answer->arc[i]) && !waits[to]) {
        waits[to] = true;
        queue[count++ % vertices] = to;
      }
    }
  }
}

/* The documented rule: a nearer parent if there is one, and else in waves among equals. */
static void choose_parents(struct plain_distances *answer, uint32_t vertices, bool nearest) {
  uint32_t *waves = test_array(vertices, sizeof *waves);
  bool found = true;
  for (uint32_t wave = 1; found || wave == 2; wave++) {
    found = false;
    for (const struct plain_arc *arc = answer->arc; arc < answer->arc + answer->arcs; arc++) {
      spate_vertex *parent = &answer->parents[arc->to];
      bool is_flat = answer->distances[arc->from] == answer->distances[arc->to];
      bool may_adopt = wave > 1 && answer->parents[arc->from] >= 0 && waves[arc->from] < wave;
      if ((*parent >= 0 && waves[arc->to] < wave) || !is_tight(answer, arc) ||
          (is_flat && !may_adopt) ||
          (nearest && answer->sources[arc->from] != answer->sources[arc->to]))
        continue;
      double *last = &answer->last_weights[arc->to];
      if (*parent < 0 || arc->weight < *last || (arc->weight == *last && arc->from < *parent)) {
        *parent = arc->from;
        *last = arc->weight;
        waves[arc->to] = wave;
        found = true;
      }
    }
  }
}

struct plain_distances plain_sssp(const struct plain_graph *graph, const spate_query *query,
                                  const spate_sssp_options *options) {
  uint32_t vertices = graph->vertices;
  struct plain_distances answer = {.single = options->precision == SPATE_PRECISION_SINGLE,
                                   .distances = test_array(vertices, sizeof(double)),
                                   .sources = test_array(vertices, sizeof(spate_vertex)),
                                   .parents = test_array(vertices, sizeof(spate_vertex)),
                                   .last_weights = test_array(vertices, sizeof(double))};
  struct plain_arc *arcs = plain_arcs(graph, query, &answer.arcs);
  for (uint32_t i = 0; answer.single && i < answer.arcs; i++)
    arcs[i].weight = (float)arcs[i].weight;
  answer.arc = arcs;
  for (uint32_t vertex = 0; vertex < vertices; vertex++) {
    answer.distances[vertex] = INFINITY;
    answer.sources[vertex] = answer.parents[vertex] = -1;
  }
  for (const spate_vertex *source = query->sources; source < query->sources + query->source_count;
       source++) {
    answer.distances[*source] = 0;
    answer.sources[*source] = answer.parents[*source] = *source;
  }
  bool is_limited = options->max_distance > 0 || options->zero_distance_only;
  double limit = answer.single ? (float)options->max_distance : options->max_distance;
  answer.limit = is_limited ? limit : INFINITY;
  relax(&answer, vertices, lower_distance);
  relax(&answer, vertices, lower_source);
  choose_parents(&answer, vertices, options->nearest);
  return answer;
}
