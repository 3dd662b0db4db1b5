#include "kernels/bfs/mask_tables.h"
#include "kernels/device/cpu/items.h"

MASK_TABLE_OPERATIONS(DEFINE_OPERATION)
