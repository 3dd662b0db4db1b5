/* Operations over rows of any length. Their twins come from DEFINE_OPERATION on the CPU, and from
 * DEFINE_ROW_OPERATION (cuda/row_operation.cuh) on a GPU. */
#pragma once

#include "kernels/device/operations.h"
#include "kernels/shard/row_pieces.h"

enum { PIECE_ARCS = 256 };

/* Scratch for a GPU. */
struct piece_queue {
  struct row_piece *pieces;
  uint32_t *count;
};

/* An operation whose item is a row, which NAME_row gives. The body takes every `step`th arc of it
 * from `first` on, so that a GPU can share a long row by the arguments' `queue`. An empty
 * row may be that of no item. */
#define ROW_FUNCTION(name, item, row)                                                              \
  PORTABLE void name##_arcs(const struct name##_args *args, uint32_t item, struct arc_range row,   \
                            uint32_t first, uint32_t step)

#define ROW_OPERATION(name, item, row)                                                             \
  DECLARE_OPERATION(name)                                                                          \
  ROW_FUNCTION(name, item, row);                                                                   \
  ITEM_FUNCTION(name, i) {                                                                         \
    name##_arcs(args, (uint32_t)i, name##_row(args, (uint32_t)i), 0, 1);                           \
  }                                                                                                \
  ROW_FUNCTION(name, item, row)
