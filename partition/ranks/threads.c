#include "partition/ranks/threads.h"

#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/host.h"

struct claim {
  int node;
  cpu_set_t processors;
};

static void find_processors(cpu_set_t *processors) {
  sched_getaffinity(0, sizeof *processors, processors);
  /* Under OMP_PROC_BIND this thread is already down to the first of the places. */
  for (int place = 0; place < omp_get_num_places(); place++) {
    int members[CPU_SETSIZE];
    if (omp_get_place_num_procs(place) > CPU_SETSIZE)
      continue;
    omp_get_place_proc_ids(place, members);
    for (int i = 0; i < omp_get_place_num_procs(place); i++)
      CPU_SET((size_t)members[i], processors);
  }
}

static int claims_on(const spate_context *context, const struct claim *claims, size_t processor) {
  int count = 0;
  for (int rank = 0; rank < context->team.size; rank++)
    count += claims[rank].node == context->node && CPU_ISSET(processor, &claims[rank].processors);
  return count;
}

/* A processor that several ranks may run on is split between them. */
static uint64_t fair_share(const spate_context *context, const struct claim *claims) {
  double share = 1e-6;
  for (size_t processor = 0; processor < CPU_SETSIZE; processor++)
    if (CPU_ISSET(processor, &claims[context->team.rank].processors))
      share += 1.0 / claims_on(context, claims, processor);
  uint64_t quota = host_processor_quota("") / (uint64_t)context->node_ranks;
  return max_u64(min_u64((uint64_t)share, quota), 1);
}

static bool is_one_core(const cpu_set_t *processors) {
  uint64_t core = UINT64_MAX;
  for (size_t processor = 0; processor < CPU_SETSIZE; processor++) {
    if (!CPU_ISSET(processor, processors))
      continue;
    if (core != UINT64_MAX && core != host_core_of(processor))
      return false;
    core = host_core_of(processor);
  }
  return true;
}

static uint64_t count_idle_cores(const spate_context *context, const struct claim *claims) {
  uint64_t idle = 0;
  for (size_t processor = 0; processor < (size_t)sysconf(_SC_NPROCESSORS_ONLN); processor++)
    idle += claims_on(context, claims, processor) == 0 && host_core_of(processor) == processor;
  return idle;
}

spate_status choose_threads(spate_context *context, int wanted, uint64_t *idle_cores) {
  SCOPED_POOL(scratch);
  struct claim *claims;
  TRY(HOST_ARRAY(&scratch, claims, (uint64_t)context->team.size));
  struct claim *mine = &claims[context->team.rank];
  mine->node = context->node;
  find_processors(&mine->processors);
  TRY(team_gather(&context->team, claims, sizeof *claims));

  /* Linux gives no set on a host with more processors than one can hold. */
  bool is_known = CPU_COUNT(&mine->processors) > 0;
  /* OpenMP's own count may by now be that of an earlier context. */
  const char *variable = getenv("OMP_NUM_THREADS");
  if (wanted == 0 && variable)
    wanted = (int)strtol(variable, NULL, 10);
  bool is_given = wanted > 0;
  if (is_given)
    omp_set_num_threads(wanted);
  else if (is_known)
    omp_set_num_threads((int)fair_share(context, claims));
  bool wants_one = is_given && omp_get_max_threads() == 1;
  bool is_pinned = is_known && !wants_one && is_one_core(&mine->processors);
  *idle_cores = is_pinned ? count_idle_cores(context, claims) : 0;
  return SPATE_OK;
}
