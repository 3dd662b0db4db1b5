#include "kernels/device/cuda/items.cuh"
#include "kernels/traverse/components.h"

COMPONENT_OPERATIONS(DEFINE_OPERATION)
