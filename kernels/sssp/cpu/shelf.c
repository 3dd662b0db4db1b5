#include "kernels/sssp/shelf.h"
#include "kernels/device/cpu/items.h"

SHELF_OPERATIONS(DEFINE_OPERATION)
