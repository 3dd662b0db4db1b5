/* The names of a graph's kinds, and sets of them. */
#include <stdlib.h>
#include <strings.h>

#include "base/bitset.h"
#include "io/table/numbers.h"
#include "src/graph/graph.h"

enum { BLOCK_BYTES_PER_NAME = 16 };

spate_status graph_add_kind(spate_graph *graph, struct text name) {
  struct kind_names *kinds = &graph->kinds;
  struct pool *pool = &graph->pool;
  uint32_t count = graph->info.kind_count;
  if (count == MOST_KINDS)
    return FAIL(SPATE_ERROR_INPUT, "%s has more than %d kinds", graph->edges.name, MOST_KINDS);
  if ((count & (count - 1)) == 0)
    TRY(HOST_RESIZE(pool, kinds->list, 2ULL * count + 1));
  graph->info.kind_names = kinds->list;
  if (name.length >= kinds->room_bytes) {
    size_t bytes = name.length + BLOCK_BYTES_PER_NAME * ((size_t)count + MASK_KINDS);
    TRY(HOST_ARRAY(pool, kinds->room, bytes));
    kinds->room_bytes = bytes;
  }
  kinds->list[count] = memcpy(kinds->room, name.start, name.length);
  kinds->room += name.length + 1;
  kinds->room_bytes -= name.length + 1;
  uint32_t place;
  TRY(string_index_intern(&kinds->set.index, &kinds->set.names, pool, name, &place));
  if (place != count) /* a repeated name stands for its first kind */
    TRY(string_table_add(&kinds->set.names, pool, name));
  graph->edges.kind_count = ++graph->info.kind_count;
  graph->edges.numbers_kinds = graph->info.kind_count > MASK_KINDS;
  return SPATE_OK;
}

spate_status graph_name_kinds(spate_graph *graph, const char *const *names, uint32_t count) {
  for (uint32_t kind = 0; kind < count; kind++)
    TRY(graph_add_kind(graph, whole_text(names[kind])));
  return SPATE_OK;
}

spate_status graph_number_kinds(spate_graph *graph, uint32_t count) {
  for (uint32_t kind = 0; kind < count; kind++) {
    char name[16] = "";
    text_append(name, sizeof name, "kind%u", kind);
    TRY(graph_add_kind(graph, whole_text(name)));
  }
  return SPATE_OK;
}

static bool parse_mask(struct text text, uint32_t *mask) {
  if (text.length < 3 || strncasecmp(text.start, "0x", 2) != 0)
    return false;
  char *end;
  unsigned long long value = strtoull(text.start, &end, 16);
  *mask = (uint32_t)value;
  return end == text.start + text.length && value <= UINT32_MAX;
}

static bool parse_tier(struct text name, double *ani) {
  return name.length > 3 && strncasecmp(name.start, "ani", 3) == 0 &&
         parse_real((struct text){name.start + 3, name.length - 3}, ani);
}

/* An item of --allow may be more than a name. */
static spate_status fail_as_unknown(const spate_graph *graph, struct text name, bool is_item) {
  uint32_t count = graph->info.kind_count;
  if (count == 0)
    return FAIL(SPATE_ERROR_INPUT, "%s has no kind '%.*s': it has no kinds at all",
                graph->edges.name, QUOTED(name));
  char known[ERROR_MESSAGE_BYTES] = "";
  if (count > MASK_KINDS || !is_item) {
    append_near_names(known, sizeof known, &graph->kinds.set.names, name);
    return FAIL(SPATE_ERROR_INPUT, "%s has no kind '%.*s'; of its %u kinds, the nearest are %s",
                graph->edges.name, QUOTED(name), count, known);
  }
  for (uint32_t kind = 0; kind < count; kind++)
    text_append(known, sizeof known, "%s%s", kind ? ", " : "", graph->info.kind_names[kind]);
  double ani;
  if (graph->info.thresholds && parse_tier(name, &ani))
    return FAIL(SPATE_ERROR_INPUT,
                "%s has no kind '%.*s'; to cut at that ANI, give --min-weight %g instead, or "
                "compare with that --min-ani. Its kinds are: %s",
                graph->edges.name, QUOTED(name), ani, known);
  return FAIL(SPATE_ERROR_INPUT,
              "%s has no kind '%.*s'; give a 32-bit mask such as 0x5, or any of: %s",
              graph->edges.name, QUOTED(name), known);
}

/* Such a tier would seem complete, while lacking the pairs that the comparison dropped. */
static spate_status check_tier(const spate_graph *graph, uint32_t kind) {
  const spate_thresholds *thresholds = graph->info.thresholds;
  const char *name = graph->info.kind_names[kind];
  double ani;
  if (thresholds && parse_tier(whole_text(name), &ani) && (float)ani < (float)thresholds->min_ani)
    return FAIL(SPATE_ERROR_INPUT,
                "%s keeps only pairs of %g%% ANI or more, so its tier %s is incomplete; use "
                "'kept', or compare again with --min-ani %g",
                graph->edges.name, thresholds->min_ani, name, ani);
  return SPATE_OK;
}

spate_status graph_find_kind(const spate_graph *graph, struct text name, uint32_t *kind) {
  const struct name_set *set = &graph->kinds.set;
  *kind = place_in(set, name);
  if (*kind != NO_STRING)
    return check_tier(graph, *kind);
  uint32_t alike = 0;
  for (uint32_t each = 0; each < graph->info.kind_count; each++)
    if (text_equals_any_case(name, string_table_get(&set->names, each))) {
      *kind = each;
      alike++;
    }
  return alike == 1 ? check_tier(graph, *kind) : fail_as_unknown(graph, name, false);
}

spate_status graph_check_masks(const spate_graph *graph) {
  if (graph->edges.numbers_kinds)
    return FAIL(SPATE_ERROR_INPUT, "%s has %u kinds, and a mask holds only %d; name them instead",
                graph->edges.name, graph->info.kind_count, MASK_KINDS);
  return SPATE_OK;
}

static spate_status check_tiers(const spate_graph *graph, const uint32_t *picked) {
  uint32_t kept = place_in(&graph->kinds.set, whole_text("kept"));
  if (!graph->info.thresholds || (kept != NO_STRING && bitset_has(picked, kept)))
    return SPATE_OK;
  for (uint32_t kind = 0; kind < graph->info.kind_count; kind++)
    if (bitset_has(picked, kind))
      TRY(check_tier(graph, kind));
  return SPATE_OK;
}

void graph_cut_at_ani(spate_graph *graph, double ani) {
  struct team *team = &graph->context->team;
  if (ani > 0 && ani <= 1)
    team_warn(team, "the weights of %s are ANIs in percent: for %g%%, write %g", graph->edges.name,
              100 * ani, 100 * ani);
  else if ((float)ani < (float)graph->thresholds.min_ani)
    team_warn(team,
              "%s keeps only pairs of %g%% ANI or more, so this is not the cut at %g; for that, "
              "compare again with --min-ani %g",
              graph->edges.name, graph->thresholds.min_ani, ani, ani);
  graph->thresholds.min_ani = fmax(graph->thresholds.min_ani, ani);
}

/* Adds them to a bitset, which has a word at least. */
static spate_status pick_kinds(const spate_graph *graph, const char *items, uint32_t *picked) {
  SCOPED_POOL(scratch);
  struct string_table unmatched = {0};
  TRY(pick_names(&graph->kinds.set, items, picked, &scratch, &unmatched));
  for (uint64_t i = 0; i < unmatched.count; i++) {
    const char *item;
    uint32_t mask;
    TRY(text_copy(&scratch, string_table_get(&unmatched, i), &item));
    if (!parse_mask(whole_text(item), &mask))
      return fail_as_unknown(graph, whole_text(item), true);
    TRY(graph_check_masks(graph));
    *picked |= mask;
  }
  return check_tiers(graph, picked);
}

static spate_status pick_listed(const spate_graph *graph, const spate_query *given,
                                uint32_t *picked) {
  uint32_t count = graph->edges.numbers_kinds ? graph->info.kind_count : MASK_KINDS;
  if (given->allow_count && !given->allow_kinds)
    return FAIL(SPATE_ERROR_INPUT, "the query counts allowed kinds but has no list");
  for (uint64_t i = 0; i < given->allow_count; i++) {
    if (given->allow_kinds[i] >= count)
      return FAIL(SPATE_ERROR_INPUT, "kind %u is not among the %u kinds of %s",
                  given->allow_kinds[i], graph->info.kind_count, graph->edges.name);
    bitset_add(picked, given->allow_kinds[i]);
  }
  return SPATE_OK;
}

spate_status graph_filter_kinds(const spate_graph *graph, const spate_query *given,
                                struct pool *pool, struct entry_filter *filter) {
  const struct edge_source *edges = &graph->edges;
  bool has_mask = given->allow_mask && given->allow_mask != UINT32_MAX;
  int ways = has_mask + (given->allow != NULL) + (given->allow_count > 0);
  *filter = (struct entry_filter){edges->has_kinds && !edges->numbers_kinds, UINT32_MAX};
  if (ways > 1)
    return FAIL(SPATE_ERROR_INPUT, "give the allowed kinds as a mask, a text or a list, not two");
  if (ways == 0 && !given->allows_none)
    return SPATE_OK;
  uint32_t count = graph->info.kind_count;
  uint32_t *picked;
  TRY(HOST_ARRAY(pool, picked, bitset_words(count) + 1));
  if (has_mask)
    TRY(graph_check_masks(graph));
  *picked = has_mask ? given->allow_mask : 0;
  TRY(given->allow ? pick_kinds(graph, given->allow, picked) : pick_listed(graph, given, picked));
  if (given->allows_none)
    memset(picked, 0, (bitset_words(count) + 1) * sizeof *picked);
  if (!edges->numbers_kinds)
    *filter = (struct entry_filter){true, *picked};
  for (uint32_t word = 0; edges->numbers_kinds && word < bitset_words(count); word++)
    if (picked[word] != bits_below(count, word))
      filter->numbers = picked;
  return SPATE_OK;
}

spate_status spate_graph_find_kinds(spate_graph *graph, const char *kinds, const uint32_t **numbers,
                                    uint64_t *count) {
  SCOPED_POOL(scratch);
  uint64_t words = bitset_words(graph->info.kind_count) + 1;
  uint32_t *picked;
  TRY(HOST_ARRAY(&scratch, picked, words));
  TRY(pick_kinds(graph, kinds, picked));
  if (!graph->found_kinds)
    TRY(HOST_ARRAY(&graph->pool, graph->found_kinds, 32 * words));
  *numbers = graph->found_kinds;
  *count = 0;
  for (uint32_t word = 0; word < words; word++)
    for (uint32_t bits = picked[word]; bits; bits &= bits - 1)
      graph->found_kinds[(*count)++] = 32 * word + lowest_bit(bits);
  return SPATE_OK;
}

spate_status spate_graph_kind_mask(const spate_graph *graph, const char *kinds, uint32_t *mask) {
  *mask = 0;
  TRY(graph_check_masks(graph));
  return pick_kinds(graph, kinds, mask);
}

spate_status graph_join_kinds(const spate_graph *graph, const uint32_t *kinds, uint64_t count,
                              struct pool *pool, struct string_table *texts) {
  const struct string_table *names = &graph->kinds.set.names;
  TRY(string_table_add(texts, pool, whole_text("")));
  for (uint64_t i = 0; i < count; i++) {
    struct text name = string_table_get(names, kinds[i]);
    TRY(string_table_reserve(texts, pool, 0, name.length + 1));
    char *end = texts->bytes + texts->offsets[texts->count];
    if (i > 0)
      *end++ = ',';
    texts->offsets[texts->count] =
        (uint64_t)((char *)mempcpy(end, name.start, name.length) - texts->bytes);
  }
  return SPATE_OK;
}

spate_status spate_graph_kind_list(spate_graph *graph, uint32_t mask, const char **kinds) {
  TRY(graph_check_masks(graph));
  size_t size = string_table_bytes(&graph->kinds.set.names) + MASK_KINDS + 1;
  TRY(HOST_RESIZE(&graph->pool, graph->kind_list, size));
  graph->kind_list[0] = '\0';
  for (uint32_t kind = 0; kind < graph->info.kind_count; kind++)
    if (mask >> kind & 1)
      text_append(graph->kind_list, size, "%s%s", mask & ((1U << kind) - 1) ? "," : "",
                  graph->info.kind_names[kind]);
  *kinds = graph->kind_list;
  return SPATE_OK;
}
