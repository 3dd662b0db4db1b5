#include "base/watchdog.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/fault.h"

/* Lets a wait that is polled, inside a watched block, time out first and unwind in order. */
static const double SLACK_SECONDS = 0.5;

struct watchdog {
  pthread_t thread;
  sem_t stop;
  spate_stuck_function stuck;
  void *user;
  int rank;
  double timeout_seconds;
  _Atomic(const char *) library; /* NULL while nothing is watched */
  _Atomic double since;
};

static bool is_told_to_stop(struct watchdog *watchdog) {
  struct timespec next;
  clock_gettime(CLOCK_MONOTONIC, &next);
  next.tv_sec++;
  return sem_clockwait(&watchdog->stop, CLOCK_MONOTONIC, &next) == 0;
}

static void *keep_watch(void *argument) {
  struct watchdog *watchdog = argument;
  while (!is_told_to_stop(watchdog)) {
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
  sem_post(&watchdog->stop);
  pthread_join(watchdog->thread, NULL);
  sem_destroy(&watchdog->stop);
}

spate_status watchdog_start(struct team *team, struct pool *pool, spate_stuck_function stuck,
                            void *user) {
  if (!stuck || team->size == 1)
    return SPATE_OK;
  struct watchdog *watchdog;
  TRY(HOST_ARRAY(pool, watchdog, 1));
  *watchdog = (struct watchdog){
      .stuck = stuck, .user = user, .rank = team->rank, .timeout_seconds = team->timeout_seconds};
  sem_init(&watchdog->stop, 0, 0);
  if (pthread_create(&watchdog->thread, NULL, keep_watch, watchdog) != 0)
    return FAIL(SPATE_ERROR_MEMORY, "could not start a thread");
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
