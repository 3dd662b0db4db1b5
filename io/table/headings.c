#include "io/table/headings.h"

#include "io/table/numbers.h"

enum { HEADING_BYTES = 64, MOST_PAIRS = 256 };

/* Of two words that start alike, the longer comes first. */
static const struct family {
  const char *sources;
  const char *targets;
  enum heading_match alone;
  enum heading_match with_stem;
} FAMILIES[] = {
    {"source|src", "target|tgt|destination|dest|dst", MATCH_WORDS, MATCH_AFFIXES},
    {"from", "to", MATCH_WORDS, MATCH_AFFIXES},
    {"origin", "destination|dest", MATCH_WORDS, MATCH_AFFIXES},
    {"head", "tail", MATCH_WORDS, MATCH_AFFIXES},
    {"subject", "object", MATCH_WORDS, MATCH_AFFIXES},
    {"sender", "receiver|recipient", MATCH_WORDS, MATCH_AFFIXES},
    {"caller", "callee", MATCH_WORDS, MATCH_AFFIXES},
    {"parent", "child", MATCH_WORDS, MATCH_AFFIXES},
    {"query", "reference", MATCH_WORDS, MATCH_NONE},
    {"u", "v", MATCH_LETTERS, MATCH_NONE},
    {"a", "b", MATCH_NONE, MATCH_TWINS},
    {"1", "2", MATCH_NONE, MATCH_TWINS},
    {"source|src|from|origin|head|subject|sender|caller|parent|query|start",
     "target|destination|dest|dst|to|tail|object|receiver|recipient|callee|child|reference|end",
     MATCH_WEAK, MATCH_NONE},
};

static struct text without_decoration(struct text heading) {
  while (heading.length > 1 && strchr("#%~@?:", *heading.start))
    heading = (struct text){heading.start + 1, heading.length - 1};
  const char *bracket = heading.length ? memrchr(heading.start, '(', heading.length) : NULL;
  if (bracket && bracket > heading.start && heading.start[heading.length - 1] == ')')
    heading.length = (size_t)(bracket - heading.start);
  struct text type = heading;
  struct text name = text_take(&type, ':');
  if (text_is_any(type, "start_id|end_id|type"))
    return type;
  return text_is_any(type, "id|int|integer|long|float|double|string") ? name : heading;
}

struct text id_space_of(struct text heading) {
  struct text plain = without_decoration(heading);
  const char *end = plain.start + plain.length;
  bool is_end = text_is_any(plain, "start_id|end_id");
  return (struct text){end, is_end ? (size_t)(heading.start + heading.length - end) : 0};
}

static struct text without_punctuation(struct text heading, char plain[HEADING_BYTES]) {
  size_t length = 0;
  heading = without_decoration(heading);
  for (size_t i = 0; i < heading.length && length < HEADING_BYTES; i++)
    if (!strchr(" _-.:#", heading.start[i]))
      plain[length++] = heading.start[i];
  return (struct text){plain, length};
}

bool heading_is(struct text heading, const char *words) {
  char plain[HEADING_BYTES];
  return text_is_any(without_punctuation(heading, plain), words);
}

uint32_t find_heading_among(const struct row *header, const char *words) {
  for (uint32_t column = 0; column < min_u32(header->filled, MOST_FIELDS); column++)
    if (heading_is(header->fields[column], words))
      return column;
  return NO_COLUMN;
}

uint32_t find_heading(const struct row *header, struct text name) {
  uint32_t alike = NO_COLUMN;
  for (uint32_t column = 0; column < min_u32(header->filled, MOST_FIELDS); column++) {
    struct text heading = header->fields[column];
    if (text_equals(heading, name))
      return column;
    if (alike == NO_COLUMN &&
        text_equals_any_case(without_decoration(heading), without_decoration(name)))
      alike = column;
  }
  return alike;
}

/* What is left without one of the words at that end; its start is NULL if none is there. */
static struct text stem_of(struct text heading, const char *words, bool word_is_last) {
  for (struct text rest = whole_text(words); rest.start;) {
    struct text word = text_take(&rest, '|');
    if (word.length > heading.length)
      continue;
    size_t left = heading.length - word.length;
    const char *at = heading.start + (word_is_last ? left : 0);
    if (text_equals_any_case(word, (struct text){at, word.length}))
      return (struct text){heading.start + (word_is_last ? 0 : word.length), left};
  }
  return (struct text){NULL, 0};
}

static bool adds_nothing(struct text stem) {
  return stem.length == 0 || text_is_any(stem, "id|node|nodeid|vertex");
}

static enum heading_match match_stems(const struct family *family, struct text one,
                                      struct text two) {
  if (!two.start)
    return MATCH_NONE;
  if (family->alone && adds_nothing(one) && adds_nothing(two))
    return family->alone;
  /* Such as src_1 and dst_1, or n11 and n12, are ids. */
  if (one.length < 2 || is_digit(one.start[one.length - 1]) || !text_equals_any_case(one, two))
    return MATCH_NONE;
  return family->with_stem;
}

struct pair_search {
  uint32_t width;
  char bytes[MOST_FIELDS][HEADING_BYTES];
  struct text headings[MOST_FIELDS];
  uint32_t count;
  struct heading_pair pairs[MOST_PAIRS];
};

static void add_pairs(struct pair_search *search, const struct family *family, bool word_is_last) {
  for (uint32_t source = 0; source < search->width; source++) {
    struct text stem = stem_of(search->headings[source], family->sources, word_is_last);
    for (uint32_t target = 0; stem.start && target < search->width; target++) {
      enum heading_match match = match_stems(
          family, stem, stem_of(search->headings[target], family->targets, word_is_last));
      if (match && search->count < MOST_PAIRS)
        search->pairs[search->count++] = (struct heading_pair){match, source, target};
    }
  }
}

static int strength(struct heading_pair pair) {
  static const int STRENGTHS[] = {[MATCH_WEAK] = 1,
                                  [MATCH_TWINS] = 2,
                                  [MATCH_AFFIXES] = 2,
                                  [MATCH_LETTERS] = 3,
                                  [MATCH_WORDS] = 3};
  return STRENGTHS[pair.match];
}

static bool is_rival(struct heading_pair other, struct heading_pair best) {
  int shared = (other.source == best.source) + (other.target == best.target);
  return strength(other) == strength(best) ? shared < 2
                                           : shared == 0 && left_column(other) < left_column(best);
}

/* pandas writes its own after an empty heading for its index. */
static struct heading_pair find_default_headings(const struct row *header) {
  uint32_t at = field_at(header, 0).length == 0;
  struct text one = field_at(header, at);
  struct text two = field_at(header, at + 1);
  bool counts = one.length > 0 && text_is_any(one, "v1|x1|x0|_c0|col0|column0|0") &&
                one.length == two.length && memcmp(one.start, two.start, one.length - 1) == 0 &&
                one.start[one.length - 1] + 1 == two.start[one.length - 1];
  return (struct heading_pair){counts ? MATCH_DEFAULTS : MATCH_NONE, at, at + 1};
}

struct heading_pair find_end_headings(const struct row *header, struct heading_pair *rival) {
  if (rival)
    *rival = (struct heading_pair){MATCH_NONE};
  struct heading_pair best = find_default_headings(header);
  if (best.match)
    return best;
  struct pair_search search;
  search.width = min_u32(header->filled, MOST_FIELDS);
  search.count = 0;
  for (uint32_t column = 0; column < search.width; column++)
    search.headings[column] = without_punctuation(header->fields[column], search.bytes[column]);
  for (size_t i = 0; i < COUNT_OF(FAMILIES); i++) {
    if (FAMILIES[i].with_stem != MATCH_TWINS)
      add_pairs(&search, &FAMILIES[i], false);
    add_pairs(&search, &FAMILIES[i], true);
  }
  for (uint32_t i = 0; i < search.count; i++)
    if (strength(search.pairs[i]) > strength(best))
      best = search.pairs[i];
  for (uint32_t i = 0; rival && i < search.count && !rival->match; i++)
    if (is_rival(search.pairs[i], best))
      *rival = search.pairs[i];
  return best;
}
