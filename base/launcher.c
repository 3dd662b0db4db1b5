#include "base/launcher.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Innermost first, as mpirun may run inside a Slurm step. */
static const struct launcher {
  const char *rank;
  const char *tasks;
} LAUNCHERS[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    {"PMIX_RANK", NULL},
};

/* Innermost first too. Slurm's PMI-2 sets PMI_RANK, but of these only its own. */
static const char *const LOCAL_RANKS[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                          "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID",
                                          "SLURM_LOCALID"};

static int forgotten_local_rank = -1;

static int number_in(const char *name, int otherwise) {
  const char *text = name ? getenv(name) : NULL;
  return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static const struct launcher *find_launcher(void) {
  static const struct launcher none = {NULL, NULL};
  for (size_t i = 0; i < sizeof LAUNCHERS / sizeof *LAUNCHERS; i++)
    if (getenv(LAUNCHERS[i].rank))
      return &LAUNCHERS[i];
  return &none;
}

int launcher_rank(void) {
  return number_in(find_launcher()->rank, 0);
}

int launcher_tasks(void) {
  return number_in(find_launcher()->tasks, 0);
}

int launcher_local_rank(void) {
  for (size_t i = 0; forgotten_local_rank < 0 && i < sizeof LOCAL_RANKS / sizeof *LOCAL_RANKS; i++)
    if (getenv(LOCAL_RANKS[i]))
      return number_in(LOCAL_RANKS[i], -1);
  return forgotten_local_rank;
}

/* An Open MPI without PMI-2 aborts under Slurm's, so a lone task does not try it. */
bool launcher_joins_tasks(void) {
  return getenv("PMIX_RANK") || getenv("OMPI_COMM_WORLD_RANK") ||
         (getenv("PMI_RANK") && number_in("PMI_SIZE", 0) != 1);
}

bool launcher_has_several_commands(void) {
  return number_in("OMPI_NUM_APP_CTX", 1) > 1;
}

/* Open MPI aborts in a Slurm step that offers it no way to find peers, even if it has none. */
static void forget_peers(void) {
  static const char *const prefixes[] = {
      "SLURM_", "PMI_", "PMIX_", "OMPI_COMM_", "OMPI_MCA_ess", "OMPI_MCA_orte_", "OMPI_MCA_pmix"};
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
    for (size_t entry = 0; environ[entry];) {
      char *name = strncmp(environ[entry], prefixes[i], strlen(prefixes[i])) == 0
                       ? strndup(environ[entry], strcspn(environ[entry], "="))
                       : NULL;
      entry += !name || !getenv(name) || unsetenv(name) != 0;
      free(name);
    }
  }
}

/* A lone process needs no daemon and no network, which take Open MPI most of a second to find. */
static void skip_networks(void) {
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  /* All isolated processes have one job id, and would remove each other's session folder. */
  setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
  setenv("HWLOC_COMPONENTS", "-pci,-linuxio,-opencl,-gl,-cuda,-nvml,-rsmi,-levelzero", 0);
}

void launcher_forget(void) {
  forgotten_local_rank = launcher_local_rank();
  forget_peers();
  skip_networks();
}
