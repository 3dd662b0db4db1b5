#include "kernels/bfs/benchmark.h"
#include "kernels/device/cuda/items.cuh"

BENCHMARK_OPERATIONS(DEFINE_OPERATION)
