/* What import, generate and info say of a graph. */
#include <inttypes.h>

#include "src/cli/graph_input.h"
#include "src/graph/graph.h"

static void report_origin(struct cli *cli, const spate_graph_info *info) {
  report_text(cli->report, "format", info->format);
  report_text(cli->report, "compression", info->compression);
  report_text(cli->report, "columns", info->columns);
  report_count(cli->report, "entries", info->entries);
  report_count(cli->report, "zeros", info->zeros);
  report_count(cli->report, "dropped", info->dropped);
  report_flag(cli->report, "zeros_dropped", info->zeros_dropped);
  cli_print("%s\n", info->name);
  cli_print("  format    %s%s%s", info->format, info->compression ? ", " : "",
            info->compression ? info->compression : "");
  if (info->format_version) {
    report_count(cli->report, "format_version", info->format_version);
    cli_print(", version %" PRIu32, info->format_version);
  }
  cli_print("\n");
  if (info->columns)
    cli_print("  read      %s\n", info->columns);
  if (info->entries && (info->columns || info->entries != info->arcs))
    cli_print("  entries   %" PRIu64 "\n", info->entries);
  if (info->zeros)
    cli_print("  zeros     %" PRIu64 ", %s\n", info->zeros,
              info->zeros_dropped ? "dropped" : "kept as edges");
  if (info->dropped > (info->zeros_dropped ? info->zeros : 0))
    cli_print("  dropped   %" PRIu64 " entries\n", info->dropped);
}

static spate_status report_vertices(struct cli *cli, const spate_graph_info *info) {
  static const char *const ID_TYPES[] = {"indices", "numbers", "names"};
  report_count(cli->report, "vertices", info->vertices);
  report_text(cli->report, "ids", ID_TYPES[info->ids]);
  cli_print("  vertices  %" PRIu64, info->vertices);
  const spate_vertex ends[] = {0, (spate_vertex)info->vertices - 1};
  const char **ids;
  TRY(cli_vertex_ids(cli, ends, info->vertices ? 2 : 0, &ids));
  if (info->vertices && info->ids == SPATE_IDS_NAMES)
    cli_print(", with names such as %s", ids[0]);
  else if (info->vertices)
    cli_print(cli->graph->ids.is_unordered ? ", with ids such as %s and %s"
                                           : ", with ids from %s to %s",
              ids[0], ids[1]);
  cli_print("\n");
  return SPATE_OK;
}

static void print_kinds(const spate_graph_info *info) {
  enum { SHOWN = 8 };
  if (info->kind_count <= MASK_KINDS) {
    for (uint32_t kind = 0; kind < info->kind_count; kind++)
      cli_print("  %-9s 0x%-8x %s\n", kind ? "" : "kinds", 1U << kind, info->kind_names[kind]);
    return;
  }
  cli_print("  kinds     %" PRIu32 ", which --json lists; the first are\n", info->kind_count);
  for (uint32_t kind = 0; kind < SHOWN; kind++)
    cli_print("            %s\n", info->kind_names[kind]);
}

static void report_arcs(struct cli *cli, const spate_graph_info *info) {
  report_count(cli->report, "arcs", info->arcs);
  report_count(cli->report, "loops", info->loops);
  report_count(cli->report, "repeats", info->repeats);
  report_flag(cli->report, "undirected", info->undirected);
  report_flag(cli->report, "weights", info->has_weights);
  report_text(cli->report, "weight", info->has_weights ? info->weight : NULL);
  report_flag(cli->report, "rounded_weights", info->rounded_weights);
  cli_print("  arcs      %" PRIu64 ", %s%s%s\n", info->arcs,
            info->undirected ? "undirected (two for each edge)" : "directed",
            info->has_weights ? ", with weights" : "",
            info->rounded_weights ? " that an earlier release rounded to floats" : "");
  cli_print("  loops     %" PRIu64 "\n", info->loops);
  cli_print("  repeats   %" PRIu64 " merged\n", info->repeats);
  report_count(cli->report, "relations", info->relations);
  if (info->relations > info->kind_count)
    cli_print("  relations %" PRIu64 "\n", info->relations);
  json_t *kinds = report_array(cli->report, "kinds");
  for (uint32_t kind = 0; kind < info->kind_count; kind++)
    report_text(kinds, NULL, info->kind_names[kind]);
  print_kinds(info);
}

static void report_thresholds(struct cli *cli, const spate_thresholds *thresholds) {
  json_t *object = report_object(cli->report, "thresholds");
  report_real(object, "min_ani", thresholds->min_ani);
  report_count(object, "min_matches", thresholds->min_matches);
  report_real(object, "min_size_ratio", thresholds->min_size_ratio);
  report_count(object, "top", thresholds->top);
  cli_print("  made with --min-ani %s --min-matches %" PRIu32, IN_FULL(thresholds->min_ani),
            thresholds->min_matches);
  if (thresholds->min_size_ratio > 0)
    cli_print(" --min-size-ratio %s", IN_FULL(thresholds->min_size_ratio));
  if (thresholds->top)
    cli_print(" --top %" PRIu32, thresholds->top);
  cli_print("\n");
}

spate_status cli_save_graph(struct cli *cli, const char *path) {
  TRY(path ? spate_graph_save(cli->graph, path) : spate_graph_count(cli->graph));
  const spate_graph_info *info = spate_graph_get_info(cli->graph);
  report_origin(cli, info);
  TRY(report_vertices(cli, info));
  report_arcs(cli, info);
  if (info->thresholds)
    report_thresholds(cli, info->thresholds);
  if (path) {
    report_text(cli->report, "output", path);
    cli_print("Wrote %s\n", path);
  }
  return SPATE_OK;
}
