#include "kernels/bfs/ball.h"
#include "kernels/device/cpu/items.h"

BALL_OPERATIONS(DEFINE_OPERATION)
