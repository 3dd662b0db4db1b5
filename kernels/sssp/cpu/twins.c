#include "kernels/device/cpu/items.h"
#include "kernels/sssp/path.h"
#include "kernels/sssp/pull.h"
#include "kernels/sssp/result.h"
#include "kernels/sssp/search.h"
#include "kernels/sssp/shelf.h"

DEFINE_OPERATION(weigh_steps)
WEIGHTED_PULL_OPERATIONS(DEFINE_OPERATION)
WEIGHTED_RESULT_OPERATIONS(DEFINE_OPERATION)
WEIGHTED_SEARCH_OPERATIONS(DEFINE_OPERATION)
SHELF_OPERATIONS(DEFINE_OPERATION)
