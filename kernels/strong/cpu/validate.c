#include "kernels/strong/validate.h"
#include "kernels/device/cpu/items.h"

AUDIT_OPERATIONS(DEFINE_OPERATION)
