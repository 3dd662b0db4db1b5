#include "kernels/shard/numbering.h"
#include "kernels/device/cpu/items.h"

NUMBERING_OPERATIONS(DEFINE_OPERATION)
