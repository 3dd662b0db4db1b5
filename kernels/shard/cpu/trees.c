#include "kernels/device/cpu/items.h"
#include "kernels/shard/validate.h"

VALIDATE_OPERATIONS(DEFINE_OPERATION)
