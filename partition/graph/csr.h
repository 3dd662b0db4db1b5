/* Sorted rows without repeats, from arcs that come in any order. The rows' lengths are known
 * beforehand, so each arc crosses ranks once and goes straight into its row. Sorting takes four
 * times the memory of its result, and so runs in passes, which need no other rank. */
#pragma once

#include "kernels/shard/outbox.h"
#include "kernels/shard/shard_view.h"
#include "partition/graph/census.h"

/* Kernels read the words of arcs in aligned groups of this many. */
enum { COLUMN_PADDING = 4 };

struct csr {
  /* Set by the caller. */
  struct team *team;
  struct device *device;
  struct pool *pool;  /* of the arrays */
  const char *name;   /* of the input */
  struct spread rows; /* of which this rank builds its run */
  uint64_t columns;
  bool has_kinds;
  uint32_t kind_bits; /* if they are numbers, which parallel edges then bring into lists */
  bool has_weights;
  bool has_wide_weights; /* also with `by_weight` */
  bool by_weight; /* fill `arcs.weighted`, with the repeats, in order of weight and then column */
  bool will_be_transposed; /* so a second copy of the arcs must find room too */
  bool trims; /* there is room for a second copy of the arcs, to give back that of the repeats */

  /* On the device. `columns` can be read in aligned groups of four past its end. */
  struct arc_arrays arcs;
  uint64_t signature; /* of the offsets as they will be */
  uint64_t repeats;
  uint64_t loops;
  struct heavier_kinds *heavier; /* on the host, in no order, if there are kinds and weights */
  uint64_t heavier_count;
  /* With `kind_bits`, in place of those: the lists of shard_view.h, on the host. */
  uint32_t *kind_lists;
  double *listed_weights; /* if there are weights */
  uint64_t listed;

  /* While arcs are dropped into rows that have spilled. */
  struct outbox outbox;
  uint64_t *spare_keys;
  uint64_t outbox_capacity;
};

static inline uint32_t kind_bits_of(const struct edge_source *source) {
  return source->numbers_kinds ? bit_width(source->kind_count - 1) : 0;
}

/* Local. Makes zeroed room for the rows' lengths, which the caller then puts at csr_lengths. */
spate_status csr_allocate_lengths(struct csr *csr);

static inline uint64_t *csr_lengths(const struct csr *csr) {
  return csr->arcs.offsets + 1;
}

/* Local. Adds the arcs to their rows' lengths. `user` is the csr. */
spate_status csr_count(void *user, const struct message *arcs);

/* Local. The three steps: make room for the arcs, drop each in, and sort. `user` is the csr. */
spate_status csr_open(struct csr *csr);
spate_status csr_drop(void *user, const struct message *arcs);
spate_status csr_close(struct csr *csr);

/* Local. Hands the arrays over, and narrows the offsets if the arcs allow. Rows of numbered kinds
 * must have their lists. */
spate_status csr_adopt_rows(const struct csr *csr, struct rows *rows);

/* Collective. Refuses the input unless the ranks' sums of arc_signature cancel. */
spate_status csr_check_symmetry(const struct csr *csr, const uint64_t *slots, const char *quality);

/* How the ends of an input's entries become rows and columns. */
struct csr_input {
  const struct edge_source *source;
  enum arc_form form;
  const struct spread *slabs; /* with `id_of`, which is optional */
  const bit_id *id_of;
};

/* Collective. All three steps, with one sweep. Refuses an input that claims to be symmetric and is
 * not, and one that no longer fits the lengths. */
spate_status csr_build(spate_context *context, const struct csr_input *input, struct csr *csr);

/* The most device memory that sorting takes beside the arrays, unless one row is longer than a
 * pass. */
uint64_t csr_sort_bytes(uint64_t round_bytes, uint64_t arcs, uint64_t longest_row,
                        bool has_payloads);
