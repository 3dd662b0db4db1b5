/* Whether a graph will fit, known before it is loaded. */
#pragma once

#include "src/searcher/dry_run.h"

enum { MOST_RANKS = 1 << 16 };

/* What a rank has, or a job takes of it. */
struct rank_bytes {
  uint64_t device;
  uint64_t host; /* for rows that spill */
};

/* Local. What a job takes with this much room. It fits unless either part is more than that. */
spate_status job_in_room(const struct team *team, const struct graph_shape *shape, uint32_t ranks,
                         dry_job job, struct rank_bytes room, struct rank_bytes *taken);

static inline bool is_within(struct rank_bytes taken, struct rank_bytes room) {
  return taken.device <= room.device && taken.host <= room.host;
}

/* Local. The fewest ranks that would do with this much each, or 0 if none would. */
spate_status fewest_ranks(const struct team *team, const struct graph_shape *shape, dry_job job,
                          struct rank_bytes room, uint32_t *ranks);

/* Collective. What is known of a graph's shape without reading its edges. */
spate_status estimate_shape(spate_graph *graph, spate_direction direction,
                            struct graph_shape *shape);

/* Collective. The same from a sweep, with a sample that belongs to the pool. */
spate_status measure_shape(spate_graph *graph, spate_direction direction, struct pool *pool,
                           struct graph_shape *shape);

/* Collective. The least that any rank has free for a graph that takes `needed` bytes on each of
 * that many ranks, once NCCL has taken what it will. */
spate_status measure_room(spate_context *context, const struct graph_shape *shape, uint32_t ranks,
                          uint64_t needed, uint64_t *room);

/* At least one of the two is 0. */
struct fit {
  uint64_t spare_bytes;  /* of the device, beyond a search by hops */
  uint64_t search_bytes; /* what that takes beside the shard, if rows are known to spill for it */
};

/* Collective. Refuses a graph that will not fit on this many ranks, before anything large is
 * allocated. The error gives the bytes needed, the bytes free and a rank count that would do. */
spate_status check_graph_fits(spate_graph *graph, const spate_searcher_options *options,
                              uint32_t ranks, struct fit *fit);
