#include "kernels/device/cpu/items.h"
#include "kernels/shard/path.h"
#include "kernels/shard/validate.h"

PATH_OPERATIONS(DEFINE_OPERATION)
VALIDATE_OPERATIONS(DEFINE_OPERATION)
