#include "kernels/device/cuda/items.cuh"
#include "kernels/sssp/search.h"

WEIGHTED_SEARCH_OPERATIONS(DEFINE_OPERATION)
