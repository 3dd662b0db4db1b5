#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/route.h"

DEFINE_OPERATION(move_columns)
