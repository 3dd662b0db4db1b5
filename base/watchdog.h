/* Some collective calls of MPI, HDF5 and NCCL can be neither polled nor cancelled. A thread
 * watches them, and tells the application when one outlasts the time-out. */
#pragma once

#include "base/team.h"

/* Local. Watches the team, and its later parts, until the pool is released. */
spate_status watchdog_start(struct team *team, struct pool *pool, spate_stuck_function stuck,
                            void *user);

/* Watches the rest of the enclosing block. `library` names what it blocks in. */
#define TEAM_WATCH(team, library)                                                                  \
  __attribute__((cleanup(watch_end), unused)) struct watchdog *watch_ = watch_begin(team, library)

struct watchdog *watch_begin(const struct team *team, const char *library);
void watch_end(struct watchdog *const *watch);
