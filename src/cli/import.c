#include "src/cli/graph_input.h"

static const char *output;

static const struct cli_option options[] = {
    {"output", TEXT_OPTION(&output), "GRAPH.h5", "write the graph here", .letter = 'o',
     .required = true},
    {OPTION_GROUP_ROW("Which edges", relation_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status run(struct cli *cli) {
  TRY(spate_check_output(cli->context, output, SPATE_OUTPUT_HDF5));
  double start = MPI_Wtime();
  TRY(cli_open_graph(cli, false));
  report_real(cli->report, "open_seconds", MPI_Wtime() - start);
  return cli_save_graph(cli, output);
}

COMMAND(.name = "import", .usage = "INPUT -o GRAPH.h5",
        .summary = "Convert a graph to Spate's HDF5 file",
        .details =
            "INPUT is an edge list, SIF, N-Triples, Matrix Market, DIMACS, PACE or METIS, plain or "
            "compressed, or - for standard input; a WebGraph; or HDF5 from Binsparse, AnnData, "
            "MATLAB, SONATA or Loom. Every query reads these too, but Spate's own file loads "
            "fastest.",
        .example = "spate import roads.gr.xz -o roads.h5\n"
                   "spate import calls.csv --columns caller,callee,via -o calls.h5\n"
                   "spate import cells.h5ad --group obsp/connectivities -o cells.h5",
        .least_arguments = 1, .most_arguments = 1, .options = options, .host_only = true,
        .run = run)
