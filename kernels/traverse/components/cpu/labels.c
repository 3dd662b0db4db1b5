#include "kernels/traverse/components/labels.h"
#include "kernels/device/cpu/items.h"

LABEL_OPERATIONS(DEFINE_OPERATION)
