#include "kernels/device/spread.h"

#include "kernels/device/cpu/define_twins.h"

#include "kernels/multi_source/bit_batch.h"
#include "kernels/multi_source/path_batch.h"
#include "kernels/multi_source/walk.h"
