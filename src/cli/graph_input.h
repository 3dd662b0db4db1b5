/* The GRAPH argument, and the options that say how to read it. */
#pragma once

#include "src/cli/cli.h"

/* Includes --undirected, which makes the opened graph undirected. */
extern const struct cli_option graph_input_options[];

/* A row of a command's options: {GRAPH_INPUT_ROW}. */
#define GRAPH_INPUT_ROW OPTION_GROUP_ROW("Reading the graph", graph_input_options)

/* --allow, for the commands that read a graph and do not search it. */
extern const struct cli_option relation_options[];

/* A query's --allow, which then picks the relations of a file that has too many for masks. */
void cli_offer_allowed(const char *allow);

const spate_import_options *cli_import_options(void);

/* Collective. Opens a file, or "-". The caller frees the graph. */
spate_status cli_open_graph(struct cli *cli, const char *path, spate_graph **graph);

/* In the order of spate_generator. */
#define CLI_GENERATORS "kron|uniform|grid|shuffled-grid|mesh|geometric|chains|local"

/* Collective. The same, but KIND:SCALE and KIND:n=VERTICES are generated, with the other options of
 * `generating`, which may be NULL. A file of such a name comes first. */
spate_status cli_open_or_generate(struct cli *cli, const char *name,
                                  const spate_generate_options *generating, spate_graph **graph);

/* Collective. The ids of vertices that a report names, valid until the next call. They are empty on
 * the ranks that are not heard. */
spate_status cli_vertex_ids(struct cli *cli, spate_graph *graph, const spate_vertex *vertices,
                            uint64_t count, const char ***ids);

/* Local. One of those as a new JSON number or string. */
json_t *cli_json_id(spate_graph *graph, const char *id);

/* Collective. Refuses an output of the wrong type, or that cannot be written. Accepts NULL. */
spate_status cli_check_output(struct cli *cli, const char *path, spate_output type);

/* Collective. Describes a graph that has been counted, for a person and in the JSON report. */
spate_status cli_report_graph(struct cli *cli, spate_graph *graph);

/* Collective. Saves the graph, or only counts it if the path is NULL; then reports and frees it. */
spate_status cli_save_graph(struct cli *cli, spate_graph *graph, const char *path);
