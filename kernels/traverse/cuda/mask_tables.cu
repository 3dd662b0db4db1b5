#include "kernels/device/cuda/items.cuh"
#include "kernels/traverse/mask_tables.h"

MASK_TABLE_OPERATIONS(DEFINE_OPERATION)
