#include "io/text/plain_rows.h"

#include <ctype.h>
#include <endian.h>
#include <float.h>

#include "io/table/numbers.h"

#define EACH_BYTE(value) (0x0101010101010101ULL * (value))
#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { MOST_DIGITS = 19, LEAST_ROW_BYTES = 4 };
enum { TAG_COLUMN = ROLE_IMAGINARY + 1, IDLE_COLUMN };

enum byte_class {
  PARTS_FIELDS = 1,
  ENDS_FIELD = 2,
  PADS = 4,
  MAY_START_COMMENT = 8, /* or a byte-order mark */
  MAY_START_NO_EDGE = 16 /* as a name in an empty row or of a header */
};

static const uint32_t POWERS[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};

static inline bool is_of(const struct plain_form *form, char byte, enum byte_class class) {
  return form->classes[(unsigned char)byte] & class;
}

static inline uint64_t word_at(const char *at) {
  uint64_t word;
  memcpy(&word, at, sizeof word);
  return le64toh(word);
}

/* Takes up to eight digits at once, and gives their count. */
static inline unsigned take_digits(const char *at, uint64_t *value) {
  uint64_t word = word_at(at) ^ EACH_BYTE('0');
  uint64_t others = ((word + EACH_BYTE(0x76)) | word) & EACH_BYTE(0x80);
  unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
  word = count ? word << (64 - 8 * count) : 0;
  word = (word * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FFULL;
  word = (word * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFFULL;
  *value = word * (10000ULL << 32 | 1) >> 32;
  return count;
}

/* Writes the digits behind those of `*value`, and gives their end. Too many overflow. */
ALWAYS_INLINE const char *append_digits(const char *at, uint64_t *value) {
  for (uint64_t more;; at += 8) {
    unsigned count = take_digits(at, &more);
    *value = *value * POWERS[count] + more;
    if (count < 8 || !is_digit(at[8]))
      return at + count;
  }
}

/* Each of these gives the end of what it took, or NULL. */

ALWAYS_INLINE const char *take_magnitude(const char *start, uint64_t *id) {
  unsigned count = take_digits(start, id);
  if (count == 0 || (*start == '0' && count > 1))
    return NULL;
  if (count < 8 || !is_digit(start[8]))
    return start + count;
  const char *end = append_digits(start + 8, id);
  return end - start > MOST_DIGITS || *id > INT64_MAX ? NULL : end;
}

ALWAYS_INLINE const char *take_id(const char *start, uint64_t *id) {
  if (__builtin_expect(*start != '-', true))
    return take_magnitude(start, id);
  const char *end = take_magnitude(start + 1, id);
  *id = -*id;
  return *id ? end : NULL;
}

ALWAYS_INLINE const char *take_decimal(const char *start, double *weight) {
  uint64_t digits;
  const char *point = start + take_digits(start, &digits);
  const char *end = *point == '.' ? append_digits(point + 1, &digits) : point;
  int64_t decimals = end - point - (end > point);
  if (point == start || point - start + decimals > MOST_DIGITS)
    return NULL;
  if (digits > 1ULL << 53 || decimals >= (int64_t)COUNT_OF(POWERS))
    return scale_quickly(digits, -decimals, weight) ? end : NULL;
  /* Both numbers are exact, so their quotient is the nearest double. */
  *weight = (double)(int64_t)digits / POWERS[decimals];
  return end;
}

/* The first control character or `stop`. */
ALWAYS_INLINE const char *find_stop(const char *at, char stop) {
  for (;; at += 8) {
    uint64_t word = word_at(at);
    uint64_t rest = word ^ EACH_BYTE((unsigned char)stop);
    uint64_t found =
        (((word - EACH_BYTE(' ')) & ~word) | ((rest - EACH_BYTE(1)) & ~rest)) & EACH_BYTE(0x80);
    if (found)
      return at + __builtin_ctzll(found) / 8;
  }
}

ALWAYS_INLINE const char *take_text(const char *at, char separator, struct text *text) {
  bool is_quoted = *at == '"';
  const char *end = is_quoted ? find_stop(at + 1, '"') : find_stop(at, separator);
  *text = (struct text){at + is_quoted, (size_t)(end - at) - is_quoted};
  if (is_quoted)
    return *end == '"' ? end + 1 : NULL;
  while (text->length > 0 && at[text->length - 1] == ' ')
    text->length--;
  /* NetworkX's dictionary may hold separators. */
  return text->length > 0 && at[text->length - 1] == '}' ? NULL : end;
}

/* NAN if it may be missing, too small or too large, or its comma may mark thousands. */
static double plain_weight(struct text text, char separator) {
  double weight;
  return parse_real(text, &weight) && isfinite(weight) && fabs(weight) != DBL_TRUE_MIN &&
                 (separator == ';' || text.length <= 4 || text.start[text.length - 4] != ',')
             ? weight
             : NAN;
}

/* No pointer to it escapes, and no index varies, so that it stays in registers. */
struct plain_row {
  uint64_t ids[2];
  struct text names[2];
  struct text kind;
  double weight;
};

ALWAYS_INLINE const char *take_end(const struct plain_form *form, const char *at, bool has_names,
                                   uint64_t *id, struct text *name) {
  const char *end = has_names ? NULL : take_id(at, id);
  if (!has_names && __builtin_expect(end && is_of(form, *end, ENDS_FIELD), true))
    return end;
  struct text text;
  end = take_text(at, form->layout->shape.separator, &text);
  if (!has_names)
    return take_id(text.start, id) == text.start + text.length ? end : NULL;
  *name = text;
  return text.length > 0 ? end : NULL;
}

ALWAYS_INLINE const char *take_field(const struct plain_form *form, const char *at, uint8_t role,
                                     bool has_names, struct plain_row *row) {
  if (role == ROLE_SOURCE)
    return take_end(form, at, has_names, &row->ids[0], &row->names[0]);
  if (role == ROLE_TARGET)
    return take_end(form, at, has_names, &row->ids[1], &row->names[1]);
  const char *end = role == ROLE_WEIGHT ? take_decimal(at, &row->weight) : NULL;
  if (end && is_of(form, *end, ENDS_FIELD))
    return end;
  struct text text;
  end = take_text(at, form->layout->shape.separator, &text);
  if (!end || role == IDLE_COLUMN)
    return end;
  if (role == ROLE_WEIGHT) {
    row->weight = plain_weight(text, form->layout->shape.separator);
    return isnan(row->weight) ? NULL : end;
  }
  if (role == TAG_COLUMN)
    return text.length == 1 && *text.start == form->layout->tag ? end : NULL;
  row->kind = text;
  return text.length > 0 ? end : NULL;
}

ALWAYS_INLINE const char *take_row(const struct plain_form *form, const char *at, bool has_names,
                                   struct plain_row *row) {
  if (is_of(form, *at, MAY_START_COMMENT | PADS | PARTS_FIELDS)) {
    const char *first = at + strspn(at, " \t");
    if (is_of(form, *first, MAY_START_COMMENT))
      return NULL;
  }
  uint32_t count = 0;
  for (; count < MOST_FIELDS; at++) {
    if (__builtin_expect(is_of(form, *at, PADS | ENDS_FIELD), false)) {
      while (is_of(form, *at, PADS))
        at++;
      if (form->layout->shape.separator == BLANKS && is_of(form, *at, ENDS_FIELD))
        break;
    }
    const char *start = at;
    at = take_field(form, at, form->roles[count++], has_names, row);
    if (!at || (count > form->layout->shape.most_fields && at > start))
      return NULL;
    if (!is_of(form, *at, PARTS_FIELDS))
      break;
  }
  if (count < form->least_fields)
    return NULL;
  return __builtin_expect(*at == '\n', true) ? at + 1
         : *at == '\r' && at[1] == '\n'      ? at + 2
                                             : NULL;
}

static bool may_be_no_edge(const struct plain_form *form, struct text name) {
  for (int role = 0; role < HEADED_ROLES; role++)
    if (name.length == form->heading_lengths[role] &&
        text_is(name, form->layout->shape.headings[role]))
      return true;
  return !isalnum((unsigned char)*name.start) && is_empty_row(name);
}

static inline bool are_plain_names(const struct plain_form *form, const struct text *names) {
  uint64_t count;
  if (form->respells && !(parse_count(names[0], &count) && parse_count(names[1], &count)))
    return false;
  struct text headed = form->heading_lengths[ROLE_SOURCE] ? names[0] : names[1];
  return !is_of(form, *headed.start, MAY_START_NO_EDGE) || !may_be_no_edge(form, headed);
}

/* The table has room, and LINE_SLACK more. */
static inline uint32_t put_text(struct string_table *table, struct text text) {
  uint64_t used = table->offsets[table->count];
  for (size_t done = 0; done < text.length; done += LINE_SLACK)
    memcpy(table->bytes + used + done, text.start + done, LINE_SLACK);
  table->offsets[table->count + 1] = used + text.length;
  return (uint32_t)table->count++;
}

ALWAYS_INLINE const char *take_rows(const struct plain_form *form, const char *line,
                                    const char *end, bool has_names, struct edge_list *list) {
  struct id_pairs pairs = list->edges;
  const struct weights weights = list->weights;
  const bool has_kinds = list->has_kinds;
  const uint64_t base = form->layout->declares_vertices;
  const uint64_t widest = pairs.high[0] ? UINT64_MAX : UINT32_MAX;
  const uint64_t greatest = base ? form->layout->vertices - 1 : widest;
  struct plain_row row = {.names = {{"", 0}, {"", 0}}, .kind = {"", 0}};
  for (const char *next; line < end; line = next, pairs.count++) {
    next = take_row(form, line, has_names, &row);
    if (!next || (weights.upper && !weights.lower && needs_wide(row.weight)) ||
        (has_names ? !are_plain_names(form, row.names)
                   : row.ids[0] - base > greatest || row.ids[1] - base > greatest))
      break;
    for (int i = 0; i < 2; i++) {
      pairs.low[i][pairs.count] =
          has_names ? put_text(&list->names, row.names[i]) : (uint32_t)(row.ids[i] - base);
      if (!has_names && pairs.high[0])
        pairs.high[i][pairs.count] = (uint32_t)(row.ids[i] >> 32);
    }
    if (has_kinds)
      list->relations_of[pairs.count] = put_text(&list->relations, row.kind);
    if (weights.upper)
      put_weight(weights, pairs.count, row.weight);
  }
  list->edges.count = pairs.count;
  return line;
}

spate_status parse_plain_rows(const struct plain_form *form, const char **at, const char *end,
                              uint64_t most_bytes, struct edge_list *list) {
  uint64_t bytes = (uint64_t)(end - *at);
  uint64_t rows = min_u64(bytes, most_bytes) / LEAST_ROW_BYTES + 1;
  if (!form->is_possible)
    return SPATE_OK;
  TRY(edge_list_reserve(list, rows));
  if (list->has_names)
    TRY(string_table_reserve(&list->names, list->pool, 2 * rows, bytes + LINE_SLACK));
  if (list->has_kinds)
    TRY(string_table_reserve(&list->relations, list->pool, rows, bytes + LINE_SLACK));
  *at = list->has_names ? take_rows(form, *at, end, true, list)
                        : take_rows(form, *at, end, false, list);
  return SPATE_OK;
}

static void add_to_class(struct plain_form *form, const char *bytes, enum byte_class class) {
  for (; *bytes; bytes++)
    form->classes[(unsigned char)*bytes] |= (uint8_t) class;
}

static void classify_bytes(struct plain_form *form) {
  const struct text_layout *layout = form->layout;
  char separator = layout->shape.separator;
  add_to_class(form, separator == BLANKS ? " \t" : (char[]){separator, 0},
               PARTS_FIELDS | ENDS_FIELD);
  add_to_class(form, "\r\n", ENDS_FIELD);
  add_to_class(form, separator == '\t' ? " " : " \t", PADS);
  add_to_class(form, "\xEF", MAY_START_COMMENT);
  for (struct text marks = whole_text(layout->shape.comments.marks); marks.start;)
    form->classes[(unsigned char)*text_take(&marks, ' ').start] |= MAY_START_COMMENT;
  for (int byte = 0; byte < 256; byte++)
    if (is_empty_row((struct text){&(char){(char)byte}, 1}))
      form->classes[byte] |= MAY_START_NO_EDGE;
  for (int role = 0; role < HEADED_ROLES; role++) {
    char first = *layout->shape.headings[role];
    add_to_class(form, (char[]){first, (char)(first ^ 0x20), 0}, MAY_START_NO_EDGE);
  }
}

struct plain_form plain_form_of(const struct edge_parser *parser) {
  const struct text_layout *layout = parser->layout;
  struct plain_form form = {layout, .respells = layout->ids_are_numbers && !parser->met_word,
                            .least_fields = layout->shape.least_fields};
  if (layout->body != BODY_ROWS || layout->shape.row_end || is_digit(layout->shape.separator) ||
      strchr("-.\"", layout->shape.separator) ||
      (layout->declares_vertices && layout->vertices == 0))
    return form;
  memset(form.roles, IDLE_COLUMN, sizeof form.roles);
  form.roles[0] = layout->tag ? TAG_COLUMN : IDLE_COLUMN;
  for (enum role role = 0; role <= ROLE_IMAGINARY; role++) {
    uint32_t column = layout->shape.columns[role];
    if (!layout_has(layout, role))
      continue;
    if (role > ROLE_WEIGHT || column >= MOST_FIELDS || form.roles[column] != IDLE_COLUMN)
      return form;
    form.roles[column] = (uint8_t)role;
    form.least_fields = max_u32(form.least_fields, column + 1);
  }
  for (int role = 0; role < HEADED_ROLES && layout->shape.has_header; role++) {
    form.heading_lengths[role] = strlen(layout->shape.headings[role]);
    if (role <= ROLE_TARGET && parse_id(whole_text(layout->shape.headings[role]), &(int64_t){0}))
      return form;
  }
  classify_bytes(&form);
  form.is_possible = true;
  return form;
}
