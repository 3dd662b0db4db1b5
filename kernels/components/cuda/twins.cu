#include "kernels/components/labels.h"
#include "kernels/components/merge.h"
#include "kernels/components/validate.h"
#include "kernels/device/cuda/items.cuh"

LABEL_OPERATIONS(DEFINE_OPERATION)
ID_SET_OPERATIONS(DEFINE_OPERATION)
MERGE_OPERATIONS(DEFINE_OPERATION)
RECOUNT_OPERATIONS(DEFINE_OPERATION)
