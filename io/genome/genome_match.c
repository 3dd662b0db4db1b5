#include "io/genome/genome_match.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/genome/genome_paths.h"
#include "io/table/numbers.h"

enum { MOST_NAMED = 20, ACCESSION_BYTES = sizeof "GCF_000000000.1" - 1 };

/* The ways in which a row may fit a name, as they are tried. The last only serves to report a
 * mistake. */
enum fit { AS_TYPED, SAME_PATH, SHORTENED, IN_OTHER_FOLDER };

void named_add(struct named *named, struct text name) {
  named->count++;
  if (named->shown < MOST_NAMED && strlen(named->text) + 2 * MOST_QUOTED < NAMED_BYTES)
    text_append(named->text, NAMED_BYTES, "%s%.*s", named->shown++ ? ", " : "", QUOTED(name));
}

const char *named_finish(struct named *named) {
  if (named->count > named->shown)
    text_append(named->text, NAMED_BYTES, " and %" PRIu64 " more", named->count - named->shown);
  return named->text;
}

struct matching {
  const struct genome_table *table;
  struct string_table names; /* all that a row may fit, once each */
  struct string_index index;
  uint64_t present;          /* the first of them; the others are gone */
  uint64_t shortened;        /* the first of them, for which a row may be short */
  uint32_t *name_of_row;     /* or NO_STRING */
  uint64_t fitted;           /* rows */
  char folders[2][PATH_MAX]; /* rank 0's working folder, with its links and without */
  char *room;                /* for any row or name, after such a folder */
};

static bool is_slash(char c) {
  return c == '/' || c == '\\';
}

/* Its parts but for any ".", joined by one slash. */
static struct text tidy_path(struct text path, char *room) {
  size_t length = path.length && is_slash(path.start[0]);
  room[0] = '/';
  for (size_t start = 0, end; start < path.length; start = end + 1) {
    for (end = start; end < path.length && !is_slash(path.start[end]);)
      end++;
    struct text part = {path.start + start, end - start};
    if (!part.length || text_is(part, "."))
      continue;
    if (length && room[length - 1] != '/')
      room[length++] = '/';
    memcpy(room + length, part.start, part.length);
    length += part.length;
  }
  return (struct text){room, length};
}

static bool cut_folder(struct text *path, const char *folder) {
  size_t length = strlen(folder);
  if (!length || path->length <= length || path->start[length] != '/' ||
      memcmp(path->start, folder, length) != 0)
    return false;
  *path = (struct text){path->start + length + 1, path->length - length - 1};
  return true;
}

/* By its text alone, as the files may be long gone. */
static struct text absolute_path(const struct matching *matching, struct text typed) {
  const char *folder = matching->folders[1];
  struct text path = tidy_path(typed, matching->room + PATH_MAX);
  cut_folder(&path, matching->folders[0]);
  if (!path.length || path.start[0] == '/' || folder[0] != '/')
    return path;
  size_t length = folder[1] ? strlen(folder) : 0;
  while (cut_folder(&path, ".."))
    while (length && folder[--length] != '/') {
    }
  char *start = matching->room + (path.start - matching->room) - length - 1;
  *(char *)mempcpy(start, folder, length) = '/';
  return (struct text){start, length + 1 + path.length};
}

/* Whether it starts with /, ./ or ../, and so leaves no folder out. */
static bool is_anchored(struct text path) {
  size_t dots = 0;
  while (dots < 2 && dots < path.length && path.start[dots] == '.')
    dots++;
  return dots < path.length && is_slash(path.start[dots]);
}

static struct text file_name_of(struct text path) {
  size_t start = path.length;
  while (start && !is_slash(path.start[start - 1]))
    start--;
  return (struct text){path.start + start, path.length - start};
}

static bool has_folder(struct text path) {
  return file_name_of(path).length < path.length;
}

/* Empty unless the name starts with one, after GTDB's prefix if it has that. */
static struct text accession_of(struct text name, bool must_be_all) {
  if (name.length > 3 && text_is_any((struct text){name.start, 3}, "rs_|gb_"))
    name = (struct text){name.start + 3, name.length - 3};
  size_t length = ACCESSION_BYTES;
  if (name.length < length || !text_is_any((struct text){name.start, 4}, "gcf_|gca_") ||
      name.start[length - 2] != '.')
    return (struct text){"", 0};
  while (length < name.length && is_digit(name.start[length]))
    length++;
  return (struct text){name.start, must_be_all && length < name.length ? 0 : length};
}

/* Empty if the row cannot fit in this way. */
static struct text key_of_row(const struct matching *matching, struct text row, enum fit fit) {
  if (fit == AS_TYPED || !row.length)
    return row;
  if (fit == IN_OTHER_FOLDER)
    return file_name_of(row);
  if (fit == SAME_PATH || is_anchored(row))
    return absolute_path(matching, row);
  struct text accession = accession_of(row, true);
  return accession.length ? accession : tidy_path(row, matching->room);
}

/* The keys of the rows that have no name yet, and the first two names that each fits. */
struct claims {
  struct string_table keys;
  struct string_index index;
  uint32_t (*names)[2];
};

static void claim(const struct claims *claims, struct text text, uint32_t name) {
  uint32_t key = text.length ? string_index_find(&claims->index, &claims->keys, text) : NO_STRING;
  if (key == NO_STRING)
    return;
  uint32_t *names = claims->names[key];
  if (names[0] == NO_STRING)
    names[0] = name;
  else if (names[0] != name && names[1] == NO_STRING)
    names[1] = name;
}

static void claim_with_fewer_endings(const struct claims *claims, struct text path, uint32_t name) {
  claim(claims, path, name);
  if (cut_packed_ending(&path))
    claim(claims, path, name);
  if (cut_sequence_ending(&path))
    claim(claims, path, name);
}

static void claim_keys(const struct matching *matching, const struct claims *claims, uint32_t name,
                       enum fit fit) {
  struct text text = string_table_get(&matching->names, name);
  if (fit <= SAME_PATH) {
    claim(claims, key_of_row(matching, text, fit), name);
    return;
  }
  claim(claims, accession_of(file_name_of(text), false), name);
  claim_with_fewer_endings(claims, absolute_path(matching, text), name);
  for (struct text path = tidy_path(text, matching->room); path.start; text_take(&path, '/'))
    claim_with_fewer_endings(claims, path, name);
}

static spate_status give_name(struct matching *matching, uint64_t row, const uint32_t names[2],
                              enum fit fit) {
  const char *source = matching->table->source;
  struct text text = string_table_get(&matching->table->names, row);
  struct text first = string_table_get(&matching->names, names[0]);
  if (fit == IN_OTHER_FOLDER)
    return FAIL(SPATE_ERROR_INPUT,
                "%s has only the paths of other folders: %.*s is not %.*s. If they are the same "
                "genomes, %s",
                source, QUOTED(text), QUOTED(first),
                matching->table->judged.count ? "give a plain list of their file names"
                                              : "leave the folders out of its rows");
  if (names[1] != NO_STRING && names[0] < matching->present)
    return FAIL(SPATE_ERROR_INPUT, "%s: '%.*s' fits both %.*s and %.*s%s; give its whole name",
                source, QUOTED(text), QUOTED(first),
                QUOTED(string_table_get(&matching->names, names[1])),
                names[1] < matching->present ? "" : ", which was dropped earlier");
  matching->name_of_row[row] = names[0];
  matching->fitted++;
  return SPATE_OK;
}

static spate_status match_by(struct matching *matching, enum fit fit) {
  SCOPED_POOL(scratch);
  const struct string_table *rows = &matching->table->names;
  struct claims claims = {0};
  uint32_t *keys;
  if (matching->fitted == rows->count)
    return SPATE_OK;
  TRY(HOST_ARRAY(&scratch, keys, rows->count));
  for (uint64_t row = 0; row < rows->count; row++)
    if (matching->name_of_row[row] == NO_STRING)
      TRY(string_index_intern(&claims.index, &claims.keys, &scratch,
                              key_of_row(matching, string_table_get(rows, row), fit), &keys[row]));
  TRY(HOST_ARRAY(&scratch, claims.names, claims.keys.count));
  memset(claims.names, 0xFF, claims.keys.count * sizeof *claims.names);
  uint64_t claimants = fit <= SAME_PATH ? matching->names.count : matching->shortened;
  for (uint32_t name = 0; name < claimants; name++)
    claim_keys(matching, &claims, name, fit);
  for (uint64_t row = 0; row < rows->count; row++)
    if (matching->name_of_row[row] == NO_STRING && claims.names[keys[row]][0] != NO_STRING)
      TRY(give_name(matching, row, claims.names[keys[row]], fit));
  return SPATE_OK;
}

static bool is_header(const struct string_table *rows, uint64_t row) {
  return row == 0 && is_genome_heading(string_table_get(rows, row));
}

static bool has_file_ending(struct text name) {
  return cut_packed_ending(&name) || cut_sequence_ending(&name);
}

static spate_status match_rows(struct matching *matching) {
  const struct string_table *rows = &matching->table->names;
  TRY(match_by(matching, AS_TYPED));
  TRY(match_by(matching, SAME_PATH));
  /* A result that has whole names has no others: the rest are of genomes that are not here. */
  bool is_whole =
      matching->table->judged.count &&
      (matching->fitted || has_file_ending(string_table_get(&matching->table->judged, 0)));
  if (!is_whole)
    TRY(match_by(matching, SHORTENED));
  bool has_only_other_paths = !matching->fitted;
  for (uint64_t row = 0; has_only_other_paths && !is_whole && row < rows->count; row++)
    has_only_other_paths = has_folder(string_table_get(rows, row)) || is_header(rows, row);
  return has_only_other_paths ? match_by(matching, IN_OTHER_FOLDER) : SPATE_OK;
}

static spate_status find_working_folder(struct team *team, struct matching *matching) {
  char *with_links = get_current_dir_name();
  if (with_links && getcwd(matching->folders[1], PATH_MAX))
    text_append(matching->folders[0], PATH_MAX, "%s", with_links);
  free(with_links);
  return team_broadcast(team, matching->folders, sizeof matching->folders, 0);
}

struct rows_of_name {
  uint32_t count;
  uint32_t first;
  bool is_used;
};

static bool have_equal_values(const struct genome_table *table, uint32_t row, uint32_t other) {
  for (int i = 0; i < MOST_GENOME_VALUES && table->values[i].count > 0; i++)
    if (!text_equals(string_table_get(&table->values[i], row),
                     string_table_get(&table->values[i], other)))
      return false;
  return table->values[0].count > 0;
}

static spate_status give_rows(const struct matching *matching, const struct genome_names *genomes,
                              struct genome_match *match) {
  SCOPED_POOL(scratch);
  const struct string_table *rows = &matching->table->names;
  const struct string_table *ways[] = {genomes->unique, genomes->given};
  struct rows_of_name *of_names;
  TRY(HOST_ARRAY(&scratch, of_names, matching->names.count));
  for (uint32_t row = 0; row < rows->count; row++) {
    if (matching->name_of_row[row] == NO_STRING)
      continue;
    struct rows_of_name *own = &of_names[matching->name_of_row[row]];
    own->first = own->count ? own->first : row;
    own->count += !own->count || !have_equal_values(matching->table, row, own->first);
  }
  for (uint64_t genome = 0; genome < genomes->unique->count; genome++) {
    struct rows_of_name found = {0, NO_ROW};
    for (size_t way = 0; way <= genomes->given_means_all; way++) {
      struct rows_of_name *own = &of_names[string_index_find(&matching->index, &matching->names,
                                                             string_table_get(ways[way], genome))];
      own->is_used = true;
      found = own->count && !found.count ? *own : found;
    }
    match->rows[genome] = found.first;
    if (found.count != 1)
      named_add(found.count ? &match->several : &match->missing,
                string_table_get(genomes->unique, genome));
  }
  for (uint64_t row = 0; row < rows->count; row++) {
    uint32_t name = matching->name_of_row[row];
    if ((name == NO_STRING || !of_names[name].is_used) && !is_header(rows, row))
      named_add(&match->strays, string_table_get(rows, row));
  }
  return SPATE_OK;
}

spate_status genome_match(struct team *team, const struct genome_table *table,
                          const struct genome_names *genomes, struct pool *pool,
                          struct genome_match *match) {
  SCOPED_POOL(scratch);
  struct matching matching = {table};
  *match = (struct genome_match){0};
  TRY(find_working_folder(team, &matching));
  TRY(strings_add(&matching.names, &matching.index, &scratch, genomes->unique));
  TRY(strings_add(&matching.names, &matching.index, &scratch, genomes->given));
  matching.present = matching.names.count;
  TRY(strings_add(&matching.names, &matching.index, &scratch, genomes->gone));
  matching.shortened = genomes->gone_claim_short_rows ? matching.names.count : matching.present;
  TRY(HOST_ARRAY(&scratch, matching.room,
                 PATH_MAX +
                     max_u64(longest_string(&table->names), longest_string(&matching.names)) + 1));
  TRY(HOST_ARRAY(&scratch, matching.name_of_row, table->names.count));
  memset(matching.name_of_row, 0xFF, table->names.count * sizeof *matching.name_of_row);
  TRY(match_rows(&matching));
  TRY(HOST_ARRAY(pool, match->rows, genomes->unique->count));
  return give_rows(&matching, genomes, match);
}

spate_status genome_match_values(struct team *team, const struct genome_table *table,
                                 const struct genome_names *genomes, struct pool *pool,
                                 struct genome_match *match) {
  TRY(genome_match(team, table, genomes, pool, match));
  if (match->several.count)
    return FAIL(SPATE_ERROR_INPUT, "%s has several rows for %s", table->source,
                named_finish(&match->several));
  return SPATE_OK;
}
