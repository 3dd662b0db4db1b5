/* Thompson's construction. Each term has a node to enter it and one to leave it, and links join
 * nodes without taking an edge. A node's prospects are those of all that its links lead to. */
#include "src/algorithms/pattern/validate/walks.h"

struct nodes {
  uint64_t in[MOST_TERMS];
  uint64_t out[MOST_TERMS];
  bool have_grown;
};

static bool is_leaf(const struct term *term) {
  return term->type == TERM_KIND || term->type == TERM_OTHER_KIND;
}

static void join(struct nodes *nodes, uint64_t *from, uint64_t to) {
  nodes->have_grown |= (to & ~*from) != 0;
  *from |= to;
}

static void join_term(struct nodes *nodes, const struct term *term, uint32_t at, bool is_inverted) {
  uint64_t *in = nodes->in;
  uint64_t *out = nodes->out;
  if (term->type == TERM_SEQUENCE) {
    uint32_t first = is_inverted ? term->right : term->left;
    uint32_t second = is_inverted ? term->left : term->right;
    join(nodes, &in[at], in[first]);
    join(nodes, &out[first], in[second]);
    join(nodes, &out[second], out[at]);
    return;
  }
  join(nodes, &in[at], in[term->left]);
  join(nodes, &out[term->left], out[at]);
  if (term->type == TERM_EITHER) {
    join(nodes, &in[at], in[term->right]);
    join(nodes, &out[term->right], out[at]);
  }
  if (term->type == TERM_STAR || term->type == TERM_PLUS)
    join(nodes, &out[term->left], in[term->left]);
  if (term->type == TERM_STAR || term->type == TERM_OPTION)
    join(nodes, &in[at], out[at]);
}

static void tag_leaf(const struct term *term, uint64_t leaf, bool is_inverted,
                     enum edge_symmetry symmetry, uint64_t leaves_of_tag[TAG_COUNT]) {
  for (uint64_t place = 0; place <= UNNAMED; place++) {
    if (((uint64_t)term->named >> place & 1) != (term->type == TERM_KIND))
      continue;
    if (symmetry != EDGES_DIRECTED || !is_inverted)
      leaves_of_tag[2 * place] |= leaf;
    if (symmetry == EDGES_MIRRORED || (symmetry == EDGES_DIRECTED && is_inverted))
      leaves_of_tag[2 * place + 1] |= leaf;
  }
}

void find_prospects(const struct pattern *pattern, bool is_inverted, enum edge_symmetry symmetry,
                    struct prospects *prospects) {
  const struct term *terms = pattern->terms;
  uint32_t whole = pattern->term_count - 1;
  struct nodes nodes = {.have_grown = true};
  bool are_inverted[MOST_TERMS] = {0};
  uint32_t leaves[MOST_PATTERN_NAMES];
  uint32_t leaf_count = 0;
  *prospects = (struct prospects){0};
  are_inverted[whole] = is_inverted;
  for (uint32_t at = whole + 1; at-- > 0;) {
    const struct term *term = &terms[at];
    if (is_leaf(term)) {
      nodes.in[at] = 1ULL << leaf_count;
      leaves[leaf_count++] = at;
      tag_leaf(term, nodes.in[at], are_inverted[at], symmetry, prospects->leaves_of_tag);
      continue;
    }
    are_inverted[term->left] = are_inverted[at] != (term->type == TERM_INVERSE);
    if (term->type == TERM_SEQUENCE || term->type == TERM_EITHER)
      are_inverted[term->right] = are_inverted[at];
  }
  nodes.out[whole] = MATCHES;
  while (nodes.have_grown) {
    nodes.have_grown = false;
    for (uint32_t at = 0; at <= whole; at++)
      if (!is_leaf(&terms[at]))
        join_term(&nodes, &terms[at], at, are_inverted[at]);
  }
  prospects->at_start = nodes.in[whole];
  for (uint32_t leaf = 0; leaf < leaf_count; leaf++)
    prospects->after_leaf[leaf] = nodes.out[leaves[leaf]];
}
