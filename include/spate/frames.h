/* Columns of frames, in Apache Arrow's C data interface: as edges, and as lists of ids. */
#ifndef SPATE_FRAMES_H
#define SPATE_FRAMES_H

#include "spate/arrays.h"
#include "spate/graph.h"

/* Arrow's specification fixes these definitions and their guard, for every program to carry. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema { /* NOLINT(readability-identifier-naming) */
  const char *format;
  const char *name;
  const char *metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema **children;
  struct ArrowSchema *dictionary;
  void (*release)(struct ArrowSchema *);
  void *private_data;
};

struct ArrowArray { /* NOLINT(readability-identifier-naming) */
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void **buffers;
  struct ArrowArray **children;
  struct ArrowArray *dictionary;
  void (*release)(struct ArrowArray *);
  void *private_data;
};

#endif

/* Integers, floats of 32 or 64 bits, decimals of up to 128 bits, booleans, or strings or binaries
 * with offsets or views; or a dictionary of any of these. It is read only during a call, and is
 * never released. Its buffers lie on the host, aligned for their type. */
typedef struct spate_frame_column {
  const struct ArrowSchema *schema; /* NULL for no column; messages use its name */
  const struct ArrowArray *chunks;
  uint64_t chunk_count;
} spate_frame_column;

/* One rank's edges: any share of them, perhaps none. All ranks give the same columns.
 *
 * The ends are ids. If neither holds strings, they must be whole numbers, and are stored ascending.
 * Otherwise all are names, in order of first appearance, rank by rank. Each distinct value of
 * `kinds` names a kind. A weight may be a string that spells a number. */
typedef struct spate_frame {
  size_t size;
  spate_frame_column sources;
  spate_frame_column targets;
  spate_frame_column kinds;   /* optional */
  spate_frame_column weights; /* optional */
} spate_frame;

#define SPATE_FRAME_INIT                                                                           \
  { .size = sizeof(spate_frame) }

/* A table in a file that the caller decodes, such as Parquet. */
typedef struct spate_table_head {
  const char *path;
  /* A line of headings, and one for each of the first rows: a thousand, if it has so many. Tabs
   * part the fields, and a null is empty. They serve only to choose the columns. */
  const char *lines;
} spate_table_head;

/* The source, target, kind and weight, and two that may give an edge's direction. */
enum { SPATE_EDGE_COLUMNS = 6 };

/* Local. The columns that spate_graph_open would read from text that starts so, counted from
 * 0, or -1 for none. */
SPATE_API spate_status spate_find_edge_columns(const spate_context *context,
                                               const spate_table_head *table,
                                               const spate_import_options *options,
                                               int64_t places[SPATE_EDGE_COLUMNS]);

/* Collective. spate_graph_open for such a table. The ranks give those columns, each for a run of
 * the rows, in rank order. A weight may be null. */
SPATE_API spate_status
spate_graph_open_columns(spate_context *context, const spate_table_head *table,
                         const spate_frame_column columns[SPATE_EDGE_COLUMNS],
                         const spate_import_options *options, spate_graph **graph);

/* Collective; each rank asks for its own, or for none. spate_graph_find_vertices for a column. */
SPATE_API spate_status spate_graph_find_column(spate_graph *graph, const spate_frame_column *ids,
                                               spate_vertex *vertices);

/* Collective, likewise. The ids of integer `vertices` on the host, or for NULL of this rank's slab.
 * They are Arrow's large strings if the graph's ids are names, and else its int64. A vertex of -1
 * gives an empty name or 0. The caller releases `ids`, which may outlive the graph. */
SPATE_API spate_status spate_graph_export_ids(const spate_graph *graph, const spate_array *vertices,
                                              struct ArrowArray *ids);

#endif
