#include "kernels/device/cuda/items.cuh"
#include "kernels/traverse/strong/validate.h"

AUDIT_OPERATIONS(DEFINE_OPERATION)
