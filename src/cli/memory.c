/* The program's own small allocations, which all live until it ends. */
#include <stdlib.h>
#include <string.h>

#include "src/cli/frame.h"

struct block {
  struct block *older;
  max_align_t items[];
};

static struct block *newest;

spate_status cli_allocate(void *pointer, size_t count, size_t item_size) {
  bool fits = count <= PTRDIFF_MAX / 2 / item_size;
  struct block *block = fits ? calloc(1, sizeof *block + count * item_size) : NULL;
  if (!block)
    return CLI_FAIL(SPATE_ERROR_MEMORY, "rank %d is out of host memory for %zu items of %zu bytes",
                    job_rank(), count, item_size);
  block->older = newest;
  newest = block;
  void *items = block->items;
  memcpy(pointer, &items, sizeof items);
  return SPATE_OK;
}

void release_cli_memory(void) {
  while (newest) {
    struct block *block = newest;
    newest = block->older;
    free(block);
  }
}
