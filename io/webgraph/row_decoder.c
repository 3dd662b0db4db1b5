#include "io/webgraph/row_decoder.h"

#include <inttypes.h>

#include "base/vectorised.h"

/* Targets are copied by the chunk, which may pass the end of a block. */
enum { CHUNK = 8, LEAST_CAPACITY = 1 << 12 };

/* A row in the making. */
struct row_parts {
  uint32_t *targets; /* NULL if it is skimmed; else with room for twice its degree */
  uint64_t degree;
  uint64_t filled;
};

static struct decoded_row *row_before(const struct row_decoder *decoder, uint64_t distance) {
  return &decoder->ring[(decoder->vertex - distance) & decoder->ring_mask];
}

static uint32_t *targets_at(const struct row_decoder *decoder, uint64_t start) {
  return decoder->targets + (start - decoder->dropped);
}

static uint64_t window_start(const struct row_decoder *decoder) {
  uint64_t window = decoder->properties.window;
  return window ? row_before(decoder, window)->start : decoder->held;
}

static uint64_t read_part(struct row_decoder *decoder, enum coded_part part) {
  return read_code(&decoder->bits, decoder->properties.codes[part]);
}

__attribute__((noinline)) static spate_status fail_in_row(const struct row_decoder *decoder,
                                                          const char *fault) {
  if (has_overrun(&decoder->bits))
    return fail_as_overrun(&decoder->bits, decoder->vertex);
  return FAIL(SPATE_ERROR_INPUT,
              "%s is damaged, or does not match its .properties: vertex %" PRIu64 " %s",
              decoder->bits.file->name, decoder->vertex, fault);
}

/* Drops the targets that have left the window. */
static spate_status make_room(struct row_decoder *decoder, uint64_t more) {
  if (decoder->held - decoder->dropped + more + CHUNK <= decoder->capacity)
    return SPATE_OK;
  uint64_t start = window_start(decoder);
  uint64_t kept = decoder->held - start;
  if (kept > 0)
    memmove(decoder->targets, targets_at(decoder, start), kept * sizeof(uint32_t));
  decoder->dropped = start;
  uint64_t wanted = 2 * kept + more + LEAST_CAPACITY;
  if (wanted > decoder->capacity) {
    TRY(HOST_RESIZE(decoder->pool, decoder->targets, wanted));
    decoder->capacity = wanted;
  }
  return SPATE_OK;
}

spate_status row_decoder_open(struct row_decoder *decoder, struct pool *pool,
                              const struct input_file *file,
                              const struct webgraph_properties *properties) {
  *decoder = (struct row_decoder){pool, *properties, .bits = {file, properties->is_little_endian}};
  while (decoder->ring_mask < properties->window)
    decoder->ring_mask = 2 * decoder->ring_mask + 1;
  return HOST_ARRAY(pool, decoder->ring, decoder->ring_mask + 1);
}

/* A saved window is its degrees, the latest row's first, and then its targets. */

bool window_is_whole(const struct row_decoder *decoder) {
  for (uint64_t distance = 1; distance <= decoder->properties.window; distance++)
    if (row_before(decoder, distance)->is_skimmed)
      return false;
  return true;
}

uint64_t window_words(const struct row_decoder *decoder) {
  return decoder->properties.window + decoder->held - window_start(decoder);
}

void window_save(const struct row_decoder *decoder, uint32_t *saved) {
  for (uint64_t distance = 1; distance <= decoder->properties.window; distance++)
    *saved++ = row_before(decoder, distance)->degree;
  uint64_t start = window_start(decoder);
  memcpy(saved, targets_at(decoder, start), (decoder->held - start) * sizeof *saved);
}

spate_status row_decoder_seek(struct row_decoder *decoder, uint64_t vertex, uint64_t bit,
                              const uint32_t *saved) {
  uint64_t window = decoder->properties.window;
  uint64_t count = 0;
  decoder->vertex = vertex;
  for (uint64_t distance = window; distance > 0; distance--) {
    uint32_t degree = saved ? saved[distance - 1] : 0;
    *row_before(decoder, distance) = (struct decoded_row){count, degree};
    count += degree;
  }
  decoder->dropped = decoder->held = 0;
  TRY(make_room(decoder, count));
  if (saved)
    memcpy(decoder->targets, saved + window, count * sizeof *saved);
  decoder->held = count;
  bit_reader_seek(&decoder->bits, bit);
  return SPATE_OK;
}

/* The blocks are copied and left out by turns, and the last is whatever remains. */
static spate_status copy_blocks(struct row_decoder *decoder, const struct decoded_row *reference,
                                struct row_parts *row) {
  uint64_t blocks = read_part(decoder, PART_BLOCK_COUNT);
  for (uint64_t block = 0, done = 0; block <= blocks; block++) {
    uint64_t rest = reference->degree - done;
    uint64_t count = block < blocks ? read_part(decoder, PART_BLOCKS) + (block > 0) : rest;
    uint64_t copied = block % 2 ? 0 : count;
    if (count > rest || copied > row->degree - row->filled)
      return fail_in_row(decoder, "copies more successors than there are");
    for (uint64_t i = 0; row->targets && i < copied; i += CHUNK) {
      uint32_t chunk[CHUNK];
      memcpy(chunk, targets_at(decoder, reference->start + done + i), sizeof chunk);
      memcpy(row->targets + row->filled + i, chunk, sizeof chunk);
    }
    row->filled += copied;
    done += count;
  }
  return SPATE_OK;
}

/* Where the next list is to be written: apart, if it must be merged. */
static uint32_t *next_list(const struct row_parts *row) {
  return row->targets && row->filled ? row->targets + row->degree : row->targets;
}

static spate_status merge_list(const struct row_decoder *decoder, struct row_parts *row,
                               uint64_t count) {
  uint32_t *targets = row->targets;
  const uint32_t *list = next_list(row);
  uint64_t below = row->filled;
  row->filled += count;
  for (; list != targets && count > 0; count--) {
    uint32_t target = list[count - 1];
    for (; below > 0 && targets[below - 1] > target; below--)
      targets[below - 1 + count] = targets[below - 1];
    if (below > 0 && targets[below - 1] == target)
      return fail_in_row(decoder, "has one successor twice");
    targets[below + count - 1] = target;
  }
  return SPATE_OK;
}

/* A list starts from the row's own vertex, and an odd gap leads down. Below 0 it wraps round. */
static uint64_t first_target(const struct row_decoder *decoder, uint64_t gap) {
  return decoder->vertex + (gap / 2 ^ -(gap % 2));
}

static spate_status add_intervals(struct row_decoder *decoder, struct row_parts *row) {
  uint64_t vertices = decoder->properties.vertices;
  uint32_t *list = next_list(row);
  uint64_t count = 0;
  uint64_t intervals = read_part(decoder, PART_INTERVALS);
  for (uint64_t interval = 0, end = 0; interval < intervals; interval++) {
    uint64_t gap = read_part(decoder, PART_INTERVALS);
    uint64_t first = interval ? end + 1 + gap : first_target(decoder, gap);
    uint64_t length = read_part(decoder, PART_INTERVALS) + decoder->properties.least_interval;
    end = first + length;
    if (length > row->degree - row->filled - count)
      return fail_in_row(decoder, "has more successors than its degree");
    if (first >= vertices || end > vertices)
      return fail_in_row(decoder, "has a successor that is out of range");
    for (uint64_t i = 0; list && i < length; i += CHUNK)
      for (uint32_t k = 0; k < CHUNK; k++)
        list[count + i + k] = (uint32_t)(first + i) + k;
    count += length;
  }
  return merge_list(decoder, row, count);
}

static spate_status add_residuals(struct row_decoder *decoder, struct row_parts *row) {
  enum bit_code code = decoder->properties.codes[PART_RESIDUALS];
  uint32_t *list = next_list(row);
  uint64_t count = row->degree - row->filled;
  for (uint64_t i = 0, target = 0; i < count; i++) {
    uint64_t gap = read_code(&decoder->bits, code);
    target = i ? target + 1 + gap : first_target(decoder, gap);
    if (target >= decoder->properties.vertices)
      return fail_in_row(decoder, "has a successor that is out of range");
    if (list)
      list[i] = (uint32_t)target;
  }
  return merge_list(decoder, row, count);
}

static spate_status read_targets(struct row_decoder *decoder, struct row_parts *row) {
  uint64_t window = decoder->properties.window;
  uint64_t distance = window ? read_part(decoder, PART_REFERENCES) : 0;
  if (distance > min_u64(window, decoder->vertex))
    return fail_in_row(decoder, "refers to a vertex outside its window");
  const struct decoded_row *reference = row_before(decoder, distance);
  if (decoder->skims_all || (distance && reference->is_skimmed)) {
    row->targets = NULL;
  } else {
    TRY(make_room(decoder, 2 * row->degree));
    row->targets = targets_at(decoder, decoder->held);
  }
  if (distance)
    TRY(copy_blocks(decoder, reference, row));
  if (row->filled < row->degree && decoder->properties.least_interval)
    TRY(add_intervals(decoder, row));
  return add_residuals(decoder, row);
}

static spate_status start_row(struct row_decoder *decoder, struct row_parts *row) {
  *row = (struct row_parts){.degree = read_part(decoder, PART_OUTDEGREES)};
  if (row->degree > decoder->properties.vertices)
    return fail_in_row(decoder, "has more successors than there are vertices");
  return SPATE_OK;
}

static spate_status end_row(struct row_decoder *decoder, const struct row_parts *row) {
  if (has_overrun(&decoder->bits))
    return fail_as_overrun(&decoder->bits, decoder->vertex);
  *row_before(decoder, 0) =
      (struct decoded_row){decoder->held, (uint32_t)row->degree, row->degree > 0 && !row->targets};
  decoder->held += row->targets ? row->degree : 0;
  decoder->vertex++;
  return SPATE_OK;
}

VECTORISED spate_status row_decoder_next(struct row_decoder *decoder, uint32_t *degree,
                                         const uint32_t **targets) {
  struct row_parts row;
  TRY(start_row(decoder, &row));
  if (row.degree > 0)
    TRY(read_targets(decoder, &row));
  *degree = (uint32_t)row.degree;
  *targets = row.targets;
  return end_row(decoder, &row);
}

spate_status row_decoder_jump(struct row_decoder *decoder, uint64_t end) {
  struct row_parts row;
  TRY(start_row(decoder, &row));
  decoder->bits.at = end - decoder->bits.first;
  return end_row(decoder, &row);
}
