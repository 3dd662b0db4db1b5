#include "kernels/device/spread.h"

#include "kernels/device/cpu/define_twins.h"

#include "kernels/components/forest.h"
#include "kernels/components/id_set.h"
#include "kernels/components/labels.h"
#include "kernels/components/merge.h"
#include "kernels/components/validate.h"

DEFINE_OPERATION(link_rows)
