/* Components on several ranks. */
#pragma once

#include "kernels/components/merge.h"
#include "src/algorithms/components/giant.h"
#include "src/algorithms/components/labels.h"
#include "src/algorithms/components/sources.h"

struct merger {
  const struct union_find *union_find;
  struct trees trees;
  struct giant_search search;
  const uint32_t *giant; /* if one was found */
  struct tie_sources sources;
  uint64_t room;       /* of each of the next */
  uint32_t *arrays[3]; /* in the trees' scratch */
  uint32_t *buffer;    /* the labels, until they are due: for a batch of sources, or for slots */
  uint64_t rounds;     /* of hooking, so far */
};

/* A round of hooking routes several times the own vertices, so its router is hurried. */
static inline uint64_t merger_round_keys(const spate_searcher *searcher) {
  const struct numbering *numbering = &searcher->sharded.numbering;
  return router_round_keys(searcher->team->round_bytes, HURRIED * numbering_ids(numbering),
                           numbering->layout.ranks);
}

/* Local. */
spate_status merger_equip(const struct union_find *union_find, struct pool *pool,
                          struct merger *merger);

/* Collective, after a vote. */
spate_status merger_label(struct merger *merger, struct labelling labelling);
