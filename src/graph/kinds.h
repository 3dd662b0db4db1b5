/* How an item of --allow is matched with the names of kinds, or of a file's relations. */
#pragma once

#include "io/text.h"

enum name_match {
  NAME_DIFFERS,
  NAME_FITS_PATTERN, /* as in the shell, but * passes a slash too */
  NAME_DIFFERS_IN_CASE,
  NAME_IS_EQUAL,
  NAME_MATCH_COUNT,
};

enum name_match match_kind_name(struct text asked, struct text name);

/* Which names an item stands for, given how many match it in each way: the exact name, or else the
 * only one that differs in letter case alone, or else all that fit it as a pattern. */
enum name_match deciding_match(const uint64_t counts[NAME_MATCH_COUNT]);
