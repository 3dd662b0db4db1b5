#include "kernels/components/giant.h"
#include "kernels/device/spread.h"

#include "kernels/device/cpu/define_twins.h"

#include "kernels/strong/condense.h"
#include "kernels/strong/flood.h"
#include "kernels/strong/label_exchange.h"
#include "kernels/strong/marks.h"
#include "kernels/strong/validate.h"
#include "kernels/strong/validate_order.h"

/* A task is ITEMS_PER_TASK words, of which most may have no row to scan. */
void cpu_scan_rows(struct device *device, const struct scan_rows_args *args, uint64_t count) {
  (void)device;
  count /= 32;
  PARALLEL_TASKS for (uint64_t first = 0; first < count; first += ITEMS_PER_TASK) {
    const struct scan_rows_args own = *args;
    for (uint32_t word = (uint32_t)first; word < min_u64(first + ITEMS_PER_TASK, count); word++)
      for (uint32_t bits = scanned_bits(&own, word); bits; bits &= bits - 1) {
        uint32_t item = word << 5 | lowest_bit(bits);
        scan_rows_arcs(&own, item, rows_at(scanned_rows(&own), item), 0, 1);
      }
  }
}
