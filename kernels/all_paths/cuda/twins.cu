#include "kernels/bfs/tree.h"
#include "kernels/shard/cuda/row_operation.cuh"
#include "kernels/sssp/search.h"

#include "kernels/device/cuda/define_twins.cuh"

#include "kernels/all_paths/follow.h"

DEFINE_ROW_OPERATION(follow_members)
