/* Membership, votes and notices. The transfers are in team_transfer.c. */
#include "base/team.h"

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fault.h"
#include "base/hooks.h"
#include "base/host.h"
#include "base/process.h"
#include "base/transport.h"
#include "base/watchdog.h"

static const double YIELD_SECONDS = 50e-6;
static const double SPIN_SECONDS = 0.005;
static const double PROGRESS_SECONDS = 2;

/* How long an interrupted rank waits for its peers to hear of it. */
static const double INTERRUPTED_SECONDS = 10;

static struct team *voters_of(struct team *team) {
  while (team->whole)
    team = team->whole;
  return team;
}

spate_status team_break(struct team *team) {
  team->broken = true;
  voters_of(team)->broken = true;
  return SPATE_ERROR_COMMUNICATION;
}

spate_status team_time_out(struct team *team) {
  error_set("rank %d waited %g s " TEAM_STUCK_ADVICE,
            voters_of(team)->first_rank + voters_of(team)->rank, team->timeout_seconds);
  return team_break(team);
}

static spate_status check_mpi(struct team *team, int code) {
  if (code == MPI_SUCCESS)
    return SPATE_OK;
  char text[MPI_MAX_ERROR_STRING];
  int length;
  MPI_Error_string(code, text, &length);
  error_set("MPI failed on rank %d: %s", voters_of(team)->rank, text);
  return team_break(team);
}

static spate_status wait_for(struct team *team, int started, MPI_Request *request, bool may_nap) {
  TRY(check_mpi(team, started));
  double start = clock_seconds();
  double uninterrupted = 0;
  for (;;) {
    int done;
    TRY(check_mpi(team, MPI_Test(request, &done, MPI_STATUS_IGNORE)));
    if (done)
      return SPATE_OK;
    double waited = clock_seconds() - start;
    if (waited > team->timeout_seconds)
      return team_time_out(team);
    if (waited > YIELD_SECONDS) /* MPICH never yields, even to a peer that shares its core */
      sched_yield();
    if (waited <= SPIN_SECONDS)
      continue;
    if (!interrupt_is_raised())
      uninterrupted = waited;
    if (waited - uninterrupted > INTERRUPTED_SECONDS) {
      error_set("rank %d was interrupted, and %g s later a peer had still not answered",
                voters_of(team)->first_rank + voters_of(team)->rank, INTERRUPTED_SECONDS);
      return team_break(team);
    }
    if (may_nap)
      usleep(100);
  }
}

spate_status team_wait(struct team *team, int started, MPI_Request *request) {
  return wait_for(team, started, request, false);
}

spate_status team_wait_idly(struct team *team, int started, MPI_Request *request) {
  return wait_for(team, started, request, true);
}

static void join(struct team *team) {
  MPI_Comm_set_errhandler(team->comm, MPI_ERRORS_RETURN);
  MPI_Comm_rank(team->comm, &team->rank);
  MPI_Comm_size(team->comm, &team->size);
}

spate_status team_open(struct team *team, MPI_Comm comm, const spate_context_options *options) {
  *team = (struct team){
      .transport = &mpi_transport,
      .comm = MPI_COMM_NULL,
      .timeout_seconds =
          options->timeout_seconds > 0 ? options->timeout_seconds : SPATE_DEFAULT_TIMEOUT_SECONDS,
      .round_bytes = 256U << 20,
      .notice = options->notice,
      .notice_user = options->notice_user,
      .last_progress = clock_seconds(),
  };
  MPI_Request request;
  TRY(team_wait(team, MPI_Comm_idup(comm, &team->comm, &request), &request));
  join(team);
  TRY(hooks_read());
  team_expect_same(team, "SPATE_ variables", XXH3_64bits(&hooks, sizeof hooks));
  /* Ranks must count the same rounds even if a launcher gave them different environments. */
  uint64_t least[] = {team->round_bytes, !options->interrupted};
  TRY(environment_number("SPATE_ROUND_BYTES", 64, 1U << 30, &least[0]));
  TRY(team_reduce(team, least, COUNT_OF(least), MPI_UINT64_T, MPI_MIN));
  team->round_bytes = least[0];
  team->is_interruptible = !least[1];
  return SPATE_OK;
}

void team_close(struct team *team) {
  if (team->size > 0 && team->comm != MPI_COMM_NULL && !voters_of(team)->broken &&
      process_may_call_mpi())
    MPI_Comm_free(&team->comm);
}

spate_status team_split(struct team *team, int colour, struct team *part) {
  *part = *team;
  part->comm = MPI_COMM_NULL;
  part->whole = team;
  TRY(team_agree(team, SPATE_OK));
  TEAM_WATCH(team, "MPI");
  TRY(check_mpi(team, MPI_Comm_split(team->comm, colour, team->rank, &part->comm)));
  join(part);
  return SPATE_OK;
}

struct team team_alone(const struct team *team) {
  return (struct team){.transport = &mpi_transport,
                       .comm = MPI_COMM_SELF,
                       .size = 1,
                       .timeout_seconds = team->timeout_seconds,
                       .round_bytes = team->round_bytes};
}

struct verdict {
  spate_status status;
  char message[ERROR_MESSAGE_BYTES];
};

/* Bad input, wrong results and interrupts are the same whichever rank met them; other faults have a
 * place. */
static void describe_failure(const struct team *team, struct verdict *verdict) {
  bool has_place = strncmp(spate_error_message(), "rank ", 5) == 0; /* from a group's vote */
  if (verdict->status != SPATE_ERROR_INPUT && verdict->status != SPATE_ERROR_VALIDATION &&
      verdict->status != SPATE_ERROR_INTERRUPTED && !has_place) {
    char host[HOST_TEXT_BYTES];
    host_name(host);
    error_set("rank %d on %s: %s", team->first_rank + team->rank, host, spate_error_message());
  }
  (void)snprintf(verdict->message, sizeof verdict->message, "%s", spate_error_message());
}

void team_expect_same(struct team *team, const char *what, uint64_t hash) {
  team = voters_of(team);
  team->expected = what;
  team->expected_hash = random_u64(team->expected_hash, hash);
}

static spate_status share_verdict(struct team *team, spate_status status, int speaker) {
  static _Thread_local struct verdict verdict;
  if (speaker == team->rank) {
    verdict.status = status;
    describe_failure(team, &verdict);
  }
  TRY(team->transport->broadcast(team, &verdict, sizeof verdict, speaker));
  team->agreed_failure = verdict.status;
  return FAIL(verdict.status, "%s", verdict.message);
}

static spate_status vote(struct team *team, spate_status status) {
  TRY(process_check());
  const char *expected = team->expected ? team->expected : "call to make";
  uint64_t hash = team->expected_hash;
  team->expected = NULL;
  team->expected_hash = 0;
  (void)fault_strikes("vote");
  if (team->broken || status == SPATE_ERROR_COMMUNICATION)
    return team_break(team);
  if (team->agreed_failure != SPATE_OK || team->size == 1) {
    if (team->agreed_failure == SPATE_OK)
      team->agreed_failure = status;
    return team->agreed_failure;
  }
  struct ballot *ballot = &team->ballot;
  *ballot = (struct ballot){(uint64_t)(status == SPATE_OK ? team->size : team->rank), hash, ~hash};
  TRY(team->transport->reduce(team, ballot, sizeof *ballot / sizeof(uint64_t), MPI_INT64_T, MPI_MIN,
                              false));
  if (ballot->failed_rank < (uint64_t)team->size)
    return share_verdict(team, status, (int)ballot->failed_rank);
  if (ballot->hash == ~ballot->inverted_hash)
    return SPATE_OK;
  error_set("the ranks were not all given the same %s", expected);
  return share_verdict(team, SPATE_ERROR_INPUT, 0);
}

/* An interrupt may have come back as another failure. Once the ranks agree, theirs stands. */
static spate_status unless_interrupted(const struct team *team, spate_status status) {
  if (team->agreed_failure != SPATE_OK || status == SPATE_ERROR_COMMUNICATION)
    return status;
  TRY(interrupt_status());
  return status;
}

spate_status team_agree(struct team *team, spate_status status) {
  team = voters_of(team);
  /* After a failure the function is not asked, as it might overwrite the message. */
  if (status == SPATE_OK && team->agreed_failure == SPATE_OK)
    (void)interrupt_is_raised();
  return vote(team, unless_interrupted(team, status));
}

spate_status team_finish(struct team *team, spate_status status) {
  team = voters_of(team);
  status = vote(team, unless_interrupted(team, status));
  /* A rank may have been interrupted while it waited. All are here now, so none is asked again. */
  if (status == SPATE_OK && team->is_interruptible && team->size > 1) {
    spate_status late = interrupt_status();
    struct interrupt *interrupt = interrupt_swap(NULL, false);
    status = vote(team, late);
    interrupt_swap(interrupt, false);
  }
  team->agreed_failure = SPATE_OK;
  return status;
}

__attribute__((format(printf, 3, 0))) static void notify(struct team *team, spate_notice kind,
                                                         const char *format, va_list arguments) {
  if (team->rank != 0 || !team->notice)
    return;
  char line[ERROR_MESSAGE_BYTES];
  (void)vsnprintf(line, sizeof line, format, arguments);
  make_printable(line, strlen(line));
  team->notice(team->notice_user, kind, line);
}

void team_warn(struct team *team, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  notify(voters_of(team), SPATE_NOTICE_WARNING, format, arguments);
  va_end(arguments);
}

void team_progress(struct team *team, const char *format, ...) {
  team = voters_of(team);
  (void)interrupt_is_raised();
  double now = clock_seconds();
  if (now - team->last_progress < PROGRESS_SECONDS)
    return;
  team->last_progress = now;
  va_list arguments;
  va_start(arguments, format);
  notify(team, SPATE_NOTICE_PROGRESS, format, arguments);
  va_end(arguments);
}
