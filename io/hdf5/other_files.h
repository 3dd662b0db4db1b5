/* A dataset's values may lie in other files: behind an external link, in the sources of a virtual
 * dataset, or in external raw storage. These are inputs too. */
#pragma once

#include "io/hdf5/call.h"

/* Local. Opens a dataset, notes its other files, and refuses it if HDF5 would make up zeros for one
 * that is missing or short. The caller releases `*id`, after a failure too. */
spate_status other_files_open_dataset(struct hdf5_file *file, const char *name, hid_t *id);

/* Local. Fails if the file, or one of its others, has changed. */
spate_status hdf5_check_unchanged(const struct hdf5_file *file);

/* Collective. As input_compare_copies, for those noted so far. */
spate_status other_files_compare(const struct hdf5_file *file);
