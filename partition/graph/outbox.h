/* For csr.c. Both calls are local. */
#pragma once

#include "partition/graph/csr.h"

/* As csr_drop, but some arcs may not be in their rows until the outbox is closed. */
spate_status outbox_add(struct csr *csr, const struct message *arcs);
spate_status outbox_close(struct csr *csr);
