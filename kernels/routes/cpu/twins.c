#include "kernels/device/spread.h"
#include "kernels/shard/path.h"
#include "kernels/sssp/search.h"

#include "kernels/device/cpu/define_twins.h"

#include "kernels/routes/lengths.h"
