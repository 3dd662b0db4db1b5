#include "kernels/device/cuda/items.cuh"
#include "kernels/traverse/benchmark.h"

BENCHMARK_OPERATIONS(DEFINE_OPERATION)
