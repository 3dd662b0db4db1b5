#include "src/cli/pairs.h"

#include <inttypes.h>

static const spate_routes_result *routes;
static const char **source_ids;
static const char **target_ids;

static spate_status make_row(void *graph, uint64_t index, json_t **item) {
  json_t *row = *item = json_object();
  json_object_set_new(row, "source", cli_json_id(graph, source_ids[index]));
  json_object_set_new(row, "target", cli_json_id(graph, target_ids[index]));
  report_integer(row, "length", routes->lengths[index]);
  report_real(row, "distance", routes->distances[index]);
  return SPATE_OK;
}

static spate_status report_rows(struct cli *cli) {
  spate_vertex *ends;
  TRY(CLI_ARRAY(ends, 2 * routes->count));
  for (uint64_t i = 0; i < routes->count; i++) {
    ends[i] = routes->sources[i];
    ends[routes->count + i] = routes->targets[i];
  }
  TRY(cli_vertex_ids(cli, ends, 2 * routes->count, &source_ids));
  target_ids = source_ids + routes->count;
  report_list("routes", routes->count, make_row, cli->graph);
  cli_print("%10s %16s  pair\n", "length", "distance");
  for (uint64_t i = 0; i < routes->count; i++)
    cli_print("%10" PRId64 " %16s  %s -> %s\n", routes->lengths[i], IN_FULL(routes->distances[i]),
              source_ids[i], target_ids[i]);
  return SPATE_OK;
}

spate_status cli_route_pairs(struct cli *cli, const char *path, bool weighted) {
  static const char *const ends[] = {"source", "sources", "target"};
  for (size_t i = 0; i < COUNT_OF(ends); i++)
    if (cli_given(ends[i]))
      return CLI_MISUSE("--pairs gives the sources and targets, so --%s does not apply", ends[i]);
  spate_routes_options options = {sizeof options, .weighted = weighted ? &cli_distances : NULL};
  TRY(cli_open_query(cli));
  spate_status status =
      spate_graph_read_pairs(cli->graph, path, &options.sources, &options.targets, &options.count);
  TRY(cli_own_list(cli, options.targets, cli_own_list(cli, options.sources, status)));
  if (!options.count)
    return CLI_MISUSE("%s lists no pair of vertices", path);
  TRY(cli_load_copies(cli, weighted));
  TRY(spate_routes(cli->searcher, &cli_query, &options, &routes));
  if (weighted)
    cli_report_weights(cli);
  cli_end_search("search", routes->validation_seconds);
  report_count(cli->report, "pairs", routes->count);
  report_count(cli->report, "connected", routes->connected);
  report_real(cli->report, "search_ms", 1e3 * routes->seconds);
  report_flag(cli->report, "validated", cli_query.validates);
  if (!cli_given("output"))
    TRY(report_rows(cli));
  cli_print("%" PRIu64 " of %" PRIu64 " pairs have a path; those of %s took %.3f ms%s\n",
            routes->connected, routes->count, weighted ? "least weight" : "fewest edges",
            1e3 * routes->seconds, cli_query.validates ? ", and are validated" : "");
  return cli_finish_query(cli);
}
