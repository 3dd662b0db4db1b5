/* How a flood's labels cross between ranks. */
#pragma once

#include "kernels/components/id_set.h"
#include "kernels/device/spread.h"
#include "kernels/strong/flood.h"

/* Per own vertex: lists it in the spare queues if its labels are news to other ranks. */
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

struct bulletin {
  flood_tag tag;
  bit_id id; /* NO_VERTEX in a blank one */
  uint32_t unused;
};

/* Some news of one way, and the arcs of this rank that they go along. */
struct news {
  struct flood flood;
  uint32_t way;
  struct bulletin *bulletins;
  uint64_t count;
  uint64_t *arcs_before; /* per bulletin and past the last */
};

/* Per bulletin. */
struct write_bulletins_args {
  struct news news;
  uint64_t first; /* of the listed */
};

OPERATION(write_bulletins, i) {
  const struct flood *flood = &args->news.flood;
  uint32_t way = args->news.way;
  struct bulletin bulletin = {0, NO_VERTEX, 0};
  if (args->first + i < flood->counts->unsent[way]) {
    local_index local = flood->queues[1][way][args->first + i];
    bulletin.tag = flood->tags[way][local];
    bulletin.id = own_id(&flood->layout, local);
  }
  args->news.bulletins[i] = bulletin;
}

/* The arcs that leave a vertex lie with all ranks, and those that enter it with its owner. */
PORTABLE struct arc_range bulletin_row(const struct news *news, uint64_t i) {
  struct arc_range none = {0, 0};
  bit_id id = i < news->count ? news->bulletins[i].id : NO_VERTEX;
  if (id == NO_VERTEX)
    return none;
  local_index local = local_if_own(&news->flood.layout, id);
  if (news->way == BACKWARDS)
    return rows_at(&news->flood.rows[BACKWARDS], local);
  return local == NO_VERTEX ? rows_at(&news->flood.rows[FORWARDS], id) : none;
}

/* Per bulletin and past the last, before the scan. */
struct measure_news_args {
  struct news news;
};

OPERATION(measure_news, i) {
  args->news.arcs_before[i] = bulletin_row(&args->news, i).length;
}

/* Per run of the news' arcs: who is offered which tag. Arcs between own vertices are left out. */
struct address_news_args {
  struct news news;
  uint64_t first;
  uint64_t count;
  bit_id *ids;
  flood_tag *tags;
  uint32_t *told; /* by id: those who have had label 0 from this rank, which nothing betters */
};

PORTABLE bool is_worth_sending(const struct address_news_args *args, bit_id id, flood_tag tag) {
  if (local_if_own(&args->news.flood.layout, id) != NO_VERTEX || bitset_has(args->told, id))
    return false;
  return tag_label(tag) || !(atomic_or_u32(&args->told[id >> 5], bit_of(id)) & bit_of(id));
}

OPERATION(address_news, run) {
  const struct news *news = &args->news;
  const struct rows *rows = &news->flood.rows[news->way];
  uint64_t end = min_u64((run + 1) * ENTRIES_PER_RUN, args->count);
  for (uint64_t i = run * ENTRIES_PER_RUN; i < end;) {
    uint64_t which = lower_bound_u64(news->arcs_before, news->count, args->first + i + 1) - 1;
    struct arc_range row = bulletin_row(news, which);
    flood_tag tag = news->bulletins[which].tag;
    uint64_t arc = row.begin + (args->first + i - news->arcs_before[which]);
    for (; i < end && arc < row.begin + row.length; i++, arc++) {
      bit_id id = allowed_id(rows, arc, news->flood.filter.allow_mask);
      bool goes = id != NO_VERTEX && (news->way == FORWARDS || is_worth_sending(args, id, tag));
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

/* A leap to the labels of vertices on any rank. A set of them is made, so that the owner of a
 * popular one hears from each rank once. */
struct far_leap {
  struct flood flood;
  uint32_t way;
  struct id_set set;
  const uint32_t *labels; /* per member */
};

/* Per own vertex, like the next. */
struct aim_leap_args {
  struct far_leap leap;
};

OPERATION(aim_leap, local) {
  const struct far_leap *leap = &args->leap;
  flood_tag tag = leap->flood.tags[leap->way][local];
  if (tag_part(tag))
    id_set_add(&leap->set, labelled_id(&leap->flood, tag_label(tag)));
}

struct land_leap_args {
  struct far_leap leap;
};

OPERATION(land_leap, local) {
  const struct far_leap *leap = &args->leap;
  flood_tag tag = leap->flood.tags[leap->way][local];
  if (!tag_part(tag))
    return;
  uint32_t member = id_set_number(&leap->set, labelled_id(&leap->flood, tag_label(tag)));
  offer(&leap->flood, leap->way, 0, (local_index)local,
        make_tag(leap->labels[member], tag_part(tag)));
}

struct open_arc {
  bit_id source;
  bit_id destination;
};

/* Per own vertex: counts it and its row if it is unfinished. A barred arc is listed as a loop. */
struct list_open_arcs_args {
  struct flood flood;
  struct open_arc *arcs; /* optional */
};

OPERATION(list_open_arcs, local) {
  const struct flood *flood = &args->flood;
  const struct rows *rows = &flood->rows[BACKWARDS];
  if (!tag_part(flood->tags[FORWARDS][local]))
    return;
  bit_id id = own_id(&flood->layout, (local_index)local);
  struct arc_range row = rows_at(rows, (local_index)local);
  uint64_t place = atomic_add_u64(&flood->counts->open.arcs, row.length);
  atomic_add_u64(&flood->counts->open.vertices, 1);
  for (uint64_t arc = row.begin; args->arcs && arc < row.begin + row.length; arc++) {
    bit_id source = allowed_id(rows, arc, flood->filter.allow_mask);
    struct open_arc listed = {source == NO_VERTEX ? id : source, id};
    args->arcs[place++] = listed;
  }
}
