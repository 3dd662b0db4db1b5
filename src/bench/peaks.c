#include "src/bench/peaks.h"

#include "base/host.h"
#include "partition/ranks/context.h"

static uint64_t start_bytes;

void peaks_start(void) {
  start_bytes = host_peak_bytes();
}

spate_status peaks_measure(spate_context *context, struct peaks *peaks) {
  *peaks = (struct peaks){context->device.peak_bytes, host_peak_bytes() - start_bytes};
  return team_finish(&context->team, team_reduce(&context->team, peaks, 2, MPI_UINT64_T, MPI_MAX));
}
