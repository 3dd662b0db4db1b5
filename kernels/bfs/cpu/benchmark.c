#include "kernels/bfs/benchmark.h"
#include "kernels/device/cpu/items.h"

BENCHMARK_OPERATIONS(DEFINE_OPERATION)
