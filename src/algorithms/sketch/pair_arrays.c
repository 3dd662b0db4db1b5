/* The kept pairs as a table in a similarity graph's file, whose edges have room for one number. */
#include "io/hdf5/dataset.h"
#include "src/algorithms/sketch/pairs.h"

spate_status pairs_write_arrays(struct hdf5_file *file, void *user) {
  SCOPED_POOL(scratch);
  static const char *const ENDS[] = {"pairs/query", "pairs/reference"};
  static const char *const ANIS[] = {"pairs/ani", "pairs/ani_low", "pairs/ani_high"};
  const spate_pairs *pairs = user;
  uint64_t count = pairs->kept.count;
  uint32_t *ends;
  float *anis;
  TRY(HOST_ARRAY(&scratch, ends, COUNT_OF(ENDS) * count));
  TRY(HOST_ARRAY(&scratch, anis, COUNT_OF(ANIS) * count));
#pragma omp parallel for
  for (uint64_t i = 0; i < count; i++) {
    spate_pair pair = pair_with_interval(pairs, i);
    ends[i] = (uint32_t)pair.query;
    ends[count + i] = (uint32_t)pair.reference + pairs->first_reference;
    anis[i] = (float)pair.ani;
    anis[count + i] = (float)pair.ani_low;
    anis[2 * count + i] = (float)pair.ani_high;
  }
  for (size_t i = 0; i < COUNT_OF(ENDS); i++)
    TRY(hdf5_write_array(file, ENDS[i], HDF5_U32, ends + i * count, count));
  for (size_t i = 0; i < COUNT_OF(ANIS); i++)
    TRY(hdf5_write_array(file, ANIS[i], HDF5_F32, anis + i * count, count));
  return SPATE_OK;
}
