/* Reads the body of a text file into an edge list. All is local; the team only hears notices. */
#pragma once

#include "io/edge_list.h"
#include "io/text/layout.h"

/* Only the first line of each sort is warned of. */
enum row_warning { WARN_MISSING_END, WARN_SPELLING, WARN_WEIGHT, WARN_TINY, WARNINGS };

struct edge_parser {
  struct team *team;
  struct line_reader *reader;
  const struct text_layout *layout;
  struct edge_list *list; /* gets stored indices if the layout declares its vertices */
  bool stops_at_name;     /* as the change to names is for another parser to make */

  bool met_name;
  bool met_word;    /* an id that is no number, so that all later ones stay as typed */
  bool has_respelt; /* or has passed over a missing id */
  uint64_t entries;
  char warnings[WARNINGS][ERROR_MESSAGE_BYTES]; /* the caller warns, as only rank 0 is heard */
};

/* Keeps a warning about the latest line, if it is the first of its sort. */
#define WARN_ONCE(parser, sort, ...)                                                               \
  do {                                                                                             \
    if (!*(parser)->warnings[sort]) {                                                              \
      LINE_ERROR((parser)->reader, __VA_ARGS__);                                                   \
      text_append((parser)->warnings[sort], ERROR_MESSAGE_BYTES, "%s", spate_error_message());     \
    }                                                                                              \
  } while (0)

static inline bool lines_stand_alone(const struct text_layout *layout) {
  return layout->body != BODY_METIS && layout->body != BODY_DENSE;
}

/* At the first name: whether to read the whole body as names gives the same as to change now. Among
 * numbers, an id's spelling depends on those above it, and a change puts lone vertices first. */
static inline bool may_read_all_as_names(const struct edge_parser *parser) {
  return !parser->layout->ids_are_numbers && parser->list->lone.count == 0;
}

/* In pieces.c. */
spate_status parse_body(struct edge_parser *parser);

/* In edge_rows.c: any one line of a body whose lines stand alone, and the two other bodies. */
spate_status parse_line(struct edge_parser *parser, struct text line);
spate_status parse_metis(struct edge_parser *parser);
spate_status parse_dense(struct edge_parser *parser);

/* For edge_rows.c. */
spate_status read_id(struct edge_parser *parser, struct text text, int64_t *id);
spate_status read_relation(struct edge_parser *parser, struct text name, uint32_t *place);
spate_status parse_edge(struct edge_parser *parser, struct text from, struct text to,
                        uint32_t relation, double weight);

/* Adds the ids in a file of vertices, which goes with edges of that layout. */
spate_status parse_vertex_file(struct team *team, const char *path, const struct text_layout *edges,
                               struct edge_list *list);

/* For vertex_file.c. */
spate_status parse_vertex(struct edge_parser *parser, struct text id);
