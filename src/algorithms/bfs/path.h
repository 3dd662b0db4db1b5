/* A path as a searcher's result, however it was found. */
#pragma once

#include "src/searcher/searcher.h"

static inline spate_path_result *path_of(spate_searcher *searcher) {
  return searcher->result.state;
}

extern const struct result_type PATH_RESULT;

struct traversal;

/* path_steps.c. Collective. Makes the result from a path by hops, which all ranks have. */
spate_status describe_steps(struct traversal *traversal, const stored_index *path, uint32_t length);
