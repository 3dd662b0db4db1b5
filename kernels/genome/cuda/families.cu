#include "kernels/device/cuda/items.cuh"
#include "kernels/genome/families.h"

FAMILY_OPERATIONS(DEFINE_OPERATION)
