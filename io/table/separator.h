/* Which separator parts a sample's rows. */
#pragma once

#include "io/table/sample.h"

struct rival_separator {
  char separator; /* 0 if no other cuts the rows as evenly */
  bool fits_as_well;
};

/* Sets the sample's separator. `columns` is the user's --columns, or NULL. Lines that list
 * neighbours are ragged. */
spate_status choose_separator(struct sample *sample, const char *columns, bool is_ragged,
                              struct rival_separator *rival);

/* Reads the value of --separator. */
spate_status parse_separator(const char *given, char *separator);

/* As --separator takes it, such as "tab". It is NULL for one that is never chosen unasked. */
const char *separator_name(char separator);

enum { SEPARATOR_WORDS_BYTES = 16 };

/* For "parted by ...". */
const char *separator_words(char separator, char words[SEPARATOR_WORDS_BYTES]);
