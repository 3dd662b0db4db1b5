/* The ends of a search, and the work around each exchange. */
#ifndef KERNELS_TRAVERSE_FRONTIER_H
#define KERNELS_TRAVERSE_FRONTIER_H

#include "kernels/device/operations.h"
#include "kernels/traverse/step.h"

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
  return (search->avoided ? search->avoided[word] : 0) | (word == source >> 5 ? bit_of(source) : 0);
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

/* Passes over a whole bitset take this many words per item, which keeps loads in flight. */
enum { WORDS_PER_ITEM = 4 };

struct __attribute__((aligned(16))) word_group {
  uint32_t words[WORDS_PER_ITEM];
};

struct reset_search_args {
  struct search search;
  struct source_list sources;
  uint32_t *visited;
  uint32_t *hopped; /* optional: a one-hop step's own visited set */
  bit_id *queue;
  struct tally *found;
};

PORTABLE void reset_search_at(const struct reset_search_args *args, uint64_t item) {
  bit_id source = lone_source(&args->sources);
  struct word_group visited;
  struct word_group hopped;
  for (uint32_t k = 0; k < WORDS_PER_ITEM; k++) {
    visited.words[k] = visited_at_start(&args->search, (uint32_t)item * WORDS_PER_ITEM + k, source);
    hopped.words[k] =
        visited_at_start(&args->search, (uint32_t)item * WORDS_PER_ITEM + k, NO_VERTEX);
  }
  ((struct word_group *)args->visited)[item] = visited;
  if (args->hopped)
    ((struct word_group *)args->hopped)[item] = hopped;
  if (item == 0)
    *args->found = take_lone_source(&args->search, source, args->queue);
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

struct seed_sources_args {
  struct search search;
  struct level level;
  struct source_list sources;
};

PORTABLE void seed_sources_at(const struct seed_sources_args *args, uint64_t i) {
  seed_source(&args->search, &args->level, &args->sources, i);
}

PORTABLE uint32_t unreached_bits(const struct search *search, const uint32_t *visited,
                                 uint32_t local_word) {
  uint32_t word = own_word(&search->shard.layout, local_word);
  return unvisited_bits(search, visited[word] & ~(search->avoided ? search->avoided[word] : 0),
                        local_word);
}

/* Visits are not reset before a search. Marking the unreached afterwards writes far fewer. */
struct mark_unreached_args {
  struct search search;
  const uint32_t *visited;
};

PORTABLE void mark_unreached_at(const struct mark_unreached_args *args, uint64_t local_word) {
  const struct visit none = {NO_DEPTH, NO_VERTEX};
  for (uint32_t bits = unreached_bits(&args->search, args->visited, (uint32_t)local_word); bits;
       bits &= bits - 1)
    args->search.visits[local_word * 32 + lowest_bit(bits)] = none;
}

/* After a slot of ids has overflowed: the level's finds as a bitset, from their depths. */
struct recall_found_args {
  struct search search;
  struct level level;
};

PORTABLE void recall_found_at(const struct recall_found_args *args, uint64_t local_word) {
  const struct search *search = &args->search;
  uint32_t bits = bits_below(search->shard.layout.owned, local_word) &
                  ~unreached_bits(search, args->level.claimed, (uint32_t)local_word);
  uint32_t found = 0;
  for (; bits; bits &= bits - 1)
    if (search->visits[local_word * 32 + lowest_bit(bits)].depth == args->level.depth)
      found |= 1U << lowest_bit(bits);
  args->level.found_bits[local_word] = found;
}

/* All ranks' headers in one, for the host. */
struct level_summary {
  struct tally tally;
  uint32_t largest_share;
  uint32_t failed;
};

/* The exchange buffer: per rank, a header and then `slot_words` of bits or of ids. */
struct gathered {
  struct layout layout;
  char *slots;
  uint32_t slot_words;
  uint32_t *visited;
  struct level_summary *summary;
};

PORTABLE uint64_t slot_bytes(uint32_t slot_words) {
  return sizeof(struct header) + (uint64_t)slot_words * sizeof(uint32_t);
}

PORTABLE struct header *slot_header(char *slots, uint32_t slot_words, uint32_t rank) {
  return (struct header *)(slots + rank * slot_bytes(slot_words));
}

PORTABLE uint32_t *slot_contents(char *slots, uint32_t slot_words, uint32_t rank) {
  return (uint32_t *)(slot_header(slots, slot_words, rank) + 1);
}

PORTABLE void summarise_headers(const struct gathered *gathered) {
  struct tally tally = {0, 0, 0, 0, 0};
  uint32_t largest_share = 0;
  uint32_t failed = 0;
  for (uint32_t rank = 0; rank < gathered->layout.ranks; rank++) {
    const struct header *header = slot_header(gathered->slots, gathered->slot_words, rank);
    tally_merge(&tally, &header->tally);
    largest_share = max_u32(largest_share, header->tally.found);
    failed |= header->failed;
  }
  gathered->summary->tally = tally;
  gathered->summary->largest_share = largest_share;
  gathered->summary->failed = failed;
}

/* Per WORDS_PER_ITEM of the whole graph. */
struct absorb_bits_args {
  struct gathered gathered;
  uint32_t *frontier;
};

PORTABLE void absorb_bits_at(const struct absorb_bits_args *args, uint64_t item) {
  const struct gathered *gathered = &args->gathered;
  const struct layout *layout = &gathered->layout;
  uint32_t first = (uint32_t)item * WORDS_PER_ITEM;
  struct word_group found;
  struct word_group visited = ((const struct word_group *)gathered->visited)[item];
  uint32_t any = 0;
  for (uint32_t k = 0; k < WORDS_PER_ITEM; k++) {
    uint32_t rank = owner_of(layout, (first + k) << 5);
    uint32_t local_word = local_in_rank(layout, rank, (first + k) << 5) >> 5;
    found.words[k] = slot_contents(gathered->slots, gathered->slot_words, rank)[local_word];
    visited.words[k] |= found.words[k];
    any |= found.words[k];
  }
  ((struct word_group *)args->frontier)[item] = found;
  if (any)
    ((struct word_group *)gathered->visited)[item] = visited;
  if (item == 0)
    summarise_headers(gathered);
}

/* Per place in every rank's slot. */
struct absorb_ids_args {
  struct gathered gathered;
  bit_id *queue;
  uint32_t queue_capacity;
};

PORTABLE uint32_t ids_in_slot(const struct gathered *gathered, uint32_t rank) {
  return min_u32(slot_header(gathered->slots, gathered->slot_words, rank)->tally.found,
                 gathered->slot_words);
}

PORTABLE void absorb_ids_at(const struct absorb_ids_args *args, uint64_t item) {
  const struct gathered *gathered = &args->gathered;
  uint32_t rank = (uint32_t)item / gathered->slot_words;
  uint32_t place = (uint32_t)item % gathered->slot_words;
  if (item == 0)
    summarise_headers(gathered);
  if (place >= ids_in_slot(gathered, rank))
    return;
  bit_id id = slot_contents(gathered->slots, gathered->slot_words, rank)[place];
  for (uint32_t earlier = 0; earlier < rank; earlier++)
    place += ids_in_slot(gathered, earlier);
  if (place < args->queue_capacity)
    args->queue[place] = id;
  if (rank != gathered->layout.rank) /* the owner has claimed it already */
    atomic_or_u32(&gathered->visited[id >> 5], bit_of(id));
}

/* Sets the bits of a list's items that lie in a range, which starts at bit 0. */
struct mark_vertices_args {
  const uint32_t *items;
  uint32_t first;
  uint32_t count;
  uint32_t *bits;
};

PORTABLE void mark_vertices_at(const struct mark_vertices_args *args, uint64_t i) {
  uint32_t item = args->items[i] - args->first;
  if (item < args->count)
    atomic_or_u32(&args->bits[item >> 5], bit_of(item));
}

#define FRONTIER_OPERATIONS(X)                                                                     \
  X(reset_search)                                                                                  \
  X(seed_sources)                                                                                  \
  X(mark_unreached)                                                                                \
  X(recall_found)                                                                                  \
  X(absorb_bits)                                                                                   \
  X(absorb_ids)                                                                                    \
  X(mark_vertices)
FRONTIER_OPERATIONS(DECLARE_OPERATION)

#endif
