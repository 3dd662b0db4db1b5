/* Writes BBTools' text, a block of sketches at a time. */
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "io/genome/bbtools_text.h"
#include "io/genome/sketch_table.h"
#include "io/output_file.h"

enum { BLOCK_SKETCHES = 256, KEY_BYTES = 2 * PATH_MAX + 256, FILE_VERSION = 1 };

static char *put_name(char *to, const char *key, struct text name) {
  int length =
      snprintf(to, PATH_MAX, "%s\t%.*s", key, (int)min_u64(name.length, PATH_MAX - 32), name.start);
  make_printable(to + strlen(key) + 1);
  to[length] = '\n';
  return to + length + 1;
}

static char *put_parameters(char *to, const struct sketch_header *made) {
  time_t now = time(NULL);
  struct tm day;
  to += snprintf(to, KEY_BYTES, "#k\t%" PRIu32 "\n#seed\t%" PRIu32 "\n#exponent\t%" PRIu32 "\n",
                 made->scheme.k, made->scheme.seed, made->scheme.exponent_bits);
  if (made->blacklist.name)
    to = put_name(to, "#blacklist", whole_text(made->blacklist.name));
  to += strftime(to, KEY_BYTES, "#date\t%Y-%m-%d\n", localtime_r(&now, &day));
  return to + snprintf(to, KEY_BYTES, "#spate_text_version\t%d\n", FILE_VERSION);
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

static char *put_sketch(char *to, const struct sketch_table *table, uint64_t index,
                        const uint16_t *scores) {
  struct text name = string_table_get(&table->all.names, index);
  const struct genome_facts *facts = &table->all.facts[index];
  long gc = lround(fmin(fmax(facts->gc, 0), 1) * 10000);
  to += snprintf(to, KEY_BYTES, "#id\t%" PRIu64 "\n", index);
  to = put_name(to, "#name", bbtools_short_name(name));
  to = put_name(to, "#file", name);
  to += snprintf(to, KEY_BYTES, "#bases\t%" PRIu64 "\n#contigs\t%" PRIu64 "\n#gc\t%ld.%04ld\n",
                 facts->bases, facts->records, gc / 10000, gc % 10000);
  return put_scores(to, &table->made.scheme, scores);
}

static spate_status write_text(struct output_file *output, void *user) {
  SCOPED_POOL(scratch);
  const struct sketch_table *table = user;
  uint64_t buckets = table->made.scheme.buckets;
  int rank = output->team->rank;
  char *text;
  TRY(HOST_ARRAY(&scratch, text, BLOCK_SKETCHES * (KEY_BYTES + (SCORE_DIGITS + 1) * buckets)));
  TRY(output_append(output, text,
                    rank ? 0 : (uint64_t)(put_parameters(text, &table->made) - text)));
  for (uint64_t i = 0; i < table->run_count; i++) {
    const struct sketch_run *run = &table->runs[i];
    for (uint64_t first = 0; first < run->count; first += BLOCK_SKETCHES) {
      uint64_t end = run->owner == rank ? min_u64(first + BLOCK_SKETCHES, run->count) : 0;
      char *to = text;
      for (uint64_t row = first; row < end; row++)
        to = put_sketch(to, table, run->first + row, run->scores + row * buckets);
      TRY(output_append(output, text, (uint64_t)(to - text)));
    }
  }
  return SPATE_OK;
}

spate_status bbtools_file_write(struct team *team, const char *path,
                                const struct sketch_table *table) {
  return output_write(team, path, write_text, (void *)table);
}
