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

struct outcome run_shell(const char *format, ...) {
  FORMAT_ARGUMENTS(command, format);
  return run(command, 0);
}

struct outcome shell_ok(const char *format, ...) {
  FORMAT_ARGUMENTS(command, format);
  return assert_done(run(command, 0));
}

void skip_without(const char *command, const char *reason) {
  if (run(command, 0).status != 0)
    skip_test(reason);
}

void skip_under_sanitizer(void) {
#ifdef __SANITIZE_ADDRESS__
  skip_test("the sanitizer's own memory would count");
#endif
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
  const char *why_no_gpu = getenv("SPATE_TEST_NO_GPU");
  if (launch.transport != TRANSPORT_CPU && why_no_gpu)
    skip_test(text_of("there is no GPU: %s", why_no_gpu));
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
  FORMAT_ARGUMENTS(words, format);
  return run(text_of("%sspate %s %s", launcher_of(launch), words, options[launch.transport]),
             launch.timeout_seconds);
}

struct outcome spate_ok(struct launch launch, const char *format, ...) {
  FORMAT_ARGUMENTS(words, format);
  return assert_done(run_spate(launch, "%s", words));
}

json_t *spate_json(struct launch launch, const char *format, ...) {
  FORMAT_ARGUMENTS(words, format);
  return report_of(run_spate(launch, "%s --json", words));
}

struct outcome run_with_library(const char *source, const char *words) {
  write_file("ahead.c", source);
  shell_ok("mpicc -shared -fPIC ahead.c -o ahead.so");
  return run_shell("%senv LD_PRELOAD=$PWD/ahead.so "
                   "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 spate %s --backend cpu",
                   launcher_of(ON_CPU(2)), words);
}

int64_t peak_kib(const char *command) {
  const char *measure = "import os, resource, sys; assert os.system(sys.argv[1]) == 0; "
                        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";
  skip_under_sanitizer();
  return strtol(shell_ok("%s -c '%s' '%s'", python_with("resource"), measure, command).out, NULL,
                10);
}

void extract_blocks(const char *page, const char *language, const char *path) {
  shell_ok("sed -n '/^```%s$/,/^```$/{//!p}' '%s' >%s", language, source_file(page), path);
  cr_assert(*read_file(path), "%s has no block of %s", page, language);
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

json_t *item_at(const json_t *object, const char *key, size_t index) {
  json_t *item = json_array_get(VALUE_AT(object, key, array), index);
  cr_assert(item, "the list \"%s\" has no item %zu", key, index);
  return item;
}
