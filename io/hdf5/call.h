/* What the files of io/ that call HDF5 share. */
#pragma once

#include <hdf5.h>

#include "base/watchdog.h"
#include "io/hdf5/dataset.h"

static inline void hdf5_release_id(const hid_t *id) {
  if (*id > 0)
    H5Idec_ref(*id);
}

/* An identifier that is released when it goes out of scope. Not for what closes collectively. */
#define SCOPED_ID __attribute__((cleanup(hdf5_release_id))) hid_t

hid_t hdf5_native(enum hdf5_type type);

/* A UTF-8 string type of this many bytes, or H5T_VARIABLE. The caller releases it. */
hid_t hdf5_string_type(size_t bytes);

/* Turns HDF5's latest failure, at the object `name`, into a status and a message. */
spate_status hdf5_fail(const struct hdf5_file *file, const char *name);

/* For a function that has `file` in scope. */
#define TRY_HDF5(call, name)                                                                       \
  do {                                                                                             \
    if ((call) < 0)                                                                                \
      return hdf5_fail(file, name);                                                                \
  } while (0)

/* Collective. Makes sure that the disk has room for an object of this size, as HDF5 cannot close
 * a file whose metadata it failed to write. */
spate_status hdf5_prepare_object(struct hdf5_file *file, uint64_t bytes);

/* A list of this class for creating a group, or a file and its root. The caller releases it. */
hid_t hdf5_group_list(hid_t class_of_list);

/* Local. Refuses one that is missing, or has not `count` values. The caller releases it. */
spate_status hdf5_open_attribute(const struct hdf5_file *file, const char *object, const char *name,
                                 uint64_t count, hid_t *attribute);

/* hdf5_create_dataset, and a read or write of a block, for any type of HDF5's. */
spate_status hdf5_create_typed(struct hdf5_file *file, const char *name, hid_t type, uint64_t rows,
                               uint64_t columns, struct hdf5_dataset *dataset);
spate_status hdf5_transfer(const struct hdf5_dataset *dataset, struct hdf5_block block, hid_t type,
                           void *values);
