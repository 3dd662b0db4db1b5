#include "kernels/bfs/frontier.h"
#include "kernels/device/cuda/items.cuh"

FRONTIER_OPERATIONS(DEFINE_OPERATION)
