/* Matching many items of --allow with many names, without trying every pair. */
#pragma once

#include "io/string_table.h"

/* Adds each item's bits to the masks of the names that it stands for (src/graph/kinds.h).
 * `*unmatched` is the first item that stands for none, or NO_STRING. */
spate_status match_name_patterns(const struct string_table *items, const uint32_t *bits,
                                 const struct string_table *names, uint32_t *masks,
                                 uint32_t *unmatched);
