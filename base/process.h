/* MPI in a process that is somebody else's, such as an interpreter. */
#pragma once

#include "base/error.h"

bool process_has_started_mpi(void);

/* Whether this process was forked from one that had started MPI. The threads of MPI, OpenMP and
 * CUDA are not copied, so none of the three can be used. */
bool process_is_forked(void);

/* False in such a process, and once MPI has ended. */
bool process_may_call_mpi(void);

/* The same as a status, with a message. */
spate_status process_check(void);

/* Starts MPI unless somebody has, and ends it at exit. The environment and the signal handlers are
 * left as they were. */
spate_status process_start_mpi(void);

/* Counts the library's calls that are running. MPI is not ended under one. */
void process_count_call(int change);

enum { MPI_NAME_BYTES = 80 };

/* The MPI library and its version, in a few words. MPI need not have started. */
void process_name_mpi(char name[MPI_NAME_BYTES]);
