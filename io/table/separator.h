/* The names of separators. */
#pragma once

#include "io/table/fields.h"

/* Reads the value of --separator. */
spate_status parse_separator(const char *given, char *separator);

/* As --separator takes it, such as "tab". It is NULL for one that is never chosen unasked. */
const char *separator_name(char separator);

enum { SEPARATOR_WORDS_BYTES = 16 };

/* For "parted by ...". */
const char *separator_words(char separator, char words[SEPARATOR_WORDS_BYTES]);
