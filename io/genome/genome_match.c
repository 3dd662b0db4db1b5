#include "io/genome/genome_match.h"

#include <inttypes.h>

#include "io/genome/genome_paths.h"
#include "io/text/numbers.h"

enum { MOST_NAMED = 20, MOST_PARTS = 8, ACCESSION_BYTES = sizeof "GCF_000000000.1" - 1 };

/* How much of a file's name is compared, from the closest to the loosest. */
enum form { BY_FILE, BY_UNPACKED, BY_STEM, BY_ACCESSION };

/* Whose path may go on above the parts that are compared. */
enum pairing {
  AS_TYPED,
  ROW_ENDS_GENOME,
  GENOME_ENDS_ROW,
  IN_OTHER_FOLDER, /* both go on */
  AS_SECOND_ROW,   /* as ROW_ENDS_GENOME, for a genome that has a row already */
};

struct fit {
  enum pairing pairing;
  uint32_t parts;
  enum form form;
};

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

/* Names as they were typed, and as paths: their last parts below any . or .., joined by one /. */
struct paths {
  const struct string_table *typed;
  struct string_table tidy;
  uint8_t *parts;
};

static bool is_slash(char c) {
  return c == '/' || c == '\\';
}

/* Writes backwards from `end`. */
static struct text tidy_path(struct text name, char *end, uint8_t *parts) {
  char *to = end;
  for (size_t left = name.length, start; left && *parts < MOST_PARTS; left = start - (start > 0)) {
    for (start = left; start && !is_slash(name.start[start - 1]);)
      start--;
    struct text part = {name.start + start, left - start};
    if (text_is_any(part, ".|.."))
      break;
    if (part.length && (*parts)++)
      *--to = '/';
    to = memcpy(to - part.length, part.start, part.length);
  }
  return (struct text){to, (size_t)(end - to)};
}

static spate_status paths_make(const struct string_table *names, struct pool *pool,
                               struct paths *paths) {
  uint64_t longest = 0;
  char *room;
  *paths = (struct paths){names};
  for (uint64_t i = 0; i < names->count; i++)
    longest = max_u64(longest, string_table_get(names, i).length);
  TRY(HOST_ARRAY(pool, room, longest + 1));
  TRY(HOST_ARRAY(pool, paths->parts, names->count));
  for (uint64_t i = 0; i < names->count; i++)
    TRY(string_table_add(&paths->tidy, pool,
                         tidy_path(string_table_get(names, i), room + longest, &paths->parts[i])));
  return SPATE_OK;
}

static struct text last_parts(struct text path, uint32_t parts) {
  size_t start = path.length;
  for (; start > 0; start--)
    if (path.start[start - 1] == '/' && --parts == 0)
      break;
  return (struct text){path.start + start, path.length - start};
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

static struct text key_of(const struct paths *paths, uint32_t index, struct fit fit, bool is_row) {
  if (fit.pairing == AS_TYPED)
    return string_table_get(paths->typed, index);
  struct text name = last_parts(string_table_get(&paths->tidy, index), fit.parts);
  if (fit.form >= BY_UNPACKED)
    cut_packed_ending(&name);
  if (fit.form >= BY_STEM)
    cut_sequence_ending(&name);
  return fit.form == BY_ACCESSION ? accession_of(name, is_row) : name;
}

struct matching {
  const char *source;
  struct paths rows;
  struct paths genomes;
  struct genome_match *match;
  bool *is_taken;     /* for each row */
  bool *has_several;  /* for each genome */
  bool knows_folders; /* a row and its genome have named the same one */
  struct named moved;
};

static bool row_may_fit(const struct matching *matching, uint32_t row, struct fit fit) {
  uint32_t parts = matching->rows.parts[row];
  bool goes_on = fit.pairing == GENOME_ENDS_ROW || fit.pairing == IN_OTHER_FOLDER;
  return !matching->is_taken[row] &&
         (fit.pairing == AS_TYPED || (goes_on ? parts > fit.parts : parts == fit.parts));
}

static bool genome_may_fit(const struct matching *matching, uint32_t genome, struct fit fit) {
  uint32_t parts = matching->genomes.parts[genome];
  return (matching->match->rows[genome] != NO_ROW) == (fit.pairing == AS_SECOND_ROW) &&
         (fit.pairing == GENOME_ENDS_ROW ? parts == fit.parts : parts >= fit.parts);
}

/* What has one key at one fit. */
struct key_holders {
  uint32_t rows;
  uint32_t first_row;
  uint32_t genome; /* + 1 */
};

static spate_status give_row(struct matching *matching, const struct key_holders *held,
                             uint32_t genome, struct fit fit) {
  const struct string_table *names = matching->genomes.typed;
  struct text name = string_table_get(names, genome);
  if (held->genome && !text_equals(name, string_table_get(names, held->genome - 1)))
    return FAIL(SPATE_ERROR_INPUT, "%s: '%.*s' fits both %.*s and %.*s; give more of its path",
                matching->source, QUOTED(string_table_get(matching->rows.typed, held->first_row)),
                QUOTED(string_table_get(names, held->genome - 1)), QUOTED(name));
  matching->match->rows[genome] = held->first_row;
  matching->knows_folders |=
      matching->rows.parts[held->first_row] > 1 && matching->genomes.parts[genome] > 1;
  if (fit.pairing == IN_OTHER_FOLDER)
    named_add(&matching->moved, name);
  return SPATE_OK;
}

static spate_status match_by(struct matching *matching, struct fit fit) {
  SCOPED_POOL(scratch);
  uint32_t rows = (uint32_t)matching->rows.typed->count, first_row = 0;
  uint32_t genomes = (uint32_t)matching->genomes.typed->count, first_genome = 0;
  while (first_row < rows && !row_may_fit(matching, first_row, fit))
    first_row++;
  while (first_genome < genomes && !genome_may_fit(matching, first_genome, fit))
    first_genome++;
  if (first_row == rows || first_genome == genomes)
    return SPATE_OK;
  struct string_table keys = {0};
  struct string_index index = {0};
  struct key_holders *holders;
  uint32_t *key_of_row;
  TRY(HOST_ARRAY(&scratch, holders, rows));
  TRY(HOST_ARRAY(&scratch, key_of_row, rows));
  for (uint32_t row = first_row; row < rows; row++) {
    if (!row_may_fit(matching, row, fit))
      continue;
    TRY(string_index_intern(&index, &keys, &scratch, key_of(&matching->rows, row, fit, true),
                            &key_of_row[row]));
    if (holders[key_of_row[row]].rows++ == 0)
      holders[key_of_row[row]].first_row = row;
  }
  for (uint32_t genome = first_genome; genome < genomes; genome++) {
    if (!genome_may_fit(matching, genome, fit))
      continue;
    struct text own = key_of(&matching->genomes, genome, fit, false);
    uint32_t key = own.length ? string_index_find(&index, &keys, own) : NO_STRING;
    if (key == NO_STRING)
      continue;
    if (fit.pairing != AS_SECOND_ROW)
      TRY(give_row(matching, &holders[key], genome, fit));
    holders[key].genome = genome + 1;
    matching->has_several[genome] |= holders[key].rows > 1 || fit.pairing == AS_SECOND_ROW;
  }
  for (uint32_t row = first_row; row < rows; row++)
    matching->is_taken[row] |= row_may_fit(matching, row, fit) && holders[key_of_row[row]].genome;
  return SPATE_OK;
}

static spate_status match_paths(struct matching *matching, enum pairing first, enum pairing last) {
  for (uint32_t parts = MOST_PARTS; parts > 0; parts--)
    for (enum form form = BY_FILE; form <= (parts == 1 ? BY_ACCESSION : BY_STEM); form++)
      for (enum pairing pairing = first; pairing <= last; pairing++)
        TRY(match_by(matching, (struct fit){pairing, parts, form}));
  return SPATE_OK;
}

spate_status genome_match(struct team *team, const struct genome_table *table,
                          const struct string_table *genomes, enum folder_rule rule,
                          struct pool *pool, struct genome_match *match) {
  SCOPED_POOL(scratch);
  const struct string_table *rows = &table->names;
  struct matching matching = {table->source, .match = match};
  *match = (struct genome_match){0};
  TRY(HOST_ARRAY(pool, match->rows, genomes->count));
  TRY(HOST_ARRAY(&scratch, matching.is_taken, rows->count));
  TRY(HOST_ARRAY(&scratch, matching.has_several, genomes->count));
  TRY(paths_make(rows, &scratch, &matching.rows));
  TRY(paths_make(genomes, &scratch, &matching.genomes));
  memset(match->rows, 0xFF, genomes->count * sizeof *match->rows);
  TRY(match_by(&matching, (struct fit){AS_TYPED}));
  TRY(match_paths(&matching, ROW_ENDS_GENOME, GENOME_ENDS_ROW));
  if (rule == FILES_MAY_HAVE_MOVED && !matching.knows_folders)
    TRY(match_paths(&matching, IN_OTHER_FOLDER, IN_OTHER_FOLDER));
  TRY(match_paths(&matching, AS_SECOND_ROW, AS_SECOND_ROW));
  if (matching.moved.count)
    team_warn(team, "%s has these in other folders, and they are taken to have moved: %s",
              table->source, named_finish(&matching.moved));
  for (uint64_t genome = 0; genome < genomes->count; genome++)
    if (match->rows[genome] == NO_ROW || matching.has_several[genome])
      named_add(matching.has_several[genome] ? &match->several : &match->missing,
                string_table_get(genomes, genome));
  for (uint64_t row = 0; row < rows->count; row++)
    if (!matching.is_taken[row] && (row > 0 || !is_genome_heading(string_table_get(rows, row))))
      named_add(&match->strays, string_table_get(rows, row));
  return SPATE_OK;
}

spate_status genome_match_values(struct team *team, const struct genome_table *table,
                                 const struct string_table *genomes, struct pool *pool,
                                 struct genome_match *match) {
  TRY(genome_match(team, table, genomes, FILES_MAY_HAVE_MOVED, pool, match));
  if (match->several.count)
    return FAIL(SPATE_ERROR_INPUT, "%s has several rows for %s", table->source,
                named_finish(&match->several));
  return SPATE_OK;
}
