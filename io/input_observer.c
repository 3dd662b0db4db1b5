#include "io/input_observer.h"

static _Thread_local struct {
  input_observer observer;
  void *user;
  spate_status status;
} observing;

void input_observe(input_observer observer, void *user) {
  observing.observer = observer;
  observing.user = user;
  observing.status = SPATE_OK;
}

spate_status input_tell_observer(void) {
  if (observing.observer && observing.status == SPATE_OK)
    observing.status = observing.observer(observing.user);
  return observing.status;
}
