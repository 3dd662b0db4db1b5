#include "io/input_list.h"

#include <limits.h>
#include <stdlib.h>

#include "base/team.h"

struct input_record {
  struct file_identity identity;
  uint64_t place; /* the hash of its path without links, which outlasts a replacement */
  bool is_updatable;
};

static _Thread_local struct input_tracking tracking;

struct input_tracking inputs_begin(const struct input_list *list, bool updates) {
  struct input_tracking before = tracking;
  tracking = (struct input_tracking){(struct input_list *)list, updates};
  return before;
}

void inputs_end(const struct input_tracking *before) {
  tracking = *before;
}

static uint64_t place_of(const char *path) {
  char place[PATH_MAX];
  return hash_of_text(realpath(strcmp(path, "-") == 0 ? "/dev/stdin" : path, place));
}

static spate_status append(struct input_list *list, struct input_record record) {
  if (list->count == list->capacity) {
    TRY(HOST_RESIZE(list->pool, list->records, 2 * list->capacity + 4));
    list->capacity = 2 * list->capacity + 4;
  }
  list->records[list->count++] = record;
  return SPATE_OK;
}

spate_status inputs_add(const char *path, struct file_identity identity) {
  if (!tracking.list || !identity.status)
    return SPATE_OK;
  return append(tracking.list, (struct input_record){identity, place_of(path)});
}

void inputs_make_updatable(const char *path) {
  struct input_list *list = tracking.list;
  if (list && list->count && list->records[list->count - 1].place == place_of(path))
    list->records[list->count - 1].is_updatable = true;
}

spate_status inputs_inherit(const struct input_list *from, bool takes_all) {
  for (uint64_t i = 0; tracking.list && i < from->count; i++) {
    struct input_record record = from->records[i];
    record.is_updatable &= takes_all;
    TRY(append(tracking.list, record));
  }
  return SPATE_OK;
}

spate_status inputs_check_output(const char *name, const char *place, struct file_identity found,
                                 bool *is_update) {
  uint64_t hash = hash_of_text(place);
  bool is_input = false;
  bool is_current = false;
  *is_update = false;
  for (uint64_t i = 0; tracking.list && i < tracking.list->count; i++) {
    const struct input_record *record = &tracking.list->records[i];
    bool is_same = is_same_version(&record->identity, &found);
    if (!is_same && (!place || record->place != hash))
      continue;
    bool may_update = place && tracking.updates && record->is_updatable;
    is_input = true;
    is_current |= may_update && is_same;
    *is_update |= may_update;
  }
  if (!is_input || is_current || !found.status)
    return SPATE_OK;
  if (*is_update)
    return FAIL(SPATE_ERROR_INPUT,
                "%s has changed since it was read, perhaps by another merge, and that change would "
                "be lost; nothing was written, so merge again",
                name);
  return FAIL(SPATE_ERROR_INPUT, OUTPUT_IS_INPUT, name);
}

void inputs_note_output(const char *place, struct file_identity written) {
  uint64_t hash = hash_of_text(place);
  for (uint64_t i = 0; tracking.list && i < tracking.list->count; i++) {
    struct input_record *record = &tracking.list->records[i];
    if (record->place != hash)
      continue;
    if (tracking.updates && record->is_updatable)
      record->identity = written;
    else
      record->place = 0;
  }
}
