/* Joining the ranks' forests along the arcs that cross between them. A vertex's parent is an id,
 * and a tie is a pair of ids whose trees are to be joined. */
#pragma once

#include "kernels/components/forest.h"
#include "kernels/components/id_set.h"
#include "kernels/device/spread.h"

/* Per own vertex. */
struct links_to_ids_args {
  struct layout layout;
  uint32_t *links;
};

OPERATION(links_to_ids, local) {
  args->links[local] = own_id(&args->layout, args->links[local]);
}

/* Per sample: the rank that a random arc comes from. */
struct sample_owners_args {
  struct shard_view shard;
  uint32_t *owners;
};

OPERATION(sample_owners, i) {
  const struct shard_view *shard = &args->shard;
  args->owners[i] =
      owner_of(&shard->layout, shard->by_destination.ids[random_u64(0, i) % shard->arcs]);
}

/* Per word of the rank's slice. */
struct mark_giant_args {
  struct layout layout;
  const bit_id *parents;
  bit_id root;
  uint32_t *giant; /* by place */
};

OPERATION(mark_giant, word) {
  uint32_t bits = 0;
  for (uint64_t local = word * 32; local < min_u64(word * 32 + 32, args->layout.owned); local++)
    bits |= args->parents[local] == args->root ? bit_of(local) : 0;
  args->giant[(uint64_t)args->layout.rank * args->layout.slice_words + word] = bits;
}

/* Each end is tied to the end that its partner names, which may be itself. */
struct ties {
  bit_id *ends;
  uint32_t *partners;
};

enum { SAMPLED_ARCS = 2 };

/* Which arcs become ties. */
struct crossings {
  struct shard_view shard;
  struct spread by_id;
  struct filter filter;
  const uint32_t *giant; /* optional, by place: vertices that are known to be of one tree */
  bool undirected;
  bool with_own;    /* also those between own vertices, as no forest was grown */
  bool sampled;     /* only SAMPLED_ARCS of each row */
  uint64_t *before; /* per run of arcs and past the last: the ties before it */
};

PORTABLE bool is_in_giant(const struct crossings *crossings, bit_id id) {
  return crossings->giant && bitset_has(crossings->giant, spread_item(&crossings->by_id, id));
}

/* Both its ranks have an undirected edge. It is left to the one outside the giant, or to either. */
PORTABLE bool needs_tie(const struct crossings *crossings, bit_id id, bool in_giant, bit_id other) {
  const struct layout *layout = &crossings->shard.layout;
  if (!crossings->with_own && owner_of(layout, other) == layout->rank)
    return false;
  if (is_in_giant(crossings, other))
    return !in_giant;
  return crossings->sampled || !crossings->undirected || (mix_u64(id ^ other) & 1) == (id < other);
}

/* Writes those of a run's ties whose number is below `count`, and gives the number after its last.
 * Its first has `number`, which wraps around if that tie was in an earlier batch. */
PORTABLE uint64_t walk_crossings(const struct crossings *crossings, uint64_t run, struct ties ties,
                                 uint64_t number, uint64_t count) {
  const struct shard_view *shard = &crossings->shard;
  const struct rows *rows = &shard->by_destination;
  for (struct run_cursor at = run_start(shard, run); run_next(shard, &at);) {
    bit_id id = own_id(&shard->layout, at.local);
    bool in_giant = is_in_giant(crossings, id);
    if (is_avoided(&crossings->filter, id) || (in_giant && crossings->undirected) ||
        (crossings->sampled && at.begin != rows_offset(rows, at.local)))
      continue;
    uint32_t left = crossings->sampled ? (uint32_t)SAMPLED_ARCS : UINT32_MAX;
    for (uint64_t arc = at.begin; arc < at.end && left; arc++) {
      bit_id other = entered_id(rows, arc, &crossings->filter);
      if (other == NO_VERTEX)
        continue;
      left--;
      if (!needs_tie(crossings, id, in_giant, other))
        continue;
      if (number < count) {
        ties.ends[2 * number] = id;
        ties.ends[2 * number + 1] = other;
        ties.partners[2 * number] = ties.partners[2 * number + 1] = (uint32_t)(2 * number);
      }
      number++;
    }
  }
  return number;
}

/* Per run of arcs, before the scan. */
struct count_crossings_args {
  struct crossings crossings;
};

OPERATION(count_crossings, run) {
  struct ties none = {NULL, NULL};
  args->crossings.before[run] = walk_crossings(&args->crossings, run, none, 0, 0);
}

/* Per run of arcs: lists a batch of the ties. */
struct list_crossings_args {
  struct crossings crossings;
  struct ties ties;
  uint64_t first;
  uint64_t count;
};

OPERATION(list_crossings, run) {
  const uint64_t *before = args->crossings.before + run;
  if (max_u64(before[0], args->first) < min_u64(before[1], args->first + args->count))
    walk_crossings(&args->crossings, run, args->ties, before[0] - args->first, args->count);
}

/* Per end: those of ties that still join two trees become the nodes of a forest on this rank. */
struct add_open_ties_args {
  struct ties ties;
  struct id_set set;
};

OPERATION(add_open_ties, i) {
  bit_id end = args->ties.ends[i];
  bit_id other = args->ties.ends[args->ties.partners[i]];
  if (end == other)
    return;
  id_set_add(&args->set, end);
  id_set_add(&args->set, other);
}

struct unite_ties_args {
  struct ties ties;
  struct id_set set;
  uint32_t *links; /* per member */
};

OPERATION(unite_ties, i) {
  bit_id end = args->ties.ends[i];
  bit_id other = args->ties.ends[args->ties.partners[i]];
  if (end != other)
    unite(args->links, id_set_number(&args->set, end), id_set_number(&args->set, other));
}

/* Leaves the id that comes first in the round's order. The order is random, as hooks that follow
 * the ids' own could form a path as long as the graph. */
PORTABLE bool keep_first(bit_id *kept, bit_id id, uint64_t round) {
  uint64_t place = random_u64(round << 32, id);
  for (bit_id seen = atomic_read_u32(kept); place < random_u64(round << 32, seen);) {
    bit_id before = atomic_swap_if_u32(kept, seen, id);
    if (before == seen)
      return true;
    seen = before;
  }
  return false;
}

/* Per end, when all ends of a group have one partner. The leaders start as a copy of the ends. */
struct elect_leaders_args {
  struct ties ties;
  bit_id *leaders;
  uint64_t round;
};

OPERATION(elect_leaders, i) {
  keep_first(&args->leaders[args->ties.partners[i]], args->ties.ends[i], args->round);
}

struct follow_leaders_args {
  const uint32_t *partners;
  bit_id *leaders;
};

OPERATION(follow_leaders, i) {
  if (args->partners[i] != i)
    args->leaders[i] = args->leaders[args->partners[i]];
}

/* Per place in this rank's slot of all ranks' ties. The padding is tied to itself. */
struct place_partners_args {
  const uint32_t *partners;
  uint64_t ends;
  uint64_t first;
  uint32_t *slots;
};

OPERATION(place_partners, i) {
  args->slots[args->first + i] = (uint32_t)(args->first + (i < args->ends ? args->partners[i] : i));
}

/* Per root and its leader. Other ranks' roots are passed over. */
struct hook_roots_args {
  struct layout layout;
  struct message message;
  bit_id *parents;
  bool *climbing;
  uint64_t round;
};

OPERATION(hook_roots, i) {
  bit_id root = *word_at(args->message.keys, i);
  if (owner_of(&args->layout, root) != args->layout.rank)
    return;
  local_index local = own_local(&args->layout, root);
  if (keep_first(&args->parents[local], *word_at(args->message.values[0], i), args->round))
    args->climbing[local] = true;
}
