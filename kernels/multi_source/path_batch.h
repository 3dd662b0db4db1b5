/* Betweenness from up to 32 sources at once, level by level. Each vertex has a lane for each
 * source, so an arc is read once for all the sources that cross it in the same level.
 *
 * Both passes follow arcs from a level to the lanes that are not `closed`. Going forwards those are
 * the unreached ones, which are sent path counts. Going back, the levels are opened again from the
 * last, so they are the next level's, whose shares are collected. A rank offers its part of a level
 * to all, and each follows the arcs that end in its own vertices. */
#pragma once

#include "kernels/device/spread.h"
#include "kernels/multi_source/reach.h"

enum { MOST_PATH_LANES = 32 };

/* Counts start low, to use both halves of a double's range. Their inverses must fit it too. */
#define ONE_PATH 0x1p-960
#define MOST_PATHS 0x1p960

struct __attribute__((aligned(8))) lane_marks {
  uint32_t closed;
  uint32_t arriving;
};

struct __attribute__((aligned(8))) level_member {
  bit_id id;
  uint32_t lanes;
};

struct path_tally {
  uint64_t members;
  uint32_t pieces;
  uint32_t overflowed;
};

struct path_batch {
  struct filtered_shard graph;
  uint32_t lanes;
  /* By local index. The first two are all zeros between batches. */
  struct lane_marks *marks;
  double *paths; /* a count for each lane, and later what each of those paths earns */
  double *scores;
  struct level_member *members; /* this rank's part of each level, end to end */
  /* A round of a level: a slot for each rank, with a value for each lane of each offer. */
  struct level_member *offers;
  double *values;
  struct row_piece *pieces; /* their rows count offers */
  struct path_tally *tally;
};

PORTABLE local_index batch_local(const struct path_batch *batch, bit_id id) {
  return own_local(&batch->graph.shard.layout, id);
}

/* Notes that these lanes reach an own vertex in the coming level. */
PORTABLE void arrive(const struct path_batch *batch, bit_id id, uint32_t lanes) {
  uint32_t *arriving = &batch->marks[batch_local(batch, id)].arriving;
  if (lanes & ~atomic_read_u32(arriving) && atomic_or_u32(arriving, lanes) == 0)
    batch->members[atomic_add_u64(&batch->tally->members, 1)].id = id;
}

/* Those of an offer's lanes that cross an arc into this vertex, which may be NO_VERTEX. */
PORTABLE uint32_t lanes_into(const struct path_batch *batch, bit_id id, uint32_t lanes) {
  return id == NO_VERTEX ? 0 : lanes & ~batch->marks[batch_local(batch, id)].closed;
}

/* Follows the tally's pieces; the count is not used. */
struct cross_arcs_args {
  struct path_batch batch;
  bool goes_back;
};

DECLARE_OPERATION(cross_arcs)

struct plant_paths_args {
  struct path_batch batch;
  const bit_id *sources;
};

OPERATION(plant_paths, lane) {
  const struct path_batch *batch = &args->batch;
  const struct layout *layout = &batch->graph.shard.layout;
  bit_id id = args->sources[lane];
  if (id == NO_VERTEX || owner_of(layout, id) != layout->rank)
    return;
  batch->paths[(uint64_t)batch_local(batch, id) * batch->lanes + lane] = ONE_PATH;
  arrive(batch, id, bit_of(lane));
}

/* Per member, from `first`. */
struct mark_members_args {
  struct path_batch batch;
  uint64_t first;
  bool opens;
};

OPERATION(mark_members, i) {
  struct level_member *member = &args->batch.members[args->first + i];
  struct lane_marks *marks = &args->batch.marks[batch_local(&args->batch, member->id)];
  if (!args->opens)
    member->lanes = marks->arriving;
  marks->closed ^= member->lanes;
  marks->arriving = 0;
}

/* This rank's members in a round, and the size of each rank's slot. */
struct member_round {
  uint64_t first;
  uint32_t count;
  uint32_t slot;
};

/* Per lane of each place in this rank's slot. */
struct offer_members_args {
  struct path_batch batch;
  struct member_round round;
  bool goes_back;
};

OPERATION(offer_members, item) {
  const struct path_batch *batch = &args->batch;
  uint32_t lanes = args->goes_back ? 1 : batch->lanes;
  uint32_t i = (uint32_t)item / lanes;
  uint32_t lane = (uint32_t)item % lanes;
  uint64_t place = (uint64_t)batch->graph.shard.layout.rank * args->round.slot + i;
  struct level_member member = {0, 0};
  if (i < args->round.count)
    member = batch->members[args->round.first + i];
  if (lane == 0)
    batch->offers[place] = member;
  if (args->goes_back || !(member.lanes & bit_of(lane)))
    return;
  double paths = batch->paths[(uint64_t)batch_local(batch, member.id) * lanes + lane];
  batch->values[place * lanes + lane] = paths;
  if (paths > MOST_PATHS)
    batch->tally->overflowed = 1;
}

/* Per offer of all ranks. */
struct cut_offers_args {
  struct path_batch batch;
};

OPERATION(cut_offers, i) {
  const struct path_batch *batch = &args->batch;
  struct level_member offer = batch->offers[i];
  if (offer.lanes)
    queue_pieces(batch->pieces, &batch->tally->pieces,
                 expanded_row(&batch->graph.shard.by_source, &batch->graph.filter, offer.id),
                 (uint32_t)i, PIECE_ARCS);
}

/* Per member of the round. `collected` has a slot from each rank, or is NULL for the last level. */
struct score_members_args {
  struct path_batch batch;
  struct member_round round;
  const double *collected;
};

OPERATION(score_members, i) {
  const struct path_batch *batch = &args->batch;
  struct level_member member = batch->members[args->round.first + i];
  local_index local = batch_local(batch, member.id);
  double score = 0;
  for (uint32_t lanes = member.lanes; lanes; lanes &= lanes - 1) {
    double *paths = &batch->paths[(uint64_t)local * batch->lanes + lowest_bit(lanes)];
    double earned = 0;
    for (uint64_t rank = 0; args->collected && rank < batch->graph.shard.layout.ranks; rank++)
      earned += args->collected[(rank * args->round.slot + i) * batch->lanes + lowest_bit(lanes)];
    score += *paths * earned;
    *paths = 1 / *paths + earned;
  }
  batch->scores[local] += score;
}

/* Per lane of each member. */
struct clear_members_args {
  struct path_batch batch;
};

OPERATION(clear_members, item) {
  const struct path_batch *batch = &args->batch;
  uint32_t lane = (uint32_t)item & (batch->lanes - 1);
  struct level_member member = batch->members[item >> lowest_bit(batch->lanes)];
  local_index local = batch_local(batch, member.id);
  if (!(member.lanes & bit_of(lane)))
    return;
  batch->paths[(uint64_t)local * batch->lanes + lane] = 0;
  if (lane == lowest_bit(member.lanes))
    batch->marks[local].closed = 0;
}

struct scale_scores_args {
  double *scores;
  double factor;
};

OPERATION(scale_scores, i) {
  args->scores[i] *= args->factor;
}

/* Per key of a message whose values are the halves of a score. */
struct add_scores_args {
  struct spread slab;
  struct message message;
  double *scores;
};

OPERATION(add_scores, i) {
  uint32_t key = *word_at(args->message.keys, i);
  if (key < args->slab.total)
    atomic_add_double(&args->scores[spread_index(&args->slab, key)],
                      double_of_halves(&args->message, i));
}
