#include "kernels/routes/walk.h"
#include "kernels/device/cpu/items.h"

WALKER_OPERATIONS(DEFINE_OPERATION)
