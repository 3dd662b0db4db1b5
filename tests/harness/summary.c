/* Criterion is silent on skipped tests, which would let them pass for successes. */
#include <criterion/hooks.h>
#include <criterion/stats.h>
#include <stdio.h>
#include <string.h>

#include "tests/harness/files.h"

/* Tests that a filter left out count as skipped too, but have no reason. */
static const char *reason_to_skip(const struct criterion_test_stats *test) {
  return test->test_status == CR_STATUS_SKIPPED ? test->message : NULL;
}

struct tally {
  const char *reason;
  const char *suites;
  size_t tests;
};

static void count_skip(struct tally *tally, const char *reason, const char *suite) {
  while (tally->reason && strcmp(tally->reason, reason) != 0)
    tally++;
  if (!tally->reason)
    *tally = (struct tally){reason, " ", 0};
  if (!strstr(tally->suites, text_of(" %s ", suite)))
    tally->suites = text_of(" %s%s", suite, tally->suites);
  tally->tests++;
}

ReportHook(POST_ALL)(struct criterion_global_stats *all) {
  struct tally *tallies = test_array(all->nb_tests + all->tests_skipped + 1, sizeof *tallies);
  for (const struct criterion_suite_stats *suite = all->suites; suite; suite = suite->next)
    for (const struct criterion_test_stats *test = suite->tests; test; test = test->next)
      if (reason_to_skip(test))
        count_skip(tallies, reason_to_skip(test), suite->suite->name);
  for (const struct tally *tally = tallies; tally->reason; tally++)
    (void)fprintf(stderr, "[SKIP] %zu tests, as %s. In:%s\n", tally->tests, tally->reason,
                  tally->suites);
}
