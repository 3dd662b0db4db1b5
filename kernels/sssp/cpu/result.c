#include "kernels/sssp/result.h"
#include "kernels/device/cpu/items.h"

WEIGHTED_RESULT_OPERATIONS(DEFINE_OPERATION)
