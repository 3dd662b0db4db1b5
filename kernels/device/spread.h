/* Arrays that are spread over the ranks, and the kernels that take keys to their owners. */
#pragma once

#include "kernels/device/operations.h"

/* Each rank holds a run of the items. A key names an item; one of `total` or more names none. */
struct spread {
  uint64_t total;
  uint64_t first; /* this rank's run */
  uint64_t count;
  uint32_t ranks;
  uint32_t hands;       /* if over 1, keys are dealt 32 at a time into this many equal runs */
  const uint64_t *cuts; /* on the device: each rank's first item; NULL for team_share's */
};

#define NO_ITEM UINT32_MAX

PORTABLE uint32_t spread_item(const struct spread *spread, uint32_t key) {
  if (spread->hands <= 1)
    return key;
  uint32_t word = key >> 5;
  return word % spread->hands * ((uint32_t)spread->total / spread->hands) +
         (word / spread->hands << 5 | (key & 31));
}

PORTABLE uint32_t spread_owner(const struct spread *spread, uint32_t key) {
  if (spread->hands > 1 && spread->hands == spread->ranks && !spread->cuts)
    return (key >> 5) % spread->hands; /* a rank holds a hand */
  uint64_t next = spread_item(spread, key) + 1ULL;
  return (uint32_t)(spread->cuts ? lower_bound_u64(spread->cuts, spread->ranks, next) - 1
                                 : (next * spread->ranks - 1) / spread->total);
}

/* Where the owner keeps it. */
PORTABLE uint32_t spread_index(const struct spread *spread, uint32_t key) {
  return spread_item(spread, key) - (uint32_t)spread->first;
}

/* Every `stride`th word of a device array, so that a struct's field or half a number can serve. */
struct words {
  uint32_t *first;
  uint32_t stride;
};

PORTABLE struct words words_of(const void *array, uint32_t stride, uint32_t offset) {
  struct words words = {array ? (uint32_t *)array + offset : NULL, stride};
  return words;
}

PORTABLE uint32_t *word_at(struct words words, uint64_t i) {
  return &words.first[i * words.stride];
}

enum { MOST_VALUES = 4 };

/* Keys, each with some values. All ranks leave out the same values. */
struct message {
  uint64_t count;
  struct words keys;
  struct words values[MOST_VALUES];
};

/* Of a message whose first values are the halves of a double. */
PORTABLE double double_of_halves(const struct message *message, uint64_t i) {
  return double_of_bits((uint64_t)*word_at(message->values[1], i) << 32 |
                        *word_at(message->values[0], i));
}

PORTABLE struct message message_part(struct message message, uint64_t first, uint64_t most) {
  message.count = min_u64(message.count - first, most);
  message.keys.first = word_at(message.keys, first);
  for (int k = 0; k < MOST_VALUES; k++)
    if (message.values[k].first)
      message.values[k].first = word_at(message.values[k], first);
  return message;
}

/* The keys are this rank's, or name nothing. Each value of the message goes with one of `tables`.
 */
struct own_items {
  struct spread spread;
  struct message message;
  struct words tables[MOST_VALUES];
};

struct load_items_args {
  struct own_items own;
};

PORTABLE void load_items_at(const struct load_items_args *args, uint64_t i) {
  const struct own_items *own = &args->own;
  uint32_t key = *word_at(own->message.keys, i);
  uint32_t index = spread_index(&own->spread, key);
  for (int k = 0; k < MOST_VALUES && own->tables[k].first; k++)
    *word_at(own->message.values[k], i) =
        key < own->spread.total ? *word_at(own->tables[k], index) : NO_ITEM;
}

struct store_items_args {
  struct own_items own;
};

OPERATION(store_items, i) {
  const struct own_items *own = &args->own;
  uint32_t key = *word_at(own->message.keys, i);
  uint32_t index = spread_index(&own->spread, key);
  for (int k = 0; key < own->spread.total && k < MOST_VALUES && own->tables[k].first; k++)
    *word_at(own->tables[k], index) = *word_at(own->message.values[k], i);
}

/* A counting sort of keys by owner. An item is a chunk of keys, which has a cell for each rank:
 * first for its count, and once scanned for its place. */
struct owner_groups {
  struct spread spread;
  struct message message;
  uint64_t chunks;
  uint64_t *cells;  /* rank by rank */
  uint32_t *places; /* per key: its owner, and in the end its place; NO_ITEM if it has none */
};

PORTABLE uint64_t keys_per_chunk(uint32_t ranks) {
  return max_u64(128, 8ULL * ranks);
}

PORTABLE uint32_t note_owner(const struct owner_groups *groups, uint64_t i) {
  uint32_t key = *word_at(groups->message.keys, i);
  groups->places[i] = key < groups->spread.total ? spread_owner(&groups->spread, key) : NO_ITEM;
  return groups->places[i];
}

struct count_owners_args {
  struct owner_groups groups;
};

PORTABLE void count_owners_at(const struct count_owners_args *args, uint64_t chunk) {
  const struct owner_groups *groups = &args->groups;
  uint64_t size = keys_per_chunk(groups->spread.ranks);
  for (uint64_t i = chunk * size; i < min_u64((chunk + 1) * size, groups->message.count); i++) {
    uint32_t owner = note_owner(groups, i);
    if (owner != NO_ITEM)
      groups->cells[owner * groups->chunks + chunk]++;
  }
}

/* Per rank, after the scan. */
struct size_groups_args {
  struct owner_groups groups;
  uint32_t *sizes;
};

OPERATION(size_groups, rank) {
  const uint64_t *cells = args->groups.cells + rank * args->groups.chunks;
  args->sizes[rank] = (uint32_t)(cells[args->groups.chunks] - cells[0]);
}

/* Per chunk: a record is a key and then its values. */
struct pack_records_args {
  struct owner_groups groups;
  struct words records;
};

PORTABLE void pack_record(const struct pack_records_args *args, uint64_t i, uint32_t place) {
  const struct message *message = &args->groups.message;
  uint32_t *record = word_at(args->records, place);
  args->groups.places[i] = place;
  *record++ = *word_at(message->keys, i);
  for (int k = 0; k < MOST_VALUES; k++)
    if (message->values[k].first)
      *record++ = *word_at(message->values[k], i);
}

PORTABLE void pack_records_at(const struct pack_records_args *args, uint64_t chunk) {
  const struct owner_groups *groups = &args->groups;
  uint64_t size = keys_per_chunk(groups->spread.ranks);
  for (uint64_t i = chunk * size; i < min_u64((chunk + 1) * size, groups->message.count); i++) {
    if (groups->places[i] != NO_ITEM)
      pack_record(args, i, (uint32_t)groups->cells[groups->places[i] * groups->chunks + chunk]++);
  }
}

/* Per key: its reply, from the place where the key was packed. */
struct unpack_replies_args {
  const uint32_t *places;
  struct words replies;
  struct message into;
};

OPERATION(unpack_replies, i) {
  uint32_t place = args->places[i];
  for (uint32_t k = 0; k < MOST_VALUES && k < args->replies.stride; k++)
    *word_at(args->into.values[k], i) =
        place == NO_ITEM ? NO_ITEM : word_at(args->replies, place)[k];
}

/* In place, for keys that this rank owns. */
struct index_keys_args {
  struct spread spread;
  uint32_t *keys;
};

OPERATION(index_keys, i) {
  args->keys[i] = spread_index(&args->spread, args->keys[i]);
}

struct count_from_args {
  uint32_t first;
  uint32_t *numbers;
};

OPERATION(count_from, i) {
  args->numbers[i] = args->first + (uint32_t)i;
}

DECLARE_OPERATION(load_items)

/* On a GPU, a warp takes each chunk. */
DECLARE_OPERATION(count_owners)
DECLARE_OPERATION(pack_records)
