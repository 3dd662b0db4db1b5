#include "kernels/device/spread.h"
#include "kernels/shard/path.h"
#include "kernels/sssp/search.h"

#include "kernels/device/cuda/define_twins.cuh"

#include "kernels/routes/lengths.h"
