/* Tests of the program, as a user runs it.
 *
 *   Test(info, counts_arcs) {
 *     write_file("edges.txt", "1 2\n");
 *     cr_assert_eq(integer_at(spate_json(ON_CPU(3), "info edges.txt"), "arcs"), 1);
 *     assert_refused(run_spate(ALONE, "info %s", "missing.txt"), "missing.txt");
 *   }
 *   LAUNCH_TEST(bfs, finds_depths) { ... run_spate(launch, ...) ... }
 *
 * Each test starts in an empty scratch folder that is removed afterwards. Command lines are
 * printf formats read by the shell, so quoting and redirection work. Set the environment with
 * setenv. Nothing needs freeing. A test that asks for a GPU or for test data is skipped without.
 *
 *   build/spate-tests --filter 'bfs/cpu_3_*'     Criterion's options; matching nothing fails
 *   build/spate-tests --gpu -j8                  only the GPU forms; no GPU is then a failure
 *
 * Start the name of every test that needs a GPU with gpu_, as the macros below do. */
#pragma once

#include <criterion/criterion.h>
#include <jansson.h>

#include "tests/harness/files.h"

enum transport {
  TRANSPORT_CPU,
  TRANSPORT_GPU,  /* --exchange auto on one rank; several share the first card and use MPI */
  TRANSPORT_NCCL, /* real NCCL ranks, also on one card */
  TRANSPORT_PEER, /* --exchange peer, between processes on the first card */
};

struct launch {
  int ranks; /* 1 runs without mpirun */
  enum transport transport;
  int timeout_seconds; /* default 120; a run that outlasts it fails the test */
};

#define ON_CPU(count) ((struct launch){.ranks = (count), .transport = TRANSPORT_CPU})
#define ON_GPU(count) ((struct launch){.ranks = (count), .transport = TRANSPORT_GPU})
#define ON_NCCL(count) ((struct launch){.ranks = (count), .transport = TRANSPORT_NCCL})
#define ON_PEERS(count) ((struct launch){.ranks = (count), .transport = TRANSPORT_PEER})
#define ALONE ON_CPU(1)

struct outcome {
  const char *command;
  int status; /* 128 plus the signal for a killed process */
  const char *out;
  const char *err;
  double seconds;
};

/* Adds the launch's --backend and --exchange at the end. */
struct outcome run_spate(struct launch launch, const char *format, ...) PRINTF_LIKE(2);

/* Any command line. The build's spate is first on the PATH. */
struct outcome run_shell(const char *format, ...) PRINTF_LIKE(1);

/* The same, for runs that must succeed. spate_json adds --json, and gives the report. */
struct outcome spate_ok(struct launch launch, const char *format, ...) PRINTF_LIKE(2);
struct outcome shell_ok(const char *format, ...) PRINTF_LIKE(1);
json_t *spate_json(struct launch launch, const char *format, ...) PRINTF_LIKE(2);

/* On two CPU ranks, with a library of that C source loaded ahead of MPI. */
struct outcome run_with_library(const char *source, const char *words);

/* The most memory that a process of the command line held. Skips the test under a sanitizer. */
int64_t peak_kib(const char *command);

/* Writes a page's fenced blocks of that language to a file. */
void extract_blocks(const char *page, const char *language, const char *path);

/* The words that start a launch's ranks, for run_shell: "mpirun -np 3 ", or none for one rank. */
const char *launcher_of(struct launch launch);

/* These skip the test, the first unless the command line succeeds. */
void skip_without(const char *command, const char *reason);
void skip_under_sanitizer(void);

/* A Python that has these modules, as in "h5py, scipy". Skips the test if there is none. */
const char *python_with(const char *modules);

/* Each gives back the outcome, and shows the command and its output if it fails the test. */
struct outcome assert_done(struct outcome outcome);
/* That status, and exactly one error message, which contains `cause`. */
struct outcome assert_failed(struct outcome outcome, int status, const char *cause);
/* As bad usage or input: status 2. */
struct outcome assert_refused(struct outcome outcome, const char *cause);

/* The run must have succeeded and printed one JSON object, with the exchange that it asked for. */
json_t *report_of(struct outcome outcome);

/* Each fails the test unless the key is there, with that type. */
int64_t integer_at(const json_t *object, const char *key);
double real_at(const json_t *object, const char *key);
bool flag_at(const json_t *object, const char *key);
const char *text_at(const json_t *object, const char *key);
json_t *item_at(const json_t *object, const char *key, size_t index); /* of a list */

#define assert_contains(text, part) check_contains(__FILE__, __LINE__, text, part)
#define assert_file_is(path, text) cr_assert_str_eq(read_file(path), text)
void check_contains(const char *file, int line, const char *text, const char *part);

/* The body is given `struct launch launch`. CPU_TEST runs it on 1, 2, 3 and 7 ranks. GPU_TEST runs
 * it on one rank, on 1, 2 and 3 NCCL ranks and on 2 that share a card. LAUNCH_TEST does both.
 * PEER_TEST runs it on 1, 2 and 3 peers. */
#define PEER_TEST(suite, name) DECLARE_BODY(suite, name) PEER_FORMS(suite, name) BODY(suite, name)
#define CPU_TEST(suite, name) DECLARE_BODY(suite, name) CPU_FORMS(suite, name) BODY(suite, name)
#define GPU_TEST(suite, name) DECLARE_BODY(suite, name) GPU_FORMS(suite, name) BODY(suite, name)
#define LAUNCH_TEST(suite, name)                                                                   \
  DECLARE_BODY(suite, name) CPU_FORMS(suite, name) GPU_FORMS(suite, name) BODY(suite, name)

/* clang-format off */
#define BODY(suite, name) static void suite##_##name##_body(struct launch launch)
#define DECLARE_BODY(suite, name) BODY(suite, name);
#define FORM(suite, name, form, launch) Test(suite, form##_##name) { suite##_##name##_body(launch); }
#define CPU_FORMS(suite, name) \
  FORM(suite, name, cpu_1, ON_CPU(1)) FORM(suite, name, cpu_2, ON_CPU(2)) \
  FORM(suite, name, cpu_3, ON_CPU(3)) FORM(suite, name, cpu_7, ON_CPU(7))
#define ROUTED_GPU_FORMS(suite, name) \
  FORM(suite, name, gpu_1, ON_GPU(1)) FORM(suite, name, gpu_shared_2, ON_GPU(2)) \
  FORM(suite, name, gpu_nccl_2, ON_NCCL(2)) FORM(suite, name, gpu_nccl_3, ON_NCCL(3))
#define GPU_FORMS(suite, name) \
  ROUTED_GPU_FORMS(suite, name) FORM(suite, name, gpu_nccl_1, ON_NCCL(1))
#define PEER_FORMS(suite, name) \
  FORM(suite, name, gpu_peer_1, ON_PEERS(1)) FORM(suite, name, gpu_peer_2, ON_PEERS(2)) \
  FORM(suite, name, gpu_peer_3, ON_PEERS(3))
/* clang-format on */
