#include "kernels/device/cpu/items.h"
#include "kernels/routes/walk.h"

WALKER_OPERATIONS(DEFINE_OPERATION)
