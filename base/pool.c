#include "base/pool.h"

#include <inttypes.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/fault.h"

enum { HUGE_PAGE = 2 << 20, LARGE_BYTES = 4 * HUGE_PAGE, MALLOC_HEAD_BYTES = 64 };

struct pool_block {
  struct pool_block *older;
  void *memory;
  uint64_t bytes;
  pool_free_function release;
  void *owner;
  uint64_t touched;
};

static atomic_uint_fast64_t live_blocks;

static void free_block(struct pool_block **link) {
  struct pool_block *block = *link;
  *link = block->older;
  block->release(block->owner, block->memory, block->bytes);
  free(block);
  live_blocks--;
}

static struct pool_block **find_block(struct pool *pool, const void *memory) {
  struct pool_block **link = &pool->newest;
  while (*link && (*link)->memory != memory)
    link = &(*link)->older;
  return link;
}

void pool_release(struct pool *pool) {
  /* The pool may live in one of its own blocks. */
  struct pool_block *blocks = pool->newest;
  pool->newest = NULL;
  while (blocks)
    free_block(&blocks);
}

void pool_free(struct pool *pool, const void *memory) {
  struct pool_block **link = find_block(pool, memory);
  if (*link)
    free_block(link);
}

spate_status pool_adopt(struct pool *pool, void *memory, uint64_t bytes, pool_free_function release,
                        void *owner) {
  struct pool_block *block = malloc(sizeof *block);
  if (!block) {
    release(owner, memory, bytes);
    return FAIL(SPATE_ERROR_MEMORY, "out of host memory");
  }
  *block = (struct pool_block){pool->newest, memory, bytes, release, owner};
  pool->newest = block;
  live_blocks++;
  return SPATE_OK;
}

static void free_host(void *owner, void *memory, uint64_t bytes) {
  (void)owner;
  (void)bytes;
  free(memory);
}

static bool may_allocate(uint64_t count, size_t item_size) {
  return count <= PTRDIFF_MAX / item_size && !fault_strikes("allocation");
}

static spate_status fail_to_allocate(uint64_t count, size_t item_size, const char *what) {
  return FAIL(SPATE_ERROR_MEMORY, "out of host memory: %" PRIu64 " items of %zu bytes for %s",
              count, item_size, what);
}

/* A large block fills whole huge pages with its head, so that the kernel aligns it to them. */
static size_t padded(uint64_t count, size_t item_size) {
  size_t bytes = (count ? count : 1) * item_size;
  return bytes < LARGE_BYTES ? bytes
                             : round_up(bytes + MALLOC_HEAD_BYTES, HUGE_PAGE) - MALLOC_HEAD_BYTES;
}

/* On small pages, filling a large block is mostly faults, and a hash table mostly misses the TLB.
 * The advice covers all the block's pages, as realloc must copy a mapping that has been split. */
static void advise_huge_pages(char *memory, size_t bytes) {
  size_t head = (uintptr_t)memory % (size_t)getpagesize();
  if (bytes >= LARGE_BYTES)
    (void)madvise(memory - head, head + bytes, MADV_HUGEPAGE);
}

spate_status pool_allocate(struct pool *pool, void *pointer, uint64_t count, size_t item_size,
                           const char *what) {
  size_t bytes = padded(count, item_size);
  void *memory = may_allocate(count, item_size) ? calloc(bytes, 1) : NULL;
  if (!memory)
    return fail_to_allocate(count, item_size, what);
  advise_huge_pages(memory, bytes);
  TRY(pool_adopt(pool, memory, count * item_size, free_host, NULL));
  memcpy(pointer, &memory, sizeof memory);
  return SPATE_OK;
}

spate_status pool_resize(struct pool *pool, void *pointer, uint64_t count, size_t item_size,
                         const char *what) {
  void *memory;
  memcpy(&memory, pointer, sizeof memory);
  struct pool_block *block = *find_block(pool, memory);
  if (!block)
    return pool_allocate(pool, pointer, count, item_size, what);
  size_t bytes = padded(count, item_size);
  memory = may_allocate(count, item_size) ? realloc(memory, bytes) : NULL;
  if (!memory)
    return fail_to_allocate(count, item_size, what);
  advise_huge_pages(memory, bytes);
  block->memory = memory;
  block->bytes = count * item_size;
  memcpy(pointer, &memory, sizeof memory);
  return SPATE_OK;
}

void pool_touch(struct pool *pool, const void *array, uint64_t used, uint64_t needed) {
  struct pool_block *block = array ? *find_block(pool, array) : NULL;
  uint64_t threads = omp_in_parallel() ? 1 : (uint64_t)omp_get_max_threads();
  if (!block || block->bytes < LARGE_BYTES || needed <= block->touched || threads == 1)
    return;
  needed = min_u64(needed, block->bytes);
  uint64_t end = min_u64(needed + min_u64(needed, threads * HUGE_PAGE), block->bytes);
  uint64_t first = max_u64(used, block->touched);
  uint64_t page = (uint64_t)getpagesize();
  uint64_t head = (uintptr_t)block->memory % HUGE_PAGE;
#pragma omp parallel for schedule(dynamic)
  for (uint64_t huge = (head + first) / HUGE_PAGE; huge < divide_up(head + end, HUGE_PAGE); huge++)
    for (uint64_t at = max_u64(huge * HUGE_PAGE, head + first);
         at < min_u64((huge + 1) * HUGE_PAGE, head + end); at += page)
      ((char *)block->memory)[at - head] = 0;
  block->touched = end;
}

uint64_t pool_bytes(const struct pool *pool) {
  uint64_t bytes = 0;
  for (const struct pool_block *block = pool->newest; block; block = block->older)
    bytes += block->bytes;
  return bytes;
}

uint64_t pool_live_blocks(void) {
  return live_blocks;
}
