#include "src/cli/genomes.h"
#include "src/cli/graph_input.h"

static bool each;

static const struct cli_option options[] = {
    {"each", FLAG_OPTION(&each), NULL, "for sketches, list every genome too"},
    {OPTION_GROUP_ROW("Which edges", relation_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status run(struct cli *cli) {
  if (each || spate_is_sketch_file(cli->context, cli->arguments.items[0]))
    return describe_sketch_file(cli, each);
  TRY(cli_open_graph(cli, false));
  return cli_save_graph(cli, NULL);
}

COMMAND(.name = "info", .usage = "FILE", .summary = "Describe a file",
        .details = "FILE is Spate's own, or anything that import reads. This shows how it would be "
                   "read, and writes nothing.",
        .example = "spate info roads.h5\nspate info calls.csv --json", .least_arguments = 1,
        .most_arguments = 1, .options = options, .host_only = true, .run = run)
