#include "kernels/device/numbers.h"
#include "kernels/shard/path.h"

#include "kernels/device/cpu/define_twins.h"

#include "kernels/pattern/matches.h"
