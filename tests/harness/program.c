#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "partition/ranks/nccl.h"
#include "tests/harness/internal.h"

enum { DEFAULT_TIMEOUT_SECONDS = 120, TIMED_OUT = 124, SHOWN_BYTES = 6000 };

#define ASSERT_RUN(condition, outcome, expected)                                                   \
  cr_assert(condition, "expected %s\n$ %s\nstatus %d\nstdout: %.*s\nstderr: %.*s", expected,       \
            (outcome).command, (outcome).status, SHOWN_BYTES, (outcome).out, SHOWN_BYTES,          \
            (outcome).err)

/* Open MPI's session folders collide when jobs start at once, so each run has its own TMPDIR. */
static struct outcome run(const char *command, int timeout_seconds) {
  const char *folder = make_folder_under(getenv("SPATE_TEST_SCRATCH"));
  write_file(text_of("%s/command", folder), command);
  setenv("SPATE_TEST_RUN", folder, 1);
  unsetenv("BXFI_MAP"); /* or a spate-tests started from here takes itself for a worker */
  double start = clock_seconds();
  int code = system(text_of( // NOLINT(cert-env33-c): the shell is the point
      "export TMPDIR=\"$SPATE_TEST_RUN\"; timeout -k 5 %d bash \"$TMPDIR/command\" </dev/null "
      ">\"$TMPDIR/out\" 2>\"$TMPDIR/err\"",
      timeout_seconds > 0 ? timeout_seconds : DEFAULT_TIMEOUT_SECONDS));
  struct outcome outcome = {
      .command = command,
      .status = WIFEXITED(code) ? WEXITSTATUS(code) : 128 + WTERMSIG(code),
      .out = read_file(text_of("%s/out", folder)),
      .err = read_file(text_of("%s/err", folder)),
      .seconds = clock_seconds() - start,
  };
  remove_folder(folder);
  ASSERT_RUN(outcome.status != TIMED_OUT, outcome, "an end before the time-out");
  ASSERT_RUN(!strstr(outcome.err, "Sanitizer:") && !strstr(outcome.err, ": runtime error:"),
             outcome, "no sanitizer report");
  return outcome;
}

__attribute__((format(printf, 1, 0))) static const char *format_command(const char *format,
                                                                        va_list arguments) {
  char *command;
  return keep(vasprintf(&command, format, arguments) < 0 ? NULL : command, free);
}

struct outcome run_shell(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *command = format_command(format, arguments);
  va_end(arguments);
  return run(command, 0);
}

void need_gpu(void) {
  const char *why_none = getenv("SPATE_TEST_NO_GPU");
  if (why_none)
    skip_test(text_of("there is no GPU: %s", why_none));
}

/* Debian's modules are not seen by another Python that comes first on the PATH. The last is
 * the one that .ci/run makes, for what Debian lacks. */
const char *python_with(const char *modules) {
  const char *pythons[] = {"/usr/bin/python3", "python3", source_file("build/python/bin/python")};
  for (size_t i = 0; i < COUNT_OF(pythons); i++)
    if (run_shell("%s -c 'import %s'", pythons[i], modules).status == 0)
      return pythons[i];
  skip_test(text_of("no Python has %s", modules));
}

const char *launcher_of(struct launch launch) {
  if (launch.transport != TRANSPORT_CPU)
    need_gpu();
  if (launch.transport == TRANSPORT_NCCL && nccl_version() == 0)
    skip_test("this build has no NCCL");
  if (launch.ranks == 1)
    return "";
  const char *placement = "";
  if (launch.transport == TRANSPORT_GPU || launch.transport == TRANSPORT_PEER) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    const char *cards = visible ? visible : "0";
    placement = text_of("env CUDA_VISIBLE_DEVICES=%.*s ", (int)strcspn(cards, ","), cards);
  }
  /* NCCL lets ranks share a card only if it takes them for different hosts. */
  if (launch.transport == TRANSPORT_NCCL)
    placement = "sh -c 'NCCL_HOSTID=rank$OMPI_COMM_WORLD_RANK exec \"$@\"' rank ";
  return text_of("mpirun --bind-to none -np %d %s", launch.ranks, placement);
}

struct outcome run_spate(struct launch launch, const char *format, ...) {
  static const char *const options[] = {[TRANSPORT_CPU] = "--backend cpu",
                                        [TRANSPORT_GPU] = "--backend cuda",
                                        [TRANSPORT_NCCL] = "--backend cuda --exchange nccl",
                                        [TRANSPORT_PEER] = "--backend cuda --exchange peer"};
  va_list arguments;
  va_start(arguments, format);
  const char *words = format_command(format, arguments);
  va_end(arguments);
  return run(text_of("%sspate %s %s", launcher_of(launch), words, options[launch.transport]),
             launch.timeout_seconds);
}

void launch_suite(struct launch launch, const char *suite) {
  static const char *const forms[] = {[TRANSPORT_CPU] = "cpu",
                                      [TRANSPORT_GPU] = "gpu",
                                      [TRANSPORT_NCCL] = "nccl",
                                      [TRANSPORT_PEER] = "peer"};
  struct outcome outcome = run(
      text_of("%sspate-tests --ranks %s %s", launcher_of(launch), forms[launch.transport], suite),
      600);
  const char *skipped = strstr(outcome.out, BODIES_SKIPPED);
  if (skipped) {
    skipped += strlen(BODIES_SKIPPED);
    skip_test(text_of("%.*s", (int)strcspn(skipped, "\n"), skipped));
  }
  ASSERT_RUN(outcome.status == 0 && strstr(outcome.out, BODIES_PASSED), outcome, BODIES_PASSED);
  FILE *list = fopen(skipped_bodies_file(), "ae");
  CHECK(list);
  for (const char *line = outcome.out; *line; line = strchrnul(line, '\n'), line += *line != 0)
    if (strncmp(line, BODY_SKIPPED, strlen(BODY_SKIPPED)) == 0)
      (void)fprintf(list, "%.*s\n", (int)strcspn(line, "\n"), line);
  CHECK(fclose(list) == 0);
}

struct outcome assert_done(struct outcome outcome) {
  ASSERT_RUN(outcome.status == 0, outcome, "status 0");
  return outcome;
}

struct outcome assert_failed(struct outcome outcome, int status, const char *cause) {
  static const char prefix[] = "spate: error: ";
  const char *error = strstr(outcome.err, prefix);
  ASSERT_RUN(outcome.status == status && error && !strstr(error + 1, prefix) &&
                 memmem(error, strcspn(error, "\n"), cause, strlen(cause)),
             outcome, text_of("status %d and one error message with \"%s\"", status, cause));
  return outcome;
}

struct outcome assert_refused(struct outcome outcome, const char *cause) {
  return assert_failed(outcome, 2, cause);
}

static void release_json(void *json) {
  json_decref(json);
}

json_t *report_of(struct outcome outcome) {
  json_t *report = json_loads(assert_done(outcome).out, JSON_REJECT_DUPLICATES, NULL);
  ASSERT_RUN(json_is_object(report), outcome, "one JSON object");
  if (strstr(outcome.command, "--exchange nccl"))
    cr_assert_str_eq(text_at(report, "exchange"), "nccl");
  return keep(report, release_json);
}

static const json_t *value_at(const json_t *object, const char *key, bool is_right,
                              const char *type) {
  if (!is_right)
    cr_assert_fail("no %s \"%s\" in %.*s", type, key, SHOWN_BYTES,
                   object ? (char *)keep(json_dumps(object, JSON_ENCODE_ANY), free) : "nothing");
  return json_object_get(object, key);
}

#define VALUE_AT(object, key, type)                                                                \
  value_at(object, key, json_is_##type(json_object_get(object, key)), #type)

int64_t integer_at(const json_t *object, const char *key) {
  return json_integer_value(VALUE_AT(object, key, integer));
}

double real_at(const json_t *object, const char *key) {
  return json_number_value(VALUE_AT(object, key, number));
}

bool flag_at(const json_t *object, const char *key) {
  return json_typeof(VALUE_AT(object, key, boolean)) == JSON_TRUE;
}

const char *text_at(const json_t *object, const char *key) {
  return json_string_value(VALUE_AT(object, key, string));
}
