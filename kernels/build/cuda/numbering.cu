#include "kernels/build/numbering.h"
#include "kernels/device/cuda/items.cuh"

NUMBERING_OPERATIONS(DEFINE_OPERATION)
