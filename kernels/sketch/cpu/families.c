#include "kernels/sketch/families.h"
#include "kernels/device/cpu/items.h"

FAMILY_OPERATIONS(DEFINE_OPERATION)
