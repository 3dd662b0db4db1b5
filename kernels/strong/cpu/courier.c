#include "kernels/strong/courier.h"
#include "kernels/device/cpu/items.h"

COURIER_OPERATIONS(DEFINE_OPERATION)
