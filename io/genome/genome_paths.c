#include "io/genome/genome_paths.h"

#include <errno.h>
#include <fts.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>

#include "io/genome/texts.h"
#include "io/input_copies.h"
#include "io/output_file.h"

static const char SEQUENCE_ENDINGS[] = "fa|fna|fasta|fas|fsa|ffn|frn|fq|fastq";
static const char PACKED_ENDINGS[] = "gz|bgz|bgzf|xz|bz2|zst";

struct folder_walk {
  struct team *team;
  const struct genome_sources *sources;
  struct pool *pool;
  struct genome_paths *found;
  uint64_t capacity;
  uint64_t passed_over;
  char example[PATH_MAX]; /* of those */
};

static spate_status add_file(struct folder_walk *search, const char *path,
                             const struct stat *facts) {
  struct genome_paths *found = search->found;
  if (found->paths.count == search->capacity) {
    search->capacity = 2 * search->capacity + 64;
    TRY(HOST_RESIZE(search->pool, found->files, search->capacity));
  }
  struct file_identity identity = facts ? identity_of_stat(facts) : identity_at(path);
  TRY(inputs_add(path, identity));
  /* Standard input has no name by which a later run could know it. */
  struct file_stamp stamp = {facts ? identity.bytes : 0, facts ? identity.modified : 0};
  found->files[found->paths.count] = (struct found_file){stamp, identity_mark(&identity)};
  team_progress(search->team, "found %" PRIu64 " files", found->paths.count);
  return string_table_add(&found->paths, search->pool, whole_text(path));
}

static bool cut_ending(struct text *name, const char *endings) {
  const char *dot = memrchr(name->start, '.', name->length);
  size_t stem = dot ? (size_t)(dot - name->start) : 0;
  if (!dot || !text_is_any((struct text){dot + 1, name->length - stem - 1}, endings))
    return false;
  name->length = stem;
  return true;
}

bool cut_packed_ending(struct text *name) {
  return cut_ending(name, PACKED_ENDINGS);
}

bool cut_sequence_ending(struct text *name) {
  return cut_ending(name, SEQUENCE_ENDINGS);
}

/* A folder sorts as if its slash were there, so that the walk gives paths in ascending order. */
static int byte_at(const FTSENT *entry, size_t place) {
  return place == entry->fts_namelen && entry->fts_info == FTS_D
             ? '/'
             : (unsigned char)entry->fts_name[place];
}

static int compare_entries(const FTSENT **left, const FTSENT **right) {
  size_t shared = min_u64((*left)->fts_namelen, (*right)->fts_namelen);
  int order = memcmp((*left)->fts_name, (*right)->fts_name, shared);
  return order ? order : byte_at(*left, shared) - byte_at(*right, shared);
}

static void close_walk(void *owner, void *walk, uint64_t bytes) {
  (void)owner;
  (void)bytes;
  fts_close(walk);
}

static spate_status visit_entry(struct folder_walk *search, FTS *walk, FTSENT *entry) {
  int kind = entry->fts_info;
  struct text name = whole_text(entry->fts_name);
  cut_packed_ending(&name);
  if (entry->fts_level > 0 && entry->fts_name[0] == '.')
    fts_set(walk, entry, FTS_SKIP);
  else if (kind == FTS_DNR || kind == FTS_ERR)
    return FAIL(SPATE_ERROR_INPUT, "cannot list %s: %s", entry->fts_path,
                strerror(entry->fts_errno));
  else if (kind == FTS_D || kind == FTS_DP || kind == FTS_DC)
    return SPATE_OK;
  else if (cut_sequence_ending(&name))
    return add_file(search, entry->fts_path, kind == FTS_F ? entry->fts_statp : NULL);
  else if (search->passed_over++ == 0)
    text_append(search->example, sizeof search->example, "%s", entry->fts_path);
  return SPATE_OK;
}

static spate_status add_folder(struct folder_walk *search, const char *folder) {
  SCOPED_POOL(scratch);
  uint64_t before = search->found->paths.count;
  FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL, compare_entries);
  if (!walk)
    return FAIL(SPATE_ERROR_IO, "cannot list %s: %s", folder, strerror(errno));
  TRY(pool_adopt(&scratch, walk, 0, close_walk, NULL));
  for (FTSENT *entry; (entry = fts_read(walk));)
    TRY(visit_entry(search, walk, entry));
  if (errno)
    return FAIL(SPATE_ERROR_IO, "cannot list %s: %s", folder, strerror(errno));
  if (search->found->paths.count == before)
    return FAIL(SPATE_ERROR_INPUT, "the folder %s has no file that ends in .%s, compressed or not",
                folder, SEQUENCE_ENDINGS);
  return SPATE_OK;
}

static spate_status add_path(struct folder_walk *search, const char *path) {
  struct stat facts;
  bool is_standard_input = strcmp(path, "-") == 0;
  /* The first file goes to rank 0, which alone has standard input. */
  if (is_standard_input && search->found->paths.count)
    return FAIL(SPATE_ERROR_INPUT, "standard input must be the first input");
  if (!is_standard_input && stat(path, &facts) == 0)
    return S_ISDIR(facts.st_mode) ? add_folder(search, path) : add_file(search, path, &facts);
  if (is_standard_input || search->sources->keep_missing)
    return add_file(search, path, NULL);
  return FAIL(SPATE_ERROR_INPUT, "cannot open %s: %s", path, strerror(errno));
}

static spate_status add_listed(void *user, struct text line, uint64_t number) {
  SCOPED_POOL(scratch);
  struct folder_walk *search = user;
  if (line.start[0] == '>')
    return FAIL(SPATE_ERROR_INPUT, "%s is sequence, not a list of files", search->sources->list);
  if (line.length > 2 && line.start[0] == '"' && line.start[line.length - 1] == '"')
    line = (struct text){line.start + 1, line.length - 2};
  const char *path;
  TRY(text_copy(&scratch, line, &path));
  spate_status status = add_path(search, path);
  if (status != SPATE_OK)
    error_set("%s, line %" PRIu64 ": %s", search->sources->list, number, spate_error_message());
  return status;
}

static spate_status find_all(struct folder_walk *search) {
  const struct genome_sources *sources = search->sources;
  for (uint64_t i = 0; i < sources->path_count; i++)
    TRY(add_path(search, sources->paths[i]));
  if (sources->list)
    TRY(visit_lines(sources->list, add_listed, search));
  if (!search->found->paths.count && sources->list)
    return FAIL(SPATE_ERROR_INPUT, "%s lists no file", sources->list);
  if (!search->found->paths.count)
    return FAIL(SPATE_ERROR_INPUT, "no genomes were given: name files, folders or a list (--list)");
  if (search->passed_over)
    team_warn(search->team,
              "files not named as FASTA or FASTQ were left out: %" PRIu64 ", such as %s",
              search->passed_over, search->example);
  return sources->output ? output_check(sources->output) : SPATE_OK;
}

spate_status genome_paths_find(struct team *team, const struct genome_sources *sources,
                               struct pool *pool, struct genome_paths *found) {
  *found = (struct genome_paths){0};
  if (team->rank == 0)
    TRY(find_all(&(struct folder_walk){team, sources, pool, found}));
  TRY(string_table_broadcast(&found->paths, pool, team, 0));
  if (team->rank != 0)
    TRY(HOST_ARRAY(pool, found->files, found->paths.count));
  return team_broadcast(team, found->files, found->paths.count * sizeof *found->files, 0);
}

static const char *path_at(const struct genome_paths *found, uint64_t i, char path[PATH_MAX]) {
  struct text text = string_table_get(&found->paths, i);
  *path = '\0';
  text_append(path, PATH_MAX, "%.*s", (int)text.length, text.start);
  return path;
}

/* A file that a rank cannot read has no hash, and is left for its reader to report. */
spate_status genome_paths_compare_copies(struct team *team, const struct genome_paths *found,
                                         struct share own) {
  SCOPED_POOL(scratch);
  char path[PATH_MAX];
  struct {
    uint64_t hash, rank;
  } * copies;
  TRY(HOST_ARRAY(&scratch, copies, found->paths.count));
  for (uint64_t i = own.first; team->rank != 0 && i < own.first + own.count; i++) {
    struct file_identity identity = identity_at(path_at(found, i, path));
    if (identity_mark(&identity) != found->files[i].mark)
      copies[i].hash = input_hash_at(path);
    copies[i].rank = (uint64_t)team->rank;
  }
  TRY(team_reduce(team, copies, 2 * found->paths.count, MPI_UINT64_T, MPI_BOR));
  for (uint64_t i = 0; i < found->paths.count; i++) {
    if (!copies[i].hash)
      continue;
    if (team->rank == 0 && input_hash_at(path_at(found, i, path)) != copies[i].hash)
      return FAIL(SPATE_ERROR_INPUT, COPIES_DIFFER, path, (int)copies[i].rank, 0);
    TRY(team_agree(team, SPATE_OK)); /* or the peers would wait for all files at once */
  }
  return SPATE_OK;
}
