#include "kernels/sssp/validate.h"
#include "kernels/device/cpu/items.h"

DISTANCE_CHECK_OPERATIONS(DEFINE_OPERATION)
