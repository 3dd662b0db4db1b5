/* How a flood's labels cross between ranks. */
#pragma once

#include "kernels/device/spread.h"
#include "kernels/shard/numbered_set.h"
#include "kernels/strong/flood.h"

/* Per own vertex: lists it in the spare queues if its labels have changed since other ranks heard
 * them. */
struct list_unsent_args {
  struct flood flood;
};

OPERATION(list_unsent, local) {
  const struct flood *flood = &args->flood;
  for (uint32_t way = 0; way < WAYS; way++) {
    if (!(flood->tags[way][local] & UNSENT))
      continue;
    flood->tags[way][local] &= ~(flood_tag)UNSENT;
    flood->queues[1][way][atomic_add_u32(&flood->counts->unsent[way], 1)] = (local_index)local;
  }
}

struct label_update {
  flood_tag tag;
  bit_id id; /* NO_VERTEX in a blank one */
  uint32_t unused;
};

/* Some updates of one way, and the arcs of this rank that they go along. */
struct update_list {
  struct flood flood;
  uint32_t way;
  struct label_update *updates;
  uint64_t count;
  uint64_t *arcs_before; /* per update and past the last */
};

/* Per update. */
struct write_updates_args {
  struct update_list changes;
  uint64_t first; /* of the listed */
};

OPERATION(write_updates, i) {
  const struct flood *flood = &args->changes.flood;
  uint32_t way = args->changes.way;
  struct label_update update = {0, NO_VERTEX, 0};
  if (args->first + i < flood->counts->unsent[way]) {
    local_index local = flood->queues[1][way][args->first + i];
    update.tag = flood->tags[way][local];
    update.id = own_id(&flood->layout, local);
  }
  args->changes.updates[i] = update;
}

/* The arcs that leave a vertex lie with all ranks, and those that enter it with its owner. */
PORTABLE struct arc_range update_row(const struct update_list *changes, uint64_t i) {
  struct arc_range none = {0, 0};
  bit_id id = i < changes->count ? changes->updates[i].id : NO_VERTEX;
  if (id == NO_VERTEX)
    return none;
  local_index local = local_if_own(&changes->flood.layout, id);
  if (changes->way == BACKWARDS)
    return rows_at(&changes->flood.rows[BACKWARDS], local);
  return local == NO_VERTEX ? rows_at(&changes->flood.rows[FORWARDS], id) : none;
}

/* Per update and past the last, before the scan. */
struct measure_updates_args {
  struct update_list changes;
};

OPERATION(measure_updates, i) {
  args->changes.arcs_before[i] = update_row(&args->changes, i).length;
}

/* Per run of the updates' arcs: who is offered which tag. Arcs between own vertices are left out.
 */
struct address_updates_args {
  struct update_list changes;
  uint64_t first;
  uint64_t count;
  bit_id *ids;
  flood_tag *tags;
  uint32_t *told; /* by id: those who have had label 0 from this rank, which nothing betters */
};

PORTABLE bool is_worth_sending(const struct address_updates_args *args, bit_id id, flood_tag tag) {
  if (local_if_own(&args->changes.flood.layout, id) != NO_VERTEX || bitset_has(args->told, id))
    return false;
  return tag_label(tag) || !(atomic_or_u32(&args->told[id >> 5], bit_of(id)) & bit_of(id));
}

OPERATION(address_updates, run) {
  const struct update_list *changes = &args->changes;
  const struct rows *rows = &changes->flood.rows[changes->way];
  uint64_t end = min_u64((run + 1) * ENTRIES_PER_RUN, args->count);
  for (uint64_t i = run * ENTRIES_PER_RUN; i < end;) {
    uint64_t which = lower_bound_u64(changes->arcs_before, changes->count, args->first + i + 1) - 1;
    struct arc_range row = update_row(changes, which);
    flood_tag tag = changes->updates[which].tag;
    uint64_t arc = row.begin + (args->first + i - changes->arcs_before[which]);
    for (; i < end && arc < row.begin + row.length; i++, arc++) {
      bit_id id = allowed_id(rows, arc, changes->flood.filter.allow_mask);
      bool goes = id != NO_VERTEX && (changes->way == FORWARDS || is_worth_sending(args, id, tag));
      args->ids[i] = goes ? id : NO_VERTEX;
      args->tags[i] = tag;
    }
  }
}

/* Per arriving id, with the halves of a tag. */
struct take_offers_args {
  struct flood flood;
  uint32_t way;
  struct message message;
};

OPERATION(take_offers, i) {
  const struct message *message = &args->message;
  bit_id id = *word_at(message->keys, i);
  if (id != NO_VERTEX)
    offer(&args->flood, args->way, 0, own_local(&args->flood.layout, id),
          make_tag(*word_at(message->values[1], i), *word_at(message->values[0], i)));
}

/* Pointer jumping to the labels of vertices on any rank. A set of them is made, so that the owner
 * of a popular one hears from each rank once. */
struct remote_jump {
  struct flood flood;
  uint32_t way;
  struct numbered_set set;
  const uint32_t *labels; /* per member */
};

/* Per own vertex, like the next. */
struct ask_jump_args {
  struct remote_jump jump;
};

OPERATION(ask_jump, local) {
  const struct remote_jump *jump = &args->jump;
  flood_tag tag = jump->flood.tags[jump->way][local];
  if (tag_part(tag))
    add_member(&jump->set, labelled_id(&jump->flood, tag_label(tag)));
}

struct finish_jump_args {
  struct remote_jump jump;
};

OPERATION(finish_jump, local) {
  const struct remote_jump *jump = &args->jump;
  flood_tag tag = jump->flood.tags[jump->way][local];
  if (!tag_part(tag))
    return;
  uint32_t member = member_number(&jump->set, labelled_id(&jump->flood, tag_label(tag)));
  offer(&jump->flood, jump->way, 0, (local_index)local,
        make_tag(jump->labels[member], tag_part(tag)));
}

/* Per own vertex, after a flood: closes it if it is finished, and joins it to its root. */
struct close_finished_args {
  struct flood flood;
  uint32_t *closed;
  bit_id *joins;
};

OPERATION(close_finished, local) {
  const struct flood *flood = &args->flood;
  flood_tag tag = flood->tags[FORWARDS][local];
  bit_id id = own_id(&flood->layout, (local_index)local);
  if (tag_part(tag) || bitset_has(args->closed, id))
    return;
  mark(args->closed, id);
  args->joins[local] = labelled_id(flood, tag_label(tag));
}
