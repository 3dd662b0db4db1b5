#include "io/hdf5/other_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_NESTED = 16 };

struct other_file {
  struct other_file *next;
  struct input_file file;
};

/* Of the dataset `name` of `file`, through links and sources. */
struct descent {
  struct hdf5_file *file;
  const char *name;
  int depth;
  spate_status status;
};

static void close_other(void *owner, void *memory, uint64_t bytes) {
  (void)owner;
  (void)bytes;
  close(((struct input_file *)memory)->descriptor);
}

static spate_status note_file(const struct descent *descent, const char *path) {
  struct hdf5_file *file = descent->file;
  struct file_identity identity = identity_at(path);
  bool is_known = is_same_file(&identity, &file->own.identity) || !strcmp(path, file->path);
  struct other_file *other;
  for (other = file->others; other; other = other->next)
    is_known |= strcmp(path, other->file.name) == 0;
  if (is_known)
    return SPATE_OK;
  TRY(HOST_ARRAY(&file->pool, other, 1));
  TRY(text_copy(&file->pool, whole_text(path), &path));
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    return FILE_FAIL(file, "cannot open %s, which holds values of %s: %s", path, descent->name,
                     strerror(errno));
  *other = (struct other_file){file->others, input_file_of(path, descriptor)};
  TRY(pool_adopt(&file->pool, &other->file, 0, close_other, NULL));
  file->others = other;
  return inputs_add(path, other->file.identity);
}

static spate_status fail_as_lacking(const struct descent *descent, const char *path) {
  return FILE_FAIL(descent->file, "%s takes values from %s, which does not have them all",
                   descent->name, path);
}

static uint64_t count_values(hid_t dataset) {
  SCOPED_ID space = H5Dget_space(dataset);
  return (uint64_t)H5Sget_simple_extent_npoints(space);
}

static void join_path(char path[PATH_MAX], struct text folder, const char *name) {
  bool is_whole = *name == '/' || folder.length == 0;
  *path = '\0';
  text_append(path, PATH_MAX, "%.*s%s%s", is_whole ? 0 : (int)folder.length, folder.start,
              is_whole ? "" : "/", name);
}

static spate_status note_raw_storage(const struct descent *descent, hid_t dataset, hid_t creation) {
  const struct hdf5_file *file = descent->file;
  SCOPED_ID access = H5Dget_access_plist(dataset);
  SCOPED_ID type = H5Dget_type(dataset);
  char prefix[PATH_MAX] = "";
  TRY_HDF5(H5Pget_efile_prefix(access, prefix, sizeof prefix), descent->name);
  uint64_t left = count_values(dataset) * H5Tget_size(type);
  for (int i = 0; left > 0 && i < H5Pget_external_count(creation); i++) {
    char name[PATH_MAX] = "";
    char path[PATH_MAX];
    off_t offset;
    hsize_t room;
    TRY_HDF5(H5Pget_external(creation, (unsigned)i, sizeof name - 1, name, &offset, &room),
             descent->name);
    join_path(path, whole_text(prefix), name);
    TRY(note_file(descent, path));
    uint64_t bytes = min_u64(room, left);
    if (identity_at(path).bytes < (uint64_t)offset + bytes)
      return fail_as_lacking(descent, path);
    left -= bytes;
  }
  return SPATE_OK;
}

static struct text folder_of(const char *path) {
  return (struct text){path, (size_t)(basename(path) - path)};
}

/* HDF5 does not say which file it took, so this tries the same places in the same order. */
static bool find_source(hid_t dataset, const char *name, char path[PATH_MAX]) {
  SCOPED_ID access = H5Dget_access_plist(dataset);
  char prefix[PATH_MAX] = "";
  char holder[PATH_MAX] = "";
  char resolved[PATH_MAX] = "";
  H5Pget_virtual_prefix(access, prefix, sizeof prefix);
  H5Fget_name(dataset, holder, sizeof holder);
  bool is_own = strcmp(name, ".") == 0;
  join_path(path, whole_text(""), is_own ? holder : name);
  if (is_own || (*name == '/' && hdf5_has_signature(path)))
    return true;
  name = *name == '/' ? basename(name) : name;
  const char *listed = getenv("HDF5_VDS_PREFIX");
  struct text list = {listed, listed ? strlen(listed) : 0};
  const struct text folders[] = {whole_text(*prefix ? prefix : "/dev/null"), folder_of(holder),
                                 whole_text(""),
                                 folder_of(realpath(holder, resolved) ? resolved : holder)};
  for (size_t i = 0; i < COUNT_OF(folders);) {
    join_path(path, list.length ? text_take(&list, ':') : folders[i++], name);
    if (hdf5_has_signature(path))
      return true;
  }
  return false;
}

static bool has_mapped_values(hid_t source, hid_t creation, size_t mapping) {
  SCOPED_ID from = H5Pget_virtual_srcspace(creation, mapping);
  SCOPED_ID to = H5Pget_virtual_vspace(creation, mapping);
  SCOPED_ID extent = H5Dget_space(source);
  hssize_t needed = H5Sget_select_npoints(to); /* negative if it grows with its source */
  if (needed <= 0 || H5Sget_select_type(from) == H5S_SEL_ALL)
    return needed <= 0 || (uint64_t)needed == count_values(source);
  return H5Sget_simple_extent_ndims(from) == H5Sget_simple_extent_ndims(extent) &&
         H5Sextent_copy(from, extent) >= 0 && H5Sselect_valid(from) > 0;
}

/* HDF5 would fill a gap between a virtual dataset's parts with zeros. */
static bool has_gap(hid_t dataset, hid_t creation, size_t mappings) {
  uint64_t mapped = 0;
  for (size_t mapping = 0; mapping < mappings; mapping++) {
    SCOPED_ID part = H5Pget_virtual_vspace(creation, mapping);
    hssize_t values = H5Sget_select_npoints(part);
    if (values < 0) /* it grows with its source */
      return false;
    mapped += (uint64_t)values;
  }
  return mapped < count_values(dataset);
}

static spate_status descend(struct descent descent, hid_t holder, const char *name, hid_t *id);

static spate_status note_source(struct descent descent, hid_t dataset, hid_t creation,
                                size_t mapping) {
  const struct hdf5_file *file = descent.file;
  char name[PATH_MAX];
  char path[PATH_MAX];
  if (++descent.depth > MOST_NESTED)
    return FILE_FAIL(file, "the sources of %s run in a circle", descent.name);
  TRY_HDF5(H5Pget_virtual_filename(creation, mapping, name, sizeof name), descent.name);
  if (!find_source(dataset, name, path))
    return FILE_FAIL(file, "cannot find %s, an HDF5 file that holds values of %s", name,
                     descent.name);
  TRY(note_file(&descent, path));
  TRY_HDF5(H5Pget_virtual_dsetname(creation, mapping, name, sizeof name), descent.name);
  SCOPED_ID holder = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
  TRY_HDF5(holder, path);
  SCOPED_ID source = -1;
  TRY(descend(descent, holder, name, &source));
  return source >= 0 && has_mapped_values(source, creation, mapping)
             ? SPATE_OK
             : fail_as_lacking(&descent, path);
}

/* Each file of a chain of links is the parent of the next, but for the last. */
// NOLINTBEGIN(readability-non-const-parameter): HDF5 fixes the type
static herr_t note_link(const char *parent, const char *group, const char *child,
                        const char *object, unsigned *flags, hid_t access, void *user) {
  (void)group;
  (void)child;
  (void)object;
  (void)flags;
  (void)access;
  struct descent *descent = user;
  descent->status = note_file(descent, parent);
  return descent->status == SPATE_OK ? 0 : -1;
}
// NOLINTEND(readability-non-const-parameter)

/* Leaves `*id` negative if there is no such dataset. */
static spate_status descend(struct descent descent, hid_t holder, const char *name, hid_t *id) {
  const struct hdf5_file *file = descent.file;
  SCOPED_ID access = H5Pcreate(H5P_DATASET_ACCESS);
  H5Pset_elink_cb(access, note_link, &descent);
  *id = H5Dopen2(holder, name, access);
  if (*id < 0)
    return descent.status != SPATE_OK || descent.depth ? descent.status : hdf5_fail(file, name);
  char path[PATH_MAX];
  TRY_HDF5(H5Fget_name(*id, path, sizeof path), name);
  TRY(note_file(&descent, path));
  SCOPED_ID creation = H5Dget_create_plist(*id);
  size_t mappings = 0;
  if (H5Pget_layout(creation) == H5D_VIRTUAL) {
    TRY_HDF5(H5Pget_virtual_count(creation, &mappings), name);
    if (has_gap(*id, creation, mappings))
      return FILE_FAIL(file, "part of the virtual dataset %s has no source", name);
  }
  for (size_t mapping = 0; mapping < mappings; mapping++)
    TRY(note_source(descent, *id, creation, mapping));
  return H5Pget_external_count(creation) > 0 ? note_raw_storage(&descent, *id, creation) : SPATE_OK;
}

spate_status other_files_open_dataset(struct hdf5_file *file, const char *name, hid_t *id) {
  return descend((struct descent){file, name}, file->id, name, id);
}

/* HDF5 may open the others by name at any read, so they must keep their names too. */
spate_status hdf5_check_unchanged(const struct hdf5_file *file) {
  for (const struct other_file *other = file->others; other; other = other->next)
    if (input_file_check_name(&other->file) != SPATE_OK)
      return FAIL(SPATE_ERROR_INPUT, INPUT_CHANGED ", or was moved; it holds values of %s",
                  other->file.name, file->path);
  return input_file_check(&file->own);
}

spate_status other_files_compare(const struct hdf5_file *file) {
  uint64_t count = 0;
  for (const struct other_file *other = file->others; other; other = other->next)
    count++;
  team_expect_same(file->team, "files behind an HDF5 file", count);
  TRY(team_agree(file->team, SPATE_OK));
  for (const struct other_file *other = file->others; other; other = other->next)
    TRY(input_compare_copies(file->team, &other->file, (struct guarded_bytes){0}));
  return SPATE_OK;
}
