/* The fast path for nearly all rows of nearly all large tables. It only saves time: parse_line
 * gives the same, and gets each line that is in any way unusual. */
#pragma once

#include "io/text/edge_parser.h"

/* What the rows look like, as long as the parser's state stays as it is. */
struct plain_form {
  const struct text_layout *layout;
  bool is_possible;
  bool respells; /* so that a name must be digits */
  uint32_t least_fields;
  size_t heading_lengths[HEADED_ROLES];
  uint8_t roles[MOST_FIELDS];
  uint8_t classes[256]; /* of bytes */
};

struct plain_form plain_form_of(const struct edge_parser *parser);

/* Adds an edge for each line from `*at` on, up to `end` or the first that is not plain. All start
 * within `most_bytes`. Names and relations go into the list's tables as often as they occur. */
spate_status parse_plain_rows(const struct plain_form *form, const char **at, const char *end,
                              uint64_t most_bytes, struct edge_list *list);
