/* The result of spate_components. */
#ifndef SRC_ALGORITHMS_COMPONENTS_H
#define SRC_ALGORITHMS_COMPONENTS_H

#include "src/traverse/searcher.h"

struct components {
  spate_components_result totals;
  stored_index *labels; /* on the device */
};

static inline struct components *components_of(spate_searcher *searcher) {
  return RESULT_STATE(searcher, struct components);
}

#endif
