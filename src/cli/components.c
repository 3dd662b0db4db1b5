#include <inttypes.h>

#include "src/cli/query.h"

static bool strong;
static bool validate;

static const struct cli_option options[] = {
    {"strong", FLAG_OPTION(&strong), NULL,
     "find the strong components, in which every vertex reaches every other"},
    {"validate", FLAG_OPTION(&validate), NULL, "check the result against the input's edges"},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {OPTION_GROUP_ROW("Files", query_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status ask(struct cli *cli, struct asking *asking) {
  const spate_components_result *result;
  uint64_t vertices = spate_searcher_get_info(asking->searcher)->vertices;
  asking->query.validates = validate;
  CLI_TRY((strong ? spate_strong_components : spate_components)(asking->searcher, &asking->query,
                                                                &result));
  cli_end_phase("components", result->validation_seconds);
  if (validate)
    cli_end_phase("validate", 0);
  report_count(cli->report, "vertices", vertices);
  report_flag(cli->report, "strong", strong);
  report_count(cli->report, "components", result->components);
  report_count(cli->report, "largest", result->largest);
  report_real(cli->report, "components_ms", 1e3 * result->seconds);
  report_flag(cli->report, "validated", validate);
  cli_print("%" PRIu64 " %scomponent%s; the largest has %" PRIu64 " of %" PRIu64 " vertices%s\n",
            result->components, strong ? "strong " : "", result->components == 1 ? "" : "s",
            result->largest, vertices, validate ? ", validated" : "");
  return SPATE_OK;
}

/* With the reverse of each arc, a directed graph would take several ranks twice the memory. */
static spate_status run(struct cli *cli) {
  return cli_ask(cli, cli_load_directed, ask);
}

COMMAND(.name = "components", .usage = "GRAPH",
        .summary = "Find the weakly or strongly connected components",
        .details = "The output has the columns vertex and component. A component is named by its "
                   "vertex of lowest stored index; an avoided vertex is in none.",
        .example = "mpirun -np 4 spate components similar.h5 --allow ani95 -o species.tsv\n"
                   "spate components similar.h5 --min-weight 98 -o clusters.tsv",
        .least_arguments = 1, .most_arguments = 1, .options = options, .run = run)
