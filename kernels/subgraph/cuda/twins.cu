#include "kernels/device/cuda/define_twins.cuh"

#include "kernels/subgraph/kept.h"
