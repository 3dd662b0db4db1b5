#include "kernels/device/numbers.h"
#include "kernels/device/spread.h"
#include "kernels/shard/path.h"

#include "kernels/device/cpu/define_twins.h"

#include "kernels/bfs/ball.h"
#include "kernels/bfs/benchmark.h"
#include "kernels/bfs/frontier.h"
#include "kernels/bfs/mask_tables.h"
#include "kernels/bfs/nearest.h"
#include "kernels/bfs/path.h"
#include "kernels/bfs/path_steps.h"
#include "kernels/bfs/tree.h"
