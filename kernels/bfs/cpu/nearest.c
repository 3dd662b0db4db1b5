#include "kernels/bfs/nearest.h"
#include "kernels/device/cpu/items.h"

NEAREST_OPERATIONS(DEFINE_OPERATION)
