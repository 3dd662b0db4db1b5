#include "kernels/bfs/nearest.h"
#include "kernels/device/cuda/items.cuh"

NEAREST_OPERATIONS(DEFINE_OPERATION)
