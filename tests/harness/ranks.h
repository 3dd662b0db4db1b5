/* Tests of the library, whose bodies run on every rank of a job.
 *
 *   RANK_SUITE(team)
 *   RANK_TEST(team, sums) {                  // is given `spate_context *context`
 *     uint64_t one = 1;
 *     CHECK_OK(team_sum(&context->team, &one));
 *     CHECK_EQUAL(one, context->team.size);
 *   }
 *
 * Starting MPI, CUDA and NCCL costs more than most bodies, so each form of a suite is one job that
 * runs all its bodies, on one context, in one scratch folder that the ranks share. A failed check
 * on any rank ends the job with its message. After each body the harness restores the environment,
 * the hooks, and the team's `round_bytes` and `timeout_seconds`. At the end no pool block may be
 * left, and NCCL must have run in the NCCL forms. test_data skips the whole suite, so give bodies
 * that need data their own.
 *
 *   build/spate-tests --filter 'team/cpu_3_*'    one form; program.h has more options
 *   [mpirun -np N] [gdb --args | compute-sanitizer] build/spate-tests --ranks FORM SUITE[/BODY]...
 *
 * The second runs the bodies in that very process. FORM is cpu, gpu, nccl or peer; names are globs.
 */
#pragma once

#include "base/hooks.h"
#include "partition/ranks/context.h"
#include "spate.h"
#include "tests/harness/program.h"

/* Once per suite, for the forms of the like-named macros of program.h. */
#define RANK_SUITE(suite) LAUNCH_TEST(suite, ranks) SUITE_BODY(suite)
#define CPU_SUITE(suite) CPU_TEST(suite, ranks) SUITE_BODY(suite)

/* For work that a lone rank does without any exchange, so that NCCL would not run on one. */
#define ROUTED_SUITE(suite)                                                                        \
  DECLARE_BODY(suite, ranks)                                                                       \
  CPU_FORMS(suite, ranks) ROUTED_GPU_FORMS(suite, ranks) BODY(suite, ranks) SUITE_BODY(suite)

/* One form of a suite. */
#define SUITE_FORM(suite, form, launch)                                                            \
  Test(suite, form##_ranks) {                                                                      \
    launch_suite(launch, #suite);                                                                  \
  }

/* For kernels: one CPU rank, and one GPU rank. */
#define DEVICE_SUITE(suite) SUITE_FORM(suite, cpu_1, ON_CPU(1)) SUITE_FORM(suite, gpu_1, ON_GPU(1))

#define RANK_TEST(suite, name)                                                                     \
  static void suite##_##name##_on_rank(spate_context *context);                                    \
  __attribute__((constructor)) static void suite##_##name##_register(void) {                       \
    register_body(#suite "/" #name, suite##_##name##_on_rank);                                     \
  }                                                                                                \
  static void suite##_##name##_on_rank(spate_context *context)

/* Ends a body that has nothing, or nothing more, to check in this form. It is then reported as
 * skipped. So is any body that ends without a check. */
#define SKIP_IF(condition, reason)                                                                 \
  do {                                                                                             \
    if (condition) {                                                                               \
      skip_body(reason);                                                                           \
      return;                                                                                      \
    }                                                                                              \
  } while (0)

/* These serve in plain Criterion tests too. */
#define CHECK_THAT(condition, ...)                                                                 \
  (count_check(), (condition) ? (void)0 : check_failed(__FILE__, __LINE__, text_of(__VA_ARGS__)))
#define CHECK(condition) CHECK_THAT(condition, "%s", #condition)
#define CHECK_EQUAL(actual, expected)                                                              \
  check_equal(__FILE__, __LINE__, #actual, (int64_t)(actual), (int64_t)(expected))
#define CHECK_OK(call) CHECK_THAT((call) == SPATE_OK, "%s: %s", #call, spate_error_message())
#define CHECK_TEXT(actual, expected) check_text(__FILE__, __LINE__, actual, expected)
/* The call gives that status, with a message that contains `cause`. */
#define CHECK_FAILS(call, status, cause)                                                           \
  check_failure(__FILE__, __LINE__, #call, call, status, cause)
#define CHECK_REFUSED(call, cause) CHECK_FAILS(call, SPATE_ERROR_INPUT, cause)
#define CHECK_INVALID(call, cause) CHECK_FAILS(call, SPATE_ERROR_VALIDATION, cause)

/* Handles that are freed when their block ends, as in SCOPED_GRAPH graph = NULL; */
#define SCOPED_GRAPH __attribute__((cleanup(graph_end_of_scope))) spate_graph *
#define SCOPED_SEARCHER __attribute__((cleanup(searcher_end_of_scope))) spate_searcher *
#define SCOPED_SKETCHES __attribute__((cleanup(sketches_end_of_scope))) spate_sketches *
#define SCOPED_PAIRS __attribute__((cleanup(pairs_end_of_scope))) spate_pairs *
#define SCOPED_DEREPLICATION                                                                       \
  __attribute__((cleanup(dereplication_end_of_scope))) spate_dereplication *

#define END_OF_SCOPE(type)                                                                         \
  static inline void type##_end_of_scope(spate_##type **handle) {                                  \
    spate_##type##_free(*handle);                                                                  \
  }
END_OF_SCOPE(graph)
END_OF_SCOPE(searcher)
END_OF_SCOPE(sketches)
END_OF_SCOPE(pairs)
END_OF_SCOPE(dereplication)

static inline bool is_last_rank(const spate_context *context) {
  return context->team.rank == context->team.size - 1;
}

/* Such ranks pay milliseconds for each collective, so tests give them less to do. */
static inline bool shares_a_card(const spate_context *context) {
  return context->team.size > 1 && context->device.is_gpu;
}

/* The size of a test for one rank, for a few, and for ranks that crowd a card or the cores. */
static inline uint32_t by_cost(const spate_context *context, uint32_t alone, uint32_t few,
                               uint32_t many) {
  if (context->team.size == 1)
    return alone;
  return shares_a_card(context) || context->team.size > 3 ? many : few;
}

/* Makes that allocation of the last rank fail, counting from 1 and from now. */
void fail_allocation(const spate_context *context, int visit);

void *device_copy_of(spate_context *context, struct pool *pool, const void *values, size_t bytes);
void *host_copy_of(spate_context *context, const void *values, size_t bytes);

/* Collective. Rank 0 writes the file, and all can then read it. */
void write_shared_file(const char *path, const char *text);

#define SUITE_BODY(suite)                                                                          \
  { launch_suite(launch, #suite); }

typedef void (*rank_body)(spate_context *context);
void register_body(const char *name, rank_body body);
void skip_body(const char *reason);
void count_check(void);
void launch_suite(struct launch launch, const char *suite);
_Noreturn void check_failed(const char *file, int line, const char *message);
void check_equal(const char *file, int line, const char *what, int64_t actual, int64_t expected);
void check_text(const char *file, int line, const char *actual, const char *expected);
void check_failure(const char *file, int line, const char *call, spate_status actual,
                   spate_status expected, const char *cause);
