#include "kernels/device/cuda/define_twins.cuh"

#include "kernels/sketch/families.h"
#include "kernels/sketch/panel.h"
