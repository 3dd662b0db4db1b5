/* This process as one rank of a job: starting MPI, and ending all ranks with one message. The
 * library talks on a duplicate of MPI_COMM_WORLD, so the votes here never cross its own. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/cli/frame.h"

/* How long a failed rank waits for the others to fail with it. */
static const double GRACE_SECONDS = 2;

static int rank = -1;

/* NULL for a process that no launcher started. */
static const char *rank_from_launcher(void) {
  static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                      "SLURM_PROCID"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (getenv(names[i]))
      return getenv(names[i]);
  return NULL;
}

int job_rank(void) {
  if (rank >= 0)
    return rank;
  const char *text = rank_from_launcher();
  return text ? (int)strtol(text, NULL, 10) : 0;
}

/* A lone process needs no daemon and no network, which take Open MPI most of a second to find. */
static void skip_networks(void) {
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
  setenv("HWLOC_COMPONENTS", "-pci,-linuxio,-opencl,-gl,-cuda,-nvml,-rsmi,-levelzero", 0);
}

spate_status job_start(void) {
  if (!rank_from_launcher())
    skip_networks();
  int provided;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return SPATE_OK;
}

int exit_status_for(spate_status status) {
  if (status == SPATE_OK)
    return 0;
  return status == SPATE_ERROR_INPUT ? 2 : 1;
}

/* Several ranks may be about to do this. Higher ones hold back, so that mostly one is heard. */
_Noreturn static void end_by_force(spate_status status) {
  usleep((useconds_t)(3e5 * log2(rank + 1)));
  print_error();
  MPI_Abort(MPI_COMM_WORLD, exit_status_for(status));
  _exit(exit_status_for(status));
}

static bool completes_within(MPI_Request *request, double seconds) {
  double start = MPI_Wtime();
  int done = 0;
  while (MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done &&
         MPI_Wtime() - start < seconds)
    usleep(100);
  return done;
}

spate_status job_agree(spate_status status) {
  if (status == SPATE_ERROR_COMMUNICATION)
    end_by_force(status);
  struct {
    int rank, status;
  } first_failure = {status == SPATE_OK ? INT_MAX : rank, (int)status};
  MPI_Request request;
  MPI_Iallreduce(MPI_IN_PLACE, &first_failure, 1, MPI_2INT, MPI_MINLOC, MPI_COMM_WORLD, &request);
  double patience = status == SPATE_OK ? common.context.timeout_seconds : GRACE_SECONDS;
  if (!completes_within(&request, patience)) {
    if (status == SPATE_OK)
      status = CLI_FAIL(SPATE_ERROR_COMMUNICATION,
                        "rank %d waited %g s for a peer that is stuck or gone; if it is only slow, "
                        "raise the time-out (--timeout)",
                        rank, patience);
    end_by_force(status);
  }
  if (first_failure.rank == rank)
    print_error();
  return (spate_status)first_failure.status;
}

void job_end(void) {
  MPI_Finalize();
}
