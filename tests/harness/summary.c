/* Criterion is silent on skipped tests, which would let them pass for successes. */
#include <criterion/hooks.h>
#include <criterion/stats.h>

#include "tests/harness/internal.h"

/* Tests that a filter left out count as skipped too, but have no reason. */
static const char *reason_to_skip(const struct criterion_test_stats *test) {
  return test->test_status == CR_STATUS_SKIPPED ? test->message : NULL;
}

struct skips {
  const char *reason;
  const char *suites;
  size_t tests;
};

static void count_skip(struct skips *skip, const char *reason, const char *suite) {
  while (skip->reason && strcmp(skip->reason, reason) != 0)
    skip++;
  if (!skip->reason)
    *skip = (struct skips){reason, " ", 0};
  if (!strstr(skip->suites, text_of(" %s ", suite)))
    skip->suites = text_of(" %s%s", suite, skip->suites);
  skip->tests++;
}

static void print_skips(const struct skips *skip, const char *what) {
  for (; skip->reason; skip++)
    (void)fprintf(stderr, "[SKIP] %zu %s, as %s. In:%s\n", skip->tests, what, skip->reason,
                  skip->suites);
}

const char *skipped_bodies_file(void) {
  return text_of("%s/skipped-bodies", getenv("SPATE_TEST_SCRATCH"));
}

static void print_skipped_bodies(void) {
  if (!file_exists(skipped_bodies_file()))
    return;
  char *lines = keep(strdup(read_file(skipped_bodies_file())), free);
  struct skips *skips = test_array(strlen(lines) + 1, sizeof *skips);
  for (char *name; (name = strsep(&lines, "\t")) && lines;)
    count_skip(skips, strsep(&lines, "\n"), name + strlen(BODY_SKIPPED));
  print_skips(skips, "runs of a body");
}

ReportHook(POST_ALL)(struct criterion_global_stats *all) {
  struct skips *skips = test_array(all->nb_tests + all->tests_skipped + 1, sizeof *skips);
  for (const struct criterion_suite_stats *suite = all->suites; suite; suite = suite->next)
    for (const struct criterion_test_stats *test = suite->tests; test; test = test->next)
      if (reason_to_skip(test))
        count_skip(skips, reason_to_skip(test), suite->suite->name);
  print_skips(skips, "tests");
  print_skipped_bodies();
}
