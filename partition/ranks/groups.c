#include "partition/ranks/groups.h"

#include <unistd.h>

#include "base/clock.h"

enum { NAP_MICROSECONDS = 100 };

spate_status groups_open(spate_context *context, uint32_t size, struct groups *groups) {
  struct team *everyone = &context->team;
  *groups = (struct groups){.count = (uint32_t)everyone->size / size,
                            .own = (uint32_t)everyone->rank / size,
                            .everyone = everyone,
                            .context = context_like(context),
                            .request = MPI_REQUEST_NULL};
  spate_context *own = &groups->context;
  TRY(team_split(everyone, (int)groups->own, &own->team));
  TRY(team_split(everyone, own->team.rank, &groups->counterparts));
  own->team.whole = NULL;
  own->team.first_rank = everyone->rank - own->team.rank;
  own->team.expected = NULL;
  own->team.expected_hash = 0;
  if (groups->own > 0)
    own->team.notice = NULL;
  own->info.rank = own->team.rank;
  own->info.ranks = own->team.size;
  if (size == 1)
    own->info.exchange = own->carrier = SPATE_EXCHANGE_NONE;
  return SPATE_OK;
}

void groups_close(struct groups *groups) {
  if (!groups->everyone)
    return;
  groups->context.team.broken |= groups->everyone->broken;
  team_close(&groups->counterparts);
  context_release(&groups->context);
  *groups = (struct groups){0};
}

static spate_status hear_progress(struct groups *groups, struct group_progress own, bool waits,
                                  struct group_progress *all) {
  struct team *team = &groups->counterparts;
  int code = MPI_SUCCESS;
  if (groups->request == MPI_REQUEST_NULL) {
    groups->progress = own;
    code = MPI_Iallreduce(MPI_IN_PLACE, &groups->progress, sizeof own / sizeof(uint64_t),
                          MPI_UINT64_T, MPI_SUM, team->comm, &groups->request);
  }
  int has_come = 0;
  for (double start = clock_seconds(); code == MPI_SUCCESS; usleep(NAP_MICROSECONDS)) {
    code = MPI_Request_get_status(groups->request, &has_come, MPI_STATUS_IGNORE);
    if (has_come)
      break;
    if (!waits)
      return SPATE_OK;
    if (clock_seconds() - start > team->timeout_seconds)
      return team_time_out(team);
    (void)interrupt_is_raised();
  }
  TRY(team_wait(team, code, &groups->request));
  *all = groups->progress;
  return SPATE_OK;
}

spate_status groups_share_progress(struct groups *groups, struct group_progress own, bool waits,
                                   struct group_progress *all) {
  struct team *team = &groups->context.team;
  if (team->rank == 0)
    TRY(hear_progress(groups, own, waits, all));
  /* The other groups learn of an interrupt only from this exchange, so it must not end it. */
  struct interrupt *interrupt = interrupt_swap(NULL, false);
  spate_status status = team_broadcast(team, all, sizeof *all, 0);
  interrupt_swap(interrupt, false);
  return status;
}
