#include "kernels/shard/census.h"
#include "kernels/device/cpu/items.h"

CENSUS_OPERATIONS(DEFINE_OPERATION)
