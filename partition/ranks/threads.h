/* How many OpenMP threads a rank runs. */
#pragma once

#include "partition/ranks/context.h"

/* Collective. Sets the calling thread's OpenMP team size to `wanted`, or else to OMP_NUM_THREADS,
 * or else to this rank's share of the processors that it may run on. `*idle_cores` counts the cores
 * of the node that no rank may use, if this rank was left with only one. */
spate_status choose_threads(spate_context *context, int wanted, uint64_t *idle_cores);
