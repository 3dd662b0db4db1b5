/* The body of a text file, whose head rank 0 has read. Both calls are collective. */
#pragma once

#include "io/text/edge_parser.h"
#include "src/import/open.h"
#include "src/import/scatter.h"

struct text_job {
  const struct opening *opening;
  struct team *team;
  struct pool *scratch;
  struct line_reader reader; /* on rank 0 */
  struct text_layout layout;
  struct edge_list list;
  struct scatter scatter; /* of the list */
  uint64_t entries;
};

/* Gives each rank a share of the edges in `list`, and the count of entries that it parsed. */
spate_status collect_edges(struct text_job *job);

/* Turns the list's ids into stored indices, and gives the graph its ids. */
spate_status settle_vertices(struct text_job *job, uint32_t *vertices);
