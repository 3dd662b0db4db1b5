#include "kernels/device/spread.h"
#include "kernels/shard/path.h"
#include "kernels/sssp/search.h"

#include "kernels/device/cpu/define_twins.h"

#include "kernels/near_far/lone_flows.h"
#include "kernels/near_far/lone_lengths.h"
#include "kernels/near_far/reading.h"
