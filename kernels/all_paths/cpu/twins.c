#include "kernels/bfs/tree.h"
#include "kernels/sssp/search.h"

#include "kernels/device/cpu/define_twins.h"

#include "kernels/all_paths/follow.h"

DEFINE_OPERATION(follow_members)
