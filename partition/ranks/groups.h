/* Equal groups of consecutive ranks, which work apart.
 *
 * A group has a context of its own, whose votes stay in the group. So a stretch of its work must
 * end in team_finish on that team, and the status then goes to the next vote of all ranks. */
#pragma once

#include "partition/ranks/context.h"

/* Summed over the groups. */
struct group_progress {
  uint64_t jobs_done;
  uint64_t failures;
};

/* Starts as all zeros. */
struct groups {
  uint32_t count;
  uint32_t own;
  struct team *everyone;
  spate_context context;    /* of this rank's group */
  struct team counterparts; /* the rank at this one's place in each group; all vote together */
  MPI_Request request;      /* for `progress`, among the groups' first ranks */
  struct group_progress progress;
};

/* Collective. `size` divides the ranks. Must stay at its address, and be closed after a failure. */
spate_status groups_open(spate_context *context, uint32_t size, struct groups *groups);
void groups_close(struct groups *groups);

/* Collective on a group. Tells the others how far it is, and updates `all` if theirs has come.
 * Only a group that `waits` is held up, until each of the others has told something new. All hear
 * the same sums in the same order, and must stop calling at the same one. */
spate_status groups_share_progress(struct groups *groups, struct group_progress own, bool waits,
                                   struct group_progress *all);
