/* HDF5 files that a team opens together.
 *
 * Whatever changes a file's structure is collective, and starts with a vote. Data moves by
 * independent hyperslabs, in pieces of at most the team's `round_bytes`, so a rank with nothing to
 * move just skips the call, and a rank that fails leaves no peer waiting inside HDF5.
 * Objects are named by their path in the file; "/" is the root. */
#pragma once

#include "io/input_copies.h"
#include "io/output_file.h"
#include "io/string_table.h"

struct hdf5_file {
  struct pool pool; /* open datasets, and what else lives as long as the file is open */
  struct team *team;
  const char *path;
  int64_t id;
  struct input_file own;      /* this rank's, as for reads that need no help from HDF5 */
  struct other_file *others;  /* that hold values of its open datasets */
  struct hdf5_file *next;     /* among the inputs that are open */
  struct output_file *output; /* NULL for an input */
  uint64_t reserved_bytes;
  bool has_checksums;
  struct checksum_table *tables; /* of an output */
  struct guarded_bytes guarded;  /* of an input */
};

/* Bad input, with the file's path before the message. */
#define FILE_FAIL(file, ...)                                                                       \
  (error_set(__VA_ARGS__), FAIL(SPATE_ERROR_INPUT, "%s: %s", (file)->path, spate_error_message()))

/* Types in memory, and of new datasets. HDF5 converts between them and those of a file. */
enum hdf5_type { HDF5_U8, HDF5_U16, HDF5_U32, HDF5_U64, HDF5_I32, HDF5_I64, HDF5_F32, HDF5_F64 };

/* Local. Of the HDF5 library that is loaded, as MAJOR.MINOR.RELEASE. */
void hdf5_library_version(char *text, size_t size);

/* Local. Whether this is a regular file with HDF5's signature. */
bool hdf5_has_signature(const char *path);

/* Collective. Opens for reading. The file must stay at its address, and `path` alive. Close it
 * after a failure too. Once the file has changed, reading a dataset fails. Refuses copies that
 * differ between the ranks. Of a graph file it verifies the version, the structure and the
 * attributes now, and each dataset's values as they are read. */
spate_status hdf5_open(struct team *team, const char *path, struct hdf5_file *file);

/* Collective. The status of some reading, unless the file has changed, which explains any failure,
 * or the ranks have found different files behind it. */
spate_status hdf5_finish_reading(const struct hdf5_file *file, spate_status status);

/* Collective. Votes on `status` first, and returns the outcome. Accepts a file of all zeros. */
spate_status hdf5_close(struct hdf5_file *file, spate_status status);

/* Collective. It may fail on any one rank, as the caller votes on its status. */
typedef spate_status (*hdf5_visitor)(struct hdf5_file *file, void *user);

/* Collective. Opens, visits and closes. */
spate_status hdf5_read_file(struct team *team, const char *path, hdf5_visitor reader, void *user);

/* Collective. Creates, visits and closes, under output_write's temporary name. */
spate_status hdf5_write_file(struct team *team, const char *path, hdf5_visitor writer, void *user);

/* Collective. The same, with checksums. Datasets must be lists, written once and as stored. */
spate_status hdf5_write_checked_file(struct team *team, const char *path, hdf5_visitor writer,
                                     void *user);

/* Local. */
bool hdf5_has_dataset(const struct hdf5_file *file, const char *name);
bool hdf5_has_group(const struct hdf5_file *file, const char *name);

/* Local. The first name in the root, by the alphabet. It lives until the file is closed. */
spate_status hdf5_first_name(struct hdf5_file *file, const char **name);

/* Local. Adds the path of every group, the root first, each with a terminator as its last byte. */
spate_status hdf5_list_groups(const struct hdf5_file *file, struct pool *pool,
                              struct string_table *groups);

/* Attributes. Reading is local, and a missing one is bad input. Writing is collective, with the
 * same value on all ranks. */
bool hdf5_has_attribute(const struct hdf5_file *file, const char *object, const char *name);
spate_status hdf5_get_numbers(const struct hdf5_file *file, const char *object, const char *name,
                              enum hdf5_type type, void *values, uint64_t count);
/* Of fixed or variable length. The text lives until the file is closed. */
spate_status hdf5_get_text(struct hdf5_file *file, const char *object, const char *name,
                           const char **text);
spate_status hdf5_set_number(struct hdf5_file *file, const char *object, const char *name,
                             enum hdf5_type type, const void *value);
spate_status hdf5_set_text(struct hdf5_file *file, const char *object, const char *name,
                           const char *text);

/* Collective. Sets the root's attribute `name` to the format's version, and `created_by`. */
spate_status hdf5_set_version(struct hdf5_file *file, const char *name, uint32_t version);

/* Local. Refuses a file whose version is above `newest`. */
spate_status hdf5_check_version(const struct hdf5_file *file, const char *name, uint32_t newest);
