#include "io/output_place.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/output_file.h"
#include "io/piped_inputs.h"

enum { MOST_LINKS = 40, MOST_CLAIMS = 100, MOST_NAP_MICROSECONDS = 20000 };

static const char ACCESS_LIST[] = "system.posix_acl_access";

spate_status fail_to_write(spate_status status, const char *name, int cause) {
  return FAIL(status, "cannot write %s: %s", is_standard_output(name) ? "standard output" : name,
              strerror(cause));
}

static const char *last_part(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

/* The path of `name` in the folder of `path`. Like the next, it sets errno if it fails. */
static bool path_beside(const char *path, const char *name, char beside[PATH_MAX]) {
  int folder = *name == '/' ? 0 : (int)(last_part(path) - path);
  if (snprintf(beside, PATH_MAX, "%.*s%s", folder, path, name) < PATH_MAX)
    return true;
  errno = ENAMETOOLONG;
  return false;
}

/* As realpath, but the file at the end of the links need not exist. */
static bool resolve(const char *path, int links, char resolved[PATH_MAX]) {
  char next[PATH_MAX];
  char target[PATH_MAX] = "";
  if (links < MOST_LINKS && readlink(path, target, sizeof target - 1) > 0)
    return path_beside(path, target, next) && resolve(next, links + 1, resolved);
  if (!path_beside(path, ".", next) || !realpath(next, target))
    return false;
  text_append(target, sizeof target, "%s", target[1] ? "/" : "");
  return path_beside(target, last_part(path), resolved);
}

bool output_places_match(const char *one, const char *other) {
  char paths[2][PATH_MAX];
  return resolve(one, 0, paths[0]) && resolve(other, 0, paths[1]) &&
         strcmp(paths[0], paths[1]) == 0;
}

static spate_status check_replaceable(const char *name, const struct stat *found) {
  if (!S_ISREG(found->st_mode))
    return FAIL(SPATE_ERROR_INPUT, "cannot write %s: it is %s", name,
                S_ISDIR(found->st_mode) ? "a folder" : "not a regular file");
  if (access(name, W_OK) != 0)
    return fail_to_write(SPATE_ERROR_INPUT, name, errno);
  if (came_through_pipe(name, (uint64_t)found->st_size))
    return FAIL(SPATE_ERROR_INPUT, OUTPUT_IS_INPUT, name);
  return SPATE_OK;
}

static spate_status spare_inputs(struct output_place *place) {
  /* NFS asks its server when a file is opened, but may answer a stat from its cache. */
  int descriptor = open(place->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct file_identity found =
      descriptor < 0 ? identity_at(place->path) : identity_of_descriptor(descriptor);
  if (descriptor >= 0)
    close(descriptor);
  return inputs_check_output(place->name, place->path, found, &place->is_update);
}

spate_status output_place_find(const char *name, struct output_place *place) {
  struct stat found;
  place->name = name;
  if (stat(name, &found) == 0)
    TRY(check_replaceable(name, &found));
  else if (errno != ENOENT || !*name)
    return fail_to_write(SPATE_ERROR_INPUT, name, errno);
  if (!resolve(name, 0, place->path))
    return fail_to_write(SPATE_ERROR_INPUT, name, errno);
  return spare_inputs(place);
}

/* Gives the file the owners, access list and mode of the one at the place, as far as we may. */
static void copy_permissions(const struct output_place *place, int descriptor, mode_t added) {
  struct stat old;
  char list[XATTR_SIZE_MAX];
  if (stat(place->path, &old) != 0)
    return;
  bool has_group = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                   fchown(descriptor, (uid_t)-1, old.st_gid) == 0;
  ssize_t bytes = has_group ? getxattr(place->path, ACCESS_LIST, list, sizeof list) : 0;
  if (bytes <= 0 || fsetxattr(descriptor, ACCESS_LIST, list, (size_t)bytes, 0) != 0)
    (void)fremovexattr(descriptor, ACCESS_LIST);
  mode_t mode = old.st_mode & ACCESSPERMS;
  if (!has_group) /* ours gets no more than it had as others */
    mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
  (void)fchmod(descriptor, mode | added);
}

static uint64_t fresh_number(void) {
  return random_u64((uint64_t)getpid(), (uint64_t)(clock_seconds() * 1e9));
}

spate_status output_place_create(const struct output_place *place, char temporary[PATH_MAX],
                                 int *descriptor) {
  char name[NAME_MAX] = "";
  char path[PATH_MAX] = "";
  text_append(name, sizeof name, ".spate-%016" PRIx64 ".part", fresh_number());
  const mode_t ours = S_IRUSR | S_IWUSR; /* the ranks and HDF5 open it again */
  mode_t mode = identity_at(place->path).status ? ours : DEFFILEMODE;
  *descriptor = path_beside(place->path, name, path)
                    ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)
                    : -1;
  if (*descriptor < 0)
    return fail_to_write(errno == ENOSPC || errno == EDQUOT ? SPATE_ERROR_IO : SPATE_ERROR_INPUT,
                         place->name, errno);
  memcpy(temporary, path, PATH_MAX);
  copy_permissions(place, *descriptor, ours);
  return SPATE_OK;
}

spate_status output_sync(const char *name, int descriptor) {
  if (fsync(descriptor) != 0 && errno != EINVAL && errno != ENOTSUP && errno != ENOSYS)
    return fail_to_write(SPATE_ERROR_IO, name, errno);
  return SPATE_OK;
}

/* A claim is a temporary file's name and then `ending`. Gives the others their old names back. */
static spate_status revoke_claims(const struct output_place *place, DIR *folder, const char *ours,
                                  const char *ending) {
  rewinddir(folder);
  for (const struct dirent *entry; errno = 0, entry = readdir(folder);) {
    const char *claim = entry->d_name;
    if (!path_ends_with(claim, ending) || strcmp(claim, ours) == 0)
      continue;
    char plain[NAME_MAX + 1] = "";
    text_append(plain, sizeof plain, "%.*s", (int)(strlen(claim) - strlen(ending)), claim);
    if (renameat(dirfd(folder), claim, dirfd(folder), plain) != 0 && errno != ENOENT)
      break;
  }
  return errno ? fail_to_write(SPATE_ERROR_IO, place->name, errno) : SPATE_OK;
}

/* Replaces a file only if it is still the one that was read. Locks are not to be had everywhere, or
 * hold only within a host, so this relies on renames alone. A writer renames its file to a claim,
 * revokes all other claims, checks the place, and renames its claim to that. Of two that overlap,
 * the later to claim sees the other's claim, which then cannot be renamed, or else its result. A
 * writer that is killed holds nobody up. */
static spate_status update(struct output_place *place, DIR *folder, const char *temporary) {
  char ending[NAME_MAX] = "";
  char claim[PATH_MAX] = "";
  text_append(ending, sizeof ending, "-for-%016" PRIx64, hash_of_text(last_part(place->path)));
  text_append(claim, sizeof claim, "%s%s", temporary, ending);
  for (int i = 0; i < MOST_CLAIMS && rename(temporary, claim) == 0; i++) {
    spate_status status = revoke_claims(place, folder, last_part(claim), ending);
    if (status == SPATE_OK)
      status = spare_inputs(place);
    if (status == SPATE_OK && rename(claim, place->path) == 0)
      return SPATE_OK;
    if (status == SPATE_OK && errno != ENOENT)
      status = fail_to_write(SPATE_ERROR_IO, place->name, errno);
    (void)unlink(claim);
    TRY(status);
    usleep((useconds_t)(fresh_number() % MOST_NAP_MICROSECONDS));
    errno = EBUSY;
  }
  return fail_to_write(SPATE_ERROR_IO, place->name, errno);
}

/* A plain output may go to a folder that cannot be listed, and so cannot be synced. */
static spate_status rename_in(struct output_place *place, DIR *folder, const char *temporary,
                              int descriptor) {
  if (!folder && (place->is_update || errno != EACCES))
    return fail_to_write(SPATE_ERROR_IO, place->name, errno);
  if (folder && place->is_update)
    TRY(update(place, folder, temporary));
  else if (rename(temporary, place->path) != 0)
    return fail_to_write(SPATE_ERROR_IO, place->name, errno);
  inputs_note_output(place->path, identity_of_descriptor(descriptor));
  return folder ? output_sync(place->name, dirfd(folder)) : SPATE_OK;
}

spate_status output_place_take(struct output_place *place, const char *temporary, int descriptor) {
  copy_permissions(place, descriptor, 0);
  TRY(output_sync(place->name, descriptor));
  char path[PATH_MAX];
  DIR *folder = path_beside(place->path, ".", path) ? opendir(path) : NULL;
  spate_status status = rename_in(place, folder, temporary, descriptor);
  if (folder)
    closedir(folder);
  return status;
}
