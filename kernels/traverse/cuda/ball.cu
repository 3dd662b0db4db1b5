#include "kernels/device/cuda/items.cuh"
#include "kernels/traverse/ball.h"

BALL_OPERATIONS(DEFINE_OPERATION)
