#include "kernels/shard/edges.h"
#include "src/cli/graph_input.h"

static spate_generate_options generating = {.size = sizeof generating, .edge_factor = 16};
static const char *output;

static const struct cli_option options[] = {
    {"scale", U32_OPTION(&generating.scale, 1, 31), "S", "make 2^S vertices"},
    {"vertices", U64_OPTION(&generating.vertices, 2, UINT32_MAX - 1), "N",
     "make exactly N vertices"},
    {"edge-factor", U32_OPTION(&generating.edge_factor, 1, 65536), "F",
     "draw F edges for each vertex of kron, uniform or local"},
    {"seed", U64_OPTION(&generating.seed, 0, UINT64_MAX), "N", "choose the random graph"},
    {"kinds", U32_OPTION(&generating.kinds, 0, MOST_KINDS), "K",
     "give each edge one of the kinds kind0 to kindK-1"},
    {"zipf", FLAG_OPTION(&generating.zipf), NULL,
     "draw those by Zipf's law, with kind0 the commonest"},
    {"output", TEXT_OPTION(&output), "GRAPH.h5", "write the graph here", .letter = 'o',
     .required = true},
    {NULL},
};

static spate_status run(struct cli *cli) {
  int generator;
  TRY(cli_parse_choice("the generator", cli->arguments.items[0], CLI_GENERATORS, &generator));
  if (cli_given("scale") == cli_given("vertices"))
    return CLI_MISUSE("generate needs --scale S or --vertices N, and not both");
  generating.generator = (spate_generator)generator;
  TRY(spate_check_output(cli->context, output, SPATE_OUTPUT_HDF5));
  TRY(spate_graph_generate(cli->context, &generating, &cli->graph));
  return cli_save_graph(cli, output);
}

COMMAND(.name = "generate", .usage = "KIND --scale S|--vertices N -o GRAPH.h5",
        .summary = "Make a synthetic graph",
        .details = "KIND is kron (Graph500's Kronecker graph), uniform (both ends of each edge "
                   "drawn evenly), grid (two-dimensional), shuffled-grid, mesh (three-dimensional, "
                   "27-point), geometric (near points in a square), chains (a path and a few "
                   "random edges) or local (arcs to nearby ids). All but local are undirected, and "
                   "none has loops. A seed gives the same graph on any ranks and back end.",
        .example = "spate generate kron --scale 20 -o kron20.h5", .least_arguments = 1,
        .most_arguments = 1, .options = options, .run = run)
