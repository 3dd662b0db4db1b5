#include "kernels/components/labels.h"
#include "kernels/device/cuda/items.cuh"

LABEL_OPERATIONS(DEFINE_OPERATION)
