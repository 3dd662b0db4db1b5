/* Names that several sketches share would merge their rows of a table, or their clusters. Both
 * calls are local. */
#pragma once

#include "io/genome/texts.h"

/* The names that were changed. */
struct namesakes {
  uint64_t count;
  uint64_t first;
};

/* Numbers all bearers of a repeated name, as NAME#1, NAME#2 and so on, passing over what is taken,
 * or is among `gone`. If none repeats, `unique` is the same table, and otherwise a new
 * one in the pool. */
spate_status names_make_unique(const struct string_table *names, const struct string_table *gone,
                               struct pool *pool, struct string_table *unique,
                               struct namesakes *found);

/* The names from `first` on are records, `counts[i]` of each path in turn. Those that stand in
 * several files become PATH:NAME. */
spate_status names_qualify(struct string_table *names, struct pool *pool, uint64_t first,
                           const struct string_table *paths, const uint32_t *counts,
                           struct namesakes *found);
