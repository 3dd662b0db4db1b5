#include "io/genome/bbtools_text.h"

struct text bbtools_line_value(struct text lines, const char *key) {
  while (lines.start) {
    struct text value = text_take(&lines, '\n');
    if (text_is(text_take(&value, '\t'), key) && value.start)
      return value;
  }
  return whole_text("");
}

spate_status bbtools_label(struct text lines, struct pool *pool, struct text *label) {
  struct text lineage = bbtools_line_value(lines, "#lineage");
  struct text taxon = bbtools_line_value(lines, "#tid");
  struct growing_text joined = {0};
  *label = lineage;
  if (!taxon.length)
    return SPATE_OK;
  bool needs_separator = lineage.length && lineage.start[lineage.length - 1] != ';';
  TRY(text_add_format(&joined, pool, "%.*s%staxid=%.*s", (int)lineage.length, lineage.start,
                      needs_separator ? ";" : "", (int)taxon.length, taxon.start));
  *label = text_so_far(&joined);
  return SPATE_OK;
}

spate_status bbtools_add_line(struct growing_text *text, struct pool *pool, const char *key,
                              struct text value) {
  TRY(text_make_room(text, pool, strlen(key) + value.length + 2));
  if (!value.length)
    return SPATE_OK;
  char *to = stpcpy(text->start + text->length, key);
  *to++ = '\t';
  for (size_t i = 0; i < value.length; i++)
    *to++ = (char)((uint8_t)value.start[i] < ' ' || value.start[i] == 0x7f ? '?' : value.start[i]);
  *to++ = '\n';
  text->length = (uint64_t)(to - text->start);
  return SPATE_OK;
}
