#include "io/text/ntriples.h"

/* Empty if there is none, or if its bracket or quote stays open. */
static struct text take_term(struct text *rest) {
  *rest = text_trimmed(*rest);
  const char *start = rest->start;
  const char *end = start + rest->length;
  const char *at = start;
  if (at < end && *at == '"') {
    for (at++; at < end && *at != '"'; at++)
      at += *at == '\\' && at + 1 < end;
    if (at++ == end)
      return (struct text){start, 0};
  }
  const char *bare = at;
  while (at < end && !is_blank(*at) && *at != '<')
    at++;
  if (at < end && *at == '<' && (at == start || at[-1] == '^')) {
    if (!(at = memchr(at, '>', (size_t)(end - at))))
      return (struct text){start, 0};
    at++;
  } else if (at > bare && at[-1] == '.') {
    at--;
  }
  *rest = (struct text){at, (size_t)(end - at)};
  return (struct text){start, (size_t)(at - start)};
}

bool split_triple(struct text line, struct triple *triple) {
  triple->subject = take_term(&line);
  triple->predicate = take_term(&line);
  struct text object = take_term(&line);
  bool is_plain =
      object.length > 2 && object.start[0] == '"' && object.start[object.length - 1] == '"';
  triple->object = is_plain ? (struct text){object.start + 1, object.length - 2} : object;
  line = text_trimmed(line);
  if (line.length > 0 && (line.start[0] == '<' || line.start[0] == '_'))
    (void)take_term(&line);
  line = text_trimmed(line);
  if (!triple->subject.length || !triple->predicate.length || !object.length || !line.length ||
      line.start[0] != '.')
    return false;
  line = text_trimmed((struct text){line.start + 1, line.length - 1});
  return line.length == 0 || line.start[0] == '#';
}
