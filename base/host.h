/* What Linux says about this host. `root` is "", except where a test supplies /proc and /sys. */
#pragma once

#include "base/portable.h"

enum { HOST_TEXT_BYTES = 256 };

void host_name(char name[HOST_TEXT_BYTES]);

/* Leaves `name` alone if Linux gives none. */
void host_processor_name(char name[HOST_TEXT_BYTES]);

/* Memory that this process could still take: its share of the host's, or of what a control group
 * allows, as in a Slurm job or a container; or less under `ulimit -v` or `ulimit -d`. */
uint64_t host_free_bytes(const char *root, uint64_t sharers);

/* The most memory that this process has had resident. */
uint64_t host_peak_bytes(void);

/* The whole processors' worth of time that control groups allow, or UINT64_MAX. */
uint64_t host_processor_quota(const char *root);

/* The lowest processor of the core that `processor` is a hardware thread of. */
uint64_t host_core_of(uint64_t processor);
