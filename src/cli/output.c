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

static bool is_out_of_memory;
static FILE *reserved_output;
static bool table_has_output;
static json_t *warnings;

enum { MOST_LISTS = 4 };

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

void print_error(void) {
  (void)fprintf(stderr, "spate: error: %s\n", spate_error_message());
}

json_t *start_report(void) {
  json_t *report = json_object();
  json_decref(warnings);
  warnings = json_incref(report_array(report, "warnings"));
  list_count = 0;
  return report;
}

void print_notice(void *user, spate_notice kind, const char *line) {
  (void)user;
  if (kind == SPATE_NOTICE_WARNING)
    report_text(warnings, NULL, line);
  if (job_rank() == 0 && !common.quiet)
    (void)fprintf(stderr, "spate: %s%s\n", kind == SPATE_NOTICE_WARNING ? "warning: " : "", line);
}

/* NULL if memory is short. Leaves the arguments to be read again. */
__attribute__((format(printf, 1, 0))) static char *printed(const char *format, va_list arguments) {
  char *text;
  va_list copy;
  va_copy(copy, arguments);
  int length = vasprintf(&text, format, copy);
  va_end(copy);
  return length < 0 ? NULL : text;
}

/* Only the format may end a line. To tell its line ends from those of the arguments, the text is
 * made again with blanks for them. */
void cli_print(const char *format, ...) {
  if (job_rank() != 0 || common.json)
    return;
  char *flat_format = strdup(format);
  for (char *end = flat_format; end && (end = strchr(end, '\n'));)
    *end = ' ';
  va_list arguments;
  va_start(arguments, format);
  char *text = printed(format, arguments);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* it has the conversions of `format` */
  char *flat = flat_format ? printed(flat_format, arguments) : NULL;
#pragma GCC diagnostic pop
  va_end(arguments);
  is_out_of_memory |= !text || !flat;
  for (size_t start = 0, end = 0; text && flat && text[start]; start = end + (text[end] != 0)) {
    for (end = start; text[end] && text[end] == flat[end];)
      end++;
    make_printable(flat + start, end - start);
    (void)fprintf(report_stream(), "%.*s%s", (int)(end - start), flat + start,
                  text[end] ? "\n" : "");
  }
  free(flat_format);
  free(text);
  free(flat);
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
  char *repaired = malloc(3 * strlen(text) + 1);
  char *end = repaired;
  while (repaired && *text) {
    size_t length = character_length(text);
    end = length ? mempcpy(end, text, length) : stpcpy(end, "\xef\xbf\xbd");
    text += length ? length : 1;
  }
  string = json_stringn(repaired, (size_t)(end - repaired));
  free(repaired);
  return string;
}

static json_t *add(json_t *parent, const char *key, json_t *value) {
  int code = key ? json_object_set_new(parent, key, value) : json_array_append_new(parent, value);
  is_out_of_memory |= code != 0;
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

void cli_report_checks(struct cli *cli, const char *format, ...) {
  char line[ERROR_MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  report_text(cli->report, "checked", line);
  cli_print("checked: %s\n", line);
}

static spate_status check_report(void) {
  return is_out_of_memory ? FAIL(SPATE_ERROR_MEMORY, "out of memory for the report") : SPATE_OK;
}

/* JSON lets DEL and C1 stand in a string, but a terminal would obey them. */
static int put_json(const char *text, size_t length, void *stream) {
  for (size_t i = 0; i < length; i++) {
    bool is_c1 = text[i] == '\xc2' && i + 1 < length && (unsigned char)text[i + 1] < 0xa0;
    if (is_c1 || text[i] == 0x7f)
      (void)fprintf(stream, "\\u%04X", (unsigned char)text[i += is_c1]);
    else
      (void)putc_unlocked(text[i], stream);
  }
  return 0;
}

static void print_value(json_t *value, FILE *stream);

static void print_members(json_t *parent, FILE *stream) {
  const char *separator = "";
  const char *key;
  size_t index;
  json_t *member;
  json_object_foreach(parent, key, member) {
    (void)fprintf(stream, "%s\"%s\": ", separator, key);
    print_value(member, stream);
    separator = ", ";
  }
  json_array_foreach(parent, index, member) {
    (void)fputs(index ? ", " : "", stream);
    print_value(member, stream);
  }
}

/* jansson would give all reals one precision, which either rounds or shows noise. */
static void print_value(json_t *value, FILE *stream) {
  if (json_is_object(value) || json_is_array(value)) {
    (void)fputc(json_is_object(value) ? '{' : '[', stream);
    print_members(value, stream);
    (void)fputc(json_is_object(value) ? '}' : ']', stream);
    return;
  }
  if (!json_is_real(value)) {
    is_out_of_memory |= json_dump_callback(value, put_json, stream, JSON_ENCODE_ANY) != 0;
    return;
  }
  struct real_text real = real_text(json_real_value(value), false);
  (void)fprintf(stream, "%s%s", real.text, strpbrk(real.text, ".e") ? "" : ".0");
}

static spate_status print_list(const struct list *list, FILE *stream) {
  (void)fprintf(stream, ", \"%s\": [", list->key);
  for (uint64_t i = 0; i < list->count && !ferror(stream); i++) {
    json_t *item = NULL;
    spate_status status = list->make(list->user, i, &item);
    (void)fputs(i ? ", " : "", stream);
    if (status == SPATE_OK)
      print_value(item, stream);
    json_decref(item);
    TRY(status);
    TRY(check_report());
  }
  (void)fputc(']', stream);
  return SPATE_OK;
}

static spate_status print_json(json_t *report, FILE *stream) {
  (void)fputc('{', stream);
  print_members(report, stream);
  for (size_t i = 0; i < list_count; i++)
    TRY(print_list(&lists[i], stream));
  (void)fputs("}\n", stream);
  return check_report();
}

spate_status print_report(json_t *report) {
  FILE *stream = report_stream();
  if (job_rank() != 0)
    return SPATE_OK;
  TRY(check_report());
  if (common.json)
    TRY(print_json(report, stream));
  if (fflush(stream) != 0 || ferror(stream))
    return FAIL(SPATE_ERROR_IO, "standard %s: %s", table_has_output ? "error" : "output",
                strerror(errno));
  return SPATE_OK;
}
