#include "kernels/device/numbers.h"
#include "kernels/device/cpu/items.h"

NUMBER_OPERATIONS(DEFINE_OPERATION)
