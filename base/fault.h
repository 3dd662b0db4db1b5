/* Fault injection, so that tests can reach every failure path.
 * SPATE_FAULT=SITE:RANK:N makes visit N (from 1) of that site fail on that rank. The sites:
 *   allocation, read, write, cuda, nccl   the call reports an error
 *   kill, term                            the process gets that signal, before a vote
 *   vote, MPI, HDF5, NCCL                 it stalls for good, before a vote or a blocking call */
#ifndef BASE_FAULT_H
#define BASE_FAULT_H

#include "base/portable.h"

/* Reads SPATE_FAULT and starts counting visits. */
C_LINKAGE void fault_arm(int rank);

C_LINKAGE bool fault_strikes(const char *site);

C_LINKAGE void fault_stall(const char *site);

/* The sites kill, term and vote. */
C_LINKAGE void fault_before_vote(void);

#endif
