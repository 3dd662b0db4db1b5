/* Which separator parts a sample's rows. */
#ifndef IO_TEXT_SEPARATOR_H
#define IO_TEXT_SEPARATOR_H

#include "io/text/sample.h"

struct rival_separator {
  char separator; /* 0 if no other cuts the rows as evenly */
  bool fits_as_well;
};

/* Both set the sample's separator: of a table, whose --columns may be NULL, or of lines that each
 * give a vertex and its neighbours. */
spate_status choose_separator(struct sample *sample, const char *columns,
                              struct rival_separator *rival);
spate_status choose_neighbour_separator(struct sample *sample);

/* Reads the value of --separator. */
spate_status parse_separator(const char *given, char *separator);

/* As --separator takes it, such as "tab". It is NULL for one that is never chosen unasked. */
const char *separator_name(char separator);

enum { SEPARATOR_WORDS_BYTES = 16 };

/* For "parted by ...". */
const char *separator_words(char separator, char words[SEPARATOR_WORDS_BYTES]);

#endif
