#include "base/process.h"

#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/launcher.h"
#include "base/pool.h"

static bool is_forked;
static atomic_int running_calls;

bool process_has_started_mpi(void) {
  int started = 0;
  MPI_Initialized(&started);
  return started;
}

static void note_fork(void) {
  is_forked = process_has_started_mpi();
}

/* As the library is loaded, since another may start MPI and fork before our first call. */
__attribute__((constructor)) static void watch_for_forks(void) {
  pthread_atfork(NULL, NULL, note_fork);
}

bool process_is_forked(void) {
  return is_forked;
}

bool process_may_call_mpi(void) {
  int has_ended = 0;
  return !is_forked && MPI_Finalized(&has_ended) == MPI_SUCCESS && !has_ended;
}

spate_status process_check(void) {
  if (process_may_call_mpi())
    return SPATE_OK;
  if (is_forked)
    return FAIL(SPATE_ERROR_INPUT,
                "this process was forked after MPI had started, so it cannot use Spate; start "
                "workers afresh (in Python, with multiprocessing's \"spawn\" method)");
  return FAIL(SPATE_ERROR_INPUT, "MPI has been finalised in this process, and cannot start again");
}

void process_count_call(int change) {
  atomic_fetch_add_explicit(&running_calls, change, memory_order_relaxed);
}

/* MPI_Finalize waits for all ranks. One that fails leaves without it, and the launcher then ends
 * the others, which may be waiting for it. */
static void end_mpi(int exit_status, void *unused) {
  (void)unused;
  if (exit_status == 0 && running_calls == 0 && process_may_call_mpi())
    MPI_Finalize();
}

/* Each entry is a name and a value, both ending in zero. */
static spate_status copy_environment(struct pool *pool, char ***entries) {
  size_t count = 0;
  size_t bytes = 0;
  for (; environ && environ[count]; count++)
    bytes += strlen(environ[count]) + 2;
  char *text;
  TRY(HOST_ARRAY(pool, *entries, count + 1));
  TRY(HOST_ARRAY(pool, text, bytes));
  for (size_t i = 0; i < count; text += strlen(environ[i++]) + 2) {
    (*entries)[i] = memcpy(text, environ[i], strlen(environ[i]) + 1);
    text[strcspn(text, "=")] = 0;
  }
  return SPATE_OK;
}

/* Changes only what differs, as other threads may be reading it. */
static spate_status restore_environment(struct pool *pool, char *const *before) {
  for (char *const *name = before; *name; name++) {
    const char *value = *name + strlen(*name) + 1;
    const char *now = getenv(*name);
    if (!now || strcmp(now, value) != 0)
      setenv(*name, value, 1);
  }
  char **after;
  TRY(copy_environment(pool, &after));
  for (; *after; after++) {
    char *const *name = before;
    while (*name && strcmp(*name, *after) != 0)
      name++;
    if (!*name)
      unsetenv(*after);
  }
  return SPATE_OK;
}

/* Open MPI's singleton names itself in the environment, and a child would take it for its launcher.
 * Its network libraries take over signals as they are loaded. */
static spate_status start_unless_started(void) {
  SCOPED_POOL(scratch);
  if (process_has_started_mpi())
    return SPATE_OK;
  char **environment;
  TRY(copy_environment(&scratch, &environment));
  struct sigaction actions[SIGSYS + 1];
  for (int number = 1; number <= SIGSYS; number++)
    sigaction(number, NULL, &actions[number]);
  /* A rank among several joins them, for the sake of MPI's other users in the process. */
  if (!launcher_joins_tasks() || launcher_tasks() == 1)
    launcher_forget();
  int provided = MPI_THREAD_SINGLE;
  bool started = MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided) == MPI_SUCCESS;
  for (int number = 1; number <= SIGSYS; number++)
    sigaction(number, &actions[number], NULL);
  if (started)
    on_exit(end_mpi, NULL);
  TRY(restore_environment(&scratch, environment));
  if (!started || provided < MPI_THREAD_SERIALIZED)
    return FAIL(SPATE_ERROR_COMMUNICATION, "MPI did not start with MPI_THREAD_SERIALIZED or more");
  return SPATE_OK;
}

spate_status process_start_mpi(void) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  TRY(process_check());
  pthread_mutex_lock(&lock);
  spate_status status = start_unless_started();
  pthread_mutex_unlock(&lock);
  return status;
}

/* Open MPI goes on after a comma, and MPICH on further lines, with a tab after each label. */
void process_name_mpi(char name[MPI_NAME_BYTES]) {
  char text[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  MPI_Get_library_version(text, &length);
  (void)snprintf(name, MPI_NAME_BYTES, "%.*s", (int)strcspn(text, ",\n"), text);
  for (char *tab = strchr(name, '\t'); tab; tab = strchr(tab, '\t'))
    *tab = ' ';
}
