#include "kernels/components/labels.h"
#include "kernels/device/cpu/items.h"

LABEL_OPERATIONS(DEFINE_OPERATION)
