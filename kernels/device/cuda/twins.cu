#include "kernels/device/cuda/define_twins.cuh"

#include "kernels/device/numbers.h"
#include "kernels/device/spread.h"
