#include "kernels/build/census.h"
#include "kernels/device/cpu/items.h"

CENSUS_OPERATIONS(DEFINE_OPERATION)
