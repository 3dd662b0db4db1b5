/* Where ranks leave their finds for each other, and how a rank takes them in.
 *
 * A slot is a header and then a bitset slice or a list of ids. An all-gather brings all slots into
 * one buffer. Peers leave the contents in their own peer buffers, where the others read them, and
 * send only the header. There are two sides of everything, which alternate: no rank can be more
 * than one exchange ahead of another. */
#pragma once

#include "kernels/bfs/frontier.h"

enum { MOST_PEERS = 16, MOST_SEGMENTS = 512, RELAY_IDS = 1 << 18 };

/* A value with the number of its exchange in the upper half. One store carries both, so a reader
 * that sees the stamp has the value, with no fence. */
typedef uint64_t stamped;

/* Opens a rank's peer buffer, and is written by its peers. The two sides of its contents follow. */
struct mailbox {
  struct header headers[2][MOST_PEERS];
  stamped posted[2][MOST_PEERS];
  stamped counts[2][MOST_SEGMENTS];
  stamped ids[2][RELAY_IDS];
};

struct slots {
  char *gathered[2]; /* may be one buffer; NULL between peers */
  struct mailbox *peer_buffers[MOST_PEERS];
};

/* What one exchange carries. */
struct shipment {
  uint32_t side;
  uint32_t slot_words;
};

PORTABLE uint64_t slot_bytes(uint32_t slot_words) {
  return sizeof(struct header) + (uint64_t)slot_words * sizeof(uint32_t);
}

PORTABLE uint64_t peer_buffer_bytes(uint32_t slice_words) {
  return sizeof(struct mailbox) + 2ULL * slice_words * sizeof(uint32_t);
}

PORTABLE bool between_peers(const struct slots *slots) {
  return !slots->gathered[0];
}

PORTABLE struct header *slot_header(const struct slots *slots, const struct layout *layout,
                                    struct shipment shipment, uint32_t rank) {
  if (between_peers(slots))
    return &slots->peer_buffers[layout->rank]->headers[shipment.side][rank];
  return (struct header *)(slots->gathered[shipment.side] + rank * slot_bytes(shipment.slot_words));
}

PORTABLE uint32_t *slot_contents(const struct slots *slots, const struct layout *layout,
                                 struct shipment shipment, uint32_t rank) {
  if (between_peers(slots))
    return (uint32_t *)(slots->peer_buffers[rank] + 1) + shipment.side * layout->slice_words;
  return (uint32_t *)(slot_header(slots, layout, shipment, rank) + 1);
}

/* Passes over a whole bitset take this many words at once. */
enum { GROUP_WORDS = 4 };

struct __attribute__((aligned(16))) word_group {
  uint32_t words[GROUP_WORDS];
};

/* The finds of all ranks among one group of the whole graph's words. */
PORTABLE struct word_group shipped_group(const struct slots *slots, const struct layout *layout,
                                         struct shipment shipment, uint32_t group) {
  bit_id first = group * GROUP_WORDS << 5;
  uint32_t rank = owner_of(layout, first);
  uint32_t local_word = local_in_rank(layout, rank, first) >> 5;
  if (layout->word_step == 1)
    return *(const struct word_group *)(slot_contents(slots, layout, shipment, rank) + local_word);
  struct word_group found;
  for (uint32_t k = 0; k < GROUP_WORDS; k++) {
    found.words[k] = slot_contents(slots, layout, shipment, rank)[local_word];
    rank = rank + 1 < layout->ranks ? rank + 1 : 0;
    local_word += rank == 0;
  }
  return found;
}

PORTABLE uint32_t bits_in_group(struct word_group group) {
  uint32_t count = 0;
  for (uint32_t k = 0; k < GROUP_WORDS; k++)
    count += count_bits(group.words[k]);
  return count;
}

/* Its owner has claimed a vertex already. */
PORTABLE void note_visited(const struct layout *layout, uint32_t *visited, uint32_t owner,
                           bit_id id) {
  if (owner != layout->rank)
    atomic_or_u32(&visited[id >> 5], bit_of(id));
}

/* After a list has overflowed: a level's finds in one own word, from their depths. */
PORTABLE uint32_t recalled_word(const struct search *search, const struct level *level,
                                uint32_t local_word) {
  uint32_t bits = bits_below(search->shard.layout.owned, local_word) &
                  ~unreached_bits(search, level->claimed, local_word);
  uint32_t found = 0;
  for (; bits; bits &= bits - 1)
    if (search->visits[local_word * 32 + lowest_bit(bits)].depth == level->depth)
      found |= 1U << lowest_bit(bits);
  return found;
}
