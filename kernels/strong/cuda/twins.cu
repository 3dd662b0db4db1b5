#include "kernels/components/giant.h"
#include "kernels/device/spread.h"
#include "kernels/shard/cuda/row_operation.cuh"

#include "kernels/device/cuda/define_twins.cuh"

#include "kernels/strong/condense.h"
#include "kernels/strong/flood.h"
#include "kernels/strong/label_exchange.h"
#include "kernels/strong/marks.h"
#include "kernels/strong/validate.h"
#include "kernels/strong/validate_order.h"

DEFINE_ROW_OPERATION(scan_rows)
