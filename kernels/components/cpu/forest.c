#include "kernels/components/forest.h"
#include "kernels/device/cpu/items.h"

FOREST_OPERATIONS(DEFINE_OPERATION)
DEFINE_OPERATION(link_rows)
