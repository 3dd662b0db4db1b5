/* Which device a rank takes, and which exchange suits the result. */
#ifndef PARTITION_RANKS_PLACEMENT_H
#define PARTITION_RANKS_PLACEMENT_H

#include "partition/ranks/context.h"

/* Collective. Opens `context->device` and fills the node fields and `context->info`. */
spate_status place_rank(spate_context *context, const spate_context_options *options);

/* Local, and the same on all ranks. Says why they cannot use the peer exchange, if it is plain. */
spate_status check_peers(const spate_context *context);

#endif
