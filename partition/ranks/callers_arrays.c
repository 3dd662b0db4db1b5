/* What a caller needs to make the arrays that results are exported to. */
#include "base/host.h"
#include "base/process.h"
#include "kernels/device/loans.h"
#include "partition/ranks/context.h"
#include "spate/columns.h"

void spate_context_slab(const spate_context *context, uint64_t rows, uint64_t *first,
                        uint64_t *count) {
  struct share own = team_share(&context->team, rows);
  *first = own.first;
  *count = own.count;
}

uint64_t spate_context_host_room(const spate_context *context) {
  return host_free_bytes("", (uint64_t)context->node_ranks);
}

spate_status spate_device_allocate(spate_context *context, uint64_t bytes, void **data) {
  ENTER_CONTEXT(context);
  *data = NULL;
  TRY(process_check());
  return loan_make(&context->device, bytes, data);
}

void spate_device_free(int device, void *data) {
  if (data && !process_is_forked())
    loan_end(device, data);
}
