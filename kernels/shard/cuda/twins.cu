#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/census.h"
#include "kernels/shard/generate.h"
#include "kernels/shard/heavier.h"
#include "kernels/shard/numbering.h"
#include "kernels/shard/path.h"
#include "kernels/shard/rows.h"
#include "kernels/shard/transpose.h"
#include "kernels/shard/validate.h"
#include "kernels/shard/weights.h"

CENSUS_OPERATIONS(DEFINE_OPERATION)
GENERATE_OPERATIONS(DEFINE_OPERATION)
HEAVIER_OPERATIONS(DEFINE_OPERATION)
NUMBERING_OPERATIONS(DEFINE_OPERATION)
ROW_OPERATIONS(DEFINE_OPERATION)
TRANSPOSE_OPERATIONS(DEFINE_OPERATION)
WEIGHT_OPERATIONS(DEFINE_OPERATION)
PATH_OPERATIONS(DEFINE_OPERATION)
VALIDATE_OPERATIONS(DEFINE_OPERATION)
