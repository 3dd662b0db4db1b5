#include "kernels/device/cpu/items.h"
#include "kernels/routes/lengths.h"

ROUTE_LENGTH_OPERATIONS(DEFINE_OPERATION)
