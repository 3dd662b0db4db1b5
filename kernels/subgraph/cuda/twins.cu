#include "kernels/shard/path.h"

#include "kernels/device/cuda/define_twins.cuh"

#include "kernels/subgraph/among.h"
#include "kernels/subgraph/pack.h"
