#include "kernels/traverse/components.h"
#include "kernels/device/cpu/items.h"

COMPONENT_OPERATIONS(DEFINE_OPERATION)
