#include "kernels/device/numbers.h"

#include "kernels/device/cuda/define_twins.cuh"

#include "kernels/diameter/bounds.h"
