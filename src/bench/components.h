/* Timing of components on a resident graph. */
#pragma once

#include "spate.h"

/* Collective. Each of the `runs` is validated, and timed by its slowest rank. Validating strong
 * components is slow, so their later runs are compared with the first. */
spate_status bench_components(spate_searcher *searcher, const spate_query *query, bool strong,
                              uint32_t runs, double *seconds, spate_components_result *result);
