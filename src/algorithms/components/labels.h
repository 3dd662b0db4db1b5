/* From flat forests to the labels in stored order. An avoided vertex is still a component here. */
#pragma once

#include "kernels/components/labels.h"
#include "src/algorithms/components/forest.h"
#include "src/algorithms/components/trees.h"

/* On the device. */
struct labelling {
  stored_index *labels;            /* with components_label_room */
  struct component_totals *totals; /* zeros at first; then of the trees whose roots are here */
};

/* Local. `names` has room for every id, or is NULL if ids keep the stored order. */
void label_alone(const struct union_find *union_find, stored_index *names,
                 struct labelling labelling);

/* Collective, once each tree is a whole component. Uses up the roots. */
spate_status label_trees(struct trees *trees, struct labelling labelling);

/* Its steps, for when the roots have become indices below `count`. The first is local, and is given
 * all but the vertices. The second is collective. */
void measure_own(const struct trees *trees, struct measure_trees_args *measured, uint64_t count);
spate_status label_by_index(const struct trees *trees, const stored_index *names,
                            stored_index *labels);
