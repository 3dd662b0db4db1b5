#include "kernels/build/heavier.h"
#include "kernels/device/cuda/items.cuh"

HEAVIER_OPERATIONS(DEFINE_OPERATION)
