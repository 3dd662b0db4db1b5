/* Text that only one rank can parse. Rank 0 reads it into an edge list, which is emptied whenever
 * it has grown to a chunk: the chunks go to the ranks in turn, and their names to a directory. The
 * peers hear from rank 0 for as long as its input flows, so they do not time out. A team of one
 * just keeps its list. All calls are collective. */
#pragma once

#include "io/edge_list.h"
#include "src/ids/name_directory.h"

enum { LONE_PAIRS, EDGE_PAIRS, PAIR_LISTS };

struct scatter {
  struct team *team;
  struct edge_list *parsed;
  struct edge_list kept;              /* this rank's chunks; of stored indices if it has names */
  uint64_t (*chunk_ends)[PAIR_LISTS]; /* in `kept` */
  uint64_t chunks;                    /* on all ranks */
  struct name_directory directory;
  double last_heard;
};

/* Local. What the ranks keep belongs to the list's pool. */
struct scatter scatter_for(struct team *team, struct edge_list *parsed);

/* Runs `read` on rank 0, and scatters what it adds to the list. */
spate_status scatter_run(struct scatter *scatter, spate_status (*read)(void *user), void *user);

/* For names that the ranks parse side by side, into their own lists. The first call readies those.
 * The second follows each block of the file, and is given the list's counts from before it: it
 * turns the new edges' names into stored indices, and gives all ranks the same relations. */
spate_status scatter_use_names(struct scatter *scatter);
spate_status scatter_number_block(struct scatter *scatter, uint64_t edges, uint64_t relations);

/* Moves what each rank received into its list, which may already hold edges only if none were
 * scattered. */
spate_status scatter_hand_over(struct scatter *scatter);

/* For a list with names: makes them the graph's ids. The list already has stored indices. */
spate_status scatter_name_vertices(struct scatter *scatter, spate_graph *graph);
