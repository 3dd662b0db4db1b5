#include "kernels/device/cpu/items.h"
#include "kernels/strong/courier.h"
#include "kernels/strong/validate.h"

COURIER_OPERATIONS(DEFINE_OPERATION)
AUDIT_OPERATIONS(DEFINE_OPERATION)
