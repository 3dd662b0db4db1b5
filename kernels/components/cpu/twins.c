#include "kernels/components/forest.h"
#include "kernels/components/labels.h"
#include "kernels/components/merge.h"
#include "kernels/components/validate.h"
#include "kernels/device/cpu/items.h"

FOREST_OPERATIONS(DEFINE_OPERATION)
DEFINE_OPERATION(link_rows)
LABEL_OPERATIONS(DEFINE_OPERATION)
ID_SET_OPERATIONS(DEFINE_OPERATION)
MERGE_OPERATIONS(DEFINE_OPERATION)
RECOUNT_OPERATIONS(DEFINE_OPERATION)
