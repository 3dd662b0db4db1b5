/* The most memory that any rank has held, for reports. */
#pragma once

#include "spate.h"

struct peaks {
  uint64_t device_bytes;
  uint64_t host_bytes; /* resident, beyond what was at peaks_start */
};

/* Local. */
void peaks_start(void);

/* Collective. */
spate_status peaks_measure(spate_context *context, struct peaks *peaks);
