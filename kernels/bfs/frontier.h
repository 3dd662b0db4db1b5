/* The ends of a search. */
#pragma once

#include "kernels/bfs/level.h"
#include "kernels/device/operations.h"

/* Distinct vertices. One alone travels by value. They are stored indices if `id_of` is given, and
 * otherwise they are ids, and NO_VERTEX for the isolated. */
struct source_list {
  uint32_t count;
  uint32_t only;
  const uint32_t *many;
  const bit_id *id_of;
};

PORTABLE bit_id source_id(const struct source_list *sources, uint64_t i) {
  uint32_t vertex = sources->count == 1 ? sources->only : sources->many[i];
  return sources->id_of ? sources->id_of[vertex] : vertex;
}

/* A lone source goes in with the reset. Gives NO_VERTEX if there are several. */
PORTABLE bit_id lone_source(const struct source_list *sources) {
  return sources->count == 1 ? source_id(sources, 0) : NO_VERTEX;
}

PORTABLE uint32_t visited_at_start(const struct search *search, uint32_t word, bit_id source) {
  return optional_word(search->filter.avoided, word) | (word == source >> 5 ? bit_of(source) : 0);
}

PORTABLE struct tally take_lone_source(const struct search *search, bit_id id, bit_id *queue) {
  const struct layout *layout = &search->shard.layout;
  struct tally found = {0, 0, 0, 0, 0};
  struct visit visit = {0, id};
  if (id == NO_VERTEX)
    return found;
  tally_word(search, &found, id >> 5, bit_of(id));
  queue[0] = id;
  if (owner_of(layout, id) == layout->rank)
    search->visits[own_local(layout, id)] = visit;
  return found;
}

/* Level 0 of several sources: the owner of each "finds" it. */
PORTABLE void seed_source(const struct search *search, const struct level *level,
                          const struct source_list *sources, uint64_t i) {
  const struct layout *layout = &search->shard.layout;
  bit_id id = source_id(sources, i);
  if (id == NO_VERTEX || owner_of(layout, id) != layout->rank)
    return;
  local_index local = own_local(layout, id);
  atomic_or_u32(&level->claimed[id >> 5], bit_of(id));
  record_visit(search, level, local, id);
  atomic_or_u32(&level->found_bits[local >> 5], bit_of(local));
}

/* Visits are not reset before a search. Marking the unreached afterwards writes far fewer. */
PORTABLE uint32_t unreached_bits(const struct search *search, const uint32_t *visited,
                                 uint32_t local_word) {
  uint32_t word = own_word(&search->shard.layout, local_word);
  return unvisited_bits(search, visited[word] & ~optional_word(search->filter.avoided, word),
                        local_word);
}
