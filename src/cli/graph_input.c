#include "src/cli/graph_input.h"

#include <float.h>
#include <malloc.h>
#include <stdlib.h>

#include "src/import/open.h"

spate_import_options cli_import = SPATE_IMPORT_OPTIONS_INIT;

const struct cli_option graph_input_options[] = {
    {"undirected", FLAG_OPTION(&cli_import.undirected), NULL, "let each edge go both ways"},
    {"format", TEXT_OPTION(&cli_import.format), "NAME",
     "edges, triples, adjacency, sif, ntriples, snap, konect, graphalytics, mtx, dimacs, pace, "
     "tntp, metis, webgraph or hdf5; by default it is told from the file"},
    {"columns", TEXT_OPTION(&cli_import.columns), "SRC,DST[,KIND[,WEIGHT]]",
     "the columns of an edge list, counted from 1 or by heading; 1,2,,3 has no kinds"},
    {"weight", TEXT_OPTION(&cli_import.weight), "NAME",
     "the column of weights, by heading or number; one that is called weight needs none"},
    {"header", CHOICE_OPTION(&cli_import.header, "auto|yes|no"), NULL,
     "whether the first row of an edge list names its columns"},
    {"separator", TEXT_OPTION(&cli_import.separator), "CHAR",
     "what parts the fields: tab, comma, semicolon, bar, blank or any one character"},
    {"comment", TEXT_OPTION(&cli_import.comment), "MARKS",
     "what starts a comment, in place of '# %'; none for nothing"},
    {"as-typed", FLAG_OPTION(&cli_import.as_typed), NULL,
     "keep ids that are all numbers as typed: 2.0 is not 2, and NA is a name"},
    {"vertices", TEXT_OPTION(&cli_import.vertices), "FILE",
     "a list of vertices, to keep those that have no edge"},
    {"kind-map", TEXT_OPTION(&cli_import.kind_map), "FILE",
     "lines of RELATION KIND, to group relations into kinds"},
    {"drop-zeros", FLAG_OPTION(&cli_import.drop_zeros), NULL,
     "take an entry whose value is zero for no edge"},
    {"min-weight", REAL_OPTION(&cli_import.min_weight, -DBL_MAX, DBL_MAX), "W",
     "take an entry whose value is below W for no edge"},
    {"group", TEXT_OPTION(&cli_import.group), "PATH", "which graph of an HDF5 file to read"},
    {"datasets", TEXT_OPTION(&cli_import.datasets), "SRC[,DST[,KIND[,WEIGHT]]]",
     "datasets of an HDF5 file, as in s,t,,w; SRC alone is 2 x m or m x 2"},
    {NULL},
};

const struct cli_option relation_options[] = {
    {"allow", JOINED_OPTION(&cli_import.allow), "KIND,...",
     "keep only the edges of these relations: names, or patterns such as '/film/*'"},
    {NULL},
};

/* Left alone, glibc keeps freed blocks of up to 32 MiB, which a later phase's arrays seldom fit. */
static void return_freed_arrays(void) {
  enum { ARRAY_BYTES = 1 << 20, SPARE_BYTES = 4 << 20 };
  (void)mallopt(M_MMAP_THRESHOLD, ARRAY_BYTES);
  (void)mallopt(M_TRIM_THRESHOLD, SPARE_BYTES);
}

spate_status cli_open_graph(struct cli *cli, bool is_for_query) {
  return_freed_arrays();
  cli_import.has_min_weight = cli_given("min-weight");
  return graph_open(cli->context, cli->arguments.items[0], &cli_import, is_for_query, &cli->graph);
}

spate_status cli_vertex_ids(struct cli *cli, const spate_vertex *vertices, uint64_t count,
                            const char ***ids) {
  TRY(CLI_ARRAY(*ids, count));
  for (uint64_t i = 0; i < count; i++)
    (*ids)[i] = "";
  return spate_graph_vertex_ids(cli->graph, vertices, cli->info->rank == 0 ? count : 0, *ids);
}

spate_status cli_ids_of_ends(struct cli *cli, const spate_vertex *sources, uint64_t source_count,
                             const spate_vertex *targets, uint64_t target_count,
                             const char ***ids) {
  spate_vertex *ends;
  TRY(CLI_ARRAY(ends, source_count + target_count));
  memcpy(ends, sources, source_count * sizeof *ends);
  memcpy(ends + source_count, targets, target_count * sizeof *ends);
  return cli_vertex_ids(cli, ends, source_count + target_count, ids);
}

json_t *cli_json_id(spate_graph *graph, const char *id) {
  return spate_graph_get_info(graph)->ids == SPATE_IDS_NAMES ? cli_json_text(id)
                                                             : json_integer(strtoll(id, NULL, 10));
}
