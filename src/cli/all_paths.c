#include "src/cli/all_paths.h"

#include <inttypes.h>

static void report_paths(struct cli *cli, const spate_all_paths_result *found) {
  bool is_exact = found->paths != UINT64_MAX;
  if (is_exact)
    report_count(cli->report, "paths", found->paths);
  else
    report_real(cli->report, "paths", found->rounded_paths);
  report_flag(cli->report, "paths_exact", is_exact);
  report_text(cli->report, "paths_text", found->paths_text);
  report_count(cli->report, "path_edges", found->arcs);
  if (cli_weighted)
    report_real(cli->report, "distance", found->distance);
  else
    report_integer(cli->report, "length", found->paths ? (int64_t)found->distance : -1);
  if (found->paths)
    cli_print("%s%s shortest path%s of %s %s, on %" PRIu64 " edge%s in all%s\n",
              is_exact ? "" : "about ", found->paths_text, found->paths == 1 ? "" : "s",
              cli_weighted ? "distance" : "length", IN_FULL(found->distance), found->arcs,
              found->arcs == 1 ? "" : "s", cli_query.validates ? ", validated" : "");
}

spate_status cli_find_all_paths(struct cli *cli, const spate_sssp_options *weighted,
                                spate_vertex target, bool *is_reached) {
  const spate_all_paths_result *found;
  TRY(spate_all_paths(cli->searcher, &cli_query, weighted, target, &found));
  if (weighted)
    cli_report_weights(cli);
  report_real(cli->report, "search_ms", 1e3 * found->seconds);
  cli_end_search("search", found->validation_seconds);
  report_flag(cli->report, "validated", cli_query.validates);
  report_paths(cli, found);
  *is_reached = found->paths > 0;
  return SPATE_OK;
}
