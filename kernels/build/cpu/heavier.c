#include "kernels/build/heavier.h"
#include "kernels/device/cpu/items.h"

HEAVIER_OPERATIONS(DEFINE_OPERATION)
