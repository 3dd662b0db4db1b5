/* The rows of a .graph file, one after another (Boldi and Vigna, "The WebGraph framework I", 2004).
 *
 * A row gives its degree, and then its targets in three ascending lists: blocks that it copies from
 * one of the rows just before it, which are its *window*; intervals of consecutive targets; and the
 * residuals, by their gaps. Where a row ends depends only on the window's degrees. So a row whose
 * reference is not known in full can still be *skimmed*, which gives its degree but no targets. */
#pragma once

#include "base/pool.h"
#include "io/webgraph/properties.h"

struct decoded_row {
  uint64_t start; /* of its targets, among all that the decoder has held */
  uint32_t degree;
  bool is_skimmed;
};

/* It belongs to one thread at a time. */
struct row_decoder {
  struct pool *pool;
  struct webgraph_properties properties;
  bool skims_all;
  uint64_t vertex;          /* of the next row */
  struct decoded_row *ring; /* the window and that row, by their vertices' low bits */
  uint64_t ring_mask;
  uint32_t *targets; /* those from `dropped` to `held` */
  uint64_t dropped;
  uint64_t held;
  uint64_t capacity;
  struct bit_reader bits;
};

spate_status row_decoder_open(struct row_decoder *decoder, struct pool *pool,
                              const struct input_file *file,
                              const struct webgraph_properties *properties);

/* Goes to the row of `vertex`, at that bit. `saved` is its window, or NULL for empty rows. */
spate_status row_decoder_seek(struct row_decoder *decoder, uint64_t vertex, uint64_t bit,
                              const uint32_t *saved);

/* `*targets` ascend, and last until the next call. They are NULL for a skimmed row. */
spate_status row_decoder_next(struct row_decoder *decoder, uint32_t *degree,
                              const uint32_t **targets);

/* Skims a row without any need of its window, given the bit after it. */
spate_status row_decoder_jump(struct row_decoder *decoder, uint64_t end);

/* A window can be saved, in that many words, if none of it was skimmed. */
bool window_is_whole(const struct row_decoder *decoder);
uint64_t window_words(const struct row_decoder *decoder);
void window_save(const struct row_decoder *decoder, uint32_t *saved);
