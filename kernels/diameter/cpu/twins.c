#include "kernels/device/numbers.h"

#include "kernels/device/cpu/define_twins.h"

#include "kernels/diameter/bounds.h"
