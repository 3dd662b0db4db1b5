#include "kernels/shard/path.h"

#include "kernels/device/cpu/define_twins.h"

#include "kernels/subgraph/among.h"
#include "kernels/subgraph/pack.h"
