#include "io/table/picked_columns.h"

#include <sys/stat.h>

#include "io/text.h"

struct picked_columns {
  const char *path;
  const char *columns;
  const struct picked_columns *earlier;
};

spate_status pick_columns(struct team *team, struct pool *pool, const char *path,
                          const char *columns) {
  struct picked_columns *pick;
  TRY(HOST_ARRAY(pool, pick, 1));
  TRY(text_copy(pool, whole_text(path), &pick->path));
  if (columns)
    TRY(text_copy(pool, whole_text(columns), &pick->columns));
  pick->earlier = team->picked_columns;
  team->picked_columns = pick;
  return SPATE_OK;
}

static bool is_same_file(const char *path, const char *other) {
  struct stat one;
  struct stat two;
  return strcmp(path, other) == 0 || (stat(path, &one) == 0 && stat(other, &two) == 0 &&
                                      one.st_dev == two.st_dev && one.st_ino == two.st_ino);
}

const char *picked_columns_of(const struct team *team, const char *path) {
  for (const struct picked_columns *pick = team->picked_columns; pick; pick = pick->earlier)
    if (is_same_file(pick->path, path))
      return pick->columns;
  return NULL;
}
