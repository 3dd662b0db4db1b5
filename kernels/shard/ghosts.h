/* A ghost is another rank's vertex that has an arc to one of this rank's. With a local index for
 * each, after those of its own slice, a rank can keep a value for just the vertices that it reads.
 * A lone rank has no ghosts, and its local indices are the ids. */
#pragma once

#include "kernels/shard/numbered_set.h"

struct ghosts {
  struct layout layout;
  uint32_t count;
  const bit_id *ids; /* in order of owner, and of local index there */
  /* For each rank, `slice_words` words over the owner's local indices. */
  const struct row_index *from; /* its vertices that are ghosts here */
  const struct row_index *to;   /* this rank's that are ghosts there: a part of its `from` */
  const uint32_t *border;       /* a bitset of the own vertices that are ghosts anywhere */
};

PORTABLE local_index first_ghost(const struct ghosts *ghosts) {
  return ghosts->layout.slice_words * 32;
}

/* Whether it is a ghost is hard to predict, so that takes no branch. */
PORTABLE bit_id id_of_local(const struct ghosts *ghosts, local_index local) {
  bit_id own = own_id(&ghosts->layout, local);
  if (!ghosts->count)
    return own;
  uint32_t is_ghost = local < first_ghost(ghosts) ? 0 : UINT32_MAX;
  return own ^ ((own ^ ghosts->ids[(local - first_ghost(ghosts)) & is_ghost]) & is_ghost);
}

/* NO_VERTEX if it is neither this rank's nor a ghost. */
PORTABLE local_index local_of_place(const struct ghosts *ghosts, place_index place) {
  local_index own = place - ghosts->layout.rank * first_ghost(ghosts);
  if (own < first_ghost(ghosts))
    return own;
  struct row_index word = ghosts->from[place >> 5];
  return word.present & bit_of(place) ? first_ghost(ghosts) + indexed_row(word, place) : NO_VERTEX;
}

/* Likewise. The id may be NO_VERTEX too. */
PORTABLE local_index local_of_id(const struct ghosts *ghosts, bit_id id) {
  const struct layout *layout = &ghosts->layout;
  if (layout->ranks == 1 || id == NO_VERTEX)
    return id;
  uint32_t owner = owner_of(layout, id);
  return local_of_place(ghosts, owner * first_ghost(ghosts) + local_in_rank(layout, owner, id));
}

/* Per word of a set, which gets the ghosts. Beside a giant, it gets all that are outside the giant
 * and have a row, the rank's own too. */
struct mark_ghosts_args {
  struct numbered_set set;
  const struct row_index *with_rows; /* the index of a shard's rows by source */
  const uint32_t *giant;             /* optional */
};

OPERATION(mark_ghosts, word) {
  const struct layout *layout = &args->set.layout;
  uint32_t by_id = word_of_entry(layout, word);
  uint32_t own = (uint32_t)word / layout->slice_words == layout->rank ? UINT32_MAX : 0;
  args->set.words[word].present =
      args->with_rows[by_id].present & ~(args->giant ? args->giant[by_id] : own);
}

/* Per own word. */
struct mark_border_args {
  struct ghosts ghosts;
  uint32_t *border;
};

OPERATION(mark_border, word) {
  const struct layout *layout = &args->ghosts.layout;
  uint32_t bits = 0;
  for (uint64_t rank = 0; rank < layout->ranks; rank++)
    bits |= args->ghosts.to[rank * layout->slice_words + word].present;
  args->border[word] = bits;
}

/* Every slice is cut into this many equal bands, so that values can be traded a few at a time. */
enum { BANDS = 32 };

/* Per band of each rank's part of `from` or `to`: how many vertices it has. */
struct count_bands_args {
  const struct row_index *index;
  uint32_t band_words;
  uint32_t *counts;
};

OPERATION(count_bands, band) {
  const struct row_index *words = args->index + band * args->band_words;
  struct row_index last = words[args->band_words - 1];
  args->counts[band] = last.before + count_bits(last.present) - words->before;
}

/* Per item: turns an id into a local index. */
struct localise_ids_args {
  struct ghosts ghosts;
  struct words ids;
};

OPERATION(localise_ids, i) {
  *word_at(args->ids, i) = local_of_id(&args->ghosts, *word_at(args->ids, i));
}
