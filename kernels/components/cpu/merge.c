#include "kernels/components/merge.h"
#include "kernels/device/cpu/items.h"

ID_SET_OPERATIONS(DEFINE_OPERATION)
MERGE_OPERATIONS(DEFINE_OPERATION)
