#pragma once

#include <string.h>

#include "base/pool.h"

/* A piece of text that need not be terminated. */
struct text {
  const char *start;
  size_t length;
};

enum { MOST_QUOTED = 200 };

/* For printing a struct text with "%.*s", cut to a length that suits a message. */
#define QUOTED(text) (int)min_u64((text).length, MOST_QUOTED), (text).start

static inline struct text whole_text(const char *string) {
  return (struct text){string, strlen(string)};
}

static inline bool is_blank(char c) {
  return c == ' ' || c == '\t';
}

static inline bool text_equals(struct text a, struct text b) {
  return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

bool text_equals_any_case(struct text a, struct text b);

/* Whether the text is the word, or one of "word|word|...", in any letter case. */
bool text_is(struct text text, const char *word);
bool text_is_any(struct text text, const char *words);

/* Cuts off and gives what stands before the next `separator`, or all that is left. After the last
 * piece, `rest->start` is NULL. */
struct text text_take(struct text *rest, char separator);

/* Without blanks at either end. */
struct text text_trimmed(struct text text);

/* A terminated copy in the pool. */
spate_status text_copy(struct pool *pool, struct text text, const char **copy);

/* Adds to the terminated text in `buffer`, as far as it has room. */
void text_append(char *buffer, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
