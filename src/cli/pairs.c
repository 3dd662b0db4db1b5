#include "src/cli/pairs.h"

#include <inttypes.h>

static spate_routes_options pairs = SPATE_ROUTES_OPTIONS_INIT;
static const spate_routes_result *routes;
static const char **source_ids;
static const char **target_ids;

spate_status cli_read_pairs(struct cli *cli, struct asking *asking, const char *path) {
  static const char *const ends[] = {"source", "sources", "target"};
  for (size_t i = 0; i < sizeof ends / sizeof *ends; i++)
    if (cli_given(ends[i]))
      return CLI_MISUSE("--pairs gives the sources and targets, so --%s does not apply", ends[i]);
  CLI_TRY((cli_given("weighted") ? cli_load_weighted_copies : cli_load_copies)(cli, asking));
  CLI_TRY(
      spate_graph_read_pairs(asking->graph, path, &pairs.sources, &pairs.targets, &pairs.count));
  return pairs.count ? SPATE_OK : CLI_MISUSE("%s lists no pair of vertices", path);
}

static spate_status make_row(void *graph, uint64_t index, json_t **item) {
  json_t *row = *item = json_object();
  json_object_set_new(row, "source", cli_json_id(graph, source_ids[index]));
  json_object_set_new(row, "target", cli_json_id(graph, target_ids[index]));
  report_integer(row, "length", routes->lengths[index]);
  report_real(row, "distance", routes->distances[index]);
  return SPATE_OK;
}

static spate_status report_rows(struct cli *cli, spate_graph *graph) {
  spate_vertex *ends;
  CLI_TRY(CLI_ARRAY(ends, 2 * routes->count));
  for (uint64_t i = 0; i < routes->count; i++) {
    ends[i] = routes->sources[i];
    ends[routes->count + i] = routes->targets[i];
  }
  CLI_TRY(cli_vertex_ids(cli, graph, ends, 2 * routes->count, &source_ids));
  target_ids = source_ids + routes->count;
  report_list("routes", routes->count, make_row, graph);
  cli_print("%10s %16s  pair\n", "length", "distance");
  for (uint64_t i = 0; i < routes->count; i++)
    cli_print("%10" PRId64 " %16.*g  %s -> %s\n", routes->lengths[i],
              cli_exact_digits(routes->distances[i]), routes->distances[i], source_ids[i],
              target_ids[i]);
  return SPATE_OK;
}

spate_status cli_route_pairs(struct cli *cli, struct asking *asking, bool weighted) {
  spate_sssp_options distances = cli_distance_options();
  spate_routes_options options = pairs;
  bool validates = asking->query.validates;
  options.weighted = weighted ? &distances : NULL;
  CLI_TRY(spate_routes(asking->searcher, &asking->query, &options, &routes));
  if (weighted)
    cli_end_weights_phase(asking->searcher);
  cli_end_phase("search", routes->validation_seconds);
  if (validates)
    cli_end_phase("validate", 0);
  const spate_searcher_info *info = spate_searcher_get_info(asking->searcher);
  cli_report_searcher(cli, info);
  cli_report_copies(cli, info);
  report_count(cli->report, "pairs", routes->count);
  report_count(cli->report, "connected", routes->connected);
  report_real(cli->report, "search_ms", 1e3 * routes->seconds);
  report_flag(cli->report, "validated", validates);
  if (!cli_given("output"))
    CLI_TRY(report_rows(cli, asking->graph));
  cli_print("%" PRIu64 " of %" PRIu64 " pairs have a path; those of %s took %.3f ms%s\n",
            routes->connected, routes->count, weighted ? "least weight" : "fewest edges",
            1e3 * routes->seconds, validates ? ", and are validated" : "");
  return SPATE_OK;
}
