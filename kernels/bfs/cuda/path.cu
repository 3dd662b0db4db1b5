#include "kernels/bfs/path.h"
#include "kernels/device/cuda/items.cuh"

PATH_OPERATIONS(DEFINE_OPERATION)
