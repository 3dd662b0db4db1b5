/* What the head of a text file says about the graph in its body. */
#pragma once

#include "base/team.h"
#include "io/table/table.h"

enum text_body {
  BODY_ROWS,      /* an edge on each line */
  BODY_ADJACENCY, /* a vertex and its neighbours on each line */
  BODY_SIF,       /* the same with a relation after the vertex */
  BODY_NTRIPLES,
  BODY_METIS, /* the neighbours of vertex i on line i, so that both directions are listed */
  BODY_DENSE, /* every value of a matrix, column by column */
};

enum role {
  ROLE_SOURCE,
  ROLE_TARGET,
  ROLE_KIND,
  ROLE_WEIGHT,
  ROLE_REVERSE, /* a flag for the edge's direction, or the cost against it */
  ROLE_FORWARD, /* the cost that goes with the latter */
  ROLE_IMAGINARY,
};

enum { DESCRIPTION_BYTES = 512 };

/* Holds no pointer, so that it can be sent to other ranks. */
struct text_layout {
  char format[16];
  char compression[8];
  char description[DESCRIPTION_BYTES];
  enum text_body body;
  bool undirected;
  struct table_shape shape; /* with a column for each role */
  char tag;                 /* the first field of each row, or 0 */
  uint32_t direction_flag;  /* which of those that directions.c knows */

  char weight[KEPT_HEADING_BYTES];       /* the heading of the weights, if they have one */
  char weight_advice[DESCRIPTION_BYTES]; /* if none are read: why, and how they could be */
  bool has_unread_weights;
  char kind_doubt[DESCRIPTION_BYTES]; /* why no kinds are read, if two headings fit */

  bool ids_are_numbers;   /* all in the sample are, or are missing, so 2.0 is 2 and NA is none */
  bool declares_vertices; /* ids then run from 1 to `vertices` */
  uint64_t vertices;      /* if they are not declared, a count to compare with, or 0 */
  bool declares_entries;
  bool count_is_advisory;
  bool first_row_may_count; /* it is read as an edge, but may give `entries` */
  uint64_t entries;
  uint64_t declaring_line;
  uint32_t vertex_fields; /* METIS: sizes and weights before each line's neighbours */
  bool omits_diagonal;    /* of a dense triangle */

  uint64_t body_start; /* in bytes */
  uint64_t file_bytes; /* 0 unless any rank can read any part of the body */
};

static inline bool layout_has(const struct text_layout *layout, enum role role) {
  return layout->shape.columns[role] != NO_COLUMN;
}

/* Local. Reads the head, and leaves the reader at the body. The team only hears warnings. */
spate_status text_layout_read(struct team *team, struct line_reader *reader, const char *path,
                              const spate_import_options *options, struct text_layout *layout);

/* Whether the path ends in one of "ending|ending|...", before any ending for compression. */
bool has_extension(const char *path, const char *extensions);

void name_format(struct text_layout *layout, const char *name);

/* In other_formats.c: each refuses what is no list of edges. `format` is the user's, or NULL. */
spate_status refuse_other_formats(const struct line_reader *reader, const char *path,
                                  const char *format);
spate_status refuse_brackets(const struct sample *sample, char separator, const char *name);
spate_status refuse_dense_matrix(const struct text_table *table);

/* For layout.c: each reads one sort of head. */
spate_status read_matrix_market_head(struct line_reader *reader, struct text_layout *layout);
spate_status read_dimacs_head(struct line_reader *reader, struct text_layout *layout);
spate_status read_metis_head(struct line_reader *reader, struct text_layout *layout);
spate_status read_edge_list_comments(struct line_reader *reader, struct text_layout *layout);
spate_status read_adjacency_head(struct line_reader *reader, const spate_import_options *options,
                                 struct text_layout *layout);
spate_status read_sif_head(struct team *team, struct line_reader *reader,
                           const spate_import_options *options, struct text_layout *layout);
spate_status read_tntp_head(struct team *team, struct line_reader *reader,
                            const spate_import_options *options, struct text_layout *layout);
