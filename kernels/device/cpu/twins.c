#include "kernels/device/cpu/items.h"
#include "kernels/device/numbers.h"

NUMBER_OPERATIONS(DEFINE_OPERATION)
