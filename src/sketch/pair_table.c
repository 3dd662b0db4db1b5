/* The kept pairs as TSV. Threads format blocks of rows twice: to learn where each goes, and to
 * write it there. So the text is never held whole. */
#include <math.h>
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
  char *buffers; /* one for each thread */
};

static char *put_fixed(char *to, double value, int64_t unit) {
  int64_t scaled = llround(value * (double)unit);
  *to++ = '\t';
  char *point = tsv_put_integer(to, scaled / unit);
  char *end = tsv_put_integer(point, unit + scaled % unit);
  *point = '.';
  return end;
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

static spate_status write_table(struct output_file *output, void *user) {
  SCOPED_POOL(scratch);
  const spate_pairs *pairs = user;
  uint64_t threads = (uint64_t)omp_get_max_threads();
  uint64_t row_bytes = longest_row(&pairs->names);
  struct table_blocks blocks = {pairs, divide_up(BLOCK_BYTES, row_bytes)};
  blocks.count = divide_up(pairs->kept.count, blocks.rows);
  blocks.buffer_bytes = blocks.rows * row_bytes;
  uint64_t *lengths;
  TRY(HOST_ARRAY(&scratch, blocks.buffers, threads * blocks.buffer_bytes));
  TRY(HOST_ARRAY(&scratch, lengths, threads));
  TRY(output_append(output, HEADER, output->team->rank == 0 ? strlen(HEADER) : 0));

  uint64_t bytes = 0;
  uint64_t offset;
#pragma omp parallel for reduction(+ : bytes)
  for (uint64_t block = 0; block < blocks.count; block++)
    bytes += format_block(&blocks, block, (uint64_t)omp_get_thread_num());
  TRY(output_claim(output, bytes, &offset));
  for (uint64_t first = 0; first < blocks.count; first += threads) {
    uint64_t count = min_u64(threads, blocks.count - first);
#pragma omp parallel for
    for (uint64_t i = 0; i < count; i++)
      lengths[i] = format_block(&blocks, first + i, i);
    for (uint64_t i = 0; i < count; offset += lengths[i++])
      TRY(output_put(output, offset, blocks.buffers + i * blocks.buffer_bytes, lengths[i]));
  }
  return SPATE_OK;
}

spate_status pairs_write_table(const spate_pairs *pairs, const char *path) {
  return output_write(&pairs->context->team, path, write_table, (void *)pairs);
}
