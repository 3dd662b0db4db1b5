#include "kernels/components/validate.h"
#include "kernels/device/cpu/items.h"

RECOUNT_OPERATIONS(DEFINE_OPERATION)
