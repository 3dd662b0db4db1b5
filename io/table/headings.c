#include "io/table/headings.h"

#include "io/table/numbers.h"

const struct table_role SOURCE_ROLE = {"source"};
const struct table_role TARGET_ROLE = {"target"};
const struct table_role KIND_ROLE = {
    "kind",
    "kind|relation|relationship|rel|predicate|metaedge|interaction|edgetype|edgekind|etype|"
    "edgelabel|relationtype|relationshiptype|reltype|interactiontype>type>label",
    "id|name"};
const struct table_role WEIGHT_ROLE = {
    "weight",
    "weight|weights|edgeweight>combinedscore>w|value|score|cost|distance|dist|length|ani|"
    "similarity|time|traveltime|traversaltime|mintransfertime|freeflowtime|fftt|duration|"
    "impedance|seconds|minutes|mins|hours|km|meters|metres|miles",
    "m|km|mi|ft|meters|metres|miles|s|sec|seconds|min|minutes|h|hours|ms"};
#define ZONE_HEADINGS "zone|zones|zoneid|zoneno|zonenumber|taz|tazid|maz|mazid|centroid|centroidid"
/* Tables of nodes and of stops often give each one's zone. */
const struct table_role VERTEX_ROLE = {
    "vertices",
    "vertex|vertices|node|nodes|vertexid|nodeid|vertexname|nodename|osmid|stopid|id|"
    "ids>" ZONE_HEADINGS,
    .if_first = "name|names|label|source|sources|origin|target|targets|destination|"
                "genome|genomes|gene|protein|cell|barcode|entity|person|user|userid|" ZONE_HEADINGS,
    .vague = "id|ids"};
const struct table_role VALUE_ROLE = {
    "value", "value|values>jobs|employment|population|pop|people|residents|households|"
             "opportunities|count|total|amount|weight"};

const struct table_role RELATION_ROLE = {
    "relation", "relation|relations|relationship|rel|predicate|metaedge|edgetype>label|name"};
const struct table_role GROUP_ROLE = {"kind", "kind|group|class|category>type"};

#define GENOME_HEADINGS                                                                            \
  "genome>usergenome>binid>name>genomeid>genomename>bin|mag|magid>accession>assemblyaccession>"    \
  "assembly>file>filename>path>sample>id>member>representative"
const struct table_role GENOME_ROLE = {"genomes", GENOME_HEADINGS};
const struct table_role REPRESENTATIVE_ROLE = {"genomes", "representative>" GENOME_HEADINGS};
const struct table_role LABEL_ROLE = {"label", "label>taxonomy>classification>lineage>gtdbtaxonomy>"
                                               "ncbitaxonomy>taxon>species>organism>organismname"};
const struct table_role COMPLETENESS_ROLE = {
    "completeness",
    "completeness>checkm2completeness>checkmcompleteness>completenessgeneral|completenessspecific",
    .needs_heading = true};
const struct table_role CONTAMINATION_ROLE = {
    "contamination", "contamination>checkm2contamination>checkmcontamination",
    .needs_heading = true};

/* A word of a family stands alone, or before or after a stem that both ends share. */
static const struct family {
  const char *sources;
  const char *targets;
  enum pair_rank alone;
  enum { NO_STEM = 0, WORD_FIRST = 1, WORD_LAST = 2, EITHER_WAY = 3 } with_stem;
  bool may_be_ids;
  bool keeps_order; /* to some, an arc runs from its tail to its head */
} FAMILIES[] = {
    {"source|src", "target|tgt|destination|dest|dst", WORD_PAIR, EITHER_WAY},
    {"from", "to", WORD_PAIR, EITHER_WAY},
    {"source|src", "sink", WORD_PAIR},
    {"tf|regulator", "target", WORD_PAIR},
    {"exporter", "importer", WORD_PAIR, EITHER_WAY},
    {"reporter", "partner", WORD_PAIR, EITHER_WAY},
    {"origin|orig|o", "destination|dest|d", WORD_PAIR, EITHER_WAY},
    {"init", "term", WORD_PAIR, WORD_FIRST},
    {"head", "tail", WORD_PAIR, EITHER_WAY, .keeps_order = true},
    {"subject", "object", WORD_PAIR, EITHER_WAY},
    {"sender", "receiver|recipient", WORD_PAIR, EITHER_WAY},
    {"caller", "callee", WORD_PAIR, EITHER_WAY},
    {"parent", "child", WORD_PAIR, EITHER_WAY},
    {"citing", "cited", WORD_PAIR, EITHER_WAY},
    {"follower", "followee|followed", WORD_PAIR, EITHER_WAY},
    {"pre", "post", LOOSE_PAIR, EITHER_WAY},
    {"start", "end", LOOSE_PAIR, EITHER_WAY},
    {"query", "reference", WORD_PAIR},
    {"u", "v", WORD_PAIR, .may_be_ids = true},
    {"i", "j", WORD_PAIR, .may_be_ids = true},
    {"x", "y", NO_PAIR, WORD_FIRST, .may_be_ids = true},
    {"a", "b", NO_PAIR, EITHER_WAY, .may_be_ids = true},
    {"1", "2", NO_PAIR, WORD_LAST, .may_be_ids = true},
};

/* Each may be followed by "id". */
static const char EMPTY_STEMS[] = "|node|vertex|v";
static const char VERTEX_STEMS[] = "name|index|idx|user|account|address|ip|stop|station|zone|"
                                   "airport|gene|protein|interactor|page|url";
/* These end stems that stand for no vertex. */
static const char OTHER_STEMS[] =
    "date|time|timestamp|edat|year|lat|latitude|lon|lng|longitude|type";

static const char USUAL_HEADINGS[] =
    "name|node|vertex|user|item|friend|person|author|paper|actor|movie|film|product|customer|gene|"
    "tf|protein|drug|compound|disease|entity|left|right|year|date|timestamp|count|source|target|"
    "reference|start|end";
static const char LABEL_HEADINGS[] =
    "|index|row|key|edge|link|g|f|trip|pair|unnamed0|year|date|timestamp|t";

enum { HEADING_BYTES = 64, MOST_PAIRS = 256 };

static struct text without_decoration(struct text heading) {
  while (heading.length > 1 && strchr("#%~@?:", *heading.start))
    heading = (struct text){heading.start + 1, heading.length - 1};
  const char *bracket = heading.length ? memrchr(heading.start, '(', heading.length) : NULL;
  if (bracket && bracket > heading.start && heading.start[heading.length - 1] == ')')
    heading = text_trimmed((struct text){heading.start, (size_t)(bracket - heading.start)});
  struct text type = heading;
  struct text name = text_take(&type, ':');
  if (text_is_any(type, "start_id|end_id|id|type"))
    return type;
  return text_is_any(type, "int|integer|long|float|double|string") ? name : heading;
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

/* What is left without the first of the words that is at that end; its start is NULL if none is. */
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

static bool is_word_or_its_id(struct text plain, const char *words) {
  struct text stem = stem_of(plain, "id", true);
  return text_is_any(plain, words) || (stem.start && text_is_any(stem, words));
}

bool heading_is(struct text heading, const char *words) {
  char plain[HEADING_BYTES];
  return text_is_any(without_punctuation(heading, plain), words);
}

uint32_t heading_rank(struct text heading, const struct table_role *role) {
  char bytes[HEADING_BYTES];
  struct text plain = without_punctuation(heading, bytes);
  struct text ranks = {role->headings, role->headings ? strlen(role->headings) : 0};
  for (uint32_t rank = 0; ranks.start; rank++)
    for (struct text words = text_take(&ranks, '>'); words.start;) {
      struct text word = text_take(&words, '|');
      if (word.length > plain.length ||
          !text_equals_any_case(word, (struct text){plain.start, word.length}))
        continue;
      struct text ending = {plain.start + word.length, plain.length - word.length};
      if (ending.length == 0 ||
          (role->endings && word.length > 1 && text_is_any(ending, role->endings)))
        return rank;
    }
  return NO_COLUMN;
}

bool is_label_heading(struct text heading) {
  char plain[HEADING_BYTES];
  return is_word_or_its_id(without_punctuation(heading, plain), LABEL_HEADINGS);
}

bool is_usual_heading(struct text heading) {
  char plain[HEADING_BYTES];
  return is_word_or_its_id(without_punctuation(heading, plain), USUAL_HEADINGS) ||
         heading_rank(heading, &KIND_ROLE) != NO_COLUMN ||
         heading_rank(heading, &WEIGHT_ROLE) != NO_COLUMN;
}

bool hints_at_end(struct text heading, int end) {
  char bytes[HEADING_BYTES];
  struct text plain = without_punctuation(heading, bytes);
  const char *words = end ? "target|destination|dest|dst" : "source|src|origin|from";
  return stem_of(plain, words, false).start || stem_of(plain, words, true).start ||
         (end && text_is(plain, "to"));
}

uint32_t find_heading(const struct row *header, struct text name) {
  char plain[2][HEADING_BYTES];
  uint32_t found[2] = {NO_COLUMN, NO_COLUMN}; /* in another letter case, and alike */
  uint32_t alike = 0;
  for (uint32_t column = min_u32(header->filled, MOST_FIELDS); column-- > 0;) {
    struct text heading = header->fields[column];
    if (text_equals_any_case(heading, name) &&
        (found[0] == NO_COLUMN || text_equals(heading, name)))
      found[0] = column;
    if (text_equals_any_case(without_punctuation(heading, plain[0]),
                             without_punctuation(name, plain[1])))
      found[1] = alike++ ? NO_COLUMN : column;
  }
  return found[found[0] == NO_COLUMN];
}

static enum pair_rank rank_stems(const struct family *family, struct text one, struct text two) {
  if (!two.start)
    return NO_PAIR;
  bool is_empty = is_word_or_its_id(one, EMPTY_STEMS) && is_word_or_its_id(two, EMPTY_STEMS);
  if (is_empty && (family->alone || (one.length > 1 && text_equals_any_case(one, two))))
    return one.length > 0 && family->with_stem ? WORD_PAIR : family->alone;
  /* Such as src_1 and dst_1, or n11 and n12, are ids. */
  if (!family->with_stem || one.length < 2 || is_digit(one.start[one.length - 1]) ||
      !text_equals_any_case(one, two) || stem_of(one, OTHER_STEMS, true).start)
    return NO_PAIR;
  return is_word_or_its_id(one, VERTEX_STEMS) ? STEM_PAIR : LOOSE_PAIR;
}

struct pair_search {
  uint32_t width;
  char bytes[MOST_FIELDS][HEADING_BYTES];
  struct text headings[MOST_FIELDS];
  uint32_t count;
  struct heading_pair pairs[MOST_PAIRS];
};

static void add_pair(struct pair_search *search, struct heading_pair pair) {
  /* Ids of that look say less than words do. */
  if (pair.may_be_ids && pair.rank == WORD_PAIR && search->headings[pair.source].length > 1)
    pair.rank = STEM_PAIR;
  if (pair.rank && pair.source != pair.target && search->count < MOST_PAIRS)
    search->pairs[search->count++] = pair;
}

static void add_pairs(struct pair_search *search, const struct family *family, bool word_is_last) {
  for (uint32_t source = 0; source < search->width; source++) {
    struct text stem = stem_of(search->headings[source], family->sources, word_is_last);
    bool may_be_ids = family->may_be_ids || search->headings[source].length == 1;
    for (uint32_t target = 0; stem.start && target < search->width; target++) {
      enum pair_rank rank = rank_stems(
          family, stem, stem_of(search->headings[target], family->targets, word_is_last));
      add_pair(search, (struct heading_pair){rank, source, target, may_be_ids});
      if (family->keeps_order && target < source)
        add_pair(search, (struct heading_pair){rank, target, source});
    }
  }
}

static bool is_rival(struct heading_pair other, struct heading_pair best) {
  int shared = (other.source == best.source) + (other.target == best.target);
  if (other.rank == best.rank)
    return shared < 2;
  return shared == 0 && min_u32(other.source, other.target) < min_u32(best.source, best.target);
}

struct heading_pair find_end_headings(const struct row *header, struct heading_pair *rival) {
  struct pair_search search;
  search.width = min_u32(header->filled, MOST_FIELDS);
  search.count = 0;
  for (uint32_t column = 0; column < search.width; column++)
    search.headings[column] = without_punctuation(header->fields[column], search.bytes[column]);
  for (const struct family *family = FAMILIES; family < FAMILIES + COUNT_OF(FAMILIES); family++) {
    if (family->with_stem != WORD_LAST)
      add_pairs(&search, family, false);
    if (family->with_stem & WORD_LAST)
      add_pairs(&search, family, true);
  }
  struct heading_pair best = {NO_PAIR};
  for (uint32_t i = 0; i < search.count; i++)
    if (search.pairs[i].rank > best.rank)
      best = search.pairs[i];
  if (rival)
    *rival = (struct heading_pair){NO_PAIR};
  for (uint32_t i = 0; rival && i < search.count && !rival->rank; i++)
    if (is_rival(search.pairs[i], best))
      *rival = search.pairs[i];
  return best;
}

/* pandas writes its own after an empty heading for its index. */
bool has_default_headings(const struct row *header) {
  uint32_t at = field_at(header, 0).length == 0;
  struct text one = field_at(header, at);
  struct text two = field_at(header, at + 1);
  return one.length > 0 && text_is_any(one, "v1|x1|x0|_c0|col0|col1|column0|column1|0") &&
         one.length == two.length && memcmp(one.start, two.start, one.length - 1) == 0 &&
         one.start[one.length - 1] + 1 == two.start[one.length - 1];
}
