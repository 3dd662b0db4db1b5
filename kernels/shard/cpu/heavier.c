#include "kernels/shard/heavier.h"
#include "kernels/device/cpu/items.h"

HEAVIER_OPERATIONS(DEFINE_OPERATION)
