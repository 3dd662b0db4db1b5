#include "kernels/device/cuda/items.cuh"
#include "kernels/sketch/families.h"

FAMILY_OPERATIONS(DEFINE_OPERATION)
