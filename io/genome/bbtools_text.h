/* What reading and writing BBTools' text have in common. */
#pragma once

#include "io/genome/texts.h"

/* Scores are written in base 64, with digits from '0' up. */
enum { DIGIT_BASE = 64, SCORE_DIGITS = 3 };

/* A file's name without its folder, up to its first dot. */
static inline struct text bbtools_short_name(struct text path) {
  struct text name;
  do
    name = text_take(&path, '/');
  while (path.start);
  return text_take(&name, '.');
}

/* Of a sketch's `bbtools_lines`, the value of the one with this key, or empty. */
struct text bbtools_line_value(struct text lines, const char *key);

/* The label that their taxonomy makes: LINEAGE;taxid=TID, or the part that is there. */
spate_status bbtools_label(struct text lines, struct pool *pool, struct text *label);

/* Adds `key<tab>value<newline>`, unless the value is empty. */
spate_status bbtools_add_line(struct growing_text *text, struct pool *pool, const char *key,
                              struct text value);
