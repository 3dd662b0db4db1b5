#include "kernels/device/spread.h"
#include "kernels/shard/numbered_set.h"

#include "kernels/device/cpu/define_twins.h"

#include "kernels/components/forest.h"
#include "kernels/components/giant.h"
#include "kernels/components/labels.h"
#include "kernels/components/merge.h"
#include "kernels/components/sizes.h"
#include "kernels/components/validate.h"

DEFINE_OPERATION(push_giant)
DEFINE_OPERATION(tie_to_giant)
