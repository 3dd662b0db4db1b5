/* The GRAPH argument, and the options that say how to read it. */
#pragma once

#include "src/cli/cli.h"

/* Includes --undirected, which makes the opened graph undirected. */
extern const struct cli_option graph_input_options[];

/* A row of a command's options: {GRAPH_INPUT_ROW}. */
#define GRAPH_INPUT_ROW OPTION_GROUP_ROW("Reading the graph", graph_input_options)

/* --allow, for the commands that read a graph and do not search it. */
extern const struct cli_option relation_options[];

/* What those options, and a query's --allow, have set. */
extern spate_import_options cli_import;

/* Collective. Opens the first argument, a file or "-", as cli->graph. For a query, --allow picks
 * relations only from a file that has too many for masks. */
spate_status cli_open_graph(struct cli *cli, bool is_for_query);

/* In the order of spate_generator. */
#define CLI_GENERATORS "kron|uniform|grid|shuffled-grid|mesh|geometric|chains|local"

/* Collective. The ids of vertices that a report names, valid until the next call. They are empty on
 * all ranks but the first. */
spate_status cli_vertex_ids(struct cli *cli, const spate_vertex *vertices, uint64_t count,
                            const char ***ids);

/* Collective. The same for some sources, and after them some targets. */
spate_status cli_ids_of_ends(struct cli *cli, const spate_vertex *sources, uint64_t source_count,
                             const spate_vertex *targets, uint64_t target_count, const char ***ids);

/* Local. One of those as a new JSON number or string. */
json_t *cli_json_id(spate_graph *graph, const char *id);

/* Collective. Saves cli->graph, or only counts it if the path is NULL, and reports on it. */
spate_status cli_save_graph(struct cli *cli, const char *path);
