#include "kernels/device/spread.h"

#include "kernels/device/cpu/define_twins.h"

#include "kernels/shard/census.h"
#include "kernels/shard/generate.h"
#include "kernels/shard/heavier.h"
#include "kernels/shard/numbering.h"
#include "kernels/shard/path.h"
#include "kernels/shard/rows.h"
#include "kernels/shard/transpose.h"
#include "kernels/shard/validate.h"
#include "kernels/shard/views.h"
#include "kernels/shard/weights.h"
