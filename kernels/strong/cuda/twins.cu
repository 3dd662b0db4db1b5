#include "kernels/device/cuda/items.cuh"
#include "kernels/strong/courier.h"
#include "kernels/strong/flood.h"
#include "kernels/strong/validate.h"

COURIER_OPERATIONS(DEFINE_OPERATION)
FLOOD_OPERATIONS(DEFINE_OPERATION)
AUDIT_OPERATIONS(DEFINE_OPERATION)
