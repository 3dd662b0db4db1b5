#include "kernels/bfs/mask_tables.h"
#include "kernels/device/cuda/items.cuh"

MASK_TABLE_OPERATIONS(DEFINE_OPERATION)
