/* This process as one rank of a job: starting MPI, and ending all ranks with one message. The
 * library talks on a duplicate of MPI_COMM_WORLD, so the votes here never cross its own. */
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/launcher.h"
#include "base/team.h"
#include "src/cli/frame.h"

/* How long a failed rank waits for the others to fail with it. */
static const double GRACE_SECONDS = 2;

/* What starting or ending MPI may take beyond the time-out. */
static const double MPI_SECONDS = 10;

/* A short wait must cost no nap, and a long one no core. */
static const double SPIN_SECONDS = 500e-6;
static const double MOST_NAP_SECONDS = 2e-3;

static int rank = -1;

int job_rank(void) {
  return rank >= 0 ? rank : launcher_rank();
}

spate_status cli_name_rank(spate_status status) {
  return status == SPATE_OK ? status
                            : FAIL(status, "rank %d: %s", job_rank(), spate_error_message());
}

/* Tasks that MPI has not joined cannot vote, but they all come to the same end. */
static void exit_on_failure(spate_status launch) {
  if (launch == SPATE_OK)
    return;
  if (launcher_rank() == 0)
    print_error();
  else
    sleep(1); /* or the launcher may end the first task before it has printed */
  _exit(exit_status_for(launch));
}

static spate_status check_joined(int ranks) {
  if (ranks > 1 || launcher_tasks() <= 1)
    return SPATE_OK;
  return CLI_MISUSE("%d tasks were started, but each is rank 0 of 1, so they would overwrite each "
                    "other's output; use srun --mpi=pmix, or the mpirun of the MPI that Spate was "
                    "built with, or add --independent if they are meant as separate jobs",
                    launcher_tasks());
}

/* Of the tasks of `srun --pty bash`, only the first has a terminal to start commands from. */
static bool is_typed_in_a_step(void) {
  return getenv("SLURM_PTY_PORT") && (isatty(STDIN_FILENO) || isatty(STDERR_FILENO));
}

static spate_status prepare_environment(void) {
  /* HDF5 uses no shared file pointer. Across nodes, these would put files beside ours for one. */
  setenv("OMPI_MCA_sharedfp", "^lockedfile,individual", 0);
  if (launcher_joins_tasks() && !common.independent)
    return SPATE_OK;
  if (!common.independent && !is_typed_in_a_step())
    TRY(check_joined(1));
  launcher_forget();
  return SPATE_OK;
}

void job_start(void) {
  exit_on_failure(prepare_environment());
  catch_signals();
  int provided;
  int ranks;
  set_deadline(common.context.timeout_seconds + MPI_SECONDS);
  note_joining(true);
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  note_joining(false);
  set_deadline(0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  exit_on_failure(check_joined(ranks));
}

int exit_status_for(spate_status status) {
  if (status == SPATE_OK)
    return 0;
  return status == SPATE_ERROR_INPUT ? 2 : 1;
}

/* On an abort, Open MPI 5 drops what it has not yet read from a rank's pipe. */
static void drain_standard_error(void) {
  int unread;
  for (int naps = 0; naps < 1000 && ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread; naps++)
    usleep(1000);
}

/* Several ranks may be about to do this. Higher ones wait, so that mostly one message appears. */
static void print_error_before_abort(void) {
  usleep((useconds_t)(3e5 * log2(rank + 1)));
  silence_signals();
  print_error();
  spate_abandon_outputs();
  drain_standard_error();
}

_Noreturn static void abort_job(spate_status status) {
  print_error_before_abort();
  set_deadline(MPI_SECONDS);
  MPI_Abort(MPI_COMM_WORLD, exit_status_for(status));
  _exit(exit_status_for(status));
}

/* The main thread is inside MPI, so this one may not call it. A launcher ends the job when a rank
 * exits without MPI_Finalize. */
void job_abandon(void *user, const char *message) {
  (void)user;
  error_set("%s", message);
  print_error_before_abort();
  _exit(exit_status_for(SPATE_ERROR_COMMUNICATION));
}

static bool completes_within(MPI_Request *request, double seconds) {
  double start = MPI_Wtime();
  int done = 0;
  while (MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done) {
    double waited = MPI_Wtime() - start;
    if (waited >= seconds)
      break;
    if (waited < SPIN_SECONDS)
      sched_yield();
    else
      usleep((useconds_t)(1e6 * fmin(waited / 16, MOST_NAP_SECONDS)));
  }
  return done;
}

/* `status` is this rank's own. */
static void wait_for_peers(MPI_Request *request, spate_status status) {
  double seconds = status == SPATE_OK ? common.context.timeout_seconds : GRACE_SECONDS;
  if (completes_within(request, seconds))
    return;
  if (status == SPATE_OK)
    status =
        FAIL(SPATE_ERROR_COMMUNICATION, "rank %d waited %g s " TEAM_STUCK_ADVICE, rank, seconds);
  abort_job(status);
}

void job_and(uint64_t *bits, size_t count) {
  MPI_Request request;
  MPI_Iallreduce(MPI_IN_PLACE, bits, (int)count, MPI_UINT64_T, MPI_BAND, MPI_COMM_WORLD, &request);
  wait_for_peers(&request, SPATE_OK);
}

struct failure {
  int rank, status;
};

static struct failure first_failure(spate_status status) {
  if (status == SPATE_ERROR_COMMUNICATION)
    abort_job(status);
  struct failure first = {status == SPATE_OK ? INT_MAX : rank, (int)status};
  MPI_Request request;
  MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_2INT, MPI_MINLOC, MPI_COMM_WORLD, &request);
  wait_for_peers(&request, status);
  return first;
}

spate_status job_agree(spate_status status) {
  struct failure first = first_failure(status);
  if (first.status != SPATE_OK)
    silence_signals();
  if (first.rank == rank)
    print_error();
  return (spate_status)first.status;
}

spate_status job_share(spate_status status) {
  struct failure first = first_failure(status);
  if (first.status == SPATE_OK)
    return SPATE_OK;
  char message[ERROR_MESSAGE_BYTES] = "";
  MPI_Request request;
  (void)snprintf(message, sizeof message, "%s", spate_error_message());
  MPI_Ibcast(message, sizeof message, MPI_CHAR, first.rank, MPI_COMM_WORLD, &request);
  wait_for_peers(&request, SPATE_OK);
  return FAIL((spate_status)first.status, "%s", message);
}

void job_end(void) {
  set_deadline(common.context.timeout_seconds + MPI_SECONDS);
  MPI_Finalize();
}
