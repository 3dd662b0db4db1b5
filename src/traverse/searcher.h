/* The inside of a spate_searcher, and the steps that its queries share. */
#ifndef SRC_TRAVERSE_SEARCHER_H
#define SRC_TRAVERSE_SEARCHER_H

#include "kernels/traverse/components.h"
#include "kernels/traverse/mask_tables.h"
#include "kernels/traverse/tree.h"
#include "kernels/traverse/validate.h"
#include "src/graph/graph.h"
#include "src/traverse/plan_cache.h"
#include "src/traverse/settings.h"

/* A shard with its working memory. A rank has one, unless it stands in for several. */
struct part {
  struct search search;
  uint32_t *visited[2];
  uint32_t *frontiers[2]; /* only the resident kernel needs a second, and a second queue */
  uint32_t *queues[2];
  uint32_t *firsts;
  struct row_head *heads;
  void *marks[4]; /* around the work before and after an exchange */
};

/* What the parts' tables were last made for. */
struct mask_state {
  struct pool pool;
  bool made;
  uint32_t allow_mask;
  uint64_t allowed_arcs;
  uint64_t searches;
  bool has_matrix;
  bool has_table;
};

/* Distinct stored indices, ascending. */
struct vertex_set {
  uint32_t count;
  uint32_t *items;
  uint32_t *on_device; /* NULL for a lone source */
};

/* The latest query, checked. */
struct question {
  struct pool pool; /* holds its result too */
  spate_query query;
  uint32_t allow_mask;
  uint32_t max_depth;
  uint32_t target; /* an id, or NO_VERTEX */
  bool one_hop;
  bool only_counts;
  struct vertex_set sources;
  struct vertex_set avoided;
  struct vertex_set stops;
  uint32_t *avoided_ids; /* optional bitsets, as in struct search */
  uint32_t *muted_ids;
};

struct level_entry {
  uint32_t frontier;
  uint32_t stages;
  uint64_t exchanged_bytes;
  double seconds;
  double compute_seconds; /* of the slowest part; only while profiling */
};

enum answer_kind { NO_ANSWER, TREE_ANSWER, EACH_ANSWER, PATH_ANSWER, COMPONENTS_ANSWER };

struct answer {
  enum answer_kind kind;
  struct progress progress;
  uint32_t final_visited;
  uint64_t level_count;
  uint64_t exchanges;
  struct level_entry seeding; /* the work before the first level */
  bool exported;              /* `stored` holds the tree */
  spate_bfs_result bfs;
  spate_each_result each;
  spate_step_result step;
  spate_path_result path;
  spate_components_result components;
  spate_level level;
  uint32_t *labels; /* on the device */
};

struct spate_searcher {
  struct pool pool; /* holds the searcher itself */
  spate_context *context;
  spate_graph *graph;
  struct device *device;
  struct exchange *exchange;
  spate_direction direction;
  spate_searcher_info info;
  struct sharded_graph sharded;
  struct search_settings settings;
  struct part *parts;
  struct visit *visits; /* all ranks', end to end; the others' arrive with the export */
  struct visit *stored; /* by stored index, made by the first export */
  void *marks[2];
  uint64_t spare_bytes; /* the least that any rank had left after loading */
  bool profiles;        /* time each part's share of each level */

  /* For the resident kernel; NULL on the CPU, and if levels are exchanged. */
  struct resident_state *resident_state;
  struct level_record *records;
  struct resident_report *report;

  /* For the level loop. */
  char *slots;
  struct level_summary *summary; /* staging memory, which the device writes */

  struct mask_state mask;
  struct question question;
  struct answer answer;
  struct level_entry *levels;
  uint64_t level_capacity;
};

/* What the host reads back after a launch. Most searches need no more records than these. */
struct resident_report {
  struct resident_state state;
  struct level_record records[64];
};

static inline struct team *searcher_team(const spate_searcher *searcher) {
  return &searcher->context->team;
}

/* Collective. The last vote of a query. The answer stands only if all ranks have it. */
static inline spate_status finish_answer(spate_searcher *searcher, spate_status status,
                                         enum answer_kind kind) {
  status = team_finish(searcher_team(searcher), status);
  searcher->answer.kind = status == SPATE_OK ? kind : NO_ANSWER;
  return status;
}

/* Collective. spate_searcher_create, where a lone rank may hold the shards of `simulated_ranks`. */
spate_status searcher_create(spate_graph *graph, const spate_searcher_options *options,
                             uint32_t simulated_ranks, spate_searcher **searcher);

/* question.c. Local. Forgets the latest answer, checks the query and brings it to the device. */
spate_status question_ask(spate_searcher *searcher, const spate_query *given);
spate_status check_vertex(const spate_searcher *searcher, const char *role, spate_vertex vertex);
spate_status check_has_sources(const spate_searcher *searcher);
spate_status check_range(const spate_searcher *searcher, spate_vertex first, uint64_t count);
struct source_list question_sources(const spate_searcher *searcher);
/* A device bitset by stored index; NULL for an empty set. */
spate_status vertex_set_bits(spate_searcher *searcher, const struct vertex_set *set,
                             struct pool *pool, uint32_t **bits);

/* mask.c. Collective. Readies the parts' rows for the question's mask, and then the dense tables
 * that its strategy wants, for this many searches. */
spate_status mask_prepare_rows(spate_searcher *searcher);
spate_status mask_prepare_tables(spate_searcher *searcher, uint64_t searches);

/* traversal.c. Collective. Readies the parts for the question, and answers it for its sources. */
spate_status traversal_prepare(spate_searcher *searcher, uint64_t searches);
spate_status traversal_run(spate_searcher *searcher);
/* Local. */
spate_status part_plan(spate_searcher *searcher, const struct part *part, enum program program,
                       const struct plan **plan);
spate_status add_level(spate_searcher *searcher, struct level_entry entry);

/* resident.c and level_loop.c. Each leaves the progress and the levels in the answer. */
spate_status run_resident(spate_searcher *searcher, const struct policy *policy);
spate_status run_level_loop(spate_searcher *searcher, const struct policy *policy);

/* results.c. Collective. Brings the latest tree into `stored` on every rank, once. */
spate_status export_tree(spate_searcher *searcher);

/* validate.c. Collective. Checks `stored` against the input's edges. */
spate_status validate_tree(spate_searcher *searcher);

/* Which ways the searcher follows an entry of its input. */
static inline bool follows_forwards(const spate_searcher *searcher) {
  return searcher->direction != SPATE_DIRECTION_REVERSE ||
         searcher->graph->edges.symmetry != EDGES_DIRECTED;
}

static inline bool follows_backwards(const spate_searcher *searcher) {
  enum edge_symmetry symmetry = searcher->graph->edges.symmetry;
  return symmetry == EDGES_MIRRORED ||
         (symmetry == EDGES_DIRECTED && searcher->direction != SPATE_DIRECTION_FORWARD);
}

#endif
