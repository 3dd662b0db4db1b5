#include "io/text/tntp_trips.h"

#include "io/table/numbers.h"

/* Leaves `rest` empty unless the line has entries. */
static void take_line(struct tntp_trips *trips, struct text line) {
  struct text value = after_mark(line, "<");
  struct text origin = after_mark(line, "Origin origin ORIGIN");
  if (origin.start) {
    *trips->origin = '\0';
    text_append(trips->origin, sizeof trips->origin, "%.*s", QUOTED(text_trimmed(origin)));
  } else if (!starts_with_mark(line, "< ~ " COMMENT_MARKS)) {
    trips->rest = line;
  } else if (text_is(text_take(&value, '>'), "total od flow")) {
    (void)parse_real(text_trimmed(value), &trips->declared_total);
  }
}

spate_status tntp_next_trip(struct team *team, struct line_reader *reader, struct tntp_trips *trips,
                            struct row *row, bool *ended) {
  struct text entry;
  while ((entry = text_trimmed(text_take(&trips->rest, ';'))).length == 0) {
    if (trips->rest.start)
      continue;
    struct text line;
    TRY(line_reader_next(reader, &line));
    *ended = !line.start;
    if (*ended)
      break;
    take_line(trips, line);
  }
  if (*ended) {
    /* Published totals and entries are rounded, so a difference proves no fault. */
    if (trips->declared_total > 0 && fabs(trips->total / trips->declared_total - 1) > 1e-3)
      team_warn(team, "%s has %.10g trips, but its <TOTAL OD FLOW> is %.10g; it may be cut short",
                reader->name, trips->total, trips->declared_total);
    return SPATE_OK;
  }
  double volume;
  struct text rest = entry;
  row->count = row->filled = 3;
  row->fields[0] = whole_text(trips->origin);
  row->fields[1] = text_trimmed(text_take(&rest, ':'));
  row->fields[2] = text_trimmed(rest);
  if (!*trips->origin || !parse_real(row->fields[2], &volume))
    return LINE_FAIL(reader,
                     "'%.*s' does not fit TNTP's table of trips, which has 'Origin N' above "
                     "entries of 'DESTINATION : TRIPS;'",
                     QUOTED(entry));
  trips->total += volume;
  return SPATE_OK;
}
