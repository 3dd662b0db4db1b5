#include "kernels/shard/weights.h"
#include "kernels/device/cpu/items.h"

WEIGHT_OPERATIONS(DEFINE_OPERATION)
