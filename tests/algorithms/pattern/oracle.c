#include "tests/algorithms/pattern/oracle.h"

uint32_t popular_kind(const struct kind_graph *graph, uint32_t which) {
  return which % 2 ? graph->kind_count - 1 - which / 2 : which / 2;
}

struct kind_graph with_kinds(struct plain_graph plain, uint32_t kind_count, struct dice *dice) {
  struct kind_graph graph = {plain, kind_count};
  graph.plain.kinds = kind_count ? test_array(plain.edges + 1, sizeof *plain.kinds) : NULL;
  for (uint32_t i = 0; kind_count && i < plain.edges; i++) {
    uint32_t any = roll(dice, kind_count);
    uint32_t kind = roll(dice, 5) ? popular_kind(&graph, roll(dice, POPULAR_KINDS)) : any;
    graph.plain.kinds[i] = kind_count > 32 ? kind : 1U << kind ^ (roll(dice, 4) ? 0 : 1U << any);
  }
  return graph;
}

bool edge_has_kind(const struct kind_graph *graph, uint32_t edge, uint32_t kind) {
  uint32_t word = graph->plain.kinds ? graph->plain.kinds[edge] : 1;
  return graph->kind_count > 32 ? word == kind : word >> kind & 1;
}

spate_graph *open_kind_graph(spate_context *context, const struct kind_graph *graph) {
  const struct plain_graph *plain = &graph->plain;
  struct share own = team_share(&context->team, plain->edges);
  const char **names = test_array(graph->kind_count + 1, sizeof *names);
  for (uint32_t kind = 0; kind < graph->kind_count; kind++)
    names[kind] = text_of("k%u", kind);
  spate_edge_views views = {.size = sizeof views,
                            .vertex_count = plain->vertices,
                            .sources = {plain->sources + own.first, own.count, 1, SPATE_TYPE_INT64},
                            .targets = {plain->targets + own.first, own.count, 1, SPATE_TYPE_INT64},
                            .undirected = plain->undirected};
  if (plain->kinds) {
    views.kinds = (spate_array){plain->kinds + own.first, own.count, 1, SPATE_TYPE_UINT32};
    views.kind_names = names;
    views.kind_count = graph->kind_count;
    views.kinds_are_masks = graph->kind_count <= 32;
  }
  spate_graph *made;
  CHECK_OK(spate_graph_from_views(context, &views, &made));
  return made;
}

/* With only the brackets that SPARQL's grammar needs. */
static const char *operand(const struct part *part, const char *bare_signs) {
  return strchr(bare_signs, part->sign) ? part->text : text_of("(%s)", part->text);
}

static void draw_others(const struct kind_graph *graph, struct dice *dice, struct part *part) {
  const char *list = "";
  int count = 0;
  for (int against = 0; against < 2 && graph->kind_count; against++) {
    part->names[against] = roll(dice, 2) ? roll(dice, 1 << POPULAR_KINDS) : 0;
    for (uint32_t which = 0; which < POPULAR_KINDS; which++)
      if (part->names[against] >> which & 1)
        list = text_of("%s%s%sk%u", list, count++ ? "|" : "", against ? "^" : "",
                       popular_kind(graph, which));
  }
  part->text = text_of(count == 1 ? "!%s" : "!(%s)", list);
}

/* NOLINTBEGIN(misc-no-recursion): patterns are shallow */
const struct part *random_pattern(const struct kind_graph *graph, struct dice *dice, int depth) {
  static const char SIGNS[] = "kkkk!^^///||**+?";
  struct part *part = test_array(1, sizeof *part);
  part->sign = SIGNS[depth == 0 ? roll(dice, 5) : 3 + roll(dice, sizeof SIGNS - 4)];
  if (part->sign == 'k' && graph->kind_count) {
    uint32_t which = roll(dice, POPULAR_KINDS);
    part->names[0] = 1U << which;
    part->text = text_of(roll(dice, 4) ? "k%u" : " <k%u> ", popular_kind(graph, which));
    return part;
  }
  if (strchr("k!", part->sign)) {
    part->sign = '!';
    draw_others(graph, dice, part);
    return part;
  }
  part->left = random_pattern(graph, dice, depth - 1);
  if (strchr("/|", part->sign)) {
    const char *bare = part->sign == '/' ? "k!*+?^/" : "k!*+?^/|";
    part->right = random_pattern(graph, dice, depth - 1);
    part->text =
        text_of("%s%c%s", operand(part->left, bare), part->sign, operand(part->right, bare));
  } else if (part->sign == '^') {
    part->text = text_of("^%s", operand(part->left, "k!*+?"));
  } else {
    part->text = text_of("%s%c", operand(part->left, "k!"), part->sign);
  }
  return part;
}

/* The best walk to a vertex: its length, above the rank of the vertex before. */
#define NO_WALK UINT64_MAX

struct reading {
  const struct question *question;
  spate_vertex favourite; /* a parent that ranks before all others, or -1 */
  uint32_t vertices;
  bool *is_avoided;
  bool *is_stop;
};

static bool fits(const struct question *question, const struct part *part, bool against,
                 uint32_t edge) {
  const struct kind_graph *graph = question->graph;
  if (!part->names[against] && (against || part->names[true]))
    return false;
  for (uint32_t kind = 0; kind < max_u32(graph->kind_count, 1); kind++) {
    if (!edge_has_kind(graph, edge, kind) || kind == question->banned)
      continue;
    bool is_named = false;
    for (uint32_t which = 0; which < POPULAR_KINDS; which++)
      is_named |= part->names[against] >> which & 1 && popular_kind(graph, which) == kind;
    if (is_named == (part->sign == 'k'))
      return true;
  }
  return false;
}

static void step(const struct reading *reading, spate_vertex from, spate_vertex to,
                 const uint64_t *before, uint64_t *after) {
  const spate_query *query = &reading->question->query;
  uint64_t length = (before[from] >> 32) + 1;
  if (before[from] != NO_WALK && !reading->is_stop[from] && !reading->is_avoided[to] &&
      !query->sources_only && (!query->max_depth || length <= query->max_depth))
    after[to] =
        min_u64(after[to], length << 32 | (from == reading->favourite ? 0 : (uint64_t)from + 1));
}

static void take_edges(const struct reading *reading, const struct part *part, bool is_inverted,
                       const uint64_t *before, uint64_t *after) {
  const struct plain_graph *plain = &reading->question->graph->plain;
  bool goes_both_ways = plain->undirected || plain->direction == SPATE_DIRECTION_UNDIRECTED;
  for (int against = 0; against < 2; against++)
    for (uint32_t i = 0; i < plain->edges; i++) {
      if (!fits(reading->question, part, against, i))
        continue;
      if (goes_both_ways || against == is_inverted)
        step(reading, plain->sources[i], plain->targets[i], before, after);
      if (goes_both_ways || against != is_inverted)
        step(reading, plain->targets[i], plain->sources[i], before, after);
    }
}

static bool lower(const struct reading *reading, const uint64_t *from, uint64_t *to) {
  bool is_lower = false;
  for (uint32_t v = 0; v < reading->vertices; v++) {
    is_lower |= from[v] < to[v];
    to[v] = min_u64(from[v], to[v]);
  }
  return is_lower;
}

/* Lowers `after` to what the part makes of `before`. */
static void follow(const struct reading *reading, const struct part *part, bool is_inverted,
                   const uint64_t *before, uint64_t *after) {
  if (!part->left) {
    take_edges(reading, part, is_inverted, before, after);
    return;
  }
  SCOPED_POOL(scratch);
  uint64_t *between;
  CHECK_OK(HOST_ARRAY(&scratch, between, 2ULL * reading->vertices));
  memset(between, 0xff, 2 * sizeof *between * reading->vertices);
  uint64_t *further = between + reading->vertices;
  if (part->sign == '/') {
    follow(reading, is_inverted ? part->right : part->left, is_inverted, before, between);
    follow(reading, is_inverted ? part->left : part->right, is_inverted, between, after);
    return;
  }
  follow(reading, part->left, is_inverted != (part->sign == '^'), before, between);
  if (part->sign == '|')
    follow(reading, part->right, is_inverted, before, between);
  for (bool goes_on = strchr("*+", part->sign); goes_on; goes_on = lower(reading, further, between))
    follow(reading, part->left, is_inverted, between, further);
  if (strchr("*?", part->sign))
    lower(reading, before, between);
  lower(reading, between, after);
}
/* NOLINTEND(misc-no-recursion) */

static uint64_t *best_walks(const struct question *question, spate_vertex favourite) {
  const struct plain_graph *plain = &question->graph->plain;
  const spate_query *query = &question->query;
  uint32_t count = plain->vertices;
  struct reading reading = {question, favourite, count, test_array(count, 1), test_array(count, 1)};
  uint64_t *walks = memset(test_array(count, 2 * sizeof *walks), 0xff, 2 * sizeof *walks * count);
  for (uint64_t i = 0; i < query->avoid_count; i++)
    reading.is_avoided[query->avoid[i]] = true;
  for (uint64_t i = 0; i < query->stop_count; i++)
    reading.is_stop[query->stop_at[i]] = true;
  for (uint64_t i = 0; i < query->source_count; i++) {
    spate_vertex source = query->sources[i];
    reading.is_stop[source] &= !query->leaves_stops;
    if (!reading.is_avoided[source])
      walks[count + source] = source == favourite ? 0 : (uint64_t)source + 1;
  }
  follow(&reading, question->pattern,
         (plain->direction == SPATE_DIRECTION_REVERSE) != query->inverts_pattern, walks + count,
         walks);
  return walks;
}

struct plain_tree plain_matches(const struct question *question) {
  uint32_t count = question->graph->plain.vertices;
  const uint64_t *walks = best_walks(question, -1);
  struct plain_tree tree = {test_array(count, sizeof *tree.depths),
                            test_array(count, sizeof *tree.lowest_parents)};
  for (uint32_t v = 0; v < count; v++) {
    tree.depths[v] = tree.lowest_parents[v] = -1;
    if (walks[v] == NO_WALK)
      continue;
    tree.depths[v] = (int64_t)(walks[v] >> 32);
    tree.lowest_parents[v] = (uint32_t)walks[v] - 1;
    tree.reached++;
    tree.depth_sum += walks[v] >> 32;
    tree.max_depth = max_u64(tree.max_depth, walks[v] >> 32);
  }
  return tree;
}

bool plain_parent_fits(const struct question *question, spate_vertex vertex, spate_vertex parent,
                       int64_t depth) {
  return parent >= 0 && best_walks(question, parent)[vertex] == (uint64_t)depth << 32;
}
