/* The names of a graph's kinds, and masks of them. */
#include "src/graph/kinds.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>

#include "io/table/numbers.h"
#include "src/graph/graph.h"

enum { MOST_PATTERN_BYTES = 4096 };

spate_status graph_add_kind(spate_graph *graph, struct text name) {
  if (graph->info.kind_count == MOST_KINDS)
    return FAIL(SPATE_ERROR_INPUT, "%s has more than %d kinds", graph->edges.name, MOST_KINDS);
  TRY(text_copy(&graph->pool, name, &graph->kind_names[graph->info.kind_count]));
  graph->info.kind_count++;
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

enum name_match match_kind_name(struct text asked, struct text name) {
  if (text_equals_any_case(asked, name))
    return text_equals(asked, name) ? NAME_IS_EQUAL : NAME_DIFFERS_IN_CASE;
  char pattern[MOST_PATTERN_BYTES];
  char whole[MOST_PATTERN_BYTES];
  if (asked.length >= sizeof pattern || name.length >= sizeof whole)
    return NAME_DIFFERS;
  *(char *)mempcpy(pattern, asked.start, asked.length) = '\0';
  *(char *)mempcpy(whole, name.start, name.length) = '\0';
  return strpbrk(pattern, "*?[") && fnmatch(pattern, whole, 0) == 0 ? NAME_FITS_PATTERN
                                                                    : NAME_DIFFERS;
}

enum name_match deciding_match(const uint64_t counts[NAME_MATCH_COUNT]) {
  if (counts[NAME_IS_EQUAL] > 0)
    return NAME_IS_EQUAL;
  return counts[NAME_DIFFERS_IN_CASE] == 1 ? NAME_DIFFERS_IN_CASE : NAME_FITS_PATTERN;
}

static uint32_t mask_of_name(const spate_graph *graph, struct text name) {
  uint32_t masks[NAME_MATCH_COUNT] = {0};
  for (uint32_t kind = 0; kind < graph->info.kind_count; kind++)
    masks[match_kind_name(name, whole_text(graph->kind_names[kind]))] |= 1U << kind;
  uint64_t counts[NAME_MATCH_COUNT];
  for (size_t i = 0; i < COUNT_OF(counts); i++)
    counts[i] = (uint64_t)__builtin_popcount(masks[i]);
  return masks[deciding_match(counts)];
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

static spate_status fail_as_unknown(const spate_graph *graph, struct text name) {
  if (graph->info.kind_count == 0)
    return FAIL(SPATE_ERROR_INPUT, "%s has no kind '%.*s': it has no kinds at all",
                graph->edges.name, QUOTED(name));
  char known[ERROR_MESSAGE_BYTES] = "";
  for (uint32_t kind = 0; kind < graph->info.kind_count; kind++)
    text_append(known, sizeof known, "%s%s", kind ? ", " : "", graph->kind_names[kind]);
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
static spate_status check_tiers(const spate_graph *graph, uint32_t mask) {
  if (!graph->info.thresholds || (mask & mask_of_name(graph, whole_text("kept"))))
    return SPATE_OK;
  for (uint32_t kind = 0; kind < graph->info.kind_count; kind++) {
    const char *name = graph->kind_names[kind];
    double ani;
    if ((mask >> kind & 1) && parse_tier(whole_text(name), &ani) &&
        (float)ani < (float)graph->thresholds.min_ani)
      return FAIL(SPATE_ERROR_INPUT,
                  "%s keeps only pairs of %g%% ANI or more, so its tier %s is incomplete; use "
                  "'kept', or compare again with --min-ani %g",
                  graph->edges.name, graph->thresholds.min_ani, name, ani);
  }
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

spate_status spate_graph_kind_mask(const spate_graph *graph, const char *kinds, uint32_t *mask) {
  /* A name may itself hold a comma. */
  *mask = mask_of_name(graph, whole_text(kinds));
  for (struct text rest = *mask ? (struct text){NULL, 0} : whole_text(kinds); rest.start;) {
    struct text name = text_trimmed(text_take(&rest, ','));
    uint32_t bits = mask_of_name(graph, name);
    if (!bits && !parse_mask(name, &bits))
      return fail_as_unknown(graph, name);
    *mask |= bits;
  }
  return check_tiers(graph, *mask);
}

spate_status spate_graph_kind_list(spate_graph *graph, uint32_t mask, const char **kinds) {
  size_t size = 1;
  for (uint32_t kind = 0; kind < graph->info.kind_count; kind++)
    size += strlen(graph->kind_names[kind]) + 1;
  TRY(HOST_RESIZE(&graph->pool, graph->kind_list, size));
  graph->kind_list[0] = '\0';
  for (uint32_t kind = 0; kind < graph->info.kind_count; kind++)
    if (mask >> kind & 1)
      text_append(graph->kind_list, size, "%s%s", mask & ((1U << kind) - 1) ? "," : "",
                  graph->kind_names[kind]);
  *kinds = graph->kind_list;
  return SPATE_OK;
}
