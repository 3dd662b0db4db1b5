#include "io/input_copies.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 16, MOST_UNSHARED_BLOCKS = 16 };

struct copy {
  uint64_t mark;
  uint64_t bytes;
  uint64_t hash; /* of this rank's share */
};

static bool is_guarded(struct guarded_bytes guarded, struct share block) {
  for (const struct share *run = guarded.runs; guarded.count--; run++)
    if (run->first <= block.first && block.first + block.count <= run->first + run->count)
      return true;
  return false;
}

/* The parts' hashes add up to the same, however many there are. Gives 0 or an errno. */
static int hash_part(const struct input_file *file, struct guarded_bytes guarded, uint64_t part,
                     uint64_t parts, uint64_t *hash) {
  uint64_t blocks = divide_up(file->identity.bytes, BLOCK_BYTES);
  uint64_t first = share_start(blocks, part, parts);
  uint64_t end = share_start(blocks, part + 1, parts);
  uint64_t sum = 0;
  int cause = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum) if (end - first > MOST_UNSHARED_BLOCKS)
  for (uint64_t at = first * BLOCK_BYTES; at < end * BLOCK_BYTES; at += BLOCK_BYTES) {
    char bytes[BLOCK_BYTES];
    struct share block = {at, min_u64(BLOCK_BYTES, file->identity.bytes - at)};
    if (is_guarded(guarded, block))
      continue;
    int failure = input_file_read(file, bytes, block.count, at);
    if (!failure) {
      sum += XXH3_64bits_withSeed(bytes, block.count, at);
    } else {
#pragma omp atomic write
      cause = failure < 0 ? EIO : failure;
    }
  }
  *hash = sum;
  return cause;
}

uint64_t input_hash_at(const char *path) {
  struct input_file file = {path, -1, identity_at(path)};
  uint64_t hash;
  if (!file.identity.status || (file.descriptor = open(path, O_RDONLY | O_CLOEXEC)) < 0)
    return 0;
  int cause = hash_part(&file, (struct guarded_bytes){0}, 0, 1, &hash);
  close(file.descriptor);
  return cause ? 0 : hash | 1;
}

static spate_status fail_as_different(const struct team *team, const struct input_file *file,
                                      int rank) {
  TRY(input_file_check(file));
  return FAIL(SPATE_ERROR_INPUT, COPIES_DIFFER, file->name, team->first_rank + rank,
              team->first_rank);
}

static uint64_t hash_of_copy(const struct team *team, const struct copy *copies, int holder) {
  uint64_t hash = 0;
  for (int rank = 0; rank < team->size; rank++)
    hash += copies[rank].mark == copies[holder].mark ? copies[rank].hash : 0;
  return hash;
}

static spate_status compare(struct team *team, const struct input_file *file,
                            struct guarded_bytes guarded) {
  SCOPED_POOL(scratch);
  struct copy *copies;
  TRY(HOST_ARRAY(&scratch, copies, (uint64_t)team->size));
  struct copy *own = &copies[team->rank];
  *own = (struct copy){identity_mark(&file->identity), file->identity.bytes};
  TRY(team_gather(team, copies, sizeof *copies));
  uint64_t part = 0;
  uint64_t parts = 1;
  for (int rank = 0; rank < team->size; rank++) {
    if (copies[rank].bytes != copies->bytes)
      return fail_as_different(team, file, rank);
    if (copies[rank].mark == own->mark && rank != team->rank) {
      part += rank < team->rank;
      parts++;
    }
  }
  if (parts == (uint64_t)team->size)
    return SPATE_OK;
  int cause = hash_part(file, guarded, part, parts, &own->hash);
  TRY(input_file_check(file));
  if (cause)
    return fail_to_read(file->name, cause);
  TRY(team_gather(team, copies, sizeof *copies));
  return hash_of_copy(team, copies, team->rank) == hash_of_copy(team, copies, 0)
             ? SPATE_OK
             : fail_as_different(team, file, team->rank);
}

spate_status input_compare_copies(struct team *team, const struct input_file *file,
                                  struct guarded_bytes guarded) {
  return team_agree(team, compare(team, file, guarded));
}
