#include "kernels/shard/generate.h"
#include "kernels/device/cpu/items.h"

GENERATE_OPERATIONS(DEFINE_OPERATION)
