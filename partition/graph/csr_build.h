/* Builds each rank's sorted rows from edges that lie anywhere.
 *
 * Sorting takes four times the memory of its result, so it runs in passes: each sweeps the input,
 * sends the arcs of one window of every rank's rows to their owner, sorts them and appends. */
#ifndef PARTITION_GRAPH_CSR_BUILD_H
#define PARTITION_GRAPH_CSR_BUILD_H

#include "kernels/build/rows.h"
#include "partition/graph/edge_reader.h"

struct csr_job {
  struct edge_reader *reader;
  enum arc_form form;
  const uint32_t *row_of; /* optional relabellings, on the device */
  const uint32_t *column_of;
  uint64_t columns;
  uint64_t first_row; /* this rank's rows, which follow those of the rank before */
  uint64_t rows;
  const uint64_t *arcs_before; /* on the device: per row and past the last, repeats counted */
  uint64_t most_pass_arcs;     /* 0 leaves it to the free memory */
  bool counts_loops;
};

/* Device arrays. `targets` can be read in aligned groups of four past its end. */
struct csr {
  uint64_t *offsets;
  uint32_t *targets;
  uint32_t *kinds;
  float *weights;
  uint64_t arcs;
  uint64_t repeats;
  uint64_t loops;
};

/* Collective over the reader's team. The arrays belong to the pool. */
spate_status csr_build(const struct csr_job *job, struct pool *pool, struct csr *csr);

#endif
