#include "kernels/device/cuda/items.cuh"
#include "kernels/traverse/frontier.h"

FRONTIER_OPERATIONS(DEFINE_OPERATION)
