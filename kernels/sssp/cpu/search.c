#include "kernels/sssp/search.h"
#include "kernels/device/cpu/items.h"

WEIGHTED_SEARCH_OPERATIONS(DEFINE_OPERATION)
