#include "kernels/device/spread.h"

#include "kernels/device/cuda/define_twins.cuh"

#include "kernels/components/forest.h"
#include "kernels/components/giant.h"
#include "kernels/components/labels.h"
#include "kernels/components/merge.h"
#include "kernels/components/validate.h"

DEFINE_OPERATION(plant_forest)
