/* All ranks must have been given the same command, arguments and options. Hosts may mount one file
 * at different places, so paths that are spelled differently are compared by what they lead to.
 * Copies under one path are left to the readers (io/input_copies.h). */
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "io/input_copies.h"
#include "src/cli/frame.h"

enum { ARGUMENTS = MOST_OPTIONS, SETTINGS };

/* A shared file system gives a folder one inode on all hosts, but not one device. */
static uint64_t hash_of_place(const char *path) {
  const char *name = basename(path);
  char folder[PATH_MAX];
  struct stat found;
  (void)snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
  return HASH_OF(hash_of_text(name), stat(folder, &found) == 0 ? found.st_ino : 0);
}

/* Each host may have its own copy of a file. */
static uint64_t hash_of_input(const char *path) {
  struct stat found;
  if (stat(path, &found) == 0 && S_ISDIR(found.st_mode))
    return found.st_ino;
  uint64_t hash = input_hash_at(path);
  return hash ? hash : hash_of_place(path);
}

static uint64_t hash_of_files(struct text_list paths, bool are_written) {
  uint64_t hash = paths.count;
  for (size_t i = 0; i < paths.count; i++)
    hash = HASH_OF(hash, (are_written ? hash_of_place : hash_of_input)(paths.items[i]));
  return hash;
}

/* Collective. Leaves 0 in each place where all ranks have the same hash. */
static void find_differences(uint64_t *hashes, size_t count) {
  uint64_t common_bits[2 * SETTINGS];
  for (size_t i = 0; i < count; i++) {
    common_bits[2 * i] = hashes[i];
    common_bits[2 * i + 1] = ~hashes[i];
  }
  job_and(common_bits, 2 * count);
  for (size_t i = 0; i < count; i++)
    hashes[i] = ~(common_bits[2 * i] | common_bits[2 * i + 1]);
}

spate_status check_same_options(const struct cli *cli) {
  uint64_t calls[] = {common.help, HASH_OF(hash_of_text(cli->command ? cli->command->name : NULL),
                                           hash_of_text(spate_version()))};
  find_differences(calls, COUNT_OF(calls));
  if (calls[0])
    return CLI_MISUSE("the ranks were not all given --help");
  if (common.help)
    return SPATE_OK;
  if (calls[1])
    return CLI_MISUSE("the ranks were not all given the same command, of the same version");

  struct option_set set;
  uint64_t typed[SETTINGS] = {[ARGUMENTS] = hash_of_texts(cli->arguments)};
  collect_options(cli->command, &set);
  for (size_t i = 0; i < set.count; i++)
    if (cli_given(set.options[i]->name))
      typed[i] = HASH_OF(hash_of_value(&set.options[i]->target));
  find_differences(typed, SETTINGS);

  uint64_t files[SETTINGS] = {[ARGUMENTS] =
                                  typed[ARGUMENTS] ? hash_of_files(cli->arguments, false) : 0};
  for (size_t i = 0; i < set.count; i++)
    if (typed[i] && takes_paths(set.options[i]))
      files[i] = hash_of_files(texts_of(&set.options[i]->target), is_output(set.options[i]));
  find_differences(files, SETTINGS);

  for (size_t i = 0; i < set.count; i++)
    if (takes_paths(set.options[i]) ? files[i] : typed[i])
      return CLI_MISUSE("the ranks were not all given the same --%s", set.options[i]->name);
  return files[ARGUMENTS] ? CLI_MISUSE("the ranks were not all given the same arguments")
                          : SPATE_OK;
}
