/* The workspace of a breadth-first search, and one search in it. */
#pragma once

#include "kernels/bfs/relay.h"
#include "src/algorithms/bfs/engine/plan_cache.h"
#include "src/algorithms/bfs/engine/settings.h"
#include "src/searcher/searcher.h"

/* A shard with its working memory. A rank has one, unless it stands in for several. */
struct part {
  struct search search;
  uint32_t *visited[2];
  uint32_t *frontiers[2]; /* only the resident kernel needs a second, and a second queue */
  bit_id *queues[2];

  /* For a search that ranks share. */
  struct shared_search shared;
  struct shared_search *shared_on_device;
  struct plan plans[PROGRAM_RESIDENT + 1];
  struct superstep_memory *superstep_memory;
  struct superstep_reports *reports; /* staging memory */
  void *stream;                      /* its own, if it runs beside the first part */
  void *marks[2][2];                 /* by side, around a launch */
};

/* The workspace of one allow mask. */
struct mask_tables {
  struct pool *pool;
  struct shard_view *shards;   /* the parts', with the tables */
  uint64_t spare_bytes;        /* the least that any rank had left once equipped */
  struct arc_notes *arc_notes; /* for src/algorithms/bfs/path_steps.c */
  uint64_t searches;
  bool has_matrix;
  bool has_table;
};

/* What a search is for, beside the query's kinds and its avoided and stop vertices. */
struct goal {
  struct source_list sources;
  uint32_t max_depth;
  bit_id target; /* or NO_VERTEX */
  bool one_hop;
  bool only_counts; /* the unreached need no mark in the visits */
};

struct level_entry {
  uint32_t frontier;
  uint32_t stages;
  uint64_t exchanged_bytes;
  double seconds;
};

/* Of the slowest part. */
struct launch_time {
  double seconds;
  double busy_seconds; /* without the cost of launching */
};

/* How the latest search went. */
struct course {
  struct progress progress;
  uint32_t final_visited;
  uint64_t level_count;
  uint64_t exchanges;
  uint64_t timed_launches; /* of the level loop, while profiling */
  double waiting_seconds;  /* for peers' supersteps */
  spate_bfs_result totals;
};

/* What the host reads back after a launch. Most searches need no more records than these. */
struct launch_report {
  struct resident_state state;
  struct superstep_memory supersteps;
  struct level_record records[64];
};

struct traversal {
  spate_searcher *searcher;
  struct pool *pool;
  struct device *device;
  const struct sharded_graph *sharded;
  struct search_settings settings;
  struct part *parts;
  struct visit *visits; /* the parts', end to end */
  bool profiles;        /* time each part's share of each launch */

  struct level_record *records;
  struct launch_report *report;
  struct resident_state *resident_state; /* NULL on the CPU, and if levels are exchanged */
  bit_id *offers;                        /* for its push by windows */

  /* For a search that ranks share. */
  struct slots slots;
  uint32_t *relay_slots[2];
  struct launch_time *launch_times;
  uint64_t launch_capacity;

  /* For small queries: src/algorithms/bfs/ball.h. */
  struct buffer ball_frontier, ball_arcs;

  struct mask_tables *tables; /* the query's */
  struct goal goal;
  struct course course;
  struct level_entry *levels;
  uint64_t level_capacity;
  spate_level shown_level;
};

/* Collective. The searcher's traversal, ready for this many searches under its latest query, and
 * with that query's depth limit for a goal. */
spate_status traversal_prepare(spate_searcher *searcher, uint64_t searches,
                               struct traversal **traversal);

/* Collective. Searches from the set, which must last until the next search. */
spate_status traversal_run(struct traversal *traversal, const struct vertex_set *sources);

/* Local. Appends a level to the course. */
spate_status add_level(struct traversal *traversal, struct level_entry entry);

/* Local. A level of the latest search, which must have it. */
spate_level traversal_level(const struct traversal *traversal, uint64_t depth);

/* The rest is for this folder. */

extern const struct workspace_type traversal_workspace;

/* mask_tables.c. Collective. Readies the parts' rows for the query's mask, and then the dense
 * tables that its strategy wants, for this many searches. */
spate_status prepare_mask_tables(struct traversal *traversal, uint64_t searches);

/* The most that the tables of one mask take, unless a strategy or many searches ask for more. */
uint64_t mask_table_bytes(const struct layout *layout, uint64_t connected, uint64_t arcs);

static inline struct part *parts_end(const struct traversal *traversal) {
  return traversal->parts + traversal->sharded->count;
}

/* How many slots an exchange has; none for a lone rank that was asked for no exchange. */
static inline uint64_t exchanged_slots(const struct traversal *traversal) {
  uint32_t ranks = traversal->sharded->numbering.layout.ranks;
  return ranks > 1 || has_exchange(traversal->searcher) ? ranks : 0;
}

/* No id from here on has more than `hub_degree` arcs. */
static inline bit_id long_rows_end(const struct traversal *traversal) {
  return traversal->sharded->numbering.longer_ends[bit_width(traversal->settings.hub_degree) - 1];
}

/* Local. */
struct plan_subject part_subject(const struct traversal *traversal, const struct part *part);
spate_status part_plan(struct traversal *traversal, const struct part *part, enum program program,
                       const struct plan **plan);
/* Adds the levels from `first_record` up to the course's progress. The report has the first few. */
spate_status take_records(struct traversal *traversal, uint32_t first_record, bool over,
                          uint32_t end_nanoseconds);

/* shared_search.c and peer_search.c. The first two are collective. */
spate_status equip_shared_search(struct traversal *traversal);
spate_status equip_peers(struct traversal *traversal);
/* Gives each part its description and its plans. */
spate_status prepare_shared_search(struct traversal *traversal, const struct policy *policy);
/* After a launch that paused or ended: waits for its state, and then takes that into the course. */
spate_status read_shared_state(struct traversal *traversal, uint32_t side,
                               struct superstep_state *state);
spate_status take_shared_records(struct traversal *traversal, const struct superstep_state *state);

/* Collective. A vote in the middle of a search, which may be given up there. */
spate_status vote_to_continue(struct traversal *traversal, spate_status own);

/* resident.c, level_loop.c and peer_search.c. Each fills in the course and the levels. */
spate_status run_resident(struct traversal *traversal, const struct policy *policy);
spate_status run_level_loop(struct traversal *traversal, const struct policy *policy);
spate_status run_peer_search(struct traversal *traversal, const struct policy *policy);
