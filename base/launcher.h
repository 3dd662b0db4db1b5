/* What the environment tells of the launcher that started this process, if one did. */
#pragma once

#include <stdbool.h>

int launcher_rank(void);
int launcher_tasks(void); /* or 0 if it does not say */

/* This task's place among the launcher's tasks on its node, or -1. It outlasts launcher_forget. */
int launcher_local_rank(void);

/* Whether MPI would be told how to find the other tasks. */
bool launcher_joins_tasks(void);

/* Whether it says that the job has several command lines, as in `mpirun A : B`. */
bool launcher_has_several_commands(void);

/* Before MPI starts. Changes the environment so that this process starts quickly, as a job of one
 * rank, whatever launched it. */
void launcher_forget(void);
