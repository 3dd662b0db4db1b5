#include "kernels/device/spread.h"
#include "kernels/device/cpu/items.h"

SPREAD_OPERATIONS(DEFINE_OPERATION)
GROUPING_OPERATIONS(DEFINE_OPERATION)
