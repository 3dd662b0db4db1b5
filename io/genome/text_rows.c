#include "io/genome/text_rows.h"

#include <omp.h>

enum { BLOCK_BYTES = 1 << 20 };

struct blocks {
  const struct text_rows *rows;
  uint64_t block_rows;
  uint64_t threads;
  char *room; /* for a block of each thread */
  struct text *printed;
};

static struct text print_block(const struct blocks *blocks, uint64_t block) {
  const struct text_rows *rows = blocks->rows;
  char *start = blocks->room + block % blocks->threads * blocks->block_rows * rows->row_bytes;
  char *to = start;
  uint64_t end = min_u64((block + 1) * blocks->block_rows, rows->count);
  for (uint64_t row = block * blocks->block_rows; row < end; row++)
    to = rows->put_row(to, rows->user, row);
  return (struct text){start, (size_t)(to - start)};
}

static spate_status give_block(void *user, uint64_t block, struct text *text) {
  const struct blocks *blocks = user;
  if (block % blocks->threads == 0) {
#pragma omp parallel for
    for (uint64_t i = 0; i < blocks->threads; i++)
      blocks->printed[i] = print_block(blocks, block + i);
  }
  *text = blocks->printed[block % blocks->threads];
  return SPATE_OK;
}

static spate_status write_blocks(struct output_file *output, void *user) {
  SCOPED_POOL(scratch);
  const struct text_rows *rows = user;
  struct blocks blocks = {rows, divide_up(BLOCK_BYTES, rows->row_bytes),
                          (uint64_t)omp_get_max_threads()};
  TRY(HOST_ARRAY(&scratch, blocks.room, blocks.threads * blocks.block_rows * rows->row_bytes));
  TRY(HOST_ARRAY(&scratch, blocks.printed, blocks.threads));
  TRY(output_append(output, rows->header, output->team->rank == 0 ? strlen(rows->header) : 0));
  return output_append_in_turn(output, divide_up(rows->count, blocks.block_rows), give_block,
                               &blocks);
}

spate_status text_rows_write(struct team *team, const char *path, const struct text_rows *rows) {
  return output_write(team, path, write_blocks, (void *)rows);
}
