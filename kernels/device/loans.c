#include "kernels/device/loans.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "kernels/device/gpu.h"

/* Spares take at most one part in SPARE_SHARE of what was free at the first loan. */
enum { SPARE_SHARE = 16, SMALLEST_BLOCK = 4096 };

struct block {
  void *memory;
  uint64_t bytes;
  uint64_t return_number; /* of a spare: how many blocks had come back before it */
  struct lender *lender;
};

/* One for each device, for good. */
struct lender {
  struct device device; /* a copy, with no stream */
  uint64_t most_spare_bytes;
  uint64_t spare_bytes;
  uint64_t returns;
  uint64_t quiet_returns; /* no kernel uses a spare of a lower number */
  uint32_t spare_count;
  struct block *spares[MOST_SPARE_BLOCKS + 1]; /* oldest first */
  struct lender *next;
};

/* Never held over a call that may wait for the device. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct lender *lenders;
static void *lent_blocks; /* a search tree */

static int compare_blocks(const void *a, const void *b) {
  uintptr_t left = (uintptr_t)((const struct block *)a)->memory;
  uintptr_t right = (uintptr_t)((const struct block *)b)->memory;
  return (left > right) - (left < right);
}

static int ordinal_of(const struct device *device) {
  return device->is_gpu ? device->ordinal : -1;
}

static struct lender *find_lender(const struct device *device) {
  struct lender *lender = lenders;
  while (lender && ordinal_of(&lender->device) != ordinal_of(device))
    lender = lender->next;
  return lender;
}

static struct lender *add_lender(struct device *device) {
  struct lender *lender = malloc(sizeof *lender);
  if (!lender)
    return NULL;
  *lender =
      (struct lender){*device, device->memory->free_bytes(device) / SPARE_SHARE, .next = lenders};
  lender->device.stream = NULL;
  lenders = lender;
  return lender;
}

static struct block *take_spare(struct lender *lender, uint32_t index) {
  struct block *block = lender->spares[index];
  lender->spare_bytes -= block->bytes;
  for (lender->spare_count--; index < lender->spare_count; index++)
    lender->spares[index] = lender->spares[index + 1];
  return block;
}

/* The oldest that fits, as it is the likeliest to be quiet. */
static struct block *take_fitting_spare(struct lender *lender, uint64_t bytes) {
  for (uint32_t index = 0; index < lender->spare_count; index++)
    if (lender->spares[index]->bytes >= bytes && lender->spares[index]->bytes - bytes <= bytes / 8)
      return take_spare(lender, index);
  return NULL;
}

/* CUDA waits for all streams before it frees. */
static void free_block(struct block *block) {
  struct device *device = &block->lender->device;
  void *callers = device->is_gpu ? cuda_swap_context(device->driver_context) : NULL;
  device->memory->release(device, block->memory);
  if (device->is_gpu)
    (void)cuda_swap_context(callers);
  free(block);
}

/* Is called with the lock, and lets go of it. */
static void free_spares_over(struct lender *lender, uint64_t bytes) {
  while (lender && (lender->spare_bytes > bytes || lender->spare_count > MOST_SPARE_BLOCKS)) {
    struct block *oldest = take_spare(lender, 0);
    pthread_mutex_unlock(&lock);
    free_block(oldest);
    pthread_mutex_lock(&lock);
  }
  pthread_mutex_unlock(&lock);
}

static spate_status make_block(struct device *device, struct lender *lender, uint64_t bytes,
                               struct block **block) {
  void *memory;
  TRY(device_allocate_unpooled(device, bytes, 1, "a result", &memory));
  *block = malloc(sizeof **block);
  if (!*block) {
    device->memory->release(device, memory);
    return FAIL(SPATE_ERROR_MEMORY, "out of host memory");
  }
  **block = (struct block){memory, bytes, .lender = lender};
  return SPATE_OK;
}

spate_status loan_make(struct device *device, uint64_t bytes, void **memory) {
  bytes = max_u64(bytes, SMALLEST_BLOCK);
  pthread_mutex_lock(&lock);
  struct lender *lender = find_lender(device);
  lender = lender ? lender : add_lender(device);
  struct block *block = lender ? take_fitting_spare(lender, bytes) : NULL;
  bool must_wait = block && device->is_gpu && block->return_number >= lender->quiet_returns;
  uint64_t quiet_returns = must_wait ? lender->returns : 0;
  pthread_mutex_unlock(&lock);
  if (!lender)
    return FAIL(SPATE_ERROR_MEMORY, "out of host memory");
  if (!block)
    TRY(make_block(device, lender, bytes, &block));
  spate_status status = must_wait ? device->gpu->wait_for_all_streams() : SPATE_OK;

  pthread_mutex_lock(&lock);
  if (status == SPATE_OK && !tsearch(block, &lent_blocks, compare_blocks))
    status = FAIL(SPATE_ERROR_MEMORY, "out of host memory");
  if (status == SPATE_OK)
    lender->quiet_returns = max_u64(lender->quiet_returns, quiet_returns);
  pthread_mutex_unlock(&lock);
  if (status == SPATE_OK)
    *memory = block->memory;
  else
    free_block(block);
  return status;
}

void loan_end(int ordinal, void *memory) {
  pthread_mutex_lock(&lock);
  struct block *const *found =
      (struct block *const *)tfind(&(struct block){memory}, &lent_blocks, compare_blocks);
  struct block *block = found && ordinal_of(&(*found)->lender->device) == ordinal ? *found : NULL;
  struct lender *lender = block ? block->lender : NULL;
  if (block)
    tdelete(block, &lent_blocks, compare_blocks);
  if (block &&
      (block->bytes > lender->most_spare_bytes || lender->spare_count > MOST_SPARE_BLOCKS)) {
    pthread_mutex_unlock(&lock);
    free_block(block);
    return;
  }
  if (block) {
    block->return_number = lender->returns++;
    lender->spares[lender->spare_count++] = block;
    lender->spare_bytes += block->bytes;
  }
  free_spares_over(lender, lender ? lender->most_spare_bytes : 0);
}

uint64_t loans_spare_bytes(const struct device *device) {
  pthread_mutex_lock(&lock);
  const struct lender *lender = find_lender(device);
  uint64_t bytes = lender ? lender->spare_bytes : 0;
  pthread_mutex_unlock(&lock);
  return bytes;
}

bool loans_free_spares(const struct device *device) {
  pthread_mutex_lock(&lock);
  struct lender *lender = find_lender(device);
  bool has_spares = lender && lender->spare_count > 0;
  free_spares_over(lender, 0);
  return has_spares;
}
