/* TNTP's table of trips: metadata, and then lines such as "Origin 1", each above its entries, such
 * as "2 : 10.5; 3 : 0;". */
#pragma once

#include <strings.h>

#include "io/table/table.h"

static inline bool starts_as_tntp(struct text line) {
  return line.start && strncasecmp(line.start, "<NUMBER OF ", strlen("<NUMBER OF ")) == 0;
}

/* Starts as zeros. */
struct tntp_trips {
  struct text rest; /* of the latest line */
  char origin[MOST_QUOTED + 1];
  double declared_total;
  double total;
};

/* Local. The next entry as a row of source, target and volume, valid until the next call. */
spate_status tntp_next_trip(struct team *team, struct line_reader *reader, struct tntp_trips *trips,
                            struct row *row, bool *ended);
