/* Each thread surveys a range of the rank's bits. It needs the window of the range's first row,
 * whose rows may copy from earlier ones, and so on without limit. So it *leads in*: it starts a
 * little earlier, takes a window's degrees by the offsets, and skims each row that depends on that
 * window. If skimmed rows are still in the window as the range starts, it leads in from further
 * back.
 *
 * Without offsets the only place to start is the first row, so a rank has one range. */
#include <inttypes.h>
#include <omp.h>

#include "base/clock.h"
#include "base/hooks.h"
#include "base/interrupt.h"
#include "base/vectorised.h"
#include "io/text.h"
#include "io/webgraph/webgraph.h"

/* Work is counted in rows and arcs. Between bookmarks lies BOOKMARK_WORK at the least, and
 * WORK_PER_WORD for each word of the saved window, which bounds their memory. */
enum { BOOKMARK_WORK = 1 << 15, WORK_PER_WORD = 64, SAMPLED_ROWS = 256, FURTHER = 4 };
static const double ADVANCE_SECONDS = 0.1;

/* Where a row starts, and where the offset of its end does. */
struct sampled_offset {
  uint64_t bit;
  uint64_t next_offset;
};

struct range {
  struct pool pool;
  uint64_t from; /* it has the rows that start at these bits */
  uint64_t to;
  uint64_t lead;        /* how many samples early it starts */
  uint64_t jumps_below; /* the vertex before which rows give only their degrees */
  uint64_t work;
  uint64_t marked_work; /* that before the latest bookmark */
  struct bookmarks found;
  uint64_t item_capacity;
  uint64_t word_capacity;
  bool has_ended;
  spate_status status;
  char message[ERROR_MESSAGE_BYTES];
  struct row_decoder decoder;
  struct bit_reader offsets;
};

struct survey {
  const struct webgraph *graph;
  const struct input_file *offsets;
  uint64_t sampled_rows; /* a window or more */
  struct sampled_offset *samples;
  uint64_t sample_count;
  struct range *ranges;
  uint64_t range_count;
};

static spate_status fail_as_unfit(const struct survey *survey, uint64_t vertex) {
  return FAIL(SPATE_ERROR_INPUT,
              "%s does not fit %s at vertex %" PRIu64 ": one is truncated or damaged, or is of "
              "another graph; if the offsets are at fault, remove them, as they only save time",
              survey->offsets->name, survey->graph->file.name, vertex);
}

/* The offsets are gaps, so every rank reads them all. They are big-endian with any graph. */
VECTORISED static spate_status sample_offsets(struct survey *survey) {
  const struct webgraph *graph = survey->graph;
  enum bit_code code = graph->properties.codes[PART_OFFSETS];
  struct bit_reader reader = {survey->offsets};
  bit_reader_seek(&reader, 0);
  uint64_t bit = read_code(&reader, code);
  if (bit != 0)
    return fail_as_unfit(survey, 0);
  for (uint64_t sample = 0, vertex = 0; sample < survey->sample_count; sample++) {
    TRY(interrupt_poll());
    survey->samples[sample] = (struct sampled_offset){bit, bit_position(&reader)};
    uint64_t end = min_u64(vertex + survey->sampled_rows, graph->properties.vertices);
    for (; vertex < end; vertex++) {
      uint64_t gap = read_code(&reader, code);
      bit += gap;
      if (reader.failure)
        return fail_as_overrun(&reader, vertex);
      if (has_overrun(&reader) || gap == 0 || bit > 8 * graph->file.identity.bytes)
        return fail_as_unfit(survey, vertex);
    }
  }
  return SPATE_OK;
}

static spate_status lead_in(const struct survey *survey, struct range *range) {
  uint64_t sample = 0;
  while (sample + 1 < survey->sample_count && survey->samples[sample + 1].bit <= range->from)
    sample++;
  sample -= min_u64(sample, range->lead);
  range->lead *= FURTHER;
  uint64_t vertex = sample * survey->sampled_rows;
  range->jumps_below = sample ? vertex + survey->graph->properties.window : 0;
  if (survey->offsets)
    bit_reader_seek(&range->offsets, survey->samples[sample].next_offset);
  return row_decoder_seek(&range->decoder, vertex, survey->samples[sample].bit, NULL);
}

static spate_status add_bookmark(struct range *range) {
  struct bookmarks *found = &range->found;
  uint64_t words = found->words + window_words(&range->decoder);
  if (found->count == range->item_capacity)
    TRY(HOST_RESIZE(&range->pool, found->items, range->item_capacity = 2 * found->count + 1));
  if (words >= range->word_capacity)
    TRY(HOST_RESIZE(&range->pool, found->windows, range->word_capacity = words + found->words + 1));
  found->items[found->count++] = (struct bookmark){
      found->arcs, range->decoder.vertex, bit_position(&range->decoder.bits), found->words};
  window_save(&range->decoder, found->windows + found->words);
  found->words = words;
  range->marked_work = range->work;
  return SPATE_OK;
}

static bool needs_bookmark(const struct range *range) {
  uint64_t work = range->work - range->marked_work;
  if (hooks.bookmark_work != NO_HOOK)
    return work >= hooks.bookmark_work;
  return work >= BOOKMARK_WORK && work >= WORK_PER_WORD * window_words(&range->decoder);
}

/* Zeros fill the file's last byte or word. */
static spate_status check_end(struct row_decoder *decoder) {
  struct bit_reader *bits = &decoder->bits;
  (void)read_unary(bits);
  if (bits->failure)
    return fail_as_overrun(bits, decoder->vertex);
  if (!has_overrun(bits))
    return FAIL(SPATE_ERROR_INPUT, "%s goes on after the %" PRIu64 " vertices of its .properties",
                bits->file->name, decoder->vertex);
  return SPATE_OK;
}

static spate_status survey_row(const struct survey *survey, struct range *range) {
  const struct webgraph_properties *properties = &survey->graph->properties;
  struct row_decoder *decoder = &range->decoder;
  uint64_t vertex = decoder->vertex;
  uint64_t bit = bit_position(&decoder->bits);
  range->has_ended = bit >= range->to || vertex == properties->vertices;
  if (range->has_ended)
    return vertex == properties->vertices ? check_end(decoder) : SPATE_OK;
  bool is_own = bit >= range->from && vertex >= range->jumps_below;
  bool is_first = is_own && range->found.count == 0;
  if (is_first && !window_is_whole(decoder))
    return lead_in(survey, range);
  if (is_first || (is_own && needs_bookmark(range)))
    TRY(add_bookmark(range));
  uint64_t end =
      survey->offsets ? bit + read_code(&range->offsets, properties->codes[PART_OFFSETS]) : 0;
  if (range->offsets.failure)
    return fail_as_overrun(&range->offsets, vertex);
  if (vertex < range->jumps_below)
    return row_decoder_jump(decoder, end);

  uint32_t degree;
  const uint32_t *targets;
  TRY(row_decoder_next(decoder, &degree, &targets));
  if (survey->offsets && bit_position(&decoder->bits) != end)
    return fail_as_unfit(survey, vertex);
  range->work += 1 + (uint64_t)degree;
  if (!is_own)
    return SPATE_OK;
  range->found.arcs += degree;
  uint32_t loops = 0;
  for (uint32_t i = 0; i < degree; i++)
    loops += targets[i] == (uint32_t)vertex;
  range->found.loops += loops;
  return SPATE_OK;
}

VECTORISED static spate_status advance_range(const struct survey *survey, struct range *range,
                                             double deadline) {
  do {
    for (uint64_t pause = range->work + BOOKMARK_WORK; range->work < pause && !range->has_ended;)
      TRY(survey_row(survey, range));
  } while (!range->has_ended && rough_seconds() < deadline);
  return SPATE_OK;
}

uint64_t survey_advance(struct survey *survey) {
  double deadline = rough_seconds() + ADVANCE_SECONDS;
  uint64_t bits = 8 * survey->graph->file.identity.bytes;
  uint64_t left = 0;
#pragma omp parallel for schedule(static, 1) reduction(+ : left) if (survey->range_count > 1)
  for (uint64_t i = 0; i < survey->range_count; i++) {
    struct range *range = &survey->ranges[i];
    if (range->has_ended)
      continue;
    range->status = advance_range(survey, range, deadline);
    if (range->status != SPATE_OK) {
      range->has_ended = true;
      text_append(range->message, sizeof range->message, "%s", spate_error_message());
    }
    uint64_t to = min_u64(range->to, bits);
    if (!range->has_ended)
      left += 1 + to - min_u64(to, bit_position(&range->decoder.bits));
  }
  return left;
}

static void release_range(void *owner, void *memory, uint64_t bytes) {
  (void)memory;
  (void)bytes;
  pool_release(&((struct range *)owner)->pool);
}

static spate_status cut_ranges(struct survey *survey, uint64_t part, uint64_t parts,
                               struct pool *scratch) {
  const struct webgraph *graph = survey->graph;
  uint64_t bits = 8 * graph->file.identity.bytes;
  uint64_t from = share_start(bits, part, parts);
  uint64_t count = share_start(bits, part + 1, parts) - from;
  survey->range_count = min_u64((uint64_t)omp_get_max_threads(), survey->sample_count);
  TRY(HOST_ARRAY(scratch, survey->ranges, survey->range_count));
  for (uint64_t i = 0; i < survey->range_count; i++) {
    struct range *range = &survey->ranges[i];
    TRY(pool_adopt(scratch, range->message, 0, release_range, range));
    range->from = from + share_start(count, i, survey->range_count);
    range->to = from + share_start(count, i + 1, survey->range_count);
    /* The last range must meet the end of a file that is truncated. */
    if (part + 1 == parts && i + 1 == survey->range_count)
      range->to = UINT64_MAX;
    range->lead = 1;
    range->offsets.file = survey->offsets;
    TRY(row_decoder_open(&range->decoder, &range->pool, &graph->file, &graph->properties));
    TRY(lead_in(survey, range));
  }
  return SPATE_OK;
}

spate_status survey_begin(const struct webgraph *graph, const struct input_file *offsets,
                          uint64_t part, uint64_t parts, struct pool *scratch,
                          struct survey **begun) {
  const struct webgraph_properties *properties = &graph->properties;
  if (properties->vertices > 8 * graph->file.identity.bytes)
    return FAIL(SPATE_ERROR_INPUT,
                "%s is truncated: its %" PRIu64 " bytes cannot hold the %" PRIu64
                " vertices of its .properties",
                graph->file.name, graph->file.identity.bytes, properties->vertices);
  struct survey *survey;
  TRY(HOST_ARRAY(scratch, survey, 1));
  *begun = survey;
  *survey = (struct survey){graph, offsets};
  survey->sampled_rows = max_u64(hook_or(hooks.bookmark_work, SAMPLED_ROWS), properties->window);
  survey->sample_count = offsets ? divide_up(properties->vertices, survey->sampled_rows) : 1;
  TRY(HOST_ARRAY(scratch, survey->samples, survey->sample_count));
  if (offsets)
    TRY(sample_offsets(survey));
  return cut_ranges(survey, part, parts, scratch);
}

spate_status survey_finish(const struct survey *survey, struct pool *pool, struct bookmarks *own) {
  uint64_t count = 0;
  uint64_t words = 0;
  const struct range *end = survey->ranges + survey->range_count;
  for (const struct range *range = survey->ranges; range < end; range++) {
    if (range->status != SPATE_OK)
      return FAIL(range->status, "%s", range->message);
    count += range->found.count;
    words += range->found.words;
  }
  *own = (struct bookmarks){0};
  TRY(HOST_ARRAY(pool, own->items, count + 1));
  TRY(HOST_ARRAY(pool, own->windows, words));
  for (const struct range *range = survey->ranges; range < end; range++) {
    const struct bookmarks *found = &range->found;
    for (uint64_t i = 0; i < found->count; i++) {
      struct bookmark *mark = &own->items[own->count++];
      *mark = found->items[i];
      mark->arc += own->arcs;
      mark->window += own->words;
    }
    if (found->words > 0)
      memcpy(own->windows + own->words, found->windows, found->words * sizeof *own->windows);
    own->words += found->words;
    own->arcs += found->arcs;
    own->loops += found->loops;
  }
  own->items[count].arc = own->arcs;
  return SPATE_OK;
}
