#include "kernels/sssp/parents.h"
#include "kernels/device/cpu/items.h"

PARENT_OPERATIONS(DEFINE_OPERATION)
