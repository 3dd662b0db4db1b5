#include "kernels/sssp/pull.h"
#include "kernels/device/cpu/items.h"

WEIGHTED_PULL_OPERATIONS(DEFINE_OPERATION)
