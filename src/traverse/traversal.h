/* The workspace of a breadth-first search, and one search in it. */
#ifndef SRC_TRAVERSE_TRAVERSAL_H
#define SRC_TRAVERSE_TRAVERSAL_H

#include "src/traverse/plan_cache.h"
#include "src/traverse/searcher.h"
#include "src/traverse/settings.h"

/* A shard with its working memory. A rank has one, unless it stands in for several. */
struct part {
  struct search search;
  uint32_t *visited[2];
  uint32_t *frontiers[2]; /* only the resident kernel needs a second, and a second queue */
  bit_id *queues[2];
  bit_id *firsts;
  struct row_head *heads;
  void *marks[4]; /* around the work before and after an exchange */
};

/* What the parts' tables were last made for. */
struct mask_tables {
  bool made;
  uint32_t allow_mask;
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
  bool only_counts; /* the visits will not be read */
};

struct level_entry {
  uint32_t frontier;
  uint32_t stages;
  uint64_t exchanged_bytes;
  double seconds;
  double compute_seconds; /* of the slowest part; only while profiling */
};

/* How the latest search went. */
struct course {
  struct progress progress;
  uint32_t final_visited;
  uint64_t level_count;
  uint64_t exchanges;
  struct level_entry seeding; /* the work before the first level */
  spate_bfs_result totals;
};

/* What the host reads back after a launch. Most searches need no more records than these. */
struct resident_report {
  struct resident_state state;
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
  uint64_t spare_bytes; /* the least that any rank had left once equipped */
  bool profiles;        /* time each part's share of each level */

  /* For the resident kernel; NULL on the CPU, and if levels are exchanged. */
  struct resident_state *resident_state;
  struct level_record *records;
  struct resident_report *report;

  /* For the level loop. */
  char *slots;
  struct level_summary *summary; /* staging memory, which the device writes */

  struct mask_tables tables;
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

/* Local. A level of the latest search, which must have it. */
spate_level traversal_level(const struct traversal *traversal, uint64_t depth);

/* The rest is for this folder. */

extern const struct workspace_type traversal_workspace;

/* mask_tables.c. Collective. Readies the parts' rows for the query's mask, and then the dense
 * tables that its strategy wants, for this many searches. */
spate_status prepare_mask_tables(struct traversal *traversal, uint64_t searches);

/* The most that the dense tables take, unless a strategy or many searches ask for more. */
uint64_t dense_table_bytes(const struct layout *layout, uint64_t connected, uint64_t arcs);

/* Local. */
spate_status part_plan(struct traversal *traversal, const struct part *part, enum program program,
                       const struct plan **plan);
spate_status add_level(struct traversal *traversal, struct level_entry entry);

/* resident.c and level_loop.c. Each leaves the progress and the levels in the course. */
spate_status run_resident(struct traversal *traversal, const struct policy *policy);
spate_status run_level_loop(struct traversal *traversal, const struct policy *policy);

#endif
