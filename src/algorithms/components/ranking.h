/* Putting the components of all ranks in order of some number. */
#pragma once

#include "src/searcher/searcher.h"

/* Collective. Each item is a component's label above its number, and the labels ascend through the
 * ranks. Sorts this rank's items by number and then label, and replaces each number by the item's
 * place among all. `*items` is an array of the pool, and may become another. */
spate_status rank_components(const spate_searcher *searcher, struct pool *pool, uint64_t **items,
                             uint64_t count);
