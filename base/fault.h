/* Fault injection, so that tests can reach every failure path.
 * SPATE_FAULT=SITE:RANK:N makes visit N (from 1) of that site fail on that rank. */
#ifndef BASE_FAULT_H
#define BASE_FAULT_H

#include "base/portable.h"

/* Reads SPATE_FAULT and starts counting visits. */
C_LINKAGE void fault_arm(int rank);

C_LINKAGE bool fault_strikes(const char *site);

#endif
