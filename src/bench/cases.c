#include "src/bench/cases.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"

static spate_status run_alone(const struct doctor_case *which, const char *folder,
                              struct answer *answer) {
  spate_context_options options = {sizeof options, .backend = SPATE_BACKEND_CPU, .threads = 1};
  spate_context *alone;
  TRY(spate_context_create_alone(&options, &alone));
  spate_status status = which->with_inputs(&(struct case_run){alone, folder, answer}, which->check);
  spate_context_free(alone);
  return status;
}

/* Sums of real numbers depend on their order. */
static bool agree(double found, double expected) {
  return found == expected || fabs(found - expected) < 1e-9 * fabs(expected);
}

static spate_status compare_answers(int rank, const struct answer *found,
                                    const struct answer *expected) {
  uint64_t count = min_u64(found->count, expected->count);
  if (count > MOST_ANSWER_VALUES)
    return FAIL(SPATE_ERROR_VALIDATION, "its answer is too long");
  for (uint64_t i = 0; i < count; i++)
    if (!agree(found->values[i], expected->values[i]))
      return FAIL(SPATE_ERROR_VALIDATION,
                  "rank %d has %.17g as value %" PRIu64 " of the answer, and one CPU alone %.17g",
                  rank, found->values[i], i, expected->values[i]);
  if (found->count != expected->count)
    return FAIL(SPATE_ERROR_VALIDATION,
                "rank %d has an answer of %" PRIu64 " values, and one CPU alone of %" PRIu64, rank,
                found->count, expected->count);
  return SPATE_OK;
}

static spate_status run_twice(spate_context *context, const struct doctor_case *which,
                              const char *folder) {
  SCOPED_POOL(scratch);
  struct team *team = &context->team;
  struct answer *found, *expected;
  TRY(HOST_ARRAY(&scratch, found, 1));
  TRY(HOST_ARRAY(&scratch, expected, 1));
  if (team->rank == 0)
    TRY(run_alone(which, folder, expected));
  TRY(team_broadcast(team, expected, sizeof *expected, 0));
  TRY(which->with_inputs(&(struct case_run){context, folder, found}, which->check));
  return compare_answers(team->rank, found, expected);
}

static bool has_passed(void *deadline) {
  return clock_seconds() > *(double *)deadline;
}

/* Ranks that get wrong numbers may talk for ever, which no time-out on a wait would end. */
spate_status doctor_check_case(spate_context *context, const struct doctor_case *which,
                               const char *folder) {
  struct team *team = &context->team;
  struct interrupt callers = *context->interrupt;
  double deadline = clock_seconds() + team->timeout_seconds;
  team->last_progress = deadline; /* a case reports none */
  context->interrupt->ask = has_passed;
  context->interrupt->user = &deadline;
  spate_status status = team_finish(team, run_twice(context, which, folder));
  *context->interrupt = callers;
  team->last_progress = clock_seconds();
  if (status == SPATE_ERROR_INTERRUPTED)
    return FAIL(SPATE_ERROR_VALIDATION,
                "the check of %s did not end within %g s; if this system is only slow, raise the "
                "time-out (--timeout)",
                which->name, team->timeout_seconds);
  if (status != SPATE_OK)
    error_set("the check of %s failed: %s%s", which->name, spate_error_message(),
              status == SPATE_ERROR_VALIDATION
                  ? "; trust no result of this set-up, and try another --exchange, --backend or MPI"
                  : "");
  return status;
}
