/* The kept pairs as our table or as Mash's. Each thread formats a block of rows at a time, so the
 * text is never held whole. */
#include <omp.h>

#include "io/output_file.h"
#include "io/tsv.h"
#include "src/algorithms/sketch/pairs.h"

enum {
  BLOCK_BYTES = 1 << 20,
  NUMBER_BYTES = 128,
  HEADER_BYTES = 160,
  ANI_UNIT = 10000,
  FRACTION_UNIT = 1000000,
  MASH_DIGITS = 6,
};

struct table_blocks {
  const spate_pairs *pairs;
  char *(*put_row)(char *to, const spate_pairs *pairs, uint64_t index);
  char header[HEADER_BYTES];
  uint64_t rows; /* in a block */
  uint64_t count;
  uint64_t buffer_bytes;
  uint64_t threads;
  char *buffers; /* one for each thread */
  uint64_t *lengths;
};

/* Each field is followed by a tab, and a row's last becomes its end. */
static char *end_field(char *end) {
  *end = '\t';
  return end + 1;
}

static char *end_row(char *end) {
  end[-1] = '\n';
  return end;
}

static char *put_text(char *to, struct text text) {
  return end_field(tsv_put_text(to, text.start, text.length));
}

static char *put_table_row(char *to, const spate_pairs *pairs, uint64_t index) {
  spate_pair pair = pair_with_interval(pairs, index);
  uint64_t reference = pairs->first_reference + pair.reference;
  to = put_text(to, string_table_get(&pairs->names, pair.query));
  to = put_text(to, string_table_get(&pairs->names, reference));
  to = end_field(tsv_put_fixed(to, pair.ani, ANI_UNIT));
  const double fractions[] = {pair.wkid, pair.containment, pair.completeness};
  for (size_t i = 0; i < COUNT_OF(fractions); i++)
    to = end_field(tsv_put_fixed(to, fractions[i], FRACTION_UNIT));
  const uint32_t counts[] = {pair.lower, pair.equal, pair.higher, pair.both_empty};
  for (size_t i = 0; i < COUNT_OF(counts); i++)
    to = end_field(tsv_put_count(to, counts[i]));
  if (pairs->labels_queries)
    to = put_text(to, optional_text(&pairs->labels, pair.query));
  if (pairs->labels_references)
    to = put_text(to, optional_text(&pairs->labels, reference));
  if (pairs->ranks)
    to = end_field(tsv_put_count(to, pair.rank));
  to = end_field(tsv_put_fixed(to, pair.ani_low, ANI_UNIT));
  to = end_field(tsv_put_fixed(to, pair.ani_high, ANI_UNIT));
  return end_row(to);
}

static char *put_mash_row(char *to, const spate_pairs *pairs, uint64_t index) {
  spate_pair pair = pair_at(pairs, index);
  to = put_text(to, string_table_get(&pairs->names, pairs->first_reference + pair.reference));
  to = put_text(to, string_table_get(&pairs->names, pair.query));
  to = end_field(tsv_put_real(to, 1 - pair.ani / 100, MASH_DIGITS));
  to = end_field(tsv_put_real(to, p_value_at(pairs, index), MASH_DIGITS));
  to = tsv_put_count(to, pair.equal);
  *to++ = '/';
  /* Scripts divide by it, also for two empty genomes. */
  return end_row(end_field(tsv_put_count(to, max_u32(pair.lower + pair.equal + pair.higher, 1))));
}

static uint64_t format_block(const struct table_blocks *blocks, uint64_t block, uint64_t buffer) {
  char *start = blocks->buffers + buffer * blocks->buffer_bytes;
  char *to = start;
  uint64_t end = min_u64((block + 1) * blocks->rows, blocks->pairs->kept.count);
  for (uint64_t row = block * blocks->rows; row < end; row++)
    to = blocks->put_row(to, blocks->pairs, row);
  return (uint64_t)(to - start);
}

static spate_status give_block(void *user, uint64_t block, struct text *text) {
  const struct table_blocks *blocks = user;
  uint64_t buffer = block % blocks->threads;
  if (buffer == 0) {
    uint64_t count = min_u64(blocks->threads, blocks->count - block);
#pragma omp parallel for
    for (uint64_t i = 0; i < count; i++)
      blocks->lengths[i] = format_block(blocks, block + i, i);
  }
  *text = (struct text){blocks->buffers + buffer * blocks->buffer_bytes, blocks->lengths[buffer]};
  return SPATE_OK;
}

static spate_status write_table(struct output_file *output, void *user) {
  SCOPED_POOL(scratch);
  struct table_blocks *blocks = user;
  uint64_t row_bytes = 2 * tsv_text_bytes(blocks->pairs->most_text_bytes) + NUMBER_BYTES;
  blocks->rows = divide_up(BLOCK_BYTES, row_bytes);
  blocks->count = divide_up(blocks->pairs->kept.count, blocks->rows);
  blocks->buffer_bytes = blocks->rows * row_bytes;
  blocks->threads = (uint64_t)omp_get_max_threads();
  TRY(HOST_ARRAY(&scratch, blocks->buffers, blocks->threads * blocks->buffer_bytes));
  TRY(HOST_ARRAY(&scratch, blocks->lengths, blocks->threads));
  TRY(output_append(output, blocks->header, output->team->rank == 0 ? strlen(blocks->header) : 0));
  return output_append_in_turn(output, blocks->count, give_block, blocks);
}

spate_status pairs_write_table(const spate_pairs *pairs, const char *path) {
  struct table_blocks blocks = {pairs, put_table_row};
  text_append(blocks.header, sizeof blocks.header,
              "query\treference\tani\twkid\tcontainment\tcompleteness\tlower\tequal\thigher\t"
              "both_empty%s%s%s\tani_low\tani_high\n",
              pairs->labels_queries ? "\tquery_label" : "",
              pairs->labels_references ? "\treference_label" : "", pairs->ranks ? "\trank" : "");
  return output_write(&pairs->context->team, path, write_table, &blocks);
}

spate_status spate_pairs_save_mash(const spate_pairs *pairs, const char *path) {
  ENTER_CONTEXT(pairs->context);
  struct team *team = &pairs->context->team;
  struct table_blocks blocks = {pairs, put_mash_row};
  TRACK_INPUTS(&pairs->inputs);
  TRY(spate_check_output(pairs->context, path, SPATE_OUTPUT_TEXT));
  return team_finish(team, output_write(team, path, write_table, &blocks));
}
