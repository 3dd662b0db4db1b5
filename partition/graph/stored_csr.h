/* A graph in the form of its file: sorted rows without repeats, in stored indices, each rank
 * holding a run of rows with about the same number of arcs. */
#pragma once

#include "partition/graph/edge_source.h"
#include "partition/ranks/context.h"

/* All arrays are in host memory. */
struct stored_csr {
  struct pool pool;
  uint32_t first_row;
  uint32_t rows;
  uint64_t first_arc;
  uint64_t arcs;
  uint64_t *offsets; /* rows + 1 of them, from 0 */
  uint32_t *targets;
  uint32_t *kinds;        /* if the source has them; masks merge by OR */
  struct weights weights; /* if the source has them; repeats keep the least */
  /* By arc, from 0, and then by kinds. If those are numbers, an arc keeps that of its lightest
   * edge, and all others are here, whatever they weigh. */
  struct heavier_kinds *heavier;
  uint64_t heavier_count;
  bool numbers_kinds;

  /* Over all ranks. An undirected edge is two arcs, and a loop one. */
  uint64_t total_arcs;
  uint64_t total_loops;
  uint64_t total_repeats; /* arcs that were merged into another */
};

/* Collective. Sorts on the device. Release `stored->pool` afterwards, after a failure too. */
spate_status stored_csr_build(spate_context *context, const struct edge_source *source,
                              struct stored_csr *stored);
