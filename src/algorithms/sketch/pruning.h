/* Which sketches a merge leaves out: first by its lists, and then those that are replaced. */
#pragma once

#include "io/genome/genome_table.h"
#include "spate/sketch.h"

enum { FROM_FILE, FROM_MEMORY, LIST_FORMS };

/* A list that was not given has no source. */
struct pruning {
  struct genome_table drop[LIST_FORMS];
  struct genome_table only[LIST_FORMS];
  bool replace;
};

/* Collective. Reads the lists, so that a fault in them shows before the sketches are read. */
spate_status pruning_read(struct team *team, const spate_merge_options *options, struct pool *pool,
                          struct pruning *pruning);

/* Collective, on a collection that is not yet complete. Input i ends before sketch `ends[i]`. */
spate_status pruning_apply(const struct pruning *pruning, const uint64_t *ends, uint64_t inputs,
                           spate_sketches *sketches);
