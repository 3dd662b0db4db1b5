#include "kernels/device/cpu/define_twins.h"

#include "kernels/sketch/families.h"
#include "kernels/sketch/panel.h"
