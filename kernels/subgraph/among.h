/* The allowed edges among some vertices: from an input's entries, or from a shard's rows. */
#pragma once

#include "kernels/device/operations.h"
#include "kernels/shard/path.h"

/* Per entry of an input: makes it no edge unless it is kept. */
struct drop_others_args {
  struct edge_batch batch;
  const uint32_t *kept; /* a bitset by stored index; NULL for all */
  struct entry_filter kinds;
};

OPERATION(drop_others, i) {
  const struct edge_batch *batch = &args->batch;
  stored_index source = batch->sources[i];
  uint32_t only_kind = DEFAULT_KIND;
  if (source == NO_VERTEX)
    return;
  /* Without a branch, which the CPU would often mispredict. */
  uint32_t keeps = keeps_kinds(&args->kinds, batch->kinds ? &batch->kinds[i] : &only_kind);
  if (args->kept)
    keeps &= (uint32_t)bitset_has(args->kept, source) &
             (uint32_t)bitset_has(args->kept, batch->targets[i]);
  batch->sources[i] = source | (keeps - 1);
}

/* The kept vertices that have an id, as keys of id and stored index, ascending.
 *
 * A *probe* looks an arc of a member's row up among the members or, if the row is longer than their
 * list, a member in the row. So a hub costs no more than the list. */
struct members {
  struct shard_view shard;
  const uint64_t *keys;
  uint64_t count;
  uint64_t *probes; /* count + 1: those before each member */
};

PORTABLE struct arc_range member_row(const struct members *members, uint64_t member) {
  struct arc_range none = {0, 0};
  local_index local = local_if_own(&members->shard.layout, (bit_id)(members->keys[member] >> 32));
  return local == NO_VERTEX ? none : rows_at(&members->shard.by_destination, local);
}

struct count_probes_args {
  struct members members;
};

OPERATION(count_probes, member) {
  args->members.probes[member] =
      min_u64(member_row(&args->members, member).length, args->members.count);
}

/* Says whether the probe meets an arc, and gives that and the member at its other end. */
PORTABLE bool probe_row(const struct members *members, struct arc_range row, uint64_t probe,
                        uint64_t *arc, uint64_t *other) {
  const bit_id *ids = members->shard.by_destination.ids;
  if (row.length <= members->count) {
    *arc = row.begin + probe;
    *other = lower_bound_u64(members->keys, members->count, (uint64_t)ids[*arc] << 32);
    return *other < members->count && members->keys[*other] >> 32 == ids[*arc];
  }
  bit_id id = (bit_id)(members->keys[probe] >> 32);
  *arc = arc_to(&members->shard.by_destination, row, id);
  *other = probe;
  return ids[*arc] == id;
}

/* Per probe. It runs twice: to count each one's entries, and with their places to list them. */
struct probe_rows_args {
  struct members members;
  struct entry_filter kinds;
  bool rows_are_sources;
  bool is_symmetric; /* so one arc of each edge is enough */
  uint64_t *places;
  struct edge_batch found; /* without arrays at first */
};

OPERATION(probe_rows, i) {
  const struct members *members = &args->members;
  const struct edge_batch *found = &args->found;
  uint64_t member = lower_bound_u64(members->probes, members->count + 1, i + 1) - 1;
  uint64_t arc;
  uint64_t other;
  if (!probe_row(members, member_row(members, member), i - members->probes[member], &arc, &other) ||
      (args->is_symmetric && other > member))
    return;
  const struct rows *rows = &members->shard.by_destination;
  struct kind_cursor only = {0, DEFAULT_KIND, NULL};
  uint64_t place = args->places[i];
  for (struct kind_cursor at = rows->kinds || rows->kind_numbers ? arc_kinds(rows, arc) : only;
       next_kind(&at);) {
    uint32_t word = rows->kind_numbers ? at.kind : bit_of(at.kind);
    if (!keeps_kinds(&args->kinds, &word))
      continue;
    if (found->sources) {
      found->sources[place] = (stored_index)members->keys[args->rows_are_sources ? member : other];
      found->targets[place] = (stored_index)members->keys[args->rows_are_sources ? other : member];
    }
    if (found->kinds)
      found->kinds[place] = word;
    place++;
  }
  if (!found->sources)
    args->places[i] = place;
}
