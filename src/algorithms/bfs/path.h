/* What the two halves of a path by hops share. */
#pragma once

#include "src/searcher/path.h"

struct traversal;

/* path_steps.c. Collective. Makes the result from a path by hops. */
spate_status describe_steps(struct traversal *traversal, struct path path);
