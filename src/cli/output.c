/* All that the program says: the report, notices and the one error message. */
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/output_file.h"
#include "src/cli/frame.h"

static char own_error[MESSAGE_BYTES];
static bool report_is_short; /* of memory */
static FILE *reserved_output;
static bool table_has_output;

enum { MOST_LISTS = 4, JSON_STYLE = JSON_REAL_PRECISION(10) | JSON_ENCODE_ANY };

static struct list {
  const char *key;
  uint64_t count;
  item_maker make;
  void *user;
} lists[MOST_LISTS];
static size_t list_count;

void reserve_standard_output(void) {
  int copy = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  reserved_output = copy < 0 ? NULL : fdopen(copy, "w");
  if (!reserved_output)
    return;
  dup2(STDERR_FILENO, STDOUT_FILENO);
  output_move_standard(copy);
}

void leave_standard_output_to_table(void) {
  table_has_output = true;
  (void)setvbuf(stderr, NULL, _IOLBF, 0); /* or JSON would go a token at a time */
  (void)signal(SIGPIPE, SIG_IGN);         /* so that all ranks end together, with a message */
}

static FILE *report_stream(void) {
  if (table_has_output)
    return stderr;
  return reserved_output ? reserved_output : stdout;
}

__attribute__((format(printf, 2, 0))) static void
format_line(char line[MESSAGE_BYTES], const char *format, va_list arguments) {
  (void)vsnprintf(line, MESSAGE_BYTES, format, arguments);
  for (char *c = line; *c; c++)
    if ((unsigned char)*c < ' ' || *c == 0x7f)
      *c = '?';
}

void cli_set_error(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  format_line(own_error, format, arguments);
  va_end(arguments);
}

void print_error(void) {
  (void)fprintf(stderr, "spate: error: %s\n", *own_error ? own_error : spate_error_message());
}

void print_notice(void *user, spate_notice kind, const char *line) {
  (void)user;
  if (job_rank() == 0 && !common.quiet)
    (void)fprintf(stderr, "spate: %s%s\n", kind == SPATE_NOTICE_WARNING ? "warning: " : "", line);
}

void cli_warn(const char *format, ...) {
  char line[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  format_line(line, format, arguments);
  va_end(arguments);
  print_notice(NULL, SPATE_NOTICE_WARNING, line);
}

void cli_print(const char *format, ...) {
  if (job_rank() != 0 || common.json)
    return;
  va_list arguments;
  va_start(arguments, format);
  (void)vfprintf(report_stream(), format, arguments);
  va_end(arguments);
}

/* The length of the UTF-8 character that `text` starts with, as jansson judges it, or 0. */
static size_t character_length(const char *text) {
  for (size_t length = 1; length <= 4 && text[length - 1]; length++) {
    json_t *character = json_stringn(text, length);
    if (character) {
      json_decref(character);
      return length;
    }
  }
  return 0;
}

json_t *cli_json_text(const char *text) {
  json_t *string = text ? json_string(text) : json_null();
  if (string || !text)
    return string;
  char *mended = malloc(3 * strlen(text) + 1);
  char *end = mended;
  while (mended && *text) {
    size_t length = character_length(text);
    end = length ? mempcpy(end, text, length) : stpcpy(end, "\xef\xbf\xbd");
    text += length ? length : 1;
  }
  string = json_stringn(mended, (size_t)(end - mended));
  free(mended);
  return string;
}

static json_t *add(json_t *parent, const char *key, json_t *value) {
  int code = key ? json_object_set_new(parent, key, value) : json_array_append_new(parent, value);
  report_is_short |= code != 0;
  return code == 0 ? value : NULL;
}

void report_integer(json_t *object, const char *key, int64_t value) {
  add(object, key, json_integer(value));
}

void report_count(json_t *object, const char *key, uint64_t value) {
  add(object, key, value <= INT64_MAX ? json_integer((json_int_t)value) : json_real((double)value));
}

void report_real(json_t *object, const char *key, double value) {
  add(object, key, isfinite(value) ? json_real(value) : json_null());
}

void report_flag(json_t *object, const char *key, bool value) {
  add(object, key, json_boolean(value));
}

void report_text(json_t *object, const char *key, const char *text) {
  add(object, key, cli_json_text(text));
}

json_t *report_object(json_t *parent, const char *key) {
  return add(parent, key, json_object());
}

json_t *report_array(json_t *object, const char *key) {
  return add(object, key, json_array());
}

void report_list(const char *key, uint64_t count, item_maker make, void *user) {
  assert(list_count < MOST_LISTS);
  lists[list_count++] = (struct list){key, count, make, user};
}

static spate_status check_report(void) {
  return report_is_short ? CLI_FAIL(SPATE_ERROR_MEMORY, "out of memory for the report") : SPATE_OK;
}

static spate_status print_list(const struct list *list, FILE *stream) {
  (void)fprintf(stream, ", \"%s\": [", list->key);
  for (uint64_t i = 0; i < list->count && !ferror(stream); i++) {
    json_t *item = NULL;
    spate_status status = list->make(list->user, i, &item);
    (void)fputs(i ? ", " : "", stream);
    report_is_short |=
        status == SPATE_OK && json_dumpf(item, stream, JSON_STYLE) != 0 && !ferror(stream);
    json_decref(item);
    CLI_TRY(status);
    CLI_TRY(check_report());
  }
  (void)fputc(']', stream);
  return SPATE_OK;
}

static spate_status print_json(const json_t *report, FILE *stream) {
  CLI_TRY(check_report());
  (void)fputc('{', stream);
  (void)json_dumpf(report, stream, JSON_STYLE | JSON_EMBED);
  for (size_t i = 0; i < list_count; i++)
    CLI_TRY(print_list(&lists[i], stream));
  (void)fputs("}\n", stream);
  return SPATE_OK;
}

spate_status print_report(const json_t *report) {
  FILE *stream = report_stream();
  if (job_rank() != 0)
    return SPATE_OK;
  if (common.json)
    CLI_TRY(print_json(report, stream));
  if (fflush(stream) != 0 || ferror(stream))
    return CLI_FAIL(SPATE_ERROR_IO, "standard %s: %s", table_has_output ? "error" : "output",
                    strerror(errno));
  return SPATE_OK;
}
