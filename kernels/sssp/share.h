/* How ranks tell each other of their vertices: a few by lists, and many by bands. */
#pragma once

#include "kernels/sssp/search.h"

struct slot_head {
  uint32_t count; /* of its rank's whole list */
  uint32_t needs;
  distance_key front;  /* one of the nearest tasks' keys, or NO_KEY */
  distance_key target; /* its distance, as far as that rank knows */
};

/* A slot is a run of updates: a vertex, and a key of one word or two. The vertex is sent as a
 * place_index, which each receiver turns into its own local index. The first updates are of no
 * vertex, and have a word of the head each. */
enum { HEAD_UPDATES = sizeof(struct slot_head) / sizeof(uint32_t), FRONT_SAMPLES = 16 };

PORTABLE void put_update(struct words updates, uint64_t i, uint32_t vertex, distance_key key) {
  uint32_t *update = word_at(updates, i);
  update[0] = vertex;
  update[1] = (uint32_t)key;
  if (updates.stride > 2)
    update[2] = (uint32_t)(key >> 32);
}

PORTABLE distance_key key_of_update(struct words updates, uint64_t i) {
  const uint32_t *update = word_at(updates, i);
  return updates.stride > 2 ? (uint64_t)update[2] << 32 | update[1] : update[1];
}

enum need { NEEDS_STEP = 1, NEEDS_PULL = 2, NEEDS_REFILL = 4, NEEDS_VOTE = 8 };

/* What a rank needs after a step. The device can tell, so the host need not wait for the step. */
struct need_rule {
  uint32_t anyway;
  uint32_t pulls_over; /* tasks in the pile */
  uint32_t refills_over;
  uint32_t refills_from; /* a round */
};

PORTABLE uint32_t needs_of(struct need_rule rule, const struct search_counters *counters) {
  uint32_t piled = counters->piled[counters->round_number % 3];
  bool refills = piled > rule.refills_over || counters->round_number >= rule.refills_from;
  return rule.anyway | (piled > 0U) * (uint32_t)NEEDS_STEP |
         (piled > rule.pulls_over) * (uint32_t)NEEDS_PULL | refills * (uint32_t)NEEDS_REFILL;
}

PORTABLE distance_key sample_front(const struct weighted_search *search) {
  uint32_t round_number = search->counters->round_number;
  uint32_t piled = search->counters->piled[round_number % 3];
  distance_key front = NO_KEY;
  for (uint32_t i = 0; i < FRONT_SAMPLES && piled && piled <= search->pile_capacity; i++)
    front = min_u64(front, search->piles[round_number & 1][sampled_place(piled, i)].key);
  return front;
}

/* Per update of a rank's slot. Takes vertices off a list from the `done`th on, with their distances
 * or else their `labels`, and pads with NO_VERTEX. */
struct pack_updates_args {
  struct weighted_search search;
  struct own_list list;
  struct need_rule rule;
  uint64_t done;
  const uint32_t *labels;
  struct words slot;
};

OPERATION(pack_updates, i) {
  const struct weighted_search *search = &args->search;
  uint32_t count = *args->list.count;
  if (args->done + i < count) {
    local_index vertex = args->list.vertices[args->done + i];
    unlist(args->list.listed, vertex);
    put_update(args->slot, HEAD_UPDATES + i,
               search->ghosts.layout.rank * first_ghost(&search->ghosts) + vertex,
               args->labels ? args->labels[vertex] : distance_of(search, vertex, search->single));
  } else {
    put_update(args->slot, HEAD_UPDATES + i, NO_VERTEX, 0);
  }
  if (i > 0)
    return;
  struct slot_head head = {
      count, needs_of(args->rule, search->counters), sample_front(search),
      search->target == NO_VERTEX ? NO_KEY : distance_of(search, search->target, search->single)};
  uint32_t words[HEAD_UPDATES];
  memcpy(words, &head, sizeof head);
  for (uint32_t k = 0; k < HEAD_UPDATES; k++)
    put_update(args->slot, k, NO_VERTEX, words[k]);
}

/* A processor cannot overlap the misses of loads that lie between atomics. */
PORTABLE void prefetch_vertex(const struct weighted_search *search, local_index vertex) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch((const char *)search->distances +
                     (uint64_t)min_u32(vertex, known_vertices(search)) * (search->single ? 4 : 8));
#endif
}

/* Per place of all slots. Leaves local indices there, or NO_VERTEX. */
struct open_slots_args {
  struct weighted_search search;
  struct words slots;
  uint32_t slot_places;
  struct slot_head *heads; /* gets each rank's */
  uint32_t *listed;        /* is cleared once this rank has sent that many */
  uint64_t sent;
};

OPERATION(open_slots, i) {
  const struct weighted_search *search = &args->search;
  uint32_t *vertex = word_at(args->slots, i);
  if (*vertex != NO_VERTEX) {
    *vertex = local_of_place(&search->ghosts, *vertex);
    prefetch_vertex(search, *vertex);
  }
  if (i >= search->ghosts.layout.ranks)
    return;
  struct slot_head head;
  uint32_t words[HEAD_UPDATES];
  for (uint32_t k = 0; k < HEAD_UPDATES; k++)
    words[k] = (uint32_t)key_of_update(args->slots, i * args->slot_places + k);
  memcpy(&head, words, sizeof head);
  args->heads[i] = head;
  if (i == search->ghosts.layout.rank && head.count <= args->sent)
    *args->listed = 0;
  if (search->target == known_vertices(search))
    lower_item(search->distances, search->target, head.target, search->single);
}

/* Per place of all slots, once they are open. */
struct take_distances_args {
  struct weighted_search search;
  struct words slots;
};

OPERATION(take_distances, i) {
  local_index vertex = *word_at(args->slots, i);
  if (vertex != NO_VERTEX && vertex >= first_ghost(&args->search.ghosts))
    learn_distance(&args->search, vertex, key_of_update(args->slots, i));
}

/* The distances of some bands' border vertices, in a parcel of `stride` for each rank. */
struct band_parcels {
  void *keys;
  uint32_t stride;     /* a multiple of 32 */
  uint32_t first_word; /* of the bands, in a slice */
  uint32_t end_word;
};

/* The vertices or keys of an item below. A processor cannot afford to find its place for each. */
enum { GPU_BAND_RUN = 1, CPU_BAND_RUN = 32 };
#define BAND_RUN GPU_OR_CPU(GPU_BAND_RUN, CPU_BAND_RUN)

/* Per run of the bands' own vertices. */
struct pack_bands_args {
  struct weighted_search search;
  struct band_parcels parcels;
};

OPERATION(pack_bands, run) {
  const struct weighted_search *search = &args->search;
  const struct ghosts *ghosts = &search->ghosts;
  uint32_t word = args->parcels.first_word + (uint32_t)run / (32 / BAND_RUN);
  uint32_t bits = ghosts->border[word] & GPU_OR_CPU(bit_of(run), UINT32_MAX);
  for (uint32_t rank = 0; bits && rank < ghosts->layout.ranks; rank++) {
    const struct row_index *to = ghosts->to + (uint64_t)rank * ghosts->layout.slice_words;
    uint32_t place = rank * args->parcels.stride + indexed_row(to[word], (uint32_t)run * BAND_RUN) -
                     to[args->parcels.first_word].before;
    for (uint32_t rest = to[word].present & bits; rest; rest &= rest - 1)
      set_item(args->parcels.keys, place++,
               distance_of(search, word * 32 + lowest_bit(rest), search->single), search->single);
  }
}

/* Per run of all parcels' places. */
struct take_bands_args {
  struct weighted_search search;
  struct band_parcels parcels;
};

OPERATION(take_bands, run) {
  const struct weighted_search *search = &args->search;
  const struct ghosts *ghosts = &search->ghosts;
  uint32_t place = (uint32_t)run * BAND_RUN;
  uint32_t rank = place / args->parcels.stride;
  const struct row_index *from = ghosts->from + (uint64_t)rank * ghosts->layout.slice_words;
  struct row_index last = from[args->parcels.end_word - 1];
  uint32_t ghost = from[args->parcels.first_word].before + place - rank * args->parcels.stride;
  uint32_t end = min_u32(ghost + BAND_RUN, last.before + count_bits(last.present));
  for (; ghost < end; ghost++)
    learn_distance(search, first_ghost(ghosts) + ghost,
                   item_of(args->parcels.keys, place++, search->single));
}
