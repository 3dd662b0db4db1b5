#include <inttypes.h>

#include "src/cli/query.h"

static bool strong;
static bool order;
static const char *sizes_file;
static const char *condensation_file;

static const struct cli_option options[] = {
    {"strong", FLAG_OPTION(&strong), NULL,
     "find the strong components, in which every vertex reaches every other"},
    {"sizes", TEXT_OPTION(&sizes_file), "FILE",
     "write each component's size, the largest first, as .tsv or .h5", .is_further_table = true},
    {"validate", FLAG_OPTION(&cli_query.validates), NULL,
     "check the result against the input's edges"},
    {"order", FLAG_OPTION(&order), NULL,
     "number the strong components so that every edge between two leads to the higher"},
    {"condense", TEXT_OPTION(&condensation_file), "FILE",
     "write the graph of the strong components, as an edge table (.tsv) or a graph file (.h5)",
     .is_further_table = true},
    {OPTION_GROUP_ROW("With --order", direction_options)},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {OPTION_GROUP_ROW("Files", query_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status check_options(void) {
  const char *for_strong = order ? "order" : condensation_file ? "condense" : NULL;
  if (!strong && for_strong)
    return CLI_MISUSE("--%s needs --strong, as no edge runs between weak components", for_strong);
  if (!order && cli_given("reverse"))
    return CLI_MISUSE("--reverse needs --order, as components are the same in either direction");
  return SPATE_OK;
}

static spate_status find_components(struct cli *cli, const spate_components_result **found) {
  uint64_t vertices = spate_searcher_get_info(cli->searcher)->vertices;
  TRY((strong ? spate_strong_components : spate_components)(cli->searcher, &cli_query, found));
  const spate_components_result *result = *found;
  cli_end_search("components", result->validation_seconds);
  report_flag(cli->report, "strong", strong);
  report_count(cli->report, "components", result->components);
  report_count(cli->report, "largest", result->largest);
  report_real(cli->report, "components_ms", 1e3 * result->seconds);
  report_flag(cli->report, "validated", cli_query.validates);
  cli_print("%" PRIu64 " %scomponent%s; the largest has %" PRIu64 " of %" PRIu64 " vertices%s\n",
            result->components, strong ? "strong " : "", result->components == 1 ? "" : "s",
            result->largest, vertices, cli_query.validates ? ", validated" : "");
  return SPATE_OK;
}

static spate_status add_order(struct cli *cli, const spate_components_result *result) {
  double validation_seconds = result->validation_seconds;
  bool is_reversed = cli_loading.direction == SPATE_DIRECTION_REVERSE;
  TRY(spate_components_add_order(cli->searcher));
  cli_end_search("order", result->validation_seconds - validation_seconds);
  report_text(cli->report, "order", is_reversed ? "targets first" : "sources first");
  cli_print("in the order, an edge's %s\n",
            is_reversed ? "target comes before its source" : "source comes before its target");
  if (!cli_output)
    cli_print("give -o FILE for the order\n");
  return SPATE_OK;
}

static spate_status write_condensation(struct cli *cli) {
  spate_graph *graph;
  TRY(spate_components_graph(cli->searcher, &graph));
  cli_end_phase("condense", 0);
  spate_status status = spate_graph_write(graph, condensation_file);
  uint64_t edges = spate_graph_get_info(graph)->arcs;
  spate_graph_free(graph);
  TRY(status);
  cli_end_phase("write", 0);
  report_count(cli->report, "condensation_edges", edges);
  cli_print("the graph of the components has %" PRIu64 " edge%s\n", edges, edges == 1 ? "" : "s");
  return SPATE_OK;
}

static spate_status run(struct cli *cli) {
  const spate_components_result *result;
  TRY(check_options());
  TRY(cli_open_query(cli));
  /* It stays directed: with the reverse of each arc, several ranks would need twice the memory. */
  TRY(cli_load(cli));
  TRY(find_components(cli, &result));
  if (order)
    TRY(add_order(cli, result));
  if (condensation_file)
    TRY(write_condensation(cli));
  if (sizes_file) {
    TRY(spate_components_add_sizes(cli->searcher));
    cli_end_phase("sizes", 0);
  }
  TRY(cli_write_table(cli, "sizes", sizes_file));
  return cli_finish_query(cli);
}

COMMAND(.name = "components", .usage = "GRAPH",
        .summary = "Find the weakly or strongly connected components",
        .details = "The output has the columns vertex and component, and with --order also order. "
                   "A component is named by its vertex of lowest stored index; an avoided vertex "
                   "is in none. Where an edge means \"depends on\", --order --reverse gives a "
                   "build order.",
        .example = "mpirun -np 4 spate components similar.h5 --allow ani95 -o species.tsv\n"
                   "spate components similar.h5 --min-weight 98 -o clusters.tsv --sizes sizes.tsv\n"
                   "spate components depends.tsv --strong --order --reverse -o build.tsv",
        .least_arguments = 1, .most_arguments = 1, .options = options, .is_query = true, .run = run)
