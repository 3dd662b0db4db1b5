/* The kept pairs as TSV. Each thread formats a block of rows at a time, so the text is never held
 * whole. */
#include <omp.h>

#include "io/output_file.h"
#include "io/tsv.h"
#include "src/sketch/pairs.h"

static const char HEADER[] =
    "query\treference\tani\twkid\tcontainment\tcompleteness\tlower\tequal\t"
    "higher\tboth_empty\n";
enum { BLOCK_BYTES = 1 << 20, NUMBER_BYTES = 80, ANI_UNIT = 10000, FRACTION_UNIT = 1000000 };

struct table_blocks {
  const spate_pairs *pairs;
  uint64_t rows; /* in a block */
  uint64_t count;
  uint64_t buffer_bytes;
  uint64_t threads;
  char *buffers; /* one for each thread */
  uint64_t *lengths;
};

static char *put_fixed(char *to, double value, int64_t unit) {
  *to++ = '\t';
  return tsv_put_fixed(to, value, unit);
}

static char *put_row(char *to, const spate_pairs *pairs, uint64_t index) {
  spate_pair pair = pair_at(pairs, index);
  struct text query = string_table_get(&pairs->names, pair.query);
  struct text reference = string_table_get(&pairs->names, pairs->first_reference + pair.reference);
  to = tsv_put_text(to, query.start, query.length);
  *to++ = '\t';
  to = tsv_put_text(to, reference.start, reference.length);
  to = put_fixed(to, pair.ani, ANI_UNIT);
  to = put_fixed(to, pair.wkid, FRACTION_UNIT);
  to = put_fixed(to, pair.containment, FRACTION_UNIT);
  to = put_fixed(to, pair.completeness, FRACTION_UNIT);
  const uint32_t counts[] = {pair.lower, pair.equal, pair.higher, pair.both_empty};
  for (size_t i = 0; i < COUNT_OF(counts); i++) {
    *to++ = '\t';
    to = tsv_put_integer(to, counts[i]);
  }
  *to++ = '\n';
  return to;
}

static uint64_t format_block(const struct table_blocks *blocks, uint64_t block, uint64_t buffer) {
  char *start = blocks->buffers + buffer * blocks->buffer_bytes;
  char *to = start;
  uint64_t end = min_u64((block + 1) * blocks->rows, blocks->pairs->kept.count);
  for (uint64_t row = block * blocks->rows; row < end; row++)
    to = put_row(to, blocks->pairs, row);
  return (uint64_t)(to - start);
}

static uint64_t longest_row(const struct string_table *names) {
  uint64_t longest = 0;
  for (uint64_t i = 0; i < names->count; i++)
    longest = max_u64(longest, string_table_get(names, i).length);
  return 2 * tsv_text_bytes(longest) + NUMBER_BYTES;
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
  const spate_pairs *pairs = user;
  uint64_t row_bytes = longest_row(&pairs->names);
  struct table_blocks blocks = {pairs, divide_up(BLOCK_BYTES, row_bytes)};
  blocks.count = divide_up(pairs->kept.count, blocks.rows);
  blocks.buffer_bytes = blocks.rows * row_bytes;
  blocks.threads = (uint64_t)omp_get_max_threads();
  TRY(HOST_ARRAY(&scratch, blocks.buffers, blocks.threads * blocks.buffer_bytes));
  TRY(HOST_ARRAY(&scratch, blocks.lengths, blocks.threads));
  TRY(output_append(output, HEADER, output->team->rank == 0 ? strlen(HEADER) : 0));
  return output_append_in_turn(output, blocks.count, give_block, &blocks);
}

spate_status pairs_write_table(const spate_pairs *pairs, const char *path) {
  return output_write(&pairs->context->team, path, write_table, (void *)pairs);
}
