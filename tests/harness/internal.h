/* What the harness's own files share. */
#pragma once

#include <stdarg.h>

#include "tests/harness/ranks.h"

/* How a job of --ranks tells the test that launched it how it ended. */
#define BODIES_PASSED "all bodies passed"
#define BODIES_SKIPPED "bodies skipped: "
#define BODY_SKIPPED "skipped "

/* Tests run in processes of their own, so they list skipped bodies in a file for the summary. */
const char *skipped_bodies_file(void);

/* Declares `text`, printed from the arguments of a function like printf. */
#define FORMAT_ARGUMENTS(text, format)                                                             \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  const char *const text = text_of_list(format, arguments);                                        \
  va_end(arguments)
const char *text_of_list(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0)));

int run_bodies(int count, char **words);
_Noreturn void skip_test(const char *reason);

/* Frees `memory` when the process ends. */
void *keep(void *memory, void (*release)(void *memory));

const char *make_folder_under(const char *parent);
void remove_folder(const char *path);
