#include "kernels/shard/rows.h"
#include "kernels/device/cpu/items.h"

ROW_OPERATIONS(DEFINE_OPERATION)
