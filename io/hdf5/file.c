#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/process.h"
#include "io/hdf5/checksums.h"
#include "io/hdf5/other_files.h"
#include "io/hdf5/versions.h"

enum { METADATA_BYTES = 16384, CAUSE_BYTES = 512, ALIAS_BYTES = 32, MOST_MEMBERS = 64 };

static struct hdf5_file *open_inputs;

void hdf5_library_version(char *text, size_t size) {
  unsigned parts[3] = {0};
  H5get_libversion(&parts[0], &parts[1], &parts[2]);
  (void)snprintf(text, size, "%u.%u.%u", parts[0], parts[1], parts[2]);
}

hid_t hdf5_native(enum hdf5_type type) {
  const hid_t natives[] = {H5T_NATIVE_UINT8,  H5T_NATIVE_UINT16, H5T_NATIVE_UINT32,
                           H5T_NATIVE_UINT64, H5T_NATIVE_INT32,  H5T_NATIVE_INT64,
                           H5T_NATIVE_FLOAT,  H5T_NATIVE_DOUBLE};
  return natives[type];
}

hid_t hdf5_string_type(size_t bytes) {
  hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, bytes);
  H5Tset_cset(type, H5T_CSET_UTF8);
  H5Tset_strpad(type, H5T_STR_NULLPAD);
  return type;
}

hid_t hdf5_group_list(hid_t class_of_list) {
  hid_t list = H5Pcreate(class_of_list);
  H5Pset_obj_track_times(list, false); /* or no two files were equal */
  /* What lies in a group's header is verified as the group is opened. */
  H5Pset_attr_phase_change(list, MOST_MEMBERS, 0);
  H5Pset_link_phase_change(list, MOST_MEMBERS, 0);
  return list;
}

struct cause {
  char text[CAUSE_BYTES];
  bool is_lock;
  bool is_system;
};

static herr_t note_cause(unsigned depth, const H5E_error2_t *error, void *user) {
  struct cause *cause = user;
  const char *text = error->desc ? error->desc : "";
  /* A missing filter shows deepest as a missing plug-in folder, which would mislead. */
  if (depth == 0 || strstr(text, "required filter"))
    (void)snprintf(cause->text, sizeof cause->text, "%s", text);
  cause->is_lock |= strstr(text, "unable to lock") != NULL;
  cause->is_system |= strstr(text, "errno = ") != NULL && !strstr(text, "unable to open file");
  return 0;
}

spate_status hdf5_fail(const struct hdf5_file *file, const char *name) {
  struct cause cause = {"HDF5 gave no cause", false, false};
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_cause, &cause);
  if (cause.is_lock)
    return FAIL(SPATE_ERROR_IO,
                "cannot lock %s: close any program that is writing it, or, if the file system has "
                "no locks, set HDF5_USE_FILE_LOCKING=FALSE",
                file->path);
  if (file->output || cause.is_system)
    return FAIL(SPATE_ERROR_IO, "cannot %s %s (%s): %s", file->output ? "write" : "read",
                file->path, name, cause.text);
  return FILE_FAIL(
      file, "cannot read %s: %s%s", name, cause.text,
      strstr(cause.text, "required filter")
          ? "; save the file again with gzip compression or none, or set HDF5_PLUGIN_PATH "
            "to a folder with that filter"
          : "");
}

bool hdf5_has_signature(const char *path) {
  static const char SIGNATURE[] = "\211HDF\r\n\032\n";
  struct stat found;
  if (stat(path, &found) != 0 || !S_ISREG(found.st_mode))
    return false;
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  /* It follows a user block of 0, 512, 1024, ... bytes. */
  char bytes[sizeof SIGNATURE - 1];
  bool matches = false;
  for (off_t at = 0; !matches && pread(descriptor, bytes, sizeof bytes, at) == sizeof bytes;
       at = at ? 2 * at : 512)
    matches = memcmp(bytes, SIGNATURE, sizeof bytes) == 0;
  close(descriptor);
  return matches;
}

/* ROMIO takes what stands before a colon for the name of a file system. Its prefix "ufs:" would
 * turn off the driver for Lustre, say, so such a file is named by its descriptor instead. */
static const char *name_for_mpi(const struct hdf5_file *file, const char *path,
                                char alias[ALIAS_BYTES]) {
  (void)snprintf(alias, ALIAS_BYTES, "/proc/self/fd/%d", file->own.descriptor);
  return file->team->size > 1 && strchr(path, ':') ? alias : path;
}

/* HDF5 would answer from what it remembers of a file that it already has open. */
static spate_status join_open_inputs(struct hdf5_file *file) {
  for (const struct hdf5_file *other = open_inputs; other; other = other->next)
    if (is_same_file(&other->own.identity, &file->own.identity) &&
        input_file_check(&other->own) != SPATE_OK)
      return FAIL(SPATE_ERROR_INPUT, INPUT_CHANGED "; close the graph that has it open first",
                  file->path);
  file->next = open_inputs;
  open_inputs = file;
  return SPATE_OK;
}

static void leave_open_inputs(const struct hdf5_file *file) {
  struct hdf5_file **link = &open_inputs;
  while (*link && *link != file)
    link = &(*link)->next;
  if (*link)
    *link = file->next;
}

static spate_status check_readable(struct hdf5_file *file) {
  int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    return FAIL(SPATE_ERROR_INPUT, "cannot open %s: %s", file->path, strerror(errno));
  file->own = input_file_of(file->path, descriptor);
  TRY(inputs_add(file->path, file->own.identity));
  TRY(join_open_inputs(file));
  if (!hdf5_has_signature(file->path))
    return FAIL(SPATE_ERROR_INPUT, "%s is not an HDF5 file", file->path);
  return SPATE_OK;
}

/* Reading needs no MPI-IO, under which a damaged file or a copy that differs can fail on some ranks
 * only, and HDF5 reads no virtual datasets. */
static spate_status open_alone(struct hdf5_file *file) {
  TRY(check_readable(file));
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  file->id = H5Fopen(file->path, H5F_ACC_RDONLY, H5P_DEFAULT);
  TRY_HDF5(file->id, "the file");
  /* HDF5 tells of a damaged header only once, and from then on answers from the sound part. */
  SCOPED_ID root = H5Oopen(file->id, "/", H5P_DEFAULT);
  TRY_HDF5(root, "the root group");
  if (!hdf5_has_attribute(file, "/", GRAPH_VERSION_NAME))
    return SPATE_OK;
  TRY(hdf5_check_version(file, GRAPH_VERSION_NAME, GRAPH_VERSION));
  return checksums_open(file);
}

static spate_status unless_changed(const struct hdf5_file *file, spate_status status) {
  bool is_open_question = status == SPATE_OK || (status != SPATE_ERROR_COMMUNICATION &&
                                                 file->team->agreed_failure == SPATE_OK);
  if (is_open_question)
    TRY(hdf5_check_unchanged(file));
  return status;
}

spate_status hdf5_open(struct team *team, const char *path, struct hdf5_file *file) {
  *file = (struct hdf5_file){.team = team, .path = path, .own.descriptor = -1};
  TRY(team_agree(team, unless_changed(file, open_alone(file))));
  TRY(team_agree(team, input_file_check_name(&file->own)));
  return input_compare_copies(team, &file->own, file->guarded);
}

spate_status hdf5_finish_reading(const struct hdf5_file *file, spate_status status) {
  TRY(team_agree(file->team, unless_changed(file, status)));
  return other_files_compare(file);
}

spate_status hdf5_close(struct hdf5_file *file, spate_status status) {
  if (!file->team)
    return status;
  status = team_agree(file->team, status);
  /* Closing would wait for the peer that is gone. HDF5 closes all its files as MPI ends. */
  if (status != SPATE_ERROR_COMMUNICATION && process_may_call_mpi()) {
    TEAM_WATCH(file->team, "HDF5");
    pool_release(&file->pool);
    if (file->id > 0 && H5Fclose(file->id) < 0 && status == SPATE_OK)
      status = hdf5_fail(file, "closing the file");
  }
  if (status == SPATE_OK && file->output)
    status = output_sync(file->path, file->own.descriptor);
  leave_open_inputs(file);
  if (file->own.descriptor >= 0)
    close(file->own.descriptor);
  *file = (struct hdf5_file){0};
  return status;
}

spate_status hdf5_read_file(struct team *team, const char *path, hdf5_visitor reader, void *user) {
  struct hdf5_file file;
  spate_status status = hdf5_open(team, path, &file);
  if (status == SPATE_OK)
    status = hdf5_finish_reading(&file, reader(&file, user));
  return hdf5_close(&file, status);
}

spate_status hdf5_prepare_object(struct hdf5_file *file, uint64_t bytes) {
  file->reserved_bytes += bytes + METADATA_BYTES;
  bool leads = file->team->rank == 0;
  return team_agree(file->team,
                    leads ? output_reserve(file->output, file->reserved_bytes) : SPATE_OK);
}

static spate_status create_file(struct hdf5_file *file) {
  TRY(output_open_shared(file->output, &file->own.descriptor));
  TRY(hdf5_prepare_object(file, 0));
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  SCOPED_ID list = H5Pcreate(H5P_FILE_ACCESS);
  if (file->team->size > 1) /* one rank needs no MPI-IO, which is slow to start */
    H5Pset_fapl_mpio(list, file->team->comm, MPI_INFO_NULL);
  SCOPED_ID creation = hdf5_group_list(H5P_FILE_CREATE);
  H5Pset_libver_bounds(list, file->has_checksums ? H5F_LIBVER_V18 : H5F_LIBVER_EARLIEST,
                       H5F_LIBVER_LATEST);
  TEAM_WATCH(file->team, "HDF5");
  char alias[ALIAS_BYTES];
  file->id =
      H5Fcreate(name_for_mpi(file, file->output->temporary, alias), H5F_ACC_TRUNC, creation, list);
  TRY_HDF5(file->id, "creating the file");
  return SPATE_OK;
}

struct visitor_call {
  hdf5_visitor writer;
  void *user;
  bool has_checksums;
};

static spate_status write_hdf5(struct output_file *output, void *user) {
  const struct visitor_call *visit = user;
  struct hdf5_file file = {.team = output->team,
                           .path = output->path,
                           .own.descriptor = -1,
                           .output = output,
                           .has_checksums = visit->has_checksums};
  spate_status status = team_agree(file.team, create_file(&file));
  /* Creating the file emptied it, and so undid the reservation. */
  if (status == SPATE_OK)
    status = hdf5_prepare_object(&file, 0);
  if (status == SPATE_OK)
    status = visit->writer(&file, visit->user);
  status = hdf5_close(&file, status == SPATE_OK ? checksums_write(&file) : status);
  TRY(team_agree(output->team, status));
  return output_trim(output);
}

static spate_status write_file(struct team *team, const char *path, struct visitor_call visit) {
  return output_write(team, is_standard_output(path) ? "./-" : path, write_hdf5, &visit);
}

spate_status hdf5_write_file(struct team *team, const char *path, hdf5_visitor writer, void *user) {
  return write_file(team, path, (struct visitor_call){writer, user, false});
}

spate_status hdf5_write_checked_file(struct team *team, const char *path, hdf5_visitor writer,
                                     void *user) {
  return write_file(team, path, (struct visitor_call){writer, user, true});
}

static bool has_object(const struct hdf5_file *file, const char *name, H5I_type_t type) {
  SCOPED_ID object = H5Oopen(file->id, name, H5P_DEFAULT);
  if (object >= 0)
    return H5Iget_type(object) == type;
  /* A link to a file that is missing must fail as it is opened, and not pass for no dataset. */
  H5L_info_t link;
  return type == H5I_DATASET && H5Lget_info(file->id, name, &link, H5P_DEFAULT) >= 0 &&
         link.type == H5L_TYPE_EXTERNAL;
}

bool hdf5_has_dataset(const struct hdf5_file *file, const char *name) {
  return has_object(file, name, H5I_DATASET);
}

bool hdf5_has_group(const struct hdf5_file *file, const char *name) {
  return has_object(file, name, H5I_GROUP);
}

struct group_listing {
  const struct hdf5_file *file;
  struct pool *pool;
  struct string_table *groups;
  spate_status status;
};

static herr_t list_link(hid_t root, const char *name, const H5L_info_t *link, void *user) {
  (void)root;
  struct group_listing *listing = user;
  if (link->type == H5L_TYPE_HARD && hdf5_has_group(listing->file, name))
    listing->status =
        string_table_add(listing->groups, listing->pool, (struct text){name, strlen(name) + 1});
  return listing->status != SPATE_OK;
}

spate_status hdf5_list_groups(const struct hdf5_file *file, struct pool *pool,
                              struct string_table *groups) {
  TRY(string_table_add(groups, pool, (struct text){"/", 2}));
  struct group_listing listing = {file, pool, groups, SPATE_OK};
  TRY_HDF5(H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_INC, list_link, &listing), "its groups");
  return listing.status;
}

spate_status hdf5_first_name(struct hdf5_file *file, const char **name) {
  char first[NAME_MAX];
  TRY_HDF5(H5Lget_name_by_idx(file->id, "/", H5_INDEX_NAME, H5_ITER_INC, 0, first, sizeof first,
                              H5P_DEFAULT),
           "its columns");
  return text_copy(&file->pool, whole_text(first), name);
}
