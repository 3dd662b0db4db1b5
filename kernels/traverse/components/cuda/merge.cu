#include "kernels/device/cuda/items.cuh"
#include "kernels/traverse/components/merge.h"

ID_SET_OPERATIONS(DEFINE_OPERATION)
MERGE_OPERATIONS(DEFINE_OPERATION)
