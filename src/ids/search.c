/* From ids to stored indices. A number is asked of the rank whose slab's range holds it. A name
 * may lie in any slab, so every rank looks for it, which spares a second copy of all names. Numbers
 * that do not ascend go the same way, by their digits. */
#include <inttypes.h>

#include "base/bitset.h"
#include "io/table/numbers.h"
#include "src/graph/graph.h"
#include "src/ids/lookup.h"

enum { IDS_PER_THREAD = 1 << 13, NUMBERS_PER_GUIDE_ENTRY = 2, MOST_NAMES_PER_ROUND = 1 << 16 };

/* The first of the ascending numbers [low, high) that is `number` or more, or else `high`. */
static inline uint64_t first_at_least(const int64_t *numbers, uint64_t low, uint64_t high,
                                      int64_t number) {
  while (low < high) {
    uint64_t middle = low + (high - low) / 2;
    if (numbers[middle] < number)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static inline uint64_t guide_entry(const struct vertex_ids *ids, int64_t number) {
  return ((uint64_t)number - (uint64_t)ids->table.numbers[0]) >> ids->guide_shift;
}

static spate_status make_guide(struct vertex_ids *ids) {
  const int64_t *numbers = ids->table.numbers;
  uint64_t held = ids->held.count;
  ids->guide_shift = 0;
  while (guide_entry(ids, numbers[held - 1]) > held / NUMBERS_PER_GUIDE_ENTRY)
    ids->guide_shift++;
  uint64_t entries = guide_entry(ids, numbers[held - 1]) + 1;
  TRY(HOST_ARRAY(ids->pool, ids->guide, entries + 1));
  for (uint64_t i = 0; i < held; i++)
    ids->guide[guide_entry(ids, numbers[i]) + 1]++;
  for (uint64_t entry = 0; entry < entries; entry++)
    ids->guide[entry + 1] += ids->guide[entry];
  return SPATE_OK;
}

static inline uint32_t find_held_number(const struct vertex_ids *ids, int64_t number) {
  const int64_t *numbers = ids->table.numbers;
  uint64_t high = ids->held.count;
  if (high == 0 || number < numbers[0] || number > numbers[high - 1])
    return NO_VERTEX;
  const uint32_t *bounds = ids->guide ? ids->guide + guide_entry(ids, number) : NULL;
  uint64_t place =
      first_at_least(numbers, bounds ? bounds[0] : 0, bounds ? bounds[1] : high, number);
  return numbers[place] == number ? (uint32_t)(ids->held.first + place) : NO_VERTEX;
}

static spate_status find_held_numbers(struct vertex_ids *ids, const int64_t *numbers,
                                      uint64_t count, uint32_t *vertices) {
  /* A few searches would not repay the guide. */
  if (!ids->guide && ids->held.count > 1 && count >= min_u64(ids->held.count, IDS_PER_THREAD))
    TRY(make_guide(ids));
#pragma omp parallel for if (count > IDS_PER_THREAD)
  for (uint64_t i = 0; i < count; i++)
    vertices[i] = find_held_number(ids, numbers[i]);
  return SPATE_OK;
}

struct finding {
  struct vertex_ids *ids;
  const int64_t *numbers;
  uint32_t *vertices;
};

static spate_status find_at_owners(struct lookup *lookup, void *user) {
  const struct finding *job = user;
  int64_t *heard;
  uint32_t *found;
  TRY(lookup_ask(lookup, job->numbers, sizeof *heard, (void *)&heard));
  TRY(HOST_ARRAY(lookup->pool, found, lookup->heard));
  TRY(find_held_numbers(job->ids, heard, lookup->heard, found));
  return lookup_answer(lookup, found, sizeof *found, job->vertices);
}

spate_status vertex_ids_find_numbers(struct vertex_ids *ids, uint64_t vertex_count,
                                     const int64_t *numbers, uint64_t count, uint32_t *vertices) {
  if (ids->form == IDS_CONSECUTIVE) {
    for (uint64_t i = 0; i < count; i++) {
      uint64_t vertex = (uint64_t)numbers[i] - (uint64_t)ids->first;
      vertices[i] = vertex < vertex_count ? (uint32_t)vertex : NO_VERTEX;
    }
    return SPATE_OK;
  }
  if (!ids_are_spread(ids))
    return find_held_numbers(ids, numbers, count, vertices);
  SCOPED_POOL(scratch);
  uint32_t *owners;
  TRY(HOST_ARRAY(&scratch, owners, count));
  /* The ranks before the one that holds the first number have empty slabs. */
  uint64_t lowest = (uint64_t)team_owner(ids->team, ids->count, 0);
  uint64_t highest = (uint64_t)ids->team->size - 1;
  for (uint64_t i = 0; i < count; i++)
    owners[i] = (uint32_t)first_at_least(ids->slab_lasts, lowest, highest, numbers[i]);
  struct lookup lookup = {ids->team, count, owners, sizeof *numbers + sizeof *vertices};
  return look_up_remotely(&lookup, find_at_owners, &(struct finding){ids, numbers, vertices});
}

static spate_status look_up_numbers(spate_graph *graph, const struct string_table *texts,
                                    uint32_t *vertices) {
  SCOPED_POOL(scratch);
  int64_t *numbers;
  bool *are_numbers;
  TRY(HOST_ARRAY(&scratch, numbers, texts->count));
  TRY(HOST_ARRAY(&scratch, are_numbers, texts->count));
  for (uint64_t i = 0; i < texts->count; i++)
    are_numbers[i] = parse_whole(string_table_get(texts, i), &numbers[i]);
  TRY(vertex_ids_find_numbers(&graph->ids, graph->edges.vertex_count, numbers, texts->count,
                              vertices));
  for (uint64_t i = 0; i < texts->count; i++)
    vertices[i] = are_numbers[i] ? vertices[i] : NO_VERTEX;
  return SPATE_OK;
}

static spate_status add_digits(struct string_table *texts, struct pool *pool, int64_t number) {
  char digits[TSV_INTEGER_BYTES];
  return string_table_add(texts, pool, integer_text(digits, number));
}

static spate_status index_names(struct vertex_ids *ids) {
  struct string_table *names = &ids->table.names;
  while (ids->is_unordered && names->count < ids->held.count)
    TRY(add_digits(names, ids->pool, ids->table.numbers[names->count]));
  TRY(string_index_update(&ids->index, names, ids->pool));
  if (!ids->index.has_repeats || ids->repeated)
    return SPATE_OK;
  TRY(HOST_ARRAY(ids->pool, ids->repeated, bitset_words(names->count)));
  for (uint64_t i = 0; i < names->count; i++) {
    uint32_t first = string_index_find(&ids->index, names, string_table_get(names, i));
    if (first != i)
      bitset_add(ids->repeated, first);
  }
  return SPATE_OK;
}

/* The upper half counts the vertices that have the name, up to two, and the lower is the first of
 * them. So a sum over the ranks is a match too. */
static uint64_t match_name(const struct vertex_ids *ids, struct text name) {
  uint32_t place = string_index_find(&ids->index, &ids->table.names, name);
  if (place == NO_STRING)
    return 0;
  uint64_t bearers = ids->repeated && bitset_has(ids->repeated, place) ? 2 : 1;
  return bearers << 32 | (ids->held.first + place);
}

static spate_status take_match(const spate_graph *graph, struct text name, uint64_t match,
                               uint32_t *vertex) {
  if (match >> 32 > 1)
    return FAIL(SPATE_ERROR_INPUT, "%s has several vertices named '%.*s'", graph->edges.name,
                QUOTED(name));
  *vertex = match ? (uint32_t)match : NO_VERTEX;
  return SPATE_OK;
}

/* Matches a round of the asker's names from `*done` on, which it moves past them on all ranks. */
static spate_status match_round(spate_graph *graph, const struct string_table *texts, int asker,
                                uint64_t *done, uint32_t *vertices) {
  SCOPED_POOL(scratch);
  struct team *team = graph->ids.team;
  struct string_table names = {0};
  bool asks = team->rank == asker;
  while (asks && *done + names.count < texts->count && names.count < MOST_NAMES_PER_ROUND &&
         string_table_bytes(&names) + 2 * sizeof(uint64_t) * names.count < team->round_bytes)
    TRY(string_table_add(&names, &scratch, string_table_get(texts, *done + names.count)));
  TRY(string_table_broadcast(&names, &scratch, team, asker));
  TRY(index_names(&graph->ids));
  uint64_t *matches;
  TRY(HOST_ARRAY(&scratch, matches, names.count));
  for (uint64_t i = 0; i < names.count; i++)
    matches[i] = match_name(&graph->ids, string_table_get(&names, i));
  TRY(team_reduce(team, matches, names.count, MPI_UINT64_T, MPI_SUM));
  for (uint64_t i = 0; asks && i < names.count; i++)
    TRY(take_match(graph, string_table_get(&names, i), matches[i], &vertices[*done + i]));
  *done += names.count;
  return SPATE_OK;
}

static spate_status look_up_names(spate_graph *graph, const struct string_table *texts,
                                  uint32_t *vertices) {
  SCOPED_POOL(scratch);
  struct team *team = graph->ids.team;
  uint64_t *counts;
  TRY(HOST_ARRAY(&scratch, counts, (uint64_t)team->size));
  counts[team->rank] = texts->count;
  TRY(team_gather(team, counts, sizeof *counts));
  for (int asker = 0; asker < team->size; asker++)
    for (uint64_t done = 0; done < counts[asker];)
      TRY(match_round(graph, texts, asker, &done, vertices));
  return team_agree(team, SPATE_OK);
}

spate_status graph_look_up(spate_graph *graph, const struct string_table *texts,
                           uint32_t *vertices) {
  if (graph->ids.form == IDS_NAMED)
    return look_up_names(graph, texts, vertices);
  if (!graph->ids.is_unordered)
    return look_up_numbers(graph, texts, vertices);
  SCOPED_POOL(scratch);
  struct string_table plain = {0}; /* in which 2.0 is 2 */
  for (uint64_t i = 0; i < texts->count; i++) {
    struct text text = string_table_get(texts, i);
    int64_t number;
    TRY(parse_whole(text, &number) ? add_digits(&plain, &scratch, number)
                                   : string_table_add(&plain, &scratch, text));
  }
  return look_up_names(graph, &plain, vertices);
}

spate_status graph_fail_as_unknown(const spate_graph *graph, struct text id) {
  const struct vertex_ids *ids = &graph->ids;
  const char *name = graph->edges.name;
  uint32_t count = graph->edges.vertex_count;
  if (count == 0)
    return FAIL(SPATE_ERROR_INPUT, "%s has no vertex '%.*s', nor any other", name, QUOTED(id));
  if (ids->form == IDS_NAMED)
    return FAIL(SPATE_ERROR_INPUT, "%s has no vertex '%.*s'; its ids are names such as '%s'", name,
                QUOTED(id), ids->first_name);
  int64_t last =
      ids->form == IDS_WITH_GAPS ? ids->slab_lasts[ids->team->size - 1] : ids->first + (count - 1);
  bool has_gaps = (uint64_t)last - (uint64_t)ids->first != count - 1;
  return FAIL(SPATE_ERROR_INPUT,
              "%s has no vertex '%.*s'; its ids run from %" PRId64 " to %" PRId64 "%s", name,
              QUOTED(id), ids->first, last, has_gaps ? ", with gaps" : "");
}
