#include "kernels/device/numbers.h"
#include "kernels/shard/path.h"

#include "kernels/device/cuda/define_twins.cuh"

#include "kernels/pattern/matches.h"
