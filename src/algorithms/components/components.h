/* What weak and strong components share: their call, their result and its memory. */
#pragma once

#include "src/algorithms/acyclic/arc_list.h"
#include "src/searcher/dry_run.h"

struct components {
  spate_components_result totals;
  stored_index *labels; /* on the device, for this rank's team_share of the vertices */
  uint64_t rounds;      /* of linking between ranks, or of flooding */
  /* Made on demand. */
  uint32_t *orders;      /* beside the labels */
  struct arc_list links; /* the arcs between components, by label; settled */
};

static inline struct components *components_of(spate_searcher *searcher) {
  return searcher->result.state;
}

/* A word for each id of a slice, and a few to round up a share for each rank. */
static inline uint64_t slice_room(const struct layout *layout) {
  return 32ULL * layout->slice_words + 4ULL * layout->ranks;
}

/* The labels' array has other uses until they are due. */
static inline uint64_t components_label_room(const spate_searcher *searcher) {
  const struct numbering *numbering = &searcher->sharded.numbering;
  return max_u64(divide_up(numbering->vertices, numbering->layout.ranks),
                 slice_room(&numbering->layout));
}

/* The keys in a round of routing ids. */
static inline uint64_t id_round_keys(const spate_searcher *searcher) {
  const struct layout *layout = &searcher->sharded.numbering.layout;
  return router_round_keys(searcher->team->round_bytes, 32ULL * layout->words, layout->ranks);
}

spate_status dry_components(struct dry_run *run);
spate_status dry_components_validation(struct dry_run *run);

/* Collective. Checks the labels and totals against the input's edges, under the latest query. */
spate_status components_validate(spate_searcher *searcher, const struct components *claimed);

/* Collective. Checks only the totals, against labels that are right. */
spate_status components_recount(spate_searcher *searcher, const struct components *claimed);

struct labelling;

/* What sets one kind of component apart. Both calls are collective. */
struct component_method {
  /* Sets the searcher's first mark once it is equipped. The pool lasts until after the second. */
  spate_status (*label)(spate_searcher *searcher, struct pool *pool, struct labelling labelling);
  spate_status (*validate)(spate_searcher *searcher, const struct components *claimed);
};

extern const struct component_method WEAK_COMPONENTS;

/* Collective. The whole of a public call, whose name is `call`. */
spate_status components_find(spate_searcher *searcher, const char *call,
                             const struct component_method *method, const spate_query *query,
                             const spate_components_result **result);

/* Local. Refuses a searcher whose latest result is not of components. `what` is what was asked. */
spate_status components_expect(spate_searcher *searcher, const char *what);

/* Collective. The whole of a public call that adds to that result, which a failure leaves as it
 * was. */
spate_status components_extend(spate_searcher *searcher, const char *what,
                               spate_status (*add)(spate_searcher *searcher));

/* sizes.c. Collective, after components. The lowest label among the largest; or NO_VERTEX. */
spate_status components_find_largest(spate_searcher *searcher, stored_index *label);
