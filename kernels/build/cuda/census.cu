#include "kernels/build/census.h"
#include "kernels/device/cuda/items.cuh"

CENSUS_OPERATIONS(DEFINE_OPERATION)
