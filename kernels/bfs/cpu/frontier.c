#include "kernels/bfs/frontier.h"
#include "kernels/device/cpu/items.h"

FRONTIER_OPERATIONS(DEFINE_OPERATION)
