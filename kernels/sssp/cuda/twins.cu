#include "kernels/device/cuda/items.cuh"
#include "kernels/sssp/parents.h"
#include "kernels/sssp/path.h"
#include "kernels/sssp/pull.h"
#include "kernels/sssp/result.h"
#include "kernels/sssp/search.h"
#include "kernels/sssp/shelf.h"

PARENT_OPERATIONS(DEFINE_OPERATION)
DEFINE_OPERATION(choose_parents)
DEFINE_OPERATION(weigh_steps)
WEIGHTED_PULL_OPERATIONS(DEFINE_OPERATION)
WEIGHTED_RESULT_OPERATIONS(DEFINE_OPERATION)
WEIGHTED_SEARCH_OPERATIONS(DEFINE_OPERATION)
SHELF_OPERATIONS(DEFINE_OPERATION)
