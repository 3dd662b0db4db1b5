#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/census.h"

CENSUS_OPERATIONS(DEFINE_OPERATION)
