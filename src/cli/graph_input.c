#include "src/cli/graph_input.h"

#include <float.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/import/open.h"

static bool is_for_query;
static spate_import_options import = SPATE_IMPORT_OPTIONS_INIT;

const struct cli_option graph_input_options[] = {
    {"undirected", FLAG_OPTION(&import.undirected), NULL, "let each edge go both ways"},
    {"format", TEXT_OPTION(&import.format), "NAME",
     "edges, triples, adjacency, sif, ntriples, snap, konect, graphalytics, mtx, dimacs, pace, "
     "metis or hdf5; by default it is told from the file"},
    {"columns", TEXT_OPTION(&import.columns), "SRC,DST[,KIND[,WEIGHT]]",
     "the columns of an edge list, counted from 1 or by heading; 1,2,,3 has no kinds"},
    {"header", CHOICE_OPTION(&import.header, "auto|yes|no"), NULL,
     "whether the first row of an edge list names its columns"},
    {"separator", TEXT_OPTION(&import.separator), "CHAR",
     "what parts the fields: tab, comma, semicolon, bar, blank or any one character"},
    {"comment", TEXT_OPTION(&import.comment), "MARKS",
     "what starts a comment, in place of '# %'; none for nothing"},
    {"as-typed", FLAG_OPTION(&import.as_typed), NULL,
     "keep ids that are all numbers as typed: 2.0 is not 2, and NA is a name"},
    {"vertices", TEXT_OPTION(&import.vertices), "FILE",
     "a list of vertices, to keep those that have no edge"},
    {"kind-map", TEXT_OPTION(&import.kind_map), "FILE",
     "lines of RELATION KIND, to group relations into at most 32 kinds"},
    {"drop-zeros", FLAG_OPTION(&import.drop_zeros), NULL,
     "take an entry whose value is zero for no edge"},
    {"min-weight", REAL_OPTION(&import.min_weight, -DBL_MAX, DBL_MAX), "W",
     "take an entry whose value is below W for no edge"},
    {"group", TEXT_OPTION(&import.group), "PATH", "which graph of an HDF5 file to read"},
    {"datasets", TEXT_OPTION(&import.datasets), "SRC[,DST[,KIND[,WEIGHT]]]",
     "datasets of an HDF5 file, as in s,t,,w; SRC alone is 2 x m or m x 2"},
    {NULL},
};

const struct cli_option relation_options[] = {
    {"allow", JOINED_OPTION(&import.allow), "KIND,...",
     "keep only the edges of these relations: names, or patterns such as '/film/*'"},
    {NULL},
};

void cli_offer_allowed(const char *allow) {
  import.allow = allow;
  is_for_query = true;
}

/* Left alone, glibc keeps freed blocks of up to 32 MiB, which a later phase's arrays seldom fit. */
static void return_freed_arrays(void) {
  enum { ARRAY_BYTES = 1 << 20, SPARE_BYTES = 4 << 20 };
  (void)mallopt(M_MMAP_THRESHOLD, ARRAY_BYTES);
  (void)mallopt(M_TRIM_THRESHOLD, SPARE_BYTES);
}

const spate_import_options *cli_import_options(void) {
  return &import;
}

spate_status cli_open_graph(struct cli *cli, const char *path, spate_graph **graph) {
  return_freed_arrays();
  import.has_min_weight = cli_given("min-weight");
  return graph_open(cli->context, path, &import, is_for_query, graph);
}

static spate_status parse_size(const char *size, spate_generate_options *options) {
  if (strncmp(size, "n=", 2) == 0)
    return cli_parse_whole("the count of vertices", size + 2, 2, UINT32_MAX - 1,
                           &options->vertices);
  uint64_t scale;
  CLI_TRY(cli_parse_whole("the scale (write n=N for a count of vertices)", size, 1, 31, &scale));
  options->scale = (uint32_t)scale;
  return SPATE_OK;
}

spate_status cli_open_or_generate(struct cli *cli, const char *name,
                                  const spate_generate_options *generating, spate_graph **graph) {
  const char *colon = strchr(name, ':');
  size_t length = colon ? (size_t)(colon - name) : 0;
  const char *word = CLI_GENERATORS;
  for (int generator = 0; colon && *word; generator++) {
    size_t word_length = strcspn(word, "|");
    if (word_length == length && strncmp(name, word, length) == 0 && access(name, F_OK) != 0) {
      spate_generate_options options = SPATE_GENERATE_OPTIONS_INIT;
      if (generating)
        options = *generating;
      options.generator = (spate_generator)generator;
      CLI_TRY(parse_size(colon + 1, &options));
      return spate_graph_generate(cli->context, &options, graph);
    }
    word += word_length + (word[word_length] == '|');
  }
  return cli_open_graph(cli, name, graph);
}

spate_status cli_vertex_ids(struct cli *cli, spate_graph *graph, const spate_vertex *vertices,
                            uint64_t count, const char ***ids) {
  CLI_TRY(CLI_ARRAY(*ids, count));
  for (uint64_t i = 0; i < count; i++)
    (*ids)[i] = "";
  return spate_graph_vertex_ids(graph, vertices, cli->info->rank == 0 ? count : 0, *ids);
}

json_t *cli_json_id(spate_graph *graph, const char *id) {
  return spate_graph_get_info(graph)->ids == SPATE_IDS_NAMES ? cli_json_text(id)
                                                             : json_integer(strtoll(id, NULL, 10));
}

spate_status cli_check_output(struct cli *cli, const char *path, spate_output type) {
  return path ? spate_check_output(cli->context, path, type) : SPATE_OK;
}
