/* A pattern, in the syntax of SPARQL 1.1's property paths, as a tree of terms. */
#pragma once

#include "src/graph/graph.h"

/* With its start, an automaton has a state more than its pattern has names. With all the others,
 * the kinds make one class more than are named. */
enum { MOST_PATTERN_NAMES = 63, MOST_NAMED_KINDS = 32, MOST_TERMS = 256 };

enum term_type {
  TERM_KIND,       /* an edge of the one kind in `named` */
  TERM_OTHER_KIND, /* an edge with a kind that is not in `named`; or with none, if the graph has
                      none */
  TERM_INVERSE,    /* ^left */
  TERM_SEQUENCE,   /* left/right */
  TERM_EITHER,     /* left|right */
  TERM_STAR,
  TERM_PLUS,
  TERM_OPTION,
};

struct term {
  enum term_type type;
  uint32_t left; /* both are places of earlier terms */
  uint32_t right;
  uint32_t named; /* bit i stands for the pattern's kinds[i] */
};

struct pattern {
  struct term terms[MOST_TERMS]; /* the last is the whole */
  uint32_t term_count;
  uint32_t kinds[MOST_NAMED_KINDS]; /* distinct: their places among the graph's kinds */
  uint32_t kind_count;
};

/* Local. */
spate_status pattern_parse(const spate_graph *graph, const char *text, struct pattern *pattern);
