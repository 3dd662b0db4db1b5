#include "base/watchdog.h"

#include <pthread.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/fault.h"

/* Lets a wait that is polled, inside a watched block, time out first and unwind in order. */
static const double SLACK_SECONDS = 0.5;

struct watchdog {
  pthread_t thread;
  pthread_mutex_t lock;
  pthread_cond_t wake;
  bool must_stop;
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
  pthread_mutex_lock(&watchdog->lock);
  while (!watchdog->must_stop &&
         pthread_cond_timedwait(&watchdog->wake, &watchdog->lock, &next) == 0)
    continue;
  bool must_stop = watchdog->must_stop;
  pthread_mutex_unlock(&watchdog->lock);
  return must_stop;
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
  pthread_mutex_lock(&watchdog->lock);
  watchdog->must_stop = true;
  pthread_cond_signal(&watchdog->wake);
  pthread_mutex_unlock(&watchdog->lock);
  pthread_join(watchdog->thread, NULL);
  pthread_cond_destroy(&watchdog->wake);
}

spate_status watchdog_start(struct team *team, struct pool *pool, spate_stuck_function stuck,
                            void *user) {
  if (!stuck || team->size == 1)
    return SPATE_OK;
  struct watchdog *watchdog;
  TRY(HOST_ARRAY(pool, watchdog, 1));
  *watchdog = (struct watchdog){.lock = PTHREAD_MUTEX_INITIALIZER,
                                .stuck = stuck,
                                .user = user,
                                .rank = team->rank,
                                .timeout_seconds = team->timeout_seconds};
  pthread_condattr_t monotonic;
  pthread_condattr_init(&monotonic);
  pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
  pthread_cond_init(&watchdog->wake, &monotonic);
  pthread_condattr_destroy(&monotonic);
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
