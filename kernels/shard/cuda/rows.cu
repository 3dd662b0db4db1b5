#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/rows.h"

ROW_OPERATIONS(DEFINE_OPERATION)
