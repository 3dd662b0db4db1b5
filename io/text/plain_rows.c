/* The fast path for nearly all lines of nearly all large files. */
#include <endian.h>
#include <float.h>

#include "io/table/fields.h"
#include "io/table/numbers.h"
#include "io/text/edge_parser.h"

#define EACH_BYTE(value) (0x0101010101010101ULL * (value))

enum { MOST_DIGITS = 19 };

static const uint32_t POWERS[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};

/* Takes up to eight digits at once, and gives their count. */
static inline unsigned take_digits(const char *at, uint64_t *value) {
  uint64_t word;
  memcpy(&word, at, sizeof word);
  word = le64toh(word) ^ EACH_BYTE('0');
  uint64_t others = ((word + EACH_BYTE(0x76)) | word) & EACH_BYTE(0x80);
  unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
  word = count ? word << (64 - 8 * count) : 0;
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FFULL;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFFULL;
  *value = (word * 10000 + (word >> 32)) & UINT32_MAX;
  return count;
}

/* Gives the end of an id without leading zeros, or NULL. */
static inline const char *take_id(const char *start, uint64_t *id) {
  unsigned count = take_digits(start, id);
  const char *at = start + count;
  for (uint64_t more; count == 8 && at - start < MOST_DIGITS; at += count) {
    count = take_digits(at, &more);
    *id = *id * POWERS[count] + more;
  }
  ptrdiff_t length = at - start;
  return length == 0 || length > MOST_DIGITS || (*start == '0' && length > 1) ? NULL : at;
}

/* Leaves to the full parser what may be missing, too small or too large. */
static inline const char *take_weight(const char *start, double *weight) {
  uint64_t whole;
  uint64_t fraction = 0;
  unsigned decimals = 0;
  const char *at = start + take_digits(start, &whole);
  if (at > start && *at == '.') {
    decimals = take_digits(at + 1, &fraction);
    at += 1 + decimals;
  }
  uint64_t digits = whole * POWERS[decimals] + fraction;
  /* Both numbers are exact, so their quotient is the nearest double. */
  if (at > start && (*at == '\n' || *at == '\r') && digits <= 1ULL << 53) {
    *weight = (double)(int64_t)digits / POWERS[decimals];
    return at;
  }
  while (*at > ' ' && *at != ',')
    at++;
  bool is_real = parse_real((struct text){start, (size_t)(at - start)}, weight);
  return is_real && isfinite(*weight) && fabs(*weight) != DBL_TRUE_MIN ? at : NULL;
}

static bool is_plain(const struct edge_parser *parser) {
  const struct text_layout *layout = parser->layout;
  uint32_t first = layout->tag != 0;
  bool has_weights = layout_has(layout, ROLE_WEIGHT);
  return !parser->list->has_names && !layout_has(layout, ROLE_KIND) &&
         layout->columns[ROLE_SOURCE] == first && layout->columns[ROLE_TARGET] == first + 1 &&
         (!has_weights || layout->columns[ROLE_WEIGHT] == first + 2) &&
         layout->least_fields == first + 2 + has_weights;
}

spate_status parse_plain_rows(struct edge_parser *parser) {
  if (!is_plain(parser))
    return SPATE_OK;
  const struct text_layout *layout = parser->layout;
  struct line_reader *reader = parser->reader;
  TRY(edge_list_reserve(parser->list, (uint64_t)(reader->limit - reader->at) / 4));
  struct id_pairs pairs = parser->list->edges;
  const struct weights weights = parser->list->weights;
  const char tag = layout->tag;
  const char separator = layout->separator;
  const char other_separator = (char)(separator == BLANKS ? '\t' : separator);
  const uint64_t base = layout->declares_vertices;
  const uint64_t widest = pairs.high[0] ? 1ULL << 63 : 1ULL << 32;
  const uint64_t bound = layout->declares_vertices ? layout->vertices : widest;

  const char *line = reader->at;
  for (const char *limit = reader->limit; line < limit; pairs.count++) {
    uint64_t source;
    uint64_t target;
    double weight = 0;
    if (tag && (line[0] != tag || line[1] != separator))
      break;
    const char *at = take_id(tag ? line + 2 : line, &source);
    if (!at || (*at != separator && *at != other_separator) || !(at = take_id(at + 1, &target)))
      break;
    if (weights.upper &&
        ((*at != separator && *at != other_separator) || !(at = take_weight(at + 1, &weight)) ||
         (!weights.lower && needs_wide(weight))))
      break;
    at += *at == '\r';
    if (*at != '\n' || source - base >= bound || target - base >= bound)
      break;
    if (weights.upper)
      put_weight(weights, pairs.count, weight);
    pairs.low[0][pairs.count] = (uint32_t)(source - base);
    pairs.low[1][pairs.count] = (uint32_t)(target - base);
    if (pairs.high[0]) {
      pairs.high[0][pairs.count] = (uint32_t)(source >> 32);
      pairs.high[1][pairs.count] = (uint32_t)(target >> 32);
    }
    line = at + 1;
  }
  uint64_t taken = pairs.count - parser->list->edges.count;
  parser->list->edges.count = pairs.count;
  parser->entries += taken;
  reader->line += taken;
  reader->at += line - reader->at;
  return SPATE_OK;
}
