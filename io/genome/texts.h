/* What the readers and writers of genome files do with text. All calls are local. */
#pragma once

#include "io/string_table.h"

/* `line` is trimmed and never empty; `number` counts from 1. */
typedef spate_status (*line_visitor)(void *user, struct text line, uint64_t number);

/* Visits the lines of a file, compressed or not, but for those that start with '#'. */
spate_status visit_lines(const char *path, line_visitor visit, void *user);

/* Text that grows. Starts as all zeros. */
struct growing_text {
  char *start;
  uint64_t length;
  uint64_t capacity;
};

static inline struct text text_so_far(const struct growing_text *text) {
  return (struct text){text->start ? text->start : "", text->length};
}

spate_status text_make_room(struct growing_text *text, struct pool *pool, uint64_t bytes);
spate_status text_add(struct growing_text *text, struct pool *pool, struct text more);
spate_status text_add_format(struct growing_text *text, struct pool *pool, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Gives a terminated copy at `*room`, which moves past it. */
static inline const char *text_put(char **room, struct text text) {
  char *copy = memcpy(*room, text.start, text.length);
  copy[text.length] = '\0';
  *room += text.length + 1;
  return copy;
}

/* Adds the strings of `more`: all of them, or with an index, those that are new. */
spate_status strings_add(struct string_table *table, struct string_index *index, struct pool *pool,
                         const struct string_table *more);

uint64_t longest_string(const struct string_table *table);
