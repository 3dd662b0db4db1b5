/* What the commands that search a graph share: their options, and the steps around a query.
 *
 *   TRY(cli_open_query(cli));
 *   TRY(cli_load(cli));
 *   TRY(spate_bfs(cli->searcher, &cli_query, &result));
 *   cli_end_search("search", result->validation_seconds);
 *   ...
 *   return cli_finish_query(cli); */
#pragma once

#include "src/cli/graph_input.h"

/* In the order of spate_precision. */
#define PRECISION_CHOICES "double|single"
/* In the order of enum weight_law. */
#define WEIGHT_LAW_CHOICES "input|uniform|equal|heavy-tailed|tiny|twelve-orders|doubles"

/* --allow; and how a search runs, with --reverse. */
extern const struct cli_option kind_options[];
extern const struct cli_option strategy_options[];
extern const struct cli_option pattern_options[];
/* --avoid and --output; and where a search starts and stops. */
extern const struct cli_option query_options[];
extern const struct cli_option copy_options[];
extern const struct cli_option source_options[];
extern const struct cli_option stop_options[];

/* For searches by weight: the same without --max-depth; --reverse alone; --max-distance and
 * --precision. */
extern const struct cli_option start_options[];
extern const struct cli_option direction_options[];
extern const struct cli_option distance_options[];
/* For searches by hops or by weight: those last, and --weighted. */
extern const struct cli_option metric_options[];

/* clang-format off */
#define WEIGHTED_ROW \
    {"weighted", FLAG_OPTION(&cli_weighted), NULL, "find the least weight, not the fewest edges"}
#define PRECISION_ROW \
    {"precision", CHOICE_OPTION(&cli_distances.precision, PRECISION_CHOICES), NULL, \
     "of the sums of weights (default double)"}
/* clang-format on */

/* --seed, --edge-factor and --kinds, for a benchmark's generated graph. */
extern const struct cli_option generator_options[];

/* What the options have set. cli_open_query completes them, and a command may then change them. */
extern spate_generate_options cli_generating;
extern spate_searcher_options cli_loading;
extern spate_query cli_query;
extern spate_sssp_options cli_distances;
extern spate_write_options cli_writing;
extern const char *cli_output;
extern bool cli_weighted;

/* Local. Checks `metric_options`. Gives cli_distances under --weighted, and else NULL. */
spate_status cli_read_metric(const spate_sssp_options **weighted);

/* Collective. Opens the command's GRAPH as cli->graph. KIND:SCALE and KIND:n=VERTICES are
 * generated, unless there is a file of that name. */
spate_status cli_open_argument(struct cli *cli);

/* Local. Completes the query and the direction from `kind_options` and `strategy_options`. */
spate_status cli_read_strategy(struct cli *cli);

/* Collective. Checks the outputs, does both of the above, and reads the lists of vertices. A line
 * of `spate run` finds the graph open. */
spate_status cli_open_query(struct cli *cli);

/* Local. Has a list that the graph has read, with that status, freed when the command ends. */
spate_status cli_own_list(struct cli *cli, const void *list, spate_status status);

typedef spate_status (*list_reader)(spate_graph *graph, const char *path,
                                    const spate_vertex **vertices, uint64_t *count);

/* Collective. The vertices of `ids`, and then those of each file. */
spate_status cli_read_vertices(struct cli *cli, list_reader reader, struct text_list ids,
                               struct text_list files, const spate_vertex **vertices,
                               uint64_t *count);

/* Local, after cli_open_query. */
spate_status cli_require_sources(const struct cli *cli);

/* Local, likewise. Has the graph loaded against the direction that the user asked for. */
void cli_turn_direction(void);

/* Collective. Sets cli->searcher: with one copy of the graph, or with those of `copy_options`. */
spate_status cli_load(struct cli *cli);
spate_status cli_load_copies(struct cli *cli, bool weighted);

/* Puts the column that the weights came from into the report. */
void cli_name_weights(const struct cli *cli);

/* Each ends a phase of the report's `phase_seconds`. Weights are loaded at the start of a search,
 * and a validation that was asked for is at its end. */
void cli_end_phase(const char *name, double seconds_ago);
void cli_report_weights(const struct cli *cli); /* with cli_name_weights */
void cli_end_search(const char *name, double validation_seconds);

/* Says what the distances are: by what, in which direction, and `between` which vertices, as in
 * "from each source to each target". */
void cli_report_metric(struct cli *cli, bool weighted, const char *between);
spate_direction cli_asked_direction(const struct cli *cli);
/* A real under --weighted, and else a whole number. */
void cli_report_distance(struct cli *cli, const char *key, double distance);

/* The key `search_ms`; and ends a line with what the searches took, and where. */
void cli_report_time(struct cli *cli, double seconds);
void cli_report_limits(struct cli *cli);

/* Collective. Writes a further table of the result, unless the path is NULL. */
spate_status cli_write_table(struct cli *cli, const char *table, const char *path);

/* Collective. Writes the result, and reports the limits, the phases, the sizes and the memory. */
spate_status cli_finish_query(struct cli *cli);
/* The same without a result and limits. */
spate_status cli_finish_report(struct cli *cli, const spate_searcher_info *info);

/* The keys `vertices` and `arcs`, and those of the memory. */
void cli_report_searcher(struct cli *cli, const spate_searcher_info *info);
