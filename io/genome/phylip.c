#include "io/genome/phylip.h"

#include <inttypes.h>

#include "io/tsv.h"

enum { DISTANCE_UNIT = 1000000, ESCAPE_BYTES = 3 };

/* A blank ends a name in the matrix, and the others mean something in a tree. */
static bool needs_escape(char c) {
  return (unsigned char)c <= ' ' || strchr("()[]:;,'\"%\x7f", c);
}

static size_t escaped_length(struct text name) {
  size_t length = 0;
  for (size_t i = 0; i < name.length; i++)
    length += needs_escape(name.start[i]) ? ESCAPE_BYTES : 1;
  return length;
}

/* The length of the folders that all names start with, if some name is too long with them. */
static size_t folders_to_drop(const struct string_table *names) {
  bool is_needed = false;
  size_t shared = SIZE_MAX;
  for (uint64_t i = 0; i < names->count; i++) {
    struct text name = string_table_get(names, i);
    size_t same = 0;
    while (same < shared && same + 1 < name.length && name.start[same] == names->bytes[same])
      same++;
    shared = same;
    is_needed |= escaped_length(name) > PHYLIP_NAME_BYTES;
  }
  const char *slash = is_needed ? memrchr(names->bytes, '/', shared) : NULL;
  return slash ? (size_t)(slash - names->bytes) + 1 : 0;
}

spate_status phylip_names(struct team *team, const struct string_table *names, struct pool *pool,
                          struct string_table *written) {
  struct text folders = {names->bytes, folders_to_drop(names)};
  uint64_t escaped = 0;
  uint64_t example = 0;
  *written = (struct string_table){0};
  for (uint64_t i = 0; i < names->count; i++) {
    struct text whole = string_table_get(names, i);
    struct text name = {whole.start + folders.length, whole.length - folders.length};
    size_t length = escaped_length(name);
    if (length == 0 || length > PHYLIP_NAME_BYTES)
      return FAIL(SPATE_ERROR_INPUT,
                  "the name '%.*s' would take %zu bytes, and a tree builder keeps 1 to %d; sketch "
                  "that genome under another name",
                  QUOTED(whole), length, PHYLIP_NAME_BYTES);
    char text[PHYLIP_NAME_BYTES + 1] = "";
    for (size_t at = 0; at < name.length; at++)
      text_append(text, sizeof text, needs_escape(name.start[at]) ? "%%%02X" : "%c",
                  (unsigned char)name.start[at]);
    if (length > name.length && escaped++ == 0)
      example = i;
    TRY(string_table_add(written, pool, whole_text(text)));
  }
  if (folders.length)
    team_warn(team, "the matrix leaves %.*s out of every name, as a tree builder keeps %d bytes",
              QUOTED(folders), PHYLIP_NAME_BYTES);
  if (escaped)
    team_warn(team,
              "names with characters that a tree cannot hold are escaped as in a URL: %" PRIu64
              ", such as %.*s",
              escaped, QUOTED(string_table_get(written, example)));
  return SPATE_OK;
}

void phylip_put_row(char *to, struct text name, const double *distances, uint64_t count) {
  size_t padded = phylip_row_bytes(name, 0) - 1;
  memset(mempcpy(to, name.start, name.length), ' ', padded - name.length);
  to += padded;
  for (uint64_t i = 0; i < count; i++) {
    *to++ = ' ';
    to = tsv_put_fixed(to, distances[i], DISTANCE_UNIT);
  }
  *to = '\n';
}
