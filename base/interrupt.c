#include "base/interrupt.h"

#include <omp.h>

#include "base/clock.h"

/* Threads that stop for a poll wait for the slowest, so long work is given this many periods. */
enum { PERIODS_OF_WORK = 4 };

static _Thread_local struct interrupt *current;

struct interrupt *interrupt_swap(struct interrupt *interrupt, bool begins) {
  struct interrupt *before = current;
  current = interrupt;
  if (begins && interrupt && interrupt != before) {
    interrupt->asked_at = rough_seconds();
    interrupt->is_raised = false;
  }
  return before;
}

double interrupt_deadline(void) {
  return current && current->ask ? rough_seconds() + PERIODS_OF_WORK * current->period_seconds : 0;
}

spate_status interrupt_status(void) {
  return current && current->is_raised ? FAIL(SPATE_ERROR_INTERRUPTED, "interrupted") : SPATE_OK;
}

bool interrupt_is_raised(void) {
  struct interrupt *interrupt = current;
  if (interrupt && interrupt->ask && !interrupt->is_raised &&
      rough_seconds() - interrupt->asked_at >= interrupt->period_seconds && omp_get_level() == 0) {
    current = NULL; /* the function may call the library, with another context */
    interrupt->is_raised = interrupt->ask(interrupt->user);
    current = interrupt;
    interrupt->asked_at = rough_seconds();
  }
  return interrupt && interrupt->is_raised;
}

spate_status interrupt_poll(void) {
  return interrupt_is_raised() ? interrupt_status() : SPATE_OK;
}
