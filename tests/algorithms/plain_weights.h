/* Seeded weights, and the plainest answer to a search by them. */
#pragma once

#include "tests/algorithms/oracle.h"

/* The last two need doubles. CLOSE ones differ only in their last bits, and some are infinite. */
enum law { WHOLE, MOSTLY_ZERO, FRACTIONS, EQUAL, MANY_ORDERS, TENTHS, CLOSE, LAWS };

void add_weights(struct plain_graph *graph, struct dice *dice, enum law law);

struct plain_distances {
  uint32_t arcs;
  const struct plain_arc *arc;
  bool single;
  double limit;
  double *distances;
  spate_vertex *sources;
  spate_vertex *parents;
  double *last_weights;
};

struct plain_distances plain_sssp(const struct plain_graph *graph, const spate_query *query,
                                  const spate_sssp_options *options);
