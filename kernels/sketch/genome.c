#include "kernels/sketch/genome.h"

void device_sketch(struct device *device, const struct sketch_batch *batch) {
  const struct sketch_operations *sketch = device->genome->sketch;
  uint64_t cells = (uint64_t)batch->segment_count * batch->scheme.buckets;
  device_fill(device, batch->scores, 0, cells * sizeof *batch->scores);
  if (batch->winners)
    device_fill(device, batch->winners, 0, cells * sizeof *batch->winners);
  if (batch->suspects)
    device_fill(device, batch->suspects, 0, bitset_words(batch->text_bytes) * sizeof(uint32_t));
  if (batch->longest == 0)
    return;
  sketch->pass(device, batch, PASS_GUESS);
  sketch->set_ceilings(device, batch);
  sketch->pass(device, batch, PASS_WIDER);
  sketch->set_ceilings(device, batch);
  sketch->pass(device, batch, PASS_REST);
  if (batch->winners)
    sketch->pass(device, batch, PASS_WINNERS);
}
