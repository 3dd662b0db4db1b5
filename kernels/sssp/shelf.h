/* Far tasks wait on a shelf, where they cost a round nothing.
 *
 * It has a bit for each vertex, and for each word of bits the least key that was put there. That is
 * enough to make the tasks again: a marked vertex starts over if it is at least that far, and else
 * resumes its row at the first arc that leads that far. So the shelf is never full. */
#pragma once

#include "kernels/sssp/push.h"

/* Per task of the pile. */
struct shelve_pile_args {
  struct weighted_search search;
  const struct task *pile;
};

OPERATION(shelve_pile, i) {
  if (!is_outdated(&args->search, args->pile[i], args->search.single))
    shelve(args->search.shelf, args->pile[i]);
}

/* Per word: lowers `*least` to the least key on the shelf. */
struct find_least_shelved_args {
  struct shelf shelf;
  distance_key *least;
};

OPERATION(find_least_shelved, word) {
  atomic_lower_u64(args->least, args->shelf.least[word]);
}

/* The first arc after the row's first that leads as far as `least`, or the row's length. */
PORTABLE uint32_t resumed_cursor(const struct weighted_search *search, struct arc_range row,
                                 distance_key distance, distance_key least) {
  uint32_t low = row.length > WHOLE_ROW_ARCS ? 1 : row.length;
  for (uint32_t high = row.length; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (key_along(search, distance, row.begin + middle, search->single) < least)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Piles a marked vertex's tasks as far as the ceiling, and gives the least key of the others. */
PORTABLE distance_key unshelve_vertex(const struct weighted_search *search, local_index vertex,
                                      distance_key least) {
  distance_key distance = distance_of(search, vertex, search->single);
  struct task task = {vertex, 0, distance};
  if (distance >= least) {
    if (distance > search->ceiling)
      return distance;
    add_to_pile(search, search->counters->round_number, task);
    return NO_KEY;
  }
  struct arc_range row = rows_at(&search->graph.by_source.bounds, vertex);
  for (uint64_t at = resumed_cursor(search, row, distance, least); at < row.length;
       at += at % SEGMENT_ARCS ? SEGMENT_ARCS - at % SEGMENT_ARCS : at & -at) {
    task.cursor = (uint32_t)at;
    task.key = key_along(search, distance, row.begin + at, search->single);
    if (task.key > search->ceiling)
      return task.key;
    add_to_pile(search, search->counters->round_number, task);
  }
  return NO_KEY;
}

/* Per word. Stops once the pile is half full, to leave room for what its tasks find. */
struct unshelve_args {
  struct weighted_search search;
};

OPERATION(unshelve, word) {
  const struct weighted_search *search = &args->search;
  const uint32_t *piled = &search->counters->piled[search->counters->round_number % 3];
  distance_key least = search->shelf.least[word];
  if (least > search->ceiling || atomic_read_u32(piled) > search->pile_capacity / 2)
    return;
  uint32_t marks = search->shelf.marks[word];
  distance_key least_left = NO_KEY;
  for (uint32_t rest = marks; rest; rest &= rest - 1) {
    local_index vertex = (local_index)(word * 32 + lowest_bit(rest));
    distance_key left = unshelve_vertex(search, vertex, least);
    least_left = min_u64(least_left, left);
    marks &= left == NO_KEY ? ~bit_of(vertex) : UINT32_MAX;
  }
  search->shelf.marks[word] = marks;
  search->shelf.least[word] = least_left;
}
