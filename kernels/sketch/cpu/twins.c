#include "kernels/device/cpu/items.h"
#include "kernels/sketch/families.h"

FAMILY_OPERATIONS(DEFINE_OPERATION)
