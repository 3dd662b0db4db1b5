/* The result of spate_components, and the memory that it takes. */
#pragma once

#include "src/searcher/searcher.h"

struct components {
  spate_components_result totals;
  stored_index *labels; /* on the device, for this rank's team_share of the vertices */
  uint64_t rounds;      /* of hooking between ranks, or of flooding */
};

static inline struct components *components_of(spate_searcher *searcher) {
  return searcher->result.state;
}

struct components_shape {
  uint64_t vertices; /* of the whole graph, with the isolated */
  uint64_t slice;    /* the ids of one rank: 32 times the layout's slice_words */
  uint64_t arcs;     /* of this rank's shard */
  uint64_t round_bytes;
  uint32_t ranks;
  bool skewed;
};

struct components_shape components_shape_of(const spate_searcher *searcher);

/* A rank's peak of device memory in spate_components, beyond its shard and the query's sets. */
uint64_t components_bytes(const struct components_shape *shape);

/* The same while the result is validated, but for an edge reader and its router. */
uint64_t components_validation_bytes(const struct components_shape *shape);

/* Collective. Checks the labels and totals against the input's edges, under the latest query. */
spate_status components_validate(spate_searcher *searcher, const struct components *claimed);

/* Collective. Checks only the totals, against labels that are right. */
spate_status components_recount(spate_searcher *searcher, const struct components *claimed);

struct labelling;

/* What sets one kind of component apart. Both calls are collective. */
struct component_method {
  /* Sets the searcher's first mark once it is equipped. The pool lasts until after the second. */
  spate_status (*label)(spate_searcher *searcher, const struct components_shape *shape,
                        struct pool *pool, struct labelling labelling);
  spate_status (*validate)(spate_searcher *searcher, const struct components *claimed);
};

extern const struct component_method WEAK_COMPONENTS;

/* Collective. The whole of a public call, whose name is `call`. */
spate_status components_find(spate_searcher *searcher, const char *call,
                             const struct component_method *method, const spate_query *query,
                             const spate_components_result **result);

/* Labels share their array with the sizes of a rank's trees. */
static inline uint64_t components_label_room(const struct components_shape *shape) {
  return max_u64(divide_up(shape->vertices, shape->ranks), shape->slice);
}
