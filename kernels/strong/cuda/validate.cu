#include "kernels/device/cuda/items.cuh"
#include "kernels/strong/validate.h"

AUDIT_OPERATIONS(DEFINE_OPERATION)
