#include "kernels/device/cpu/items.h"
#include "kernels/sssp/path.h"
#include "kernels/sssp/pull.h"
#include "kernels/sssp/search.h"
#include "kernels/sssp/shelf.h"
#include "kernels/sssp/slab.h"
#include "kernels/sssp/totals.h"

DEFINE_OPERATION(weigh_steps)
WEIGHTED_PULL_OPERATIONS(DEFINE_OPERATION)
DISTANCE_SLAB_OPERATIONS(DEFINE_OPERATION)
TOTAL_OPERATIONS(DEFINE_OPERATION)
WEIGHTED_SEARCH_OPERATIONS(DEFINE_OPERATION)
SHELF_OPERATIONS(DEFINE_OPERATION)
