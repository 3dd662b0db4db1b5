#include "kernels/shard/transpose.h"
#include "kernels/device/cpu/items.h"

TRANSPOSE_OPERATIONS(DEFINE_OPERATION)
