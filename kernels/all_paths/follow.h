/* Going back from the target of a finished search, along every arc of a shortest path. A *member*
 * is a vertex on such a path. By weight, the arcs into it are those that parts 1 and 2 of
 * kernels/shard/parent_rule.h allow. */
#pragma once

#include "kernels/bfs/tree.h"
#include "kernels/shard/filter.h"
#include "kernels/shard/parent_rule.h"
#include "kernels/shard/row_operation.h"
#include "kernels/sssp/search.h"

/* An arc, for the owner of its start. Only that knows the start's depth, so by hops the arc counts
 * only if the start has the one that is given here. */
struct arc_note {
  bit_id start;
  stored_index end;
  uint32_t depth;
};

struct follow_counters {
  uint64_t members;
  uint64_t member_arcs; /* in their rows */
  uint64_t followed;    /* members whose rows have been read */
  uint64_t followed_arcs;
  uint64_t found;
  uint64_t notes;
};

struct follower {
  struct layout layout;
  struct rows rows; /* by destination; by weight only their bounds */
  struct filter filter;
  const stored_index *stored_of;

  struct search by_hops;
  const uint32_t *visited; /* NULL by weight */
  struct weighted_search by_weight;
  const uint32_t *flat_arcs;

  uint32_t *is_member; /* a bitset by local index */
  struct follow_counters *counters;
  uint64_t room; /* of the next three, but there may be one more member */
  local_index *members;
  uint64_t *found; /* as in an arc_list, with repeats for parallel edges */
  struct arc_note *notes;
};

PORTABLE void enlist_member(const struct follower *follower, local_index local) {
  uint32_t *word = &follower->is_member[local >> 5];
  if ((atomic_read_u32(word) & bit_of(local)) ||
      (atomic_or_u32(word, bit_of(local)) & bit_of(local)))
    return;
  follower->members[atomic_add_u64(&follower->counters->members, 1)] = local;
  atomic_add_u64(&follower->counters->member_arcs, rows_at(&follower->rows, local).length);
}

PORTABLE void take_note(const struct follower *follower, struct arc_note note) {
  local_index start = local_if_own(&follower->layout, note.start);
  if (start == NO_VERTEX) {
    follower->notes[atomic_add_u64(&follower->counters->notes, 1)] = note;
    return;
  }
  if (follower->visited &&
      depth_of(&follower->by_hops, follower->visited, note.start) != note.depth)
    return;
  follower->found[atomic_add_u64(&follower->counters->found, 1)] =
      (uint64_t)follower->stored_of[start] << 32 | note.end;
  enlist_member(follower, start);
}

PORTABLE void follow_hops(const struct follower *follower, local_index member, struct arc_range row,
                          uint32_t first, uint32_t step) {
  uint32_t depth = follower->by_hops.visits[member].depth;
  for (uint64_t i = first; depth > 0 && i < row.length; i += step) {
    struct arc_note note = {expanding_id(&follower->rows, row.begin + i, &follower->filter),
                            follower->stored_of[member], depth - 1};
    if (note.start != NO_VERTEX)
      take_note(follower, note);
  }
}

PORTABLE void follow_weights(const struct follower *follower, local_index member,
                             struct arc_range row, uint32_t first, uint32_t step) {
  const struct weighted_search *search = &follower->by_weight;
  bool single = search->single;
  distance_key distance = distance_of(search, member, single);
  uint32_t flat_arcs = follower->flat_arcs[member];
  for (uint64_t i = first; i < row.length; i += step) {
    struct arc arc = arc_at(&search->graph.by_destination, row.begin + i, single);
    if (arc.weight > key_value(distance, single))
      break;
    if (!is_parent_arc(distance_of(search, arc.id, single), arc.weight, distance, flat_arcs > 0,
                       single) ||
        (flat_arcs > 0 && follower->flat_arcs[arc.id] != flat_arcs - 1) ||
        is_stopped_here(search, arc.id))
      continue;
    struct arc_note note = {id_of_local(&search->ghosts, arc.id), follower->stored_of[member], 0};
    take_note(follower, note);
  }
}

PORTABLE void follow_row(const struct follower *follower, local_index member, struct arc_range row,
                         uint32_t first, uint32_t step) {
  if (follower->visited)
    follow_hops(follower, member, row, first, step);
  else
    follow_weights(follower, member, row, first, step);
}

/* Per member from `first` on. */
struct follow_members_args {
  struct follower follower;
  uint64_t first;
  struct piece_queue queue;
};

PORTABLE struct arc_range follow_members_row(const struct follow_members_args *args, uint32_t i) {
  return rows_at(&args->follower.rows, args->follower.members[args->first + i]);
}

ROW_OPERATION(follow_members, i, row) {
  if (row.length)
    follow_row(&args->follower, args->follower.members[args->first + i], row, first, step);
}

/* One item, which goes on alone while few arcs are waiting: a deep graph would otherwise take a
 * launch for each level. It starts after the members of `done`. */
struct follow_few_args {
  struct follower follower;
  struct follow_counters done;
  uint32_t few_arcs;
  uint32_t most_members;
};

OPERATION(follow_few, item) {
  const struct follower *follower = &args->follower;
  struct follow_counters *counters = follower->counters + item;
  uint64_t next = args->done.members;
  uint64_t arcs = args->done.member_arcs;
  for (;
       next < min_u64(atomic_read_u64(&counters->members), args->done.members + args->most_members);
       next++) {
    uint64_t used = max_u64(atomic_read_u64(&counters->found), atomic_read_u64(&counters->notes));
    if (atomic_read_u64(&counters->member_arcs) - arcs >
        min_u64(args->few_arcs, follower->room - used))
      break;
    struct arc_range row = rows_at(&follower->rows, follower->members[next]);
    follow_row(follower, follower->members[next], row, 0, 1);
    arcs += row.length;
  }
  counters->followed = next;
  counters->followed_arcs = arcs;
}

/* One item. */
struct enlist_target_args {
  struct follower follower;
  local_index target;
};

OPERATION(enlist_target, item) {
  enlist_member(&args->follower, args->target + (uint32_t)item);
}

/* Per note of a message, at the owner of its start. */
struct take_notes_args {
  struct follower follower;
  struct message message;
};

OPERATION(take_notes, i) {
  const struct message *message = &args->message;
  struct arc_note note = {*word_at(message->keys, i), *word_at(message->values[0], i),
                          *word_at(message->values[1], i)};
  if (note.start != NO_VERTEX)
    take_note(&args->follower, note);
}
