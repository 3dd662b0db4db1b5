#include "kernels/bfs/ball.h"
#include "kernels/bfs/benchmark.h"
#include "kernels/bfs/frontier.h"
#include "kernels/bfs/mask_tables.h"
#include "kernels/bfs/nearest.h"
#include "kernels/bfs/path.h"
#include "kernels/bfs/path_steps.h"
#include "kernels/bfs/tree.h"
#include "kernels/device/cuda/items.cuh"

BALL_OPERATIONS(DEFINE_OPERATION)
BENCHMARK_OPERATIONS(DEFINE_OPERATION)
FRONTIER_OPERATIONS(DEFINE_OPERATION)
MASK_TABLE_OPERATIONS(DEFINE_OPERATION)
NEAREST_OPERATIONS(DEFINE_OPERATION)
DEFINE_OPERATION(climb_rows)
PATH_STEP_OPERATIONS(DEFINE_OPERATION)
TREE_OPERATIONS(DEFINE_OPERATION)
