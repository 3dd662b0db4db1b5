#include "kernels/bfs/tree.h"
#include "kernels/device/cuda/items.cuh"

TREE_OPERATIONS(DEFINE_OPERATION)
