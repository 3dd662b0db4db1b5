#include <inttypes.h>

#include "partition/ranks/context.h"
#include "src/cli/query.h"

static struct text_list only_files;
static int largest;

static const struct cli_option options[] = {
    {"only", REPEATED_OPTION(&only_files), "FILE",
     "keep these vertices: a list, what a result reached, or those of a graph file or edge table; "
     "may be repeated"},
    {"largest", CHOICE_OPTION(&largest, "weak|strong"), NULL,
     "in place of those: keep the largest component of that sort"},
    {"validate", FLAG_OPTION(&cli_query.validates), NULL,
     "with --largest: check the components against the input's edges"},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {OPTION_GROUP_ROW("Files", query_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status check_options(const struct cli *cli) {
  if (only_files.count && cli_given("largest"))
    return CLI_MISUSE("give --only or --largest, not both");
  if (cli_given("validate") && !cli_given("largest") && !cli->is_line)
    return CLI_MISUSE("--validate checks the components of --largest, so it needs that");
  return SPATE_OK;
}

/* Leaves it NULL if it would be the whole graph. */
static spate_status extract(struct cli *cli, spate_graph **subgraph) {
  static const spate_vertex none;
  spate_subgraph_options asked = SPATE_SUBGRAPH_OPTIONS_INIT;
  if (only_files.count) {
    TRY(cli_read_vertices(cli, spate_graph_read_members, (struct text_list){0}, only_files,
                          &asked.only, &asked.only_count));
    if (!asked.only_count)
      team_warn(&cli->context->team, "--only lists no vertex, so the subgraph is empty");
    asked.only = asked.only_count ? asked.only : &none;
  }
  if (cli_given("largest"))
    asked.largest = largest ? SPATE_LARGEST_STRONG : SPATE_LARGEST_WEAK;
  asked.undirected = cli_loading.direction == SPATE_DIRECTION_UNDIRECTED;
  if (asked.largest || (cli->is_line && asked.only))
    TRY(cli_load(cli));
  asked.searcher = cli->searcher;
  cli_end_phase("open", 0);
  if (asked.only || asked.largest || asked.undirected || cli_query.avoid_count || cli_import.allow)
    TRY(spate_subgraph(cli->graph, &cli_query, &asked, subgraph));
  if (!cli->is_line) { /* sorting the edges needs the room */
    spate_searcher_free(cli->searcher);
    cli->searcher = NULL;
  }
  cli_end_phase("subgraph", 0);
  return SPATE_OK;
}

static spate_status write_and_report(struct cli *cli, spate_graph *subgraph) {
  TRY(cli_output ? spate_graph_write(subgraph, cli_output) : spate_graph_count(subgraph));
  cli_end_phase("write", 0);
  const spate_graph_info *info = spate_graph_get_info(subgraph);
  uint64_t whole = spate_graph_get_info(cli->graph)->vertices;
  uint64_t edges = info->undirected ? (info->arcs + info->loops) / 2 : info->arcs;
  bool is_validated = cli_query.validates && cli_given("largest");
  report_count(cli->report, "edges", edges);
  report_count(cli->report, "graph_vertices", whole);
  report_flag(cli->report, "undirected", info->undirected);
  report_flag(cli->report, "validated", is_validated);
  if (info->has_weights)
    cli_name_weights(cli);
  cli_print("the subgraph has %" PRIu64 " of %" PRIu64 " vertices, and %" PRIu64 " %s%s%s\n",
            info->vertices, whole, edges, info->undirected ? "undirected edge" : "arc",
            edges == 1 ? "" : "s", is_validated ? ", validated" : "");
  spate_searcher_info sizes = {0};
  if (cli->searcher)
    sizes = *spate_searcher_get_info(cli->searcher);
  sizes.vertices = info->vertices;
  sizes.arcs = info->arcs;
  return cli_finish_report(cli, &sizes);
}

static spate_status run(struct cli *cli) {
  spate_graph *subgraph = NULL;
  TRY(check_options(cli));
  TRY(cli_open_query(cli));
  TRY(extract(cli, &subgraph));
  spate_status status = write_and_report(cli, subgraph ? subgraph : cli->graph);
  spate_graph_free(subgraph);
  return status;
}

COMMAND(.name = "subgraph", .usage = "GRAPH [--only FILE | --largest weak|strong] -o FILE",
        .summary = "Take out the edges among some vertices, as a graph or a table",
        .details = "With neither option it takes the whole graph. An output that ends in .h5 is a "
                   "graph file. One in .tsv is an edge table, with the columns source and target, "
                   "and kind and weight if the graph has them. An undirected edge comes once, with "
                   "0 in a further column, directed.",
        .example = "spate subgraph web.h5 --largest strong -o core.h5\n"
                   "spate bfs genes.h5 --source TP53 --max-depth 2 -o near.tsv\n"
                   "spate subgraph genes.h5 --only near.tsv -o edges.tsv",
        .least_arguments = 1, .most_arguments = 1, .options = options, .is_query = true, .run = run)
