#include "kernels/device/cuda/items.cuh"
#include "kernels/traverse/tree.h"

TREE_OPERATIONS(DEFINE_OPERATION)
