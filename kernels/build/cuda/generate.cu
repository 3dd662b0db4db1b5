#include "kernels/build/generate.h"
#include "kernels/device/cuda/items.cuh"

GENERATE_OPERATIONS(DEFINE_OPERATION)
