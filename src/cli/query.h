/* What the commands that question a graph share: their options, and the steps around a query. */
#pragma once

#include "src/cli/graph_input.h"

/* In the order of spate_precision. */
#define PRECISION_CHOICES "double|single"
/* In the order of enum weight_law. */
#define WEIGHT_LAW_CHOICES "input|uniform|equal|heavy-tailed|tiny|twelve-orders|doubles"

/* --allow; and how a search runs, with --reverse. */
extern const struct cli_option kind_options[];
extern const struct cli_option strategy_options[];
/* --avoid and --output; and where a search starts and stops. */
extern const struct cli_option query_options[];
extern const struct cli_option copy_options[];
extern const struct cli_option source_options[];

/* For searches by weight: the same without --max-depth; --reverse alone; --max-distance and
 * --precision. */
extern const struct cli_option start_options[];
extern const struct cli_option direction_options[];
extern const struct cli_option distance_options[];

spate_sssp_options cli_distance_options(void);

/* --seed, --edge-factor and --kinds, for a benchmark's generated graph. */
extern const struct cli_option generator_options[];

struct asking {
  spate_graph *graph;
  spate_searcher *searcher;
  spate_query query;
  spate_searcher_options loading;
  spate_write_options writing;
};

typedef spate_status (*asking_step)(struct cli *cli, struct asking *asking);

/* Collective. Opens or generates the command's GRAPH. The caller frees it, after a failure too. */
spate_status cli_open_argument(struct cli *cli, spate_graph **graph);
uint64_t cli_seed(void);

/* Before that: a generated graph's edges are to run one way. */
void cli_generate_one_way(void);

/* The edges that were drawn for each vertex of that graph, or 0 if that is not how it was made. */
uint32_t cli_edge_factor(const struct cli *cli, spate_graph *graph);

/* Local. Fills the query and the direction from `kind_options` and `strategy_options`. */
spate_status cli_read_strategy(spate_graph *graph, spate_query *query, spate_direction *direction);

/* Collective. Opens the graph and reads the options above into the query. `prepare` may refuse or
 * change it before the graph is loaded; `ask` runs it and reports. Then the result is written, and
 * the time of each phase is reported. The `asking` lasts until the report is printed. */
spate_status cli_ask(struct cli *cli, asking_step prepare, asking_step ask);

/* Each is a `prepare` step, or its start. */
spate_status cli_load_directed(struct cli *cli, struct asking *asking);
spate_status cli_load_undirected(struct cli *cli, struct asking *asking);
spate_status cli_load_copies(struct cli *cli, struct asking *asking); /* by `copy_options` */
spate_status cli_load_weighted_copies(struct cli *cli, struct asking *asking);
spate_status cli_require_sources(struct cli *cli, struct asking *asking);

/* Ends a phase of cli_ask that is not its own, `seconds` before now. */
void cli_end_phase(const char *name, double seconds_ago);

/* The same for the loading of weights, with which the running phase began. */
void cli_end_weights_phase(const spate_searcher *searcher);

/* The keys `vertices` and `arcs`, and those of the memory. */
void cli_report_searcher(struct cli *cli, const spate_searcher_info *info);

/* The keys `graph_shards` and `busiest_group`, after a job of many searches. */
void cli_report_copies(struct cli *cli, const spate_searcher_info *info);
