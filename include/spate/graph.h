/* Graphs as they are stored: edges in files, arrays or generators, and the user's ids. */
#ifndef SPATE_GRAPH_H
#define SPATE_GRAPH_H

#include <stdbool.h>

#include "spate/context.h"

typedef struct spate_graph spate_graph;

/* A vertex by its stored index, from 0. Wider than today's limit of 2^32 - 2 vertices. */
typedef int64_t spate_vertex;

/* A graph has up to 2^20 kinds. With more than this many, it has no masks of them. */
#define SPATE_MASK_KINDS 32

typedef enum spate_generator {
  SPATE_GENERATOR_KRON = 0,          /* Graph500's Kronecker graph, with scrambled labels */
  SPATE_GENERATOR_UNIFORM = 1,       /* both ends of each edge drawn uniformly */
  SPATE_GENERATOR_GRID = 2,          /* a two-dimensional mesh */
  SPATE_GENERATOR_SHUFFLED_GRID = 3, /* the same with shuffled labels */
  SPATE_GENERATOR_MESH = 4,          /* a three-dimensional mesh with a 27-point stencil */
  SPATE_GENERATOR_GEOMETRIC = 5,     /* random points in a square, joined if near: degree 15 */
  SPATE_GENERATOR_CHAINS = 6,        /* a shuffled path, and a random edge per 25 vertices */
  SPATE_GENERATOR_LOCAL = 7,         /* directed: random arcs to labels at most 512 away */
} spate_generator;

typedef struct spate_generate_options {
  size_t size;
  spate_generator generator;
  uint32_t scale;       /* 2^scale vertices; 1 to 31 */
  uint32_t edge_factor; /* edges drawn per vertex, for KRON, UNIFORM and LOCAL; default 16 */
  uint32_t kinds;       /* give each edge one of this many kinds, up to 2^20; default none */
  uint64_t seed;
  uint64_t vertices; /* in place of a scale: 2 to 2^32 - 2 */
  bool one_way;      /* each edge runs only as it was drawn, or on a grid either way at random */
  bool zipf;         /* kind i is drawn with odds of 1 / (i + 1), and not all alike */
  uint8_t unused[6];
} spate_generate_options;

#define SPATE_GENERATE_OPTIONS_INIT                                                                \
  { .size = sizeof(spate_generate_options) }

/* Collective. A graph without loops, the same on any ranks and back end. */
SPATE_API spate_status spate_graph_generate(spate_context *context,
                                            const spate_generate_options *options,
                                            spate_graph **graph);

typedef struct spate_edge_arrays {
  size_t size;
  uint64_t vertex_count; /* of the whole graph; ids are the stored indices */
  uint64_t edge_count;   /* in this rank's arrays: any share of the edges, repeats allowed */
  const spate_vertex *sources;
  const spate_vertex *targets;
  const uint32_t *kinds; /* optional masks; an edge of kind 0 is never followed */
  const float *weights;  /* optional; spate_graph_from_views takes doubles */
  bool undirected;
  uint8_t unused[7];
} spate_edge_arrays;

#define SPATE_EDGE_ARRAYS_INIT                                                                     \
  { .size = sizeof(spate_edge_arrays) }

/* Collective; each rank passes its own edges. The arrays are copied. */
SPATE_API spate_status spate_graph_from_arrays(spate_context *context,
                                               const spate_edge_arrays *edges, spate_graph **graph);

typedef enum spate_header {
  SPATE_HEADER_AUTO = 0,
  SPATE_HEADER_YES = 1, /* the first row of an edge list names its columns */
  SPATE_HEADER_NO = 2,
} spate_header;

/* Each is the option of `spate import` with the same name. One that does not apply to the file's
 * format is refused. */
typedef struct spate_import_options {
  size_t size;
  const char *format;   /* default: told from the file's contents and name */
  const char *columns;  /* "SRC,DST[,KIND[,WEIGHT]]", counted from 1 or by heading */
  const char *vertices; /* a file that lists vertices, which need have no edge */
  const char *kind_map; /* a file with a relation and its kind on each line */
  const char *group;    /* of an HDF5 file that holds several graphs */
  const char *datasets; /* "SRC[,DST[,KIND[,WEIGHT]]]" in an HDF5 file */
  spate_header header;
  bool undirected; /* each edge also stands for its reverse */
  bool drop_zeros; /* an entry whose value is zero is no edge */
  bool has_min_weight;
  double min_weight;     /* a lighter entry is no edge */
  const char *separator; /* one character, or tab, comma, semicolon, bar or blank */
  const char *comment;   /* the marks that start a comment, parted by blanks; or "none" */
  const char *allow;     /* "NAME,PATTERN,...": keep only the edges of these relations */
  const char *weight;    /* the heading or number of the column of weights */
  bool as_typed;         /* 2.0 is not 2, and NA is a name */
  uint8_t unused[7];
} spate_import_options;

#define SPATE_IMPORT_OPTIONS_INIT                                                                  \
  { .size = sizeof(spate_import_options) }

/* Collective. Opens a graph file of any format that Spate reads; "-" is rank 0's standard input.
 * An HDF5 file or a WebGraph may be read again later, so it must stay as it is until the graph is
 * freed. */
SPATE_API spate_status spate_graph_open(spate_context *context, const char *path,
                                        const spate_import_options *options, spate_graph **graph);

/* Collective. Writes Spate's HDF5 graph file, and counts as spate_graph_count does. */
SPATE_API spate_status spate_graph_save(spate_graph *graph, const char *path);

typedef enum spate_ids {
  SPATE_IDS_INDICES = 0, /* the stored indices themselves */
  SPATE_IDS_NUMBERS = 1, /* other 64-bit integers, stored ascending */
  SPATE_IDS_NAMES = 2,
} spate_ids;

/* What a comparison of genomes left out of its graph. Zero stands for no limit. */
typedef struct spate_thresholds {
  double min_ani; /* percent */
  double min_size_ratio;
  uint32_t min_matches;
  uint32_t top;
} spate_thresholds;

typedef struct spate_graph_info {
  const char *name;        /* the path, or a description */
  const char *format;      /* "spate" for our own file */
  const char *compression; /* NULL for none */
  const char *columns;     /* which columns or datasets were read, in words; may be NULL */
  uint64_t vertices;
  uint64_t entries; /* records in the input; 0 for a generator */
  uint64_t zeros;   /* entries whose value is zero */
  uint64_t dropped; /* entries that drop_zeros, min_weight and allow left out */
  bool zeros_dropped;
  bool undirected;
  bool has_weights;
  spate_ids ids;
  uint32_t kind_count;                /* 0 for a graph without kinds, whose edges have mask 1 */
  const char *const *kind_names;      /* by number; of up to SPATE_MASK_KINDS, kind i is bit i */
  const spate_thresholds *thresholds; /* NULL unless this is a similarity graph */

  bool counted;     /* whether the next three are known yet */
  uint64_t arcs;    /* distinct; an undirected edge is two, and a loop one */
  uint64_t loops;   /* distinct */
  uint64_t repeats; /* arcs that were merged into another */

  uint64_t relations;    /* in an edge list, before `allow` and `kind_map` */
  bool relations_picked; /* by `allow`, so that every edge is an allowed one */

  const char *weight;      /* the column or dataset that the weights came from; may be NULL */
  bool rounded_weights;    /* to floats, by a graph file of version 1 or 2 that they went through */
  uint32_t format_version; /* of our own file, and else 0 */
} spate_graph_info;

/* Local. The same on all ranks. Lives as long as the graph. */
SPATE_API const spate_graph_info *spate_graph_get_info(spate_graph *graph);

/* Collective. Counts arcs, loops and repeats, by sorting the edges unless the file gives them. */
SPATE_API spate_status spate_graph_count(spate_graph *graph);

/* Collective; each rank asks for its own, or for none. The vertices with these ids, written as in
 * the input. An unknown id is bad input. */
SPATE_API spate_status spate_graph_find_vertices(spate_graph *graph, const char *const *ids,
                                                 uint64_t count, spate_vertex *vertices);

/* Collective, likewise. The vertices' ids as text, valid until the next such call on this graph. */
SPATE_API spate_status spate_graph_vertex_ids(spate_graph *graph, const spate_vertex *vertices,
                                              uint64_t count, const char **ids);

/* Collective, likewise. The same as numbers, unless the graph's ids are names. */
SPATE_API spate_status spate_graph_vertex_numbers(const spate_graph *graph,
                                                  const spate_vertex *vertices, uint64_t count,
                                                  int64_t *ids);

/* Collective. The three calls above, for one vertex on each rank. */
SPATE_API spate_status spate_graph_find_vertex(spate_graph *graph, const char *id,
                                               spate_vertex *vertex);
SPATE_API spate_status spate_graph_vertex_id(spate_graph *graph, spate_vertex vertex,
                                             const char **id);
SPATE_API spate_status spate_graph_vertex_number(const spate_graph *graph, spate_vertex vertex,
                                                 int64_t *id);

/* Collective. The vertices of a file with an id on each line, or in one column of a
 * table, in the file's order and on all ranks. A result that spate_searcher_write wrote stands for
 * its reached rows. The array lives as long as the graph. */
SPATE_API spate_status spate_graph_read_vertices(spate_graph *graph, const char *path,
                                                 const spate_vertex **vertices, uint64_t *count);

/* Collective. The same for a search's sources, or for its targets. A table that has both, such as
 * routes or a matrix, stands for those of that end, each once. */
SPATE_API spate_status spate_graph_read_sources(spate_graph *graph, const char *path,
                                                const spate_vertex **vertices, uint64_t *count);
SPATE_API spate_status spate_graph_read_targets(spate_graph *graph, const char *path,
                                                const spate_vertex **vertices, uint64_t *count);

/* Collective. The same for the vertices of a subgraph. A table with both ends stands for them all,
 * and so does a graph file. */
SPATE_API spate_status spate_graph_read_members(spate_graph *graph, const char *path,
                                                const spate_vertex **vertices, uint64_t *count);

/* Local. The numbers of "KIND,KIND,...", ascending, where a KIND is a name, a pattern such as
 * "ani9?", or a mask such as 0x1ef. An unknown name is bad input, and so is an ANI tier below a
 * similarity graph's threshold. They last until the next such call. */
SPATE_API spate_status spate_graph_find_kinds(spate_graph *graph, const char *kinds,
                                              const uint32_t **numbers, uint64_t *count);

/* Local. The same as a mask, for a graph of up to SPATE_MASK_KINDS. */
SPATE_API spate_status spate_graph_kind_mask(const spate_graph *graph, const char *kinds,
                                             uint32_t *mask);

/* Local. The reverse: a mask's names, parted by commas. It lasts until the next such call. */
SPATE_API spate_status spate_graph_kind_list(spate_graph *graph, uint32_t mask, const char **kinds);

typedef enum spate_output {
  SPATE_OUTPUT_ANY = 0,
  SPATE_OUTPUT_HDF5 = 1,  /* ends in .h5 or .hdf5 */
  SPATE_OUTPUT_TABLE = 2, /* that, or .tsv; or is "-", for TSV on rank 0's standard output */
  SPATE_OUTPUT_TEXT = 3,  /* "-", or not named as HDF5, sequence or a compressed file */
} spate_output;

/* Collective. Refuses a path that cannot be written, so that it can be done before long work. Each
 * call that writes also refuses the files that its graph, sketches or result came from. */
SPATE_API spate_status spate_check_output(spate_context *context, const char *path,
                                          spate_output type);

/* Collective. Accepts NULL. */
SPATE_API void spate_graph_free(spate_graph *graph);

#endif
