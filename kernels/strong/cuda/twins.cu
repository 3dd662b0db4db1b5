#include "kernels/device/cuda/items.cuh"
#include "kernels/strong/flood.h"
#include "kernels/strong/label_exchange.h"
#include "kernels/strong/validate.h"

LABEL_EXCHANGE_OPERATIONS(DEFINE_OPERATION)
FLOOD_OPERATIONS(DEFINE_OPERATION)
AUDIT_OPERATIONS(DEFINE_OPERATION)
