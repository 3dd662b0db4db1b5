/* Fault injection, so that tests can reach every failure path.
 *
 * SPATE_FAULT=SITE:RANK:N makes visit N (from 1) of that site report an error on that rank. The
 * sites are allocation, read, write, cuda, nccl and mapping.
 *
 * SPATE_FAULT=SITE:RANK:N:kill sends the process SIGKILL there instead, :term sends SIGTERM, and
 * :stall stops it for good. These also serve at the sites that cannot fail: vote; peer, before a
 * search between peers; and MPI, HDF5 and NCCL, which come before a blocking collective of that
 * library. */
#pragma once

#include "base/portable.h"

/* Reads SPATE_FAULT and starts counting visits. */
C_LINKAGE void fault_arm(int rank);

C_LINKAGE bool fault_strikes(const char *site);

/* Whether this rank has a fault that has yet to strike. */
C_LINKAGE bool fault_is_pending(void);
