#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/numbering.h"

NUMBERING_OPERATIONS(DEFINE_OPERATION)
