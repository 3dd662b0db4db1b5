/* Matching many items of --allow with many names, without trying every pair. */
#pragma once

#include "io/string_table.h"

/* Adds to a bitset the names that the items stand for (kind_names.h), and to `unmatched` the items
 * that stand for none. */
spate_status match_name_patterns(const struct string_table *items, const struct string_table *names,
                                 uint32_t *picked, struct pool *pool,
                                 struct string_table *unmatched);
