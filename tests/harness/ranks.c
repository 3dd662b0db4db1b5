/* The side of a rank test that runs inside the job, and the checks. */
#include <fnmatch.h>
#include <limits.h>

#include "base/clock.h"
#include "base/fault.h"
#include "partition/ranks/nccl.h"
#include "tests/harness/internal.h"

enum { MOST_BODIES = 1024, TIMEOUT_SECONDS = 300 };

static struct body {
  const char *name;
  rank_body run;
} bodies[MOST_BODIES];
static size_t body_count;

static int rank = -1; /* in a Criterion test */
static const char *running = "start-up";
static const char *reason_to_skip;
static _Thread_local uint64_t checks;

void skip_body(const char *reason) {
  reason_to_skip = reason;
}

void count_check(void) {
  checks++;
}

void register_body(const char *name, rank_body body) {
  if (body_count == MOST_BODIES)
    abort();
  bodies[body_count++] = (struct body){name, body};
}

_Noreturn void check_failed(const char *file, int line, const char *message) {
  if (rank < 0 && criterion_current_test)
    cr_assert_fail("%s:%d: %s", file, line, message);
  (void)fprintf(stderr, "FAILED %s on rank %d: %s:%d: %s\n", running, rank, file, line, message);
  if (rank >= 0)
    MPI_Abort(MPI_COMM_WORLD, 1);
  _exit(1);
}

void check_equal(const char *file, int line, const char *what, int64_t actual, int64_t expected) {
  count_check();
  if (actual != expected)
    check_failed(file, line, text_of("%s is %" PRId64 ", not %" PRId64, what, actual, expected));
}

void check_text(const char *file, int line, const char *actual, const char *expected) {
  count_check();
  if (strcmp(actual, expected) != 0)
    check_failed(file, line, text_of("found\n%.900s\nand not\n%.900s", actual, expected));
}

void check_contains(const char *file, int line, const char *text, const char *part) {
  count_check();
  if (!strstr(text, part))
    check_failed(file, line, text_of("no \"%s\" in\n%.6000s", part, text));
}

void check_failure(const char *file, int line, const char *call, spate_status actual,
                   spate_status expected, const char *cause) {
  count_check();
  if (actual != expected || !strstr(spate_error_message(), cause))
    check_failed(file, line,
                 text_of("%s gave status %d and \"%s\", not status %d and \"%s\"", call, actual,
                         actual == SPATE_OK ? "" : spate_error_message(), expected, cause));
}

_Noreturn void skip_test(const char *reason) {
  if (rank < 0)
    cr_skip_test("%s", reason);
  printf(BODIES_SKIPPED "%s\n", reason);
  (void)fflush(stdout);
  MPI_Abort(MPI_COMM_WORLD, 77);
  _exit(77);
}

void write_shared_file(const char *path, const char *text) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0)
    write_file(path, text);
  MPI_Barrier(MPI_COMM_WORLD);
}

void fail_allocation(const spate_context *context, int visit) {
  setenv("SPATE_FAULT", text_of("allocation:%d:%d", context->team.size - 1, visit), 1);
  fault_arm(context->team.rank);
}

void *device_copy_of(spate_context *context, struct pool *pool, const void *values, size_t bytes) {
  char *copy;
  CHECK_OK(DEVICE_ARRAY(&context->device, pool, copy, bytes));
  device_copy(&context->device, copy, values, bytes);
  return copy;
}

void *host_copy_of(spate_context *context, const void *values, size_t bytes) {
  void *copy = test_array(bytes + sizeof(uint64_t), 1);
  CHECK_OK(device_download(&context->device, copy, values, bytes));
  return copy;
}

static char **save_environment(void) {
  size_t count = 0;
  while (environ[count])
    count++;
  return memcpy(test_array(count + 1, sizeof *environ), environ, count * sizeof *environ);
}

static void run_body(const struct body *body, spate_context *context) {
  ENTER_CONTEXT(context);
  char **environment = save_environment();
  uint64_t round_bytes = context->team.round_bytes;
  double timeout_seconds = context->team.timeout_seconds;
  struct hooks usual = hooks;
  double start = clock_seconds();
  running = body->name;
  reason_to_skip = NULL;
  checks = 0;
  body->run(context);
  context->team.timeout_seconds = timeout_seconds;
  uint64_t made = checks;
  CHECK_OK(team_finish(&context->team, team_sum(&context->team, &made)));
  if (!made && !reason_to_skip)
    reason_to_skip = "it checks nothing in this form";
  if (rank == 0 && reason_to_skip)
    printf(BODY_SKIPPED "%s\t%s\n", body->name, reason_to_skip);
  else if (rank == 0)
    printf("passed %s in %.2f s\n", body->name, clock_seconds() - start);
  (void)fflush(stdout);
  context->team.round_bytes = round_bytes;
  hooks = usual;
  clearenv();
  for (; *environment; environment++)
    putenv(*environment);
  fault_arm(rank);
}

static void run_matching(const char *pattern, spate_context *context) {
  const char *glob = strchr(pattern, '/') ? pattern : text_of("%s/*", pattern);
  size_t matches = 0;
  for (size_t i = 0; i < body_count; i++) {
    if (fnmatch(glob, bodies[i].name, 0) == 0) {
      run_body(&bodies[i], context);
      matches++;
    }
  }
  running = pattern;
  CHECK_THAT(matches > 0, "no body has this name");
}

static spate_context *open_context(const char *form) {
  spate_context_options options = SPATE_CONTEXT_OPTIONS_INIT;
  options.timeout_seconds = TIMEOUT_SECONDS;
  options.backend = strcmp(form, "cpu") == 0 ? SPATE_BACKEND_CPU : SPATE_BACKEND_CUDA;
  options.exchange = strcmp(form, "nccl") == 0 ? SPATE_EXCHANGE_NCCL : SPATE_EXCHANGE_AUTO;
  if (strcmp(form, "peer") == 0)
    options.exchange = SPATE_EXCHANGE_PEER;
  spate_context *context;
  CHECK_OK(spate_context_create(MPI_COMM_WORLD, &options, &context));
  return context;
}

static const char *enter_shared_folder(void) {
  char *path = test_array(PATH_MAX, 1);
  if (rank == 0)
    (void)snprintf(path, PATH_MAX, "%s", make_folder_under(getenv("TMPDIR")));
  MPI_Bcast(path, PATH_MAX, MPI_CHAR, 0, MPI_COMM_WORLD);
  CHECK(chdir(path) == 0);
  return path;
}

int run_bodies(int count, char **words) {
  if (count < 2 || !strstr(" cpu gpu nccl peer ", text_of(" %s ", words[0]))) {
    (void)fprintf(stderr, "usage: spate-tests --ranks cpu|gpu|nccl|peer SUITE[/BODY]...\n");
    return 2;
  }
  int provided;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char *folder = enter_shared_folder();
  spate_context *context = open_context(words[0]);
  for (int i = 1; i < count; i++)
    run_matching(words[i], context);
  if (context->info.exchange == SPATE_EXCHANGE_NCCL)
    CHECK_THAT(nccl_collectives_queued() > 0, "NCCL never ran");
  spate_context_free(context);
  CHECK_EQUAL(pool_live_blocks(), 0);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    remove_folder(folder);
    puts(BODIES_PASSED);
  }
  MPI_Finalize();
  return 0;
}
