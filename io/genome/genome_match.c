#include "io/genome/genome_match.h"

#include <inttypes.h>

#include "io/genome/genome_paths.h"
#include "io/text/numbers.h"

enum { MOST_NAMED = 20, ACCESSION_BYTES = sizeof "GCF_000000000.1" - 1 };

/* From the closest to the loosest. Those before BY_FILE keep one folder more each. */
enum fit { BY_WHOLE, BY_FILE = 5, BY_UNPACKED, BY_STEM, BY_ACCESSION, FITS };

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

static struct text last_parts(struct text path, uint32_t parts) {
  size_t start = path.length;
  for (; start > 0; start--)
    if ((path.start[start - 1] == '/' || path.start[start - 1] == '\\') && --parts == 0)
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

static struct text key_of(struct text name, uint32_t fit, bool is_row) {
  if (fit == BY_WHOLE)
    return name;
  name = last_parts(name, fit < BY_FILE ? 1 + BY_FILE - fit : 1);
  if (fit >= BY_UNPACKED)
    cut_packed_ending(&name);
  if (fit >= BY_STEM)
    cut_sequence_ending(&name);
  return fit == BY_ACCESSION ? accession_of(name, is_row) : name;
}

struct matching {
  const struct genome_table *table;
  const struct string_table *genomes;
  struct genome_match *match;
  bool *is_taken;    /* for each row */
  bool *has_several; /* for each genome */
  uint64_t taken;
  uint64_t placed; /* genomes */
};

/* What has one key at one fit. */
struct key_holders {
  uint32_t rows;
  uint32_t first_row;
  uint32_t genome; /* + 1 */
};

static spate_status refuse_ambiguous(const struct matching *matching, uint32_t row, uint64_t one,
                                     uint64_t other) {
  return FAIL(SPATE_ERROR_INPUT, "%s: '%.*s' fits both %.*s and %.*s; give more of its path",
              matching->table->source, QUOTED(string_table_get(&matching->table->names, row)),
              QUOTED(string_table_get(matching->genomes, one)),
              QUOTED(string_table_get(matching->genomes, other)));
}

static spate_status match_by(struct matching *matching, uint32_t fit) {
  SCOPED_POOL(scratch);
  const struct string_table *rows = &matching->table->names;
  struct genome_match *match = matching->match;
  struct string_table keys = {0};
  struct string_index index = {0};
  struct key_holders *holders;
  uint32_t *key_of_row;
  TRY(HOST_ARRAY(&scratch, holders, rows->count - matching->taken));
  TRY(HOST_ARRAY(&scratch, key_of_row, rows->count));
  for (uint32_t row = 0; row < rows->count; row++) {
    if (matching->is_taken[row])
      continue;
    TRY(string_index_intern(&index, &keys, &scratch, key_of(string_table_get(rows, row), fit, true),
                            &key_of_row[row]));
    if (holders[key_of_row[row]].rows++ == 0)
      holders[key_of_row[row]].first_row = row;
  }
  for (uint32_t genome = 0; genome < matching->genomes->count; genome++) {
    struct text name = string_table_get(matching->genomes, genome);
    struct text own = key_of(name, fit, false);
    uint32_t key = match->rows[genome] == NO_ROW && own.length
                       ? string_index_find(&index, &keys, own)
                       : NO_STRING;
    if (key == NO_STRING)
      continue;
    struct key_holders *held = &holders[key];
    if (held->genome && fit != BY_WHOLE &&
        !text_equals(name, string_table_get(matching->genomes, held->genome - 1)))
      return refuse_ambiguous(matching, held->first_row, held->genome - 1, genome);
    held->genome = genome + 1;
    match->rows[genome] = held->first_row;
    matching->placed++;
    matching->has_several[genome] = held->rows > 1;
  }
  for (uint32_t row = 0; row < rows->count; row++) {
    if (!matching->is_taken[row] && holders[key_of_row[row]].genome) {
      matching->is_taken[row] = true;
      matching->taken++;
    }
  }
  return SPATE_OK;
}

/* A row that is left over, and just a shorter form of a genome's name, is a second row of that. */
static spate_status find_second_rows(struct matching *matching) {
  SCOPED_POOL(scratch);
  const struct string_table *rows = &matching->table->names;
  struct string_index index = {0};
  bool *is_second;
  TRY(string_index_update(&index, rows, &scratch));
  TRY(HOST_ARRAY(&scratch, is_second, rows->count));
  for (uint64_t genome = 0; genome < matching->genomes->count; genome++) {
    for (uint32_t fit = BY_WHOLE + 1; fit < FITS && matching->match->rows[genome] != NO_ROW;
         fit++) {
      struct text key = key_of(string_table_get(matching->genomes, genome), fit, false);
      uint32_t row = key.length ? string_index_find(&index, rows, key) : NO_STRING;
      if (row != NO_STRING && !matching->is_taken[row])
        matching->has_several[genome] = is_second[row] = true;
    }
  }
  for (uint64_t row = 0; row < rows->count; row++)
    matching->is_taken[row] |=
        is_second[string_index_find(&index, rows, string_table_get(rows, row))];
  return SPATE_OK;
}

spate_status genome_match(const struct genome_table *table, const struct string_table *genomes,
                          struct pool *pool, struct genome_match *match) {
  SCOPED_POOL(scratch);
  const struct string_table *rows = &table->names;
  struct matching matching = {table, genomes, match};
  *match = (struct genome_match){0};
  TRY(HOST_ARRAY(pool, match->rows, genomes->count));
  TRY(HOST_ARRAY(&scratch, matching.is_taken, rows->count));
  TRY(HOST_ARRAY(&scratch, matching.has_several, genomes->count));
  memset(match->rows, 0xFF, genomes->count * sizeof *match->rows);
  for (uint32_t fit = BY_WHOLE;
       fit < FITS && matching.taken < rows->count && matching.placed < genomes->count; fit++)
    TRY(match_by(&matching, fit));
  if (matching.taken < rows->count)
    TRY(find_second_rows(&matching));
  for (uint64_t genome = 0; genome < genomes->count; genome++)
    if (match->rows[genome] == NO_ROW || matching.has_several[genome])
      named_add(matching.has_several[genome] ? &match->several : &match->missing,
                string_table_get(genomes, genome));
  for (uint64_t row = 0; row < rows->count; row++)
    if (!matching.is_taken[row] && (row > 0 || !is_genome_heading(string_table_get(rows, row))))
      named_add(&match->strays, string_table_get(rows, row));
  return SPATE_OK;
}

spate_status genome_match_values(const struct genome_table *table,
                                 const struct string_table *genomes, struct pool *pool,
                                 struct genome_match *match) {
  TRY(genome_match(table, genomes, pool, match));
  if (match->several.count)
    return FAIL(SPATE_ERROR_INPUT, "%s has several rows for %s", table->source,
                named_finish(&match->several));
  return SPATE_OK;
}
