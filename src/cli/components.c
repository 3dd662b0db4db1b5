#include <inttypes.h>

#include "src/cli/query.h"

static bool strong;

static const struct cli_option options[] = {
    {"strong", FLAG_OPTION(&strong), NULL,
     "find the strong components, in which every vertex reaches every other"},
    {"validate", FLAG_OPTION(&cli_query.validates), NULL,
     "check the result against the input's edges"},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {OPTION_GROUP_ROW("Files", query_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status run(struct cli *cli) {
  const spate_components_result *result;
  TRY(cli_open_query(cli));
  /* It stays directed: with the reverse of each arc, several ranks would need twice the memory. */
  TRY(cli_load(cli));
  uint64_t vertices = spate_searcher_get_info(cli->searcher)->vertices;
  TRY((strong ? spate_strong_components : spate_components)(cli->searcher, &cli_query, &result));
  cli_end_search("components", result->validation_seconds);
  report_flag(cli->report, "strong", strong);
  report_count(cli->report, "components", result->components);
  report_count(cli->report, "largest", result->largest);
  report_real(cli->report, "components_ms", 1e3 * result->seconds);
  report_flag(cli->report, "validated", cli_query.validates);
  cli_print("%" PRIu64 " %scomponent%s; the largest has %" PRIu64 " of %" PRIu64 " vertices%s\n",
            result->components, strong ? "strong " : "", result->components == 1 ? "" : "s",
            result->largest, vertices, cli_query.validates ? ", validated" : "");
  return cli_finish_query(cli);
}

COMMAND(.name = "components", .usage = "GRAPH",
        .summary = "Find the weakly or strongly connected components",
        .details = "The output has the columns vertex and component. A component is named by its "
                   "vertex of lowest stored index; an avoided vertex is in none.",
        .example = "mpirun -np 4 spate components similar.h5 --allow ani95 -o species.tsv\n"
                   "spate components similar.h5 --min-weight 98 -o clusters.tsv",
        .least_arguments = 1, .most_arguments = 1, .options = options, .is_query = true, .run = run)
