#include "kernels/build/rows.h"
#include "kernels/device/cuda/items.cuh"

ROW_OPERATIONS(DEFINE_OPERATION)
