#include "kernels/components/numbered_set.h"
#include "kernels/device/spread.h"

#include "kernels/device/cpu/define_twins.h"

#include "kernels/strong/flood.h"
#include "kernels/strong/label_exchange.h"
#include "kernels/strong/marks.h"
#include "kernels/strong/validate.h"
