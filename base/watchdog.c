#include "base/watchdog.h"

#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fault.h"

/* Lets a wait that is polled, inside a watched block, time out first and unwind in order. */
static const double SLACK_SECONDS = 0.5;
enum { PERIOD_MILLISECONDS = 1000 };

struct watchdog {
  pthread_t thread;
  int stop; /* an eventfd */
  spate_stuck_function stuck;
  void *user;
  int rank;
  double timeout_seconds;
  _Atomic(const char *) library; /* NULL while nothing is watched */
  _Atomic double since;
};

static void *keep_watch(void *argument) {
  struct watchdog *watchdog = argument;
  while (poll(&(struct pollfd){watchdog->stop, POLLIN}, 1, PERIOD_MILLISECONDS) <= 0) {
    const char *library = watchdog->library;
    if (library && clock_seconds() - watchdog->since > watchdog->timeout_seconds + SLACK_SECONDS) {
      char message[256];
      (void)snprintf(message, sizeof message, "rank %d waited %g s in %s " TEAM_STUCK_ADVICE,
                     watchdog->rank, watchdog->timeout_seconds, library);
      watchdog->stuck(watchdog->user, message);
      break;
    }
  }
  return NULL;
}

static void stop_watching(void *owner, void *memory, uint64_t bytes) {
  struct watchdog *watchdog = memory;
  (void)owner;
  (void)bytes;
  eventfd_write(watchdog->stop, 1);
  pthread_join(watchdog->thread, NULL);
  close(watchdog->stop);
}

spate_status watchdog_start(struct team *team, struct pool *pool, spate_stuck_function stuck,
                            void *user) {
  if (!stuck || team->size == 1)
    return SPATE_OK;
  struct watchdog *watchdog;
  TRY(HOST_ARRAY(pool, watchdog, 1));
  *watchdog = (struct watchdog){.stop = eventfd(0, EFD_CLOEXEC),
                                .stuck = stuck,
                                .user = user,
                                .rank = team->rank,
                                .timeout_seconds = team->timeout_seconds};
  if (watchdog->stop < 0 || pthread_create(&watchdog->thread, NULL, keep_watch, watchdog) != 0) {
    close(watchdog->stop);
    return FAIL(SPATE_ERROR_MEMORY,
                "could not start a thread, for lack of memory or file descriptors");
  }
  TRY(pool_adopt(pool, watchdog, 0, stop_watching, NULL));
  team->watchdog = watchdog;
  return SPATE_OK;
}

struct watchdog *watch_begin(const struct team *team, const char *library) {
  struct watchdog *watchdog = team->watchdog;
  if (!watchdog || watchdog->library)
    return NULL; /* an enclosing block is watched already */
  (void)fault_strikes(library);
  watchdog->since = clock_seconds();
  watchdog->library = library;
  return watchdog;
}

void watch_end(struct watchdog *const *watch) {
  if (*watch)
    (*watch)->library = NULL;
}
