#include <inttypes.h>

#include "src/cli/query.h"

static const char *target_id;
static spate_vertex target;
static bool validate;

static const struct cli_option options[] = {
    {"target", TEXT_OPTION(&target_id), "ID", "end at this vertex", .required = true},
    {"validate", FLAG_OPTION(&validate), NULL, "check the search against the input's edges"},
    {OPTION_GROUP_ROW("Sources and limits", source_options)},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {OPTION_GROUP_ROW("Files", query_options)},
    {OPTION_GROUP_ROW("Direction and strategy", strategy_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status prepare(struct cli *cli, struct asking *asking) {
  asking->query.validates = validate;
  CLI_TRY(cli_require_sources(cli, asking));
  return spate_graph_find_vertex(asking->graph, target_id, &target);
}

/* The edge into the path's vertex `step`. */
static spate_status report_edge(spate_graph *graph, const spate_path_result *path, int64_t step,
                                json_t *edge) {
  if (path->kinds) {
    const spate_graph_info *info = spate_graph_get_info(graph);
    json_t *kinds = report_array(edge, "kinds");
    for (uint32_t kind = 0; kind < info->kind_count; kind++)
      if (path->kinds[step] >> kind & 1)
        json_array_append_new(kinds, cli_json_text(info->kind_names[kind]));
    const char *names;
    CLI_TRY(spate_graph_kind_list(graph, path->kinds[step], &names));
    cli_print("  [%s]", names);
  }
  if (path->weights) {
    report_real(edge, "weight", path->weights[step]);
    cli_print("  weight %.7g", (double)path->weights[step]);
  }
  return SPATE_OK;
}

static spate_status ask(struct cli *cli, struct asking *asking) {
  const spate_path_result *path;
  CLI_TRY(spate_path(asking->searcher, &asking->query, target, &path));
  cli_end_phase("search", 0);
  report_integer(cli->report, "length", path->length);
  report_flag(cli->report, "validated", validate);
  json_t *vertices = report_array(cli->report, "path");
  json_t *edges = report_array(cli->report, "steps");
  if (path->length < 0)
    cli_print("no path to %s\n", target_id);
  else
    cli_print("a shortest path has %" PRId64 " step%s:\n", path->length,
              path->length == 1 ? "" : "s");
  for (int64_t step = 0; step <= path->length; step++) {
    json_t *id;
    const char *name;
    CLI_TRY(cli_json_vertex(asking->graph, path->vertices[step], &id));
    json_array_append_new(vertices, id);
    CLI_TRY(spate_graph_vertex_id(asking->graph, path->vertices[step], &name));
    cli_print("  %s %s", step ? "->" : "  ", name);
    if (step)
      CLI_TRY(report_edge(asking->graph, path, step, report_object(edges, NULL)));
    cli_print("\n");
  }
  return SPATE_OK;
}

static spate_status run(struct cli *cli) {
  return cli_ask(cli, prepare, ask);
}

COMMAND(.name = "path", .usage = "GRAPH --source ID... --target ID",
        .summary = "Show a path of fewest edges, with each step's kinds and weight",
        .details = "The path is the same on any ranks and back end. \"No path\" is an answer, so "
                   "the exit status is then 0.",
        .example = "spate path similar.h5 --source a.fa.gz --target b.fa.gz --allow ani95",
        .least_arguments = 1, .most_arguments = 1, .options = options, .run = run)
