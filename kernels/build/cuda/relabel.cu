#include "kernels/build/relabel.h"
#include "kernels/device/cuda/items.cuh"

RELABEL_OPERATIONS(DEFINE_OPERATION)
