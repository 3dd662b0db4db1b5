/* One long row would keep one thread or warp busy while the others wait. So a kernel cuts it into
 * pieces and queues those, and the whole device then shares the queue. */
#pragma once

#include "base/atomic.h"
#include "kernels/shard/shard_view.h"

struct __attribute__((aligned(16))) row_piece {
  uint64_t begin;
  uint32_t length;
  uint32_t row; /* whatever number the kernel knows the row by */
};

PORTABLE struct arc_range arcs_of(struct row_piece piece) {
  struct arc_range arcs = {piece.begin, piece.length};
  return arcs;
}

/* The row after at most `skipped` arcs. */
PORTABLE struct arc_range rest_of_row(struct arc_range arcs, uint64_t skipped) {
  uint32_t gone = (uint32_t)min_u64(skipped, arcs.length);
  struct arc_range rest = {arcs.begin + gone, arcs.length - gone};
  return rest;
}

PORTABLE uint32_t pieces_in(struct arc_range arcs, uint32_t piece_arcs) {
  return arcs.length / piece_arcs + (arcs.length % piece_arcs != 0);
}

PORTABLE struct row_piece piece_of(struct arc_range arcs, uint32_t row, uint32_t piece_arcs,
                                   uint32_t index) {
  uint32_t skipped = index * piece_arcs;
  struct row_piece piece = {arcs.begin + skipped, min_u32(piece_arcs, arcs.length - skipped), row};
  return piece;
}

/* For one thread, and a queue with room for all. */
PORTABLE void queue_pieces(struct row_piece *queue, uint32_t *queued, struct arc_range arcs,
                           uint32_t row, uint32_t piece_arcs) {
  uint32_t count = pieces_in(arcs, piece_arcs);
  uint32_t place = count ? atomic_add_u32(queued, count) : 0;
  for (uint32_t i = 0; i < count; i++)
    queue[place + i] = piece_of(arcs, row, piece_arcs, i);
}

/* The most that all rows of more than `longest_whole` arcs can make. */
PORTABLE uint64_t most_pieces(uint64_t arcs, uint32_t piece_arcs, uint32_t longest_whole) {
  return arcs / piece_arcs + arcs / longest_whole;
}
