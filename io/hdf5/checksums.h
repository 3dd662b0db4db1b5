/* How datasets keep and verify their checksums. Each call does nothing in a file without them. */
#pragma once

#include "io/hdf5/call.h"

/* Local. For an input that may have them. Verifies its structure and attributes. */
spate_status checksums_open(struct hdf5_file *file);

/* Local. For a dataset that was just made or opened. */
spate_status checksums_attach(struct hdf5_dataset *dataset);

/* Local. Every value must be added once, on some rank, in the type that is stored. */
void checksums_add(const struct hdf5_dataset *dataset, struct share run, const char *values);

/* Collective, once all datasets and attributes are written. */
spate_status checksums_write(struct hdf5_file *file);

/* Local. For values that were just read, as `type`. A block is verified only the first time. */
spate_status checksums_verify(const struct hdf5_dataset *dataset, struct share run, hid_t type,
                              const char *values);
