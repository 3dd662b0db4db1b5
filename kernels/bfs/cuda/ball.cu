#include "kernels/bfs/ball.h"
#include "kernels/device/cuda/items.cuh"

BALL_OPERATIONS(DEFINE_OPERATION)
