#include "kernels/bfs/validate.h"
#include "kernels/device/cpu/items.h"

VALIDATE_OPERATIONS(DEFINE_OPERATION)
