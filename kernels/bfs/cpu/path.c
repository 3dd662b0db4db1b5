#include "kernels/bfs/path.h"
#include "kernels/device/cpu/items.h"

PATH_OPERATIONS(DEFINE_OPERATION)
