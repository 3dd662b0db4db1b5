#include "kernels/device/cpu/items.h"
#include "kernels/strong/label_exchange.h"
#include "kernels/strong/validate.h"

LABEL_EXCHANGE_OPERATIONS(DEFINE_OPERATION)
AUDIT_OPERATIONS(DEFINE_OPERATION)
