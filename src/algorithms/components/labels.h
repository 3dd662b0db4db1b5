/* From flat forests to the labels in stored order. An avoided vertex is still a component here. */
#pragma once

#include "kernels/components/labels.h"
#include "src/algorithms/components/merge.h"

/* On the device. */
struct labelling {
  stored_index *labels;            /* with components_label_room */
  struct component_totals *totals; /* zeros at first; then of the trees whose roots are here */
};

/* Local. `names` has room for every id, or is NULL if ids keep the stored order. */
void label_alone(const struct union_find *union_find, stored_index *names,
                 struct labelling labelling);

/* Collective. Uses up the merger. */
spate_status label_merged(struct merger *merger, struct labelling labelling);
