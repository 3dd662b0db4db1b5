/* The lines of N-Triples, and of N-Quads, whose graph label is passed over. */
#pragma once

#include "io/text.h"

struct triple {
  struct text subject;
  struct text predicate;
  struct text object;
};

/* Terms stay as typed, but for the quotes of a literal that has no language and no type. False if
 * the line is no statement. */
bool split_triple(struct text line, struct triple *triple);
