#include "kernels/device/numbers.h"
#include "kernels/device/spread.h"
#include "kernels/shard/ghosts.h"
#include "kernels/shard/path.h"

#include "kernels/device/cuda/define_twins.cuh"

#include "kernels/sssp/parents.h"
#include "kernels/sssp/path.h"
#include "kernels/sssp/pull.h"
#include "kernels/sssp/search.h"
#include "kernels/sssp/share.h"
#include "kernels/sssp/shelf.h"
#include "kernels/sssp/slab.h"
#include "kernels/sssp/totals.h"

DEFINE_OPERATION(choose_parents)
