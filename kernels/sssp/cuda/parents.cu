#include "kernels/device/cuda/items.cuh"
#include "kernels/sssp/parents.h"

PARENT_OPERATIONS(DEFINE_OPERATION)
DEFINE_OPERATION(choose_parents)
