#include "kernels/build/relabel.h"
#include "kernels/device/cpu/items.h"

RELABEL_OPERATIONS(DEFINE_OPERATION)
