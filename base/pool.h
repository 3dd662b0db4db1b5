/* Checked allocation. A pool owns blocks of host or device memory and frees them together, so a
 * function can return at any failure without a cleanup path. A pool belongs to one thread. */
#pragma once

#include "base/error.h"

/* Starts as all zeros. */
struct pool {
  struct pool_block *newest;
};

typedef void (*pool_free_function)(void *owner, void *memory, uint64_t bytes);

/* Frees every block, newest first. The pool can be used again. */
C_LINKAGE void pool_release(struct pool *pool);

/* A pool that is released when it goes out of scope. */
#define SCOPED_POOL(name) __attribute__((cleanup(pool_release))) struct pool name = {NULL}

/* Hands all blocks to a pool that has none. */
static inline void pool_move(struct pool *to, struct pool *from) {
  to->newest = from->newest;
  from->newest = NULL;
}

/* Takes charge of memory from elsewhere, and frees it at once if that fails. */
C_LINKAGE spate_status pool_adopt(struct pool *pool, void *memory, uint64_t bytes,
                                  pool_free_function release, void *owner);

/* Frees one block early. Accepts NULL. */
C_LINKAGE void pool_free(struct pool *pool, const void *memory);

/* `pointer` is the address of the pointer to set; `what` names the block in an error. */
C_LINKAGE spate_status pool_allocate(struct pool *pool, void *pointer, uint64_t count,
                                     size_t item_size, const char *what);
C_LINKAGE spate_status pool_resize(struct pool *pool, void *pointer, uint64_t count,
                                   size_t item_size, const char *what);

/* Points `array` at `count` zeroed items of host memory; never NULL, even for none. */
#define HOST_ARRAY(pool, array, count)                                                             \
  pool_allocate(pool, (void *)&(array), count, sizeof *(array), #array)

/* Resizes a HOST_ARRAY, or NULL. New items are not zeroed. On failure the old block stays. */
#define HOST_RESIZE(pool, array, count)                                                            \
  pool_resize(pool, (void *)&(array), count, sizeof *(array), #array)

/* Says that a host array, of which `used` bytes are filled, is about to be filled up to `needed`.
 * Threads that fill one huge page together all wait for it, so here each fetches pages of its own,
 * and some more if the array is still growing. It may write zeros anywhere after `used`. */
C_LINKAGE void pool_touch(struct pool *pool, const void *array, uint64_t used, uint64_t needed);

/* A HOST_ARRAY that threads will fill at once. */
#define HOST_TOUCHED(pool, array, count)                                                           \
  (HOST_ARRAY(pool, array, count) == SPATE_OK ? (pool_touch(pool, array, 0, UINT64_MAX), SPATE_OK) \
                                              : SPATE_ERROR_MEMORY)

/* The size of all its blocks. */
C_LINKAGE uint64_t pool_bytes(const struct pool *pool);

/* Blocks alive in all pools of the process. */
C_LINKAGE uint64_t pool_live_blocks(void);
