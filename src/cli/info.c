#include "src/cli/graph_input.h"

static const struct cli_option options[] = {
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status run(struct cli *cli) {
  spate_graph *graph;
  CLI_TRY(cli_open_graph(cli, cli->arguments.items[0], &graph));
  return cli_save_graph(cli, graph, NULL);
}

COMMAND(.name = "info", .usage = "FILE", .summary = "Describe a file",
        .details = "FILE is Spate's own, or anything that import reads. This shows how it would be "
                   "read, and writes nothing.",
        .example = "spate info roads.h5\nspate info calls.csv --json", .least_arguments = 1,
        .most_arguments = 1, .options = options, .host_only = true, .run = run)
