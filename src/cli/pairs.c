#include "src/cli/pairs.h"

#include <inttypes.h>

static const char *steps_file;
static const char *loads_file;
static const char *volume;
static const spate_routes_result *routes;
static const char **source_ids;
static const char **target_ids;

const struct cli_option pair_options[] = {
    {"steps", TEXT_OPTION(&steps_file), "FILE", "write each vertex of each route, as .tsv or .h5",
     .is_further_table = true},
    {"loads", TEXT_OPTION(&loads_file), "FILE", "write the trips that each edge carries, likewise",
     .is_further_table = true},
    {"volume", TEXT_OPTION(&volume), "NAME",
     "the column with each pair's trips, by heading or number; none counts each pair once"},
    {OPTION_GROUP_ROW("Ranks, with --pairs", copy_options)},
    {NULL},
};

static spate_status make_row(void *graph, uint64_t index, json_t **item) {
  json_t *row = *item = json_object();
  json_object_set_new(row, "source", cli_json_id(graph, source_ids[index]));
  json_object_set_new(row, "target", cli_json_id(graph, target_ids[index]));
  report_integer(row, "length", routes->lengths[index]);
  report_real(row, "distance", routes->distances[index]);
  return SPATE_OK;
}

static spate_status report_rows(struct cli *cli) {
  TRY(cli_ids_of_ends(cli, routes->sources, routes->count, routes->targets, routes->count,
                      &source_ids));
  target_ids = source_ids + routes->count;
  report_list("routes", routes->count, make_row, cli->graph);
  cli_print("%10s %16s  pair\n", "length", "distance");
  for (uint64_t i = 0; i < routes->count; i++)
    cli_print("%10" PRId64 " %16s  %s -> %s\n", routes->lengths[i], IN_FULL(routes->distances[i]),
              source_ids[i], target_ids[i]);
  return SPATE_OK;
}

static void report_trips(struct cli *cli, const double *volumes) {
  double trips = 0;
  double loaded = 0;
  for (uint64_t i = 0; i < routes->count; i++) {
    trips += volumes ? volumes[i] : 1;
    if (routes->lengths[i] >= 0)
      loaded += volumes ? volumes[i] : 1;
  }
  report_text(cli->report, "volume", volumes ? volume : NULL);
  report_real(cli->report, "trips", trips);
  report_real(cli->report, "connected_trips", loaded);
  cli_print("loads: %.12g of %.12g trips have a path, with %s%s\n", loaded, trips,
            !volumes ? "one trip for each pair"
            : volume ? "the volumes of column "
                     : "the file's volumes",
            volumes && volume ? volume : "");
}

static spate_status read_pairs(struct cli *cli, const char *path, spate_routes_options *pairs) {
  bool may_have_volumes = loads_file && !(volume && text_is(whole_text(volume), "none"));
  spate_status status =
      may_have_volumes ? spate_graph_read_trips(cli->graph, path, volume, &pairs->sources,
                                                &pairs->targets, &pairs->volumes, &pairs->count)
                       : spate_graph_read_pairs(cli->graph, path, &pairs->sources, &pairs->targets,
                                                &pairs->count);
  status = cli_own_list(cli, pairs->targets, cli_own_list(cli, pairs->sources, status));
  TRY(pairs->volumes ? cli_own_list(cli, pairs->volumes, status) : status);
  return pairs->count ? SPATE_OK : CLI_MISUSE("%s lists no pair of vertices", path);
}

spate_status cli_route_pairs(struct cli *cli, const char *path,
                             const spate_sssp_options *weighted) {
  const char *end = cli_first_given("source|sources|target");
  if (end)
    return CLI_MISUSE("--pairs gives the sources and targets, so --%s does not apply", end);
  if (volume && !loads_file)
    return CLI_MISUSE("--volume needs --loads");
  spate_routes_options options = {sizeof options, .weighted = weighted, .steps = steps_file != NULL,
                                  .loads = loads_file != NULL};
  TRY(cli_open_query(cli));
  TRY(read_pairs(cli, path, &options));
  TRY(cli_load_copies(cli, weighted));
  TRY(spate_routes(cli->searcher, &cli_query, &options, &routes));
  if (weighted)
    cli_report_weights(cli);
  cli_end_search("search", routes->validation_seconds);
  report_count(cli->report, "pairs", routes->count);
  report_count(cli->report, "connected", routes->connected);
  report_real(cli->report, "search_ms", 1e3 * routes->seconds);
  report_flag(cli->report, "validated", cli_query.validates);
  if (!cli_output && !steps_file && !loads_file)
    TRY(report_rows(cli));
  cli_print("%" PRIu64 " of %" PRIu64 " pairs have a path; those of %s took %.3f ms%s\n",
            routes->connected, routes->count, weighted ? "least weight" : "fewest edges",
            1e3 * routes->seconds, cli_query.validates ? ", and are validated" : "");
  if (loads_file)
    report_trips(cli, options.volumes);
  TRY(cli_write_table(cli, "steps", steps_file));
  TRY(cli_write_table(cli, "loads", loads_file));
  return cli_finish_query(cli);
}
