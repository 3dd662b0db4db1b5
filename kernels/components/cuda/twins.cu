#include "kernels/device/spread.h"
#include "kernels/shard/cuda/row_operation.cuh"
#include "kernels/shard/numbered_set.h"

#include "kernels/device/cuda/define_twins.cuh"

#include "kernels/components/forest.h"
#include "kernels/components/giant.h"
#include "kernels/components/labels.h"
#include "kernels/components/merge.h"
#include "kernels/components/sizes.h"
#include "kernels/components/validate.h"

DEFINE_OPERATION(plant_forest)
DEFINE_ROW_OPERATION(link_rows)
DEFINE_ROW_OPERATION(push_giant)
DEFINE_ROW_OPERATION(tie_rows)
DEFINE_ROW_OPERATION(tie_to_giant)
