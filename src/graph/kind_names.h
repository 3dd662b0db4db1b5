/* The names of kinds, or of a file's relations, and which of them an item of --allow stands for. */
#pragma once

#include "io/string_table.h"

struct name_set {
  struct string_table names;
  struct string_index index;
};

/* Or NO_STRING. */
static inline uint32_t place_in(const struct name_set *set, struct text name) {
  return string_index_find(&set->index, &set->names, name);
}

struct kind_names {
  struct name_set set;
  const char **list; /* terminated copies, which lie in a few large blocks */
  char *room;        /* what is left of the latest block */
  size_t room_bytes;
};

/* Adds to a bitset the names that "ITEM,ITEM,..." stands for. An item is the exact name, or else
 * the only one that differs in letter case alone, or else all that fit it as a pattern of the
 * shell, whose * passes a slash too. `unmatched` gets the items that stand for none. */
spate_status pick_names(const struct name_set *set, const char *items, uint32_t *picked,
                        struct pool *pool, struct string_table *unmatched);

/* Adds to a message the few names that are most like this one. */
void append_near_names(char *buffer, size_t size, const struct string_table *names,
                       struct text name);
