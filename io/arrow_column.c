#include "io/arrow_column.h"

#include <float.h>
#include <inttypes.h>

#include "io/table/numbers.h"
#include "kernels/shard/views.h"

enum { ROWS_PER_BLOCK = 1 << 13, MOST_INLINE_BYTES = 12 };

__extension__ typedef __int128 wide_integer;

#define INLINE static inline __attribute__((always_inline))

#define COLUMN_FAIL(column, format, ...)                                                           \
  FAIL(SPATE_ERROR_INPUT, "%s%scolumn '%s' " format, (column)->path ? (column)->path : "",         \
       (column)->path ? ": " : "", (column)->name, __VA_ARGS__)

static const struct format {
  const char *spellings; /* of Arrow's format string */
  int layout;
  spate_type type;
  int item_bytes;
} FORMATS[] = {
    {"c", ARROW_NUMBERS, SPATE_TYPE_INT8, 1},
    {"C", ARROW_NUMBERS, SPATE_TYPE_UINT8, 1},
    {"s", ARROW_NUMBERS, SPATE_TYPE_INT16, 2},
    {"S", ARROW_NUMBERS, SPATE_TYPE_UINT16, 2},
    {"i", ARROW_NUMBERS, SPATE_TYPE_INT32, 4},
    {"I", ARROW_NUMBERS, SPATE_TYPE_UINT32, 4},
    {"l", ARROW_NUMBERS, SPATE_TYPE_INT64, 8},
    {"L", ARROW_NUMBERS, SPATE_TYPE_UINT64, 8},
    {"f", ARROW_NUMBERS, SPATE_TYPE_FLOAT32, 4},
    {"g", ARROW_NUMBERS, SPATE_TYPE_FLOAT64, 8},
    {"u|z", ARROW_STRINGS, SPATE_TYPE_INT32, 4},
    {"U|Z", ARROW_STRINGS, SPATE_TYPE_INT64, 8},
    {"vu|vz", ARROW_STRING_VIEWS, SPATE_TYPE_INT32, 4},
    {"b", ARROW_BOOLEANS, SPATE_TYPE_NONE, 1},
    {"n", ARROW_NULLS, SPATE_TYPE_NONE, 1},
};

static const struct format *find_format(const char *spelling) {
  for (const struct format *format = FORMATS; format < FORMATS + COUNT_OF(FORMATS); format++)
    for (struct text rest = whole_text(format->spellings); rest.start;)
      if (text_equals(text_take(&rest, '|'), whole_text(spelling)))
        return format;
  return NULL;
}

/* "d:PRECISION,SCALE[,BITS]" */
static bool take_decimal_format(struct arrow_column *column, struct text rest) {
  int64_t scale;
  int64_t bits = 128;
  if (!text_equals(text_take(&rest, ':'), whole_text("d")) || !rest.start)
    return false;
  (void)text_take(&rest, ',');
  if (!rest.start || !parse_id(text_take(&rest, ','), &scale) ||
      (rest.start && !parse_id(rest, &bits)))
    return false;
  column->layout = ARROW_DECIMALS;
  column->scale = (int)scale;
  column->item_bytes = (int)(bits / 8);
  return bits == 32 || bits == 64 || bits == 128;
}

static spate_status take_format(struct arrow_column *column, const char *spelling) {
  const struct format *format = find_format(spelling);
  if (format) {
    column->layout = (unsigned)format->layout;
    column->type = format->type;
    column->item_bytes = format->item_bytes;
  } else if (spelling[0] == '+') {
    return COLUMN_FAIL(column,
                       "holds lists or records (Arrow's type '%s'); give each item a row of its "
                       "own, as rows with the same ends merge",
                       spelling);
  } else if (!take_decimal_format(column, whole_text(spelling))) {
    return COLUMN_FAIL(column, "has Arrow's type '%s'; cast it to integers, doubles or strings",
                       spelling);
  }
  return SPATE_OK;
}

static spate_status check_buffers(const struct arrow_column *column, const struct ArrowArray *array,
                                  int64_t buffers, int item_bytes) {
  if (!array || array->length < 0 || array->offset < 0 || array->n_buffers < buffers ||
      (buffers && array->length && !array->buffers[1]))
    return COLUMN_FAIL(column, "%s", "has a chunk that does not fit its type");
  if (buffers && array->length && (uintptr_t)array->buffers[1] % (uintptr_t)item_bytes)
    return COLUMN_FAIL(column, "%s", "is not aligned for its type; give a copy of it");
  return SPATE_OK;
}

spate_status arrow_column_open(struct arrow_column *column, const spate_frame_column *given,
                               const char *path, struct pool *pool) {
  const struct ArrowSchema *schema = given->schema;
  *column = (struct arrow_column){.path = path};
  if (!schema)
    return SPATE_OK;
  column->name = schema->name ? schema->name : "";
  column->chunks = given->chunks;
  column->chunk_count = given->chunk_count;
  TRY(HOST_ARRAY(pool, column->chunk_ends, given->chunk_count));
  for (uint64_t i = 0; i < given->chunk_count; i++)
    column->chunk_ends[i] = column->rows += (uint64_t)given->chunks[i].length;
  if (column->rows == 0) {
    (void)take_format(column, (schema->dictionary ? schema->dictionary : schema)->format);
    return SPATE_OK;
  }
  TRY(take_format(column, schema->format));
  int index_bytes = column->item_bytes;
  if (schema->dictionary) {
    if (column->layout != ARROW_NUMBERS || is_real_type(column->type) ||
        schema->dictionary->dictionary)
      return COLUMN_FAIL(column, "%s", "is no dictionary of plain values with integer indices");
    column->index_type = column->type;
    TRY(take_format(column, schema->dictionary->format));
  }
  int64_t buffers = column->layout == ARROW_NULLS ? 0 : holds_strings(column) ? 3 : 2;
  int alignment = column->layout == ARROW_DECIMALS ? 1 : column->item_bytes;
  for (uint64_t i = 0; i < given->chunk_count; i++) {
    const struct ArrowArray *chunk = &given->chunks[i];
    if (schema->dictionary)
      TRY(check_buffers(column, chunk, 2, index_bytes));
    TRY(check_buffers(column, schema->dictionary ? chunk->dictionary : chunk, buffers, alignment));
  }
  return SPATE_OK;
}

/* A row's value: its place in the buffers of a chunk, or of the chunk's dictionary. */
struct cell {
  const struct ArrowArray *array;
  uint64_t at;
  uint64_t row;
};

INLINE bool bit_in(const void *bits, uint64_t at) {
  return ((const uint8_t *)bits)[at / 8] >> at % 8 & 1;
}

INLINE bool is_null(struct cell cell) {
  return cell.array->null_count != 0 && cell.array->buffers[0] &&
         !bit_in(cell.array->buffers[0], cell.at);
}

INLINE spate_array numbers_of(const struct ArrowArray *array, spate_type type) {
  return (spate_array){(void *)array->buffers[1], .stride = 1, .type = type};
}

INLINE uint64_t integer_of(struct cell cell, spate_type type) {
  const spate_array numbers = numbers_of(cell.array, type);
  return integer_in(&numbers, cell.at);
}

static spate_status fail_at(const struct arrow_column *column, uint64_t row, const char *value,
                            const char *why) {
  return COLUMN_FAIL(column, "has %s in row %" PRIu64 "%s", value, column->first_row + row, why);
}

static spate_status fail_as_damaged(const struct arrow_column *column, uint64_t row) {
  return fail_at(column, row, "an offset or index", " that leads outside its buffers");
}

/* A null gives a cell without an array. */
INLINE spate_status find_value(const struct arrow_column *column, struct cell *cell) {
  if (column->index_type && column->layout != ARROW_NULLS && !is_null(*cell)) {
    uint64_t index = integer_of(*cell, column->index_type);
    cell->array = cell->array->dictionary;
    cell->at = (uint64_t)cell->array->offset + index;
    if (index >= (uint64_t)cell->array->length)
      return fail_as_damaged(column, cell->row);
  }
  if (column->layout == ARROW_NULLS || is_null(*cell))
    cell->array = NULL;
  return SPATE_OK;
}

INLINE spate_status string_of(const struct arrow_column *column, struct cell cell,
                              struct text *text) {
  const struct ArrowArray *array = cell.array;
  if (column->layout == ARROW_STRINGS) {
    int64_t start = (int64_t)integer_of(cell, column->type);
    int64_t end = (int64_t)integer_of((struct cell){array, cell.at + 1}, column->type);
    if (start < 0 || end < start)
      return fail_as_damaged(column, cell.row);
    *text = (struct text){end > start ? (const char *)array->buffers[2] + start : "",
                          (size_t)(end - start)};
    return SPATE_OK;
  }
  /* A view is a length, and then the text itself, or its first bytes, buffer and offset. The last
   * buffer holds the sizes of those from the third on. */
  const uint32_t *view = (const uint32_t *)array->buffers[1] + 4 * cell.at;
  *text = (struct text){(const char *)&view[1], view[0]};
  if (view[0] <= MOST_INLINE_BYTES)
    return SPATE_OK;
  const int64_t *sizes = array->buffers[array->n_buffers - 1];
  if (view[2] >= array->n_buffers - 3 || (int64_t)view[3] + view[0] > sizes[view[2]])
    return fail_as_damaged(column, cell.row);
  text->start = (const char *)array->buffers[2 + view[2]] + view[3];
  return SPATE_OK;
}

/* With an exponent, so that the parsers of text say what it rounds to and whether it is whole. */
enum { DECIMAL_BYTES = 64 };
static struct text decimal_of(const struct arrow_column *column, struct cell cell,
                              char room[DECIMAL_BYTES]) {
  wide_integer value;
  if (column->item_bytes == sizeof value)
    memcpy(&value, (const char *)cell.array->buffers[1] + cell.at * sizeof value, sizeof value);
  else
    value =
        (int64_t)integer_of(cell, column->item_bytes == 4 ? SPATE_TYPE_INT32 : SPATE_TYPE_INT64);
  char *exponent = room + DECIMAL_BYTES - TSV_INTEGER_BYTES;
  char *start = exponent - 1;
  *start = 'e';
  for (wide_integer rest = value; rest || *start == 'e'; rest /= 10)
    *--start = (char)('0' + (value < 0 ? -(rest % 10) : rest % 10));
  if (value < 0)
    *--start = '-';
  return (struct text){start, (size_t)(tsv_put_integer(exponent, -column->scale) - start)};
}

/* For a column without strings. */
INLINE double real_of(const struct arrow_column *column, struct cell cell) {
  if (column->layout == ARROW_BOOLEANS)
    return bit_in(cell.array->buffers[1], cell.at);
  if (column->layout == ARROW_NUMBERS) {
    const spate_array numbers = numbers_of(cell.array, column->type);
    return real_in(&numbers, cell.at);
  }
  char room[DECIMAL_BYTES];
  double value = NAN;
  (void)parse_real(decimal_of(column, cell, room), &value);
  return value;
}

INLINE bool holds_integers(const struct arrow_column *column) {
  return column->layout == ARROW_NUMBERS && !is_real_type(column->type);
}

/* From here on, several integers round to each float. */
INLINE double first_vague(spate_type type) {
  return (double)(1ULL << (type == SPATE_TYPE_FLOAT32 ? FLT_MANT_DIG : DBL_MANT_DIG));
}

INLINE bool holds_floats(const struct arrow_column *column) {
  return column->layout == ARROW_NUMBERS && is_real_type(column->type);
}

INLINE bool is_vague(const struct arrow_column *column, struct cell cell) {
  return holds_floats(column) && fabs(real_of(column, cell)) >= first_vague(column->type);
}

INLINE bool is_id(const struct arrow_column *column, struct cell cell, int64_t *id) {
  if (holds_integers(column)) {
    *id = (int64_t)integer_of(cell, column->type);
    return *id >= 0 || column->type != SPATE_TYPE_UINT64;
  }
  char room[DECIMAL_BYTES];
  if (column->layout != ARROW_NUMBERS)
    return column->layout == ARROW_DECIMALS && parse_whole(decimal_of(column, cell, room), id);
  double value = real_of(column, cell);
  *id = fabs(value) < first_vague(column->type) ? (int64_t)value : 0;
  return (double)*id == value;
}

static struct text spelling_of(const struct arrow_column *column, struct cell cell,
                               arrow_spelling room) {
  int64_t id;
  if (column->layout == ARROW_BOOLEANS)
    return whole_text(real_of(column, cell) != 0 ? "True" : "False");
  if (is_id(column, cell, &id))
    return integer_text(room, id);
  if (holds_integers(column))
    return (struct text){room,
                         (size_t)(tsv_put_count(room, integer_of(cell, column->type)) - room)};
  const double value = real_of(column, cell);
  double read_back = NAN;
  struct text text = {room, 0};
  for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG && read_back != value; digits++) {
    text.length = (size_t)(tsv_put_real(room, value, digits) - room);
    (void)parse_real(text, &read_back);
  }
  return text;
}

static spate_status fail_with_text(const struct arrow_column *column, uint64_t row,
                                   struct text text, const char *why) {
  char quoted[MOST_QUOTED + 3] = "";
  text_append(quoted, sizeof quoted, holds_strings(column) ? "'%.*s'" : "%.*s", QUOTED(text));
  return fail_at(column, row, quoted, why);
}

static spate_status fail_as_no_id(const struct arrow_column *column, struct cell cell) {
  arrow_spelling room;
  const char *why = ", which is no whole number; to make names of the ids, cast them to strings";
  if (is_vague(column, cell))
    why = ", and so large a float cannot tell ids apart; hold them as integers from the start";
  else if (fabs(real_of(column, cell)) >= 0x1p63)
    why = ", which is out of range for a signed 64-bit id";
  return fail_with_text(column, cell.row, spelling_of(column, cell, room), why);
}

/* What the readers fill, from its start, with the rows from `first`. */
struct reading {
  uint64_t first;
  int64_t *ids;
  double *weights;
  uint64_t *rounded;
  struct text *texts;
  arrow_spelling *spellings;
  uint64_t step;
};

typedef spate_status cell_reader(const struct arrow_column *column, struct cell cell,
                                 const struct reading *job);

INLINE spate_status read_id(const struct arrow_column *column, struct cell cell,
                            const struct reading *job) {
  return is_id(column, cell, &job->ids[cell.row - job->first]) ? SPATE_OK
                                                               : fail_as_no_id(column, cell);
}

INLINE spate_status read_text(const struct arrow_column *column, struct cell cell,
                              const struct reading *job) {
  uint64_t place = (cell.row - job->first) * job->step;
  if (holds_strings(column))
    return string_of(column, cell, &job->texts[place]);
  if (is_vague(column, cell))
    return fail_as_no_id(column, cell);
  job->texts[place] = spelling_of(column, cell, job->spellings[place]);
  return SPATE_OK;
}

static spate_status parse_string(const struct arrow_column *column, struct cell cell,
                                 double *weight) {
  struct text text;
  TRY(string_of(column, cell, &text));
  text = text_trimmed(text);
  *weight = NAN;
  /* A decimal comma could as well part thousands. */
  if (memchr(text.start, ',', text.length) || !(parse_real(text, weight) || is_missing(text)))
    return fail_with_text(column, cell.row, text, ", where a number was expected");
  if (isinf(*weight) && is_digit(text.start[text.length - 1]))
    return fail_with_text(column, cell.row, text, ", which is too large for a double");
  return SPATE_OK;
}

INLINE spate_status read_weight(const struct arrow_column *column, struct cell cell,
                                const struct reading *job) {
  double *weight = &job->weights[cell.row - job->first];
  if (holds_strings(column))
    return parse_string(column, cell, weight);
  *weight = real_of(column, cell);
  if (holds_integers(column) && fabs(*weight) >= 0x1p53) {
    uint64_t bits = integer_of(cell, column->type);
    wide_integer given = *weight < 0 ? (wide_integer)(int64_t)bits : bits;
    if ((wide_integer)*weight != given)
      atomic_add_u64(job->rounded, 1);
  }
  return SPATE_OK;
}

/* `count` rows of one chunk. Local copies spare the loop from loading them after each store. */
INLINE spate_status read_cells(const struct arrow_column *given, struct cell start, uint64_t count,
                               const struct reading *given_job, cell_reader read) {
  const struct arrow_column column = *given;
  const struct reading job = *given_job;
  for (uint64_t i = 0; i < count; i++) {
    struct cell cell = {start.array, start.at + i, start.row + i};
    TRY(find_value(&column, &cell));
    bool is_gap = !cell.array || (holds_floats(&column) && isnan(real_of(&column, cell)));
    if (!is_gap)
      TRY(read(&column, cell, &job));
    else if (read == read_weight)
      job.weights[cell.row - job.first] = NAN;
    if (read == read_weight ? !column.path && isnan(job.weights[cell.row - job.first]) : is_gap)
      return fail_at(given, cell.row, "no value", "");
  }
  return SPATE_OK;
}

/* Most columns of ids are integers without a null. Gives false if these are not. */
static bool copy_plain_ids(const struct arrow_column *column, struct cell start, uint64_t count,
                           int64_t *ids) {
  if (!holds_integers(column) || column->index_type ||
      (start.array->null_count != 0 && start.array->buffers[0]))
    return false;
  const spate_array numbers = numbers_of(start.array, column->type);
  int64_t signs = 0;
  if (column->item_bytes == sizeof *ids)
    for (uint64_t i = 0; i < count; i++)
      signs |= ids[i] = ((const int64_t *)numbers.data)[start.at + i];
  else
    for (uint64_t i = 0; i < count; i++)
      ids[i] = (int64_t)integer_in(&numbers, start.at + i);
  return signs >= 0 || column->type != SPATE_TYPE_UINT64;
}

static spate_status read_part_of_chunk(const struct arrow_column *column, struct cell start,
                                       uint64_t count, const struct reading *job) {
  if (job->texts)
    return read_cells(column, start, count, job, read_text);
  if (job->weights)
    return read_cells(column, start, count, job, read_weight);
  if (!job->ids || copy_plain_ids(column, start, count, job->ids + (start.row - job->first)))
    return SPATE_OK;
  return read_cells(column, start, count, job, read_id);
}

static spate_status read_range(const struct arrow_column *column, uint64_t row, uint64_t end,
                               const struct reading *job) {
  uint64_t chunk = lower_bound_u64(column->chunk_ends, column->chunk_count, row + 1);
  for (; row < end; row = column->chunk_ends[chunk++]) {
    const struct ArrowArray *array = &column->chunks[chunk];
    uint64_t left = column->chunk_ends[chunk] - row;
    struct cell start = {array, (uint64_t)(array->offset + array->length) - left, row};
    if (left > 0)
      TRY(read_part_of_chunk(column, start, min_u64(left, end - row), job));
  }
  return SPATE_OK;
}

/* A message is its thread's own, so this thread reads again from the first block that failed. */
static spate_status read_rows(const struct arrow_column *column, uint64_t count,
                              struct reading job) {
  uint64_t end = job.first + count;
  uint64_t failed = job.first;
  if (count > ROWS_PER_BLOCK) {
    failed = end;
#pragma omp parallel for reduction(min : failed)
    for (uint64_t row = job.first; row < end; row += ROWS_PER_BLOCK)
      if (read_range(column, row, min_u64(end, row + ROWS_PER_BLOCK), &job) != SPATE_OK)
        failed = min_u64(failed, row);
  }
  return read_range(column, failed, end, &job);
}

/* NOLINTBEGIN(readability-non-const-parameter): they are written through the struct. */
spate_status arrow_read_ids(const struct arrow_column *column, uint64_t first, uint64_t count,
                            int64_t *ids) {
  return read_rows(column, count, (struct reading){first, .ids = ids});
}

spate_status arrow_read_texts(const struct arrow_column *column, uint64_t first, uint64_t count,
                              uint64_t step, struct text *texts, arrow_spelling *spellings) {
  return read_rows(column, count,
                   (struct reading){first, .texts = texts, .spellings = spellings, .step = step});
}

spate_status arrow_read_weights(const struct arrow_column *column, uint64_t first, uint64_t count,
                                double *weights, uint64_t *rounded) {
  return read_rows(column, count, (struct reading){first, .weights = weights, .rounded = rounded});
}
/* NOLINTEND(readability-non-const-parameter) */
