/* What reading and writing BBTools' text have in common. */
#ifndef IO_GENOME_BBTOOLS_TEXT_H
#define IO_GENOME_BBTOOLS_TEXT_H

#include "io/text.h"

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

#endif
