/* Writes BBTools' text, a block of sketches at a time. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "io/genome/bbtools_text.h"
#include "io/genome/sketch_table.h"
#include "io/output_file.h"

enum { BLOCK_SCORES = 1 << 20, KEY_BYTES = 256, FILE_VERSION = 1 };

static spate_status add_parameters(struct growing_text *text, struct pool *pool,
                                   const struct sketch_header *made) {
  time_t now = time(NULL);
  struct tm day;
  char date[KEY_BYTES];
  (void)strftime(date, sizeof date, "%Y-%m-%d", localtime_r(&now, &day));
  TRY(text_add_format(text, pool, "#k\t%" PRIu32 "\n#seed\t%" PRIu32 "\n#exponent\t%" PRIu32 "\n",
                      made->scheme.k, made->scheme.seed, made->scheme.exponent_bits));
  if (made->blacklist.name)
    TRY(bbtools_add_line(text, pool, "#blacklist", whole_text(made->blacklist.name)));
  return text_add_format(text, pool, "#date\t%s\n#spate_text_version\t%d\n", date, FILE_VERSION);
}

static char *put_scores(char *to, const struct sketch_scheme *scheme, const uint16_t *scores) {
  uint32_t fraction_bits = 16 - scheme->exponent_bits;
  uint32_t lowest = lowest_score(scheme, scores);
  /* A score that the offset brought down to 0 would be read back as an empty bucket. */
  uint32_t offset = lowest ? (lowest - 1) >> fraction_bits : 0;
  to +=
      snprintf(to, KEY_BYTES, "#len\t%" PRIu32 "\n#offset\t%" PRIu32 "\n", scheme->buckets, offset);
  for (uint32_t bucket = 0; bucket < scheme->buckets; bucket++) {
    uint32_t score = scores[bucket] - (offset << fraction_bits);
    for (uint32_t unit = DIGIT_BASE * DIGIT_BASE; unit; unit /= DIGIT_BASE) {
      if (score >= unit || unit == 1)
        *to++ = (char)('0' + score / unit % DIGIT_BASE);
    }
    *to++ = '\t';
  }
  to[-1] = '\n';
  return to;
}

/* The line that BBTools had, or else one with our value. */
static spate_status add_kept(struct growing_text *text, struct pool *pool, struct text lines,
                             const char *key, struct text ours) {
  struct text theirs = bbtools_line_value(lines, key);
  return bbtools_add_line(text, pool, key, theirs.length ? theirs : ours);
}

static spate_status add_sketch(struct growing_text *text, struct pool *pool,
                               const struct sketch_table *table, uint64_t index,
                               const uint16_t *scores) {
  SCOPED_POOL(scratch);
  struct text name = string_table_get(sketch_table_given_names(table), index);
  struct text lines = optional_text(&table->all.bbtools_lines, index);
  struct text label = sketch_label(&table->all, index);
  struct text none = whole_text(""), taxonomy;
  const struct genome_facts *facts = &table->all.facts[index];
  long gc = lround(fmin(fmax(facts->gc, 0), 1) * 10000);
  TRY(text_add_format(text, pool, "#id\t%" PRIu64 "\n", index));
  TRY(add_kept(text, pool, lines, "#tid", none));
  TRY(add_kept(text, pool, lines, "#name", bbtools_short_name(name)));
  TRY(add_kept(text, pool, lines, "#file", name));
  TRY(text_add_format(text, pool, "#bases\t%" PRIu64 "\n#contigs\t%" PRIu64 "\n#gc\t%ld.%04ld\n",
                      facts->bases, facts->records, gc / 10000, gc % 10000));
  TRY(add_kept(text, pool, lines, "#origin", none));
  TRY(add_kept(text, pool, lines, "#lineage", none));
  TRY(bbtools_label(lines, &scratch, &taxonomy));
  TRY(bbtools_add_line(text, pool, "#label", text_equals(label, taxonomy) ? none : label));
  TRY(text_make_room(text, pool, KEY_BYTES + (SCORE_DIGITS + 1ULL) * table->made.scheme.buckets));
  text->length =
      (uint64_t)(put_scores(text->start + text->length, &table->made.scheme, scores) - text->start);
  return SPATE_OK;
}

static spate_status write_text(struct output_file *output, void *user) {
  SCOPED_POOL(scratch);
  const struct sketch_table *table = user;
  uint64_t buckets = table->made.scheme.buckets;
  uint64_t block = BLOCK_SCORES / buckets;
  int rank = output->team->rank;
  struct growing_text text = {0};
  TRY(add_parameters(&text, &scratch, &table->made));
  for (uint64_t i = 0; rank == 0 && i < table->gone.count; i++)
    TRY(bbtools_add_line(&text, &scratch, "#dropped", string_table_get(&table->gone, i)));
  TRY(output_append(output, text.start, rank ? 0 : text.length));
  for (uint64_t i = 0; i < table->run_count; i++) {
    const struct sketch_run *run = &table->runs[i];
    for (uint64_t first = 0; first < run->count; first += block) {
      uint64_t end = run->owner == rank ? min_u64(first + block, run->count) : 0;
      text.length = 0;
      for (uint64_t row = first; row < end; row++)
        TRY(add_sketch(&text, &scratch, table, run->first + row, run->scores + row * buckets));
      TRY(output_append(output, text.start, text.length));
    }
  }
  return SPATE_OK;
}

spate_status bbtools_file_write(struct team *team, const char *path,
                                const struct sketch_table *table) {
  return output_write(team, path, write_text, (void *)table);
}
