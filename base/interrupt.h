/* Asking the caller whether to go on.
 *
 * Every vote asks (team.h), so most code need not. A loop that runs for tenths of a second with no
 * vote says TRY(interrupt_poll()), which costs a few nanoseconds. */
#pragma once

#include "base/error.h"

struct interrupt {
  bool (*ask)(void *user); /* optional */
  void *user;
  double period_seconds;
  double asked_at;
  bool is_raised; /* it stays so until the public call ends */
};

/* Makes this the calling thread's interrupt, or none, and gives the one before. If they differ and
 * a call `begins`, its clock starts now. */
struct interrupt *interrupt_swap(struct interrupt *interrupt, bool begins);

/* Asks if that is due, unless this is another thread or a parallel region. */
bool interrupt_is_raised(void);

/* interrupt_is_raised, as a status. */
spate_status interrupt_poll(void);

/* Fails if it has been raised, but does not ask. */
spate_status interrupt_status(void);

/* When work that starts now should pause for a poll, in rough_seconds; 0 if it need not. */
double interrupt_deadline(void);
