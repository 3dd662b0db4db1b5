/* Writes graphs in WebGraph's BV format, bit by bit. It shares nothing with the reader, and picks
 * its references at random, so that chains of any length occur. */
#pragma once

#include "tests/harness/files.h"

struct plain_graph {
  uint32_t vertices;
  uint64_t *starts;  /* vertices + 1 */
  uint32_t *targets; /* ascending in each row */
};

struct webgraph_style {
  uint32_t window;
  uint32_t least_interval;
  /* Of degrees, references, block counts, blocks, intervals, residuals and offsets: u, g or d for
   * unary, gamma or delta, or the k of zeta as a digit. */
  const char *codes;
  bool is_little_endian; /* block counts then take the code of blocks */
  bool always_refers;    /* to the row just before */
};

#define USUAL_STYLE ((struct webgraph_style){7, 4, "guggg3g"})

/* Rows that are empty, long, like their neighbours, or full of runs. */
struct plain_graph random_web(uint64_t seed, uint32_t vertices);

/* NAME.graph, NAME.offsets and NAME.properties. */
void write_webgraph(const char *name, const struct plain_graph *graph, struct webgraph_style style);
