/* Labels that flood a graph along its arcs and against them. Every vertex ends with the first, in a
 * scrambled order, of the vertices of its part that reach it, and of those that it reaches.
 *
 * All that a vertex knows for one way is in one word, so one atomic lowers its label and tells
 * whether it must be queued, and no order between memory accesses is needed. Labels only fall, so a
 * stale read costs at most a vain atomic. */
#pragma once

#include "kernels/device/operations.h"
#include "kernels/shard/filter.h"
#include "kernels/shard/row_pieces.h"

enum { FORWARDS, BACKWARDS, WAYS };

/* A label in the upper half, then a part, then the two flags. A vertex whose component is known is
 * in part 0, and has the label of that component's root. */
typedef uint64_t flood_tag;

enum { QUEUED = 1, UNSENT = 2, TAG_FLAGS = QUEUED | UNSENT, FIRST_PART = 4 };

PORTABLE flood_tag make_tag(uint32_t label, uint32_t part) {
  return (uint64_t)label << 32 | part;
}

PORTABLE uint32_t tag_label(flood_tag tag) {
  return (uint32_t)(tag >> 32);
}

PORTABLE uint32_t tag_part(flood_tag tag) {
  return (uint32_t)tag & ~(uint32_t)TAG_FLAGS;
}

struct flood_counts {
  struct {
    uint32_t queued[WAYS];
    uint32_t pieces;
  } iterations[3]; /* between operations, only the first is in use */
  uint32_t any_open;
  uint32_t unsent[WAYS];
};

/* An iteration takes one of two queues and of three counts, so after this many both are the first.
 */
enum { ITERATION_CYCLE = 6 };

struct flood {
  struct layout layout;
  struct rows rows[WAYS]; /* by source, and by destination */
  struct filter filter;
  bool skewed;
  flood_tag *tags[WAYS];        /* per own vertex, like the next */
  local_index *queues[2][WAYS]; /* between operations, the second pair is spare */
  struct flood_counts *counts;
};

/* A bijection that keeps 0. On a skewed graph it also keeps the highest bit, so that hubs come
 * first: they reach the most, and are the dearest to relabel. */
PORTABLE uint32_t scramble(const struct flood *flood, uint32_t number, uint32_t first_factor,
                           uint32_t second_factor) {
  uint32_t bits = flood->skewed ? bit_width(number >> 1) : 32;
  uint32_t mask = (uint32_t)((1ULL << bits) - 1);
  uint32_t shift = (bits + 1) / 2;
  uint32_t low = number & mask;
  low = (low ^ low >> shift) * first_factor & mask;
  low = (low ^ low >> shift) * second_factor & mask;
  return (number & ~mask) | (low ^ low >> shift);
}

PORTABLE uint32_t label_of(const struct flood *flood, bit_id id) {
  return scramble(flood, id, 0x9E3779B1, 0x85EBCA6B);
}

/* The factors are the inverses of those above. */
PORTABLE bit_id labelled_id(const struct flood *flood, uint32_t label) {
  return scramble(flood, label, 0xA5CB9243, 0x0E8B2F51);
}

PORTABLE uint32_t own_label(const struct flood *flood, local_index local) {
  return label_of(flood, own_id(&flood->layout, local));
}

PORTABLE struct arc_range flood_row(const struct flood *flood, uint32_t way, local_index local) {
  return rows_at(&flood->rows[way], way == FORWARDS ? own_id(&flood->layout, local) : local);
}

/* NO_VERTEX if the query bars the arc, or its far end is another rank's. */
PORTABLE local_index far_end(const struct flood *flood, uint32_t way, uint64_t arc) {
  return local_if_own(&flood->layout, allowed_id(&flood->rows[way], arc, flood->filter.allow_mask));
}

PORTABLE bool improves(flood_tag offered, flood_tag held) {
  return tag_part(offered) == tag_part(held) && tag_label(offered) < tag_label(held);
}

/* For a tag that improves on the last one seen there. Whether the caller must queue the vertex. */
PORTABLE bool lower_tag(flood_tag *held, flood_tag offered) {
  flood_tag before = atomic_min_u64(held, offered | TAG_FLAGS);
  return tag_label(offered) < tag_label(before) && !(before & QUEUED);
}

/* For a vertex that leaves its queue. */
PORTABLE flood_tag take_tag(flood_tag *held) {
  return atomic_and_u64(held, ~(flood_tag)QUEUED);
}

PORTABLE void enqueue(const struct flood *flood, uint32_t way, uint32_t iteration,
                      local_index local) {
  uint32_t place = atomic_add_u32(&flood->counts->iterations[iteration % 3].queued[way], 1);
  flood->queues[iteration % 2][way][place] = local;
}

PORTABLE void offer(const struct flood *flood, uint32_t way, uint32_t iteration, local_index local,
                    flood_tag tag) {
  flood_tag *held = &flood->tags[way][local];
  if (improves(tag, *held) && lower_tag(held, tag))
    enqueue(flood, way, iteration, local);
}

PORTABLE void set_tags(const struct flood *flood, uint64_t local, flood_tag tag) {
  flood->tags[FORWARDS][local] = flood->tags[BACKWARDS][local] = tag;
}

PORTABLE void mark(uint32_t *bits, uint32_t item) {
  if (!bitset_has(bits, item))
    atomic_or_u32(&bits[item >> 5], bit_of(item));
}

/* Where a rank's open vertices meet those of others. A cycle can run through several ranks only by
 * vertices that an entry reaches and that reach an exit. The rank closes all others, and adds to
 * the entries at least each vertex with an arc from another of its open components. */
struct border {
  uint32_t *entries; /* by local index, like the next: those with an arc from another rank */
  uint32_t *exits;   /* those with an arc to one */
  uint32_t *closed;  /* by id; it is also the filter's `avoided` */
};

/* With a border, label 0 stands for all other ranks together. Its own vertex then starts with this
 * one, which never spreads. */
#define LAST_LABEL UINT32_MAX

/* Per own vertex. */
struct open_tags_args {
  struct flood flood;
  struct border border; /* optional */
};

OPERATION(open_tags, local) {
  const struct flood *flood = &args->flood;
  bit_id id = own_id(&flood->layout, (local_index)local);
  if (is_avoided(&flood->filter, id)) {
    set_tags(flood, local, make_tag(label_of(flood, id), 0));
    return;
  }
  bool is_on_border[WAYS] = {optional_has(args->border.entries, local),
                             optional_has(args->border.exits, local)};
  uint32_t label = args->border.closed && id == 0 ? LAST_LABEL : label_of(flood, id);
  for (uint32_t way = 0; way < WAYS; way++)
    flood->tags[way][local] = make_tag(is_on_border[way] ? 0 : label, FIRST_PART | UNSENT);
}

enum { SAMPLED_ROW_ARCS = 4 };

/* Per own vertex: takes the labels of a few neighbours, without queueing. That is a head start,
 * which on a skewed graph brings label 0 to nearly all who will get it. A vertex that is seen to
 * have no arc from its part, or none to it, is a component of its own. */
struct sample_labels_args {
  struct flood flood;
  bool lists;      /* the vertices that must still read their whole rows, in the queues */
  bool has_ghosts; /* arcs between ranks count */
};

/* Whether the row may have an arc in the vertex's part. */
PORTABLE bool sample_row(const struct flood *flood, uint32_t way, local_index local,
                         flood_tag *tag) {
  uint32_t against = WAYS - 1 - way;
  struct arc_range row = flood_row(flood, against, local);
  bool is_tied = row.length > SAMPLED_ROW_ARCS;
  for (uint32_t i = 0; i < min_u32(row.length, SAMPLED_ROW_ARCS) && tag_label(*tag); i++) {
    local_index other = far_end(flood, against, row.begin + i);
    flood_tag theirs = other == NO_VERTEX || other == local ? 0 : flood->tags[way][other];
    is_tied |= tag_part(theirs) == tag_part(*tag);
    *tag = improves(theirs, *tag) ? theirs : *tag;
  }
  return is_tied;
}

OPERATION(sample_labels, item) {
  const struct flood *flood = &args->flood;
  local_index local = (local_index)item;
  flood_tag tags[WAYS] = {flood->tags[FORWARDS][local], flood->tags[BACKWARDS][local]};
  if (!tag_part(tags[FORWARDS]))
    return;
  for (uint32_t way = 0; way < WAYS; way++) {
    flood_tag before = tags[way];
    if (tag_label(before) && !sample_row(flood, way, local, &tags[way]) && !args->has_ghosts) {
      set_tags(flood, local, make_tag(own_label(flood, local), 0));
      return;
    }
    if (tags[way] != before)
      flood->tags[way][local] = tags[way];
  }
  if (!args->lists)
    return;
  atomic_raise_u32(&flood->counts->any_open, 1);
  for (uint32_t way = 0; way < WAYS; way++)
    if (tag_label(tags[way]))
      enqueue(flood, way, 0, local);
}

/* A row of more arcs than this is cut into pieces, for the whole device to share. */
enum { FLOOD_PIECE_ARCS = 2048, LONG_ROW_ARCS = 4 * FLOOD_PIECE_ARCS };

struct flood_piece {
  struct row_piece arcs;
  flood_tag tag;
  uint8_t way;
  bool pulls;
};

/* In an iteration, each row is cut at most once for each way. */
PORTABLE uint64_t most_flood_pieces(uint64_t arcs) {
  return WAYS * most_pieces(arcs, FLOOD_PIECE_ARCS, LONG_ROW_ARCS);
}

enum { SETTLED_STEPS = 16 * ITERATION_CYCLE };

/* Passes labels on from the queued vertices along the arcs between own ones, until none is queued
 * or they have gone about SETTLED_STEPS arcs far. */
struct settle_args {
  struct flood flood;
  struct flood_piece *pieces[2];
  bool pulls; /* the queues hold what sample_labels listed */
};

/* Per own vertex: whoever reaches the vertex of its label also reaches it. */
struct jump_args {
  struct flood flood;
  uint32_t way;
};

OPERATION(jump, local) {
  const struct flood *flood = &args->flood;
  flood_tag *tags = flood->tags[args->way];
  flood_tag tag = tags[local];
  while (tag_part(tag) && tag_label(tag) != LAST_LABEL) {
    local_index root = local_if_own(&flood->layout, labelled_id(flood, tag_label(tag)));
    flood_tag further = root == NO_VERTEX ? 0 : tags[root];
    if (!improves(further, tag))
      break;
    tag = further;
  }
  offer(flood, args->way, 0, (local_index)local, tag);
}

/* Per own vertex, once all has settled. Equal labels name its component. Otherwise that component
 * lies among the vertices with the same two labels, which become a part. If two parts get one
 * number, they only take longer. */
struct split_parts_args {
  struct flood flood;
  uint32_t *closed; /* after a flood from the border */
};

OPERATION(split_parts, local) {
  const struct flood *flood = &args->flood;
  flood_tag forwards = flood->tags[FORWARDS][local];
  if (!tag_part(forwards) && !args->closed)
    return;
  uint32_t from = tag_label(forwards);
  uint32_t to = tag_label(flood->tags[BACKWARDS][local]);
  bool may_cross = args->closed && tag_part(forwards) && !from && !to;
  if (args->closed && !may_cross)
    mark(args->closed, own_id(&flood->layout, (local_index)local));
  if (!tag_part(forwards))
    return;
  uint32_t part = (uint32_t)mix_u64(make_tag(from, to)) & ~(uint32_t)TAG_FLAGS;
  bool is_found = from == to && !may_cross && !(args->closed && from == LAST_LABEL);
  set_tags(flood, local,
           is_found ? make_tag(from, 0)
                    : make_tag(own_label(flood, (local_index)local), part | FIRST_PART | UNSENT));
}

/* Per own vertex, once a rank has finished all by itself. */
struct read_links_args {
  struct flood flood;
  local_index *links;
};

OPERATION(read_links, local) {
  const struct flood *flood = &args->flood;
  bit_id root = labelled_id(flood, tag_label(flood->tags[FORWARDS][local]));
  args->links[local] = own_local(&flood->layout, root);
}

DECLARE_OPERATION(settle)
