#include "kernels/components/merge.h"
#include "kernels/device/cuda/items.cuh"

ID_SET_OPERATIONS(DEFINE_OPERATION)
MERGE_OPERATIONS(DEFINE_OPERATION)
