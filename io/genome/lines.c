#include "io/genome/lines.h"

#include "io/table/line_reader.h"

spate_status visit_lines(const char *path, line_visitor visit, void *user) {
  SCOPED_POOL(scratch);
  struct line_reader reader;
  TRY(line_reader_open(&reader, &scratch, path));
  for (struct text line;;) {
    TRY(line_reader_next(&reader, &line));
    if (!line.start)
      return SPATE_OK;
    line = text_trimmed(line);
    if (line.length)
      TRY(visit(user, line, reader.line));
  }
}
