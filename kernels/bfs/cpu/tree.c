#include "kernels/bfs/tree.h"
#include "kernels/device/cpu/items.h"

TREE_OPERATIONS(DEFINE_OPERATION)
