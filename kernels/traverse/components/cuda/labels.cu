#include "kernels/device/cuda/items.cuh"
#include "kernels/traverse/components/labels.h"

LABEL_OPERATIONS(DEFINE_OPERATION)
