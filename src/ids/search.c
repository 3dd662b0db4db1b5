/* From ids to stored indices. A number is asked of the rank whose slab holds it. A name is shown to
 * all ranks, which each look among their own, as a directory would be a second copy of all names.
 * Numbers that do not ascend are shown to all too. */
#include <inttypes.h>

#include "base/bitset.h"
#include "io/table/numbers.h"
#include "src/graph/graph.h"
#include "src/ids/lookup.h"

enum { IDS_PER_THREAD = 1 << 13, GROUP = 256, LOOK_AHEAD = 32, MOST_PER_ROUND = 1 << 16 };

/* In place of the vertex of an id that several have. */
#define SEVERAL_VERTICES MOST_VERTICES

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

static spate_status note_repeat(struct vertex_ids *ids, uint32_t place) {
  if (!ids->repeated)
    TRY(HOST_ARRAY(ids->pool, ids->repeated, bitset_words(ids->held.count)));
  bitset_add(ids->repeated, place);
  return SPATE_OK;
}

/* Turns places in the table, or NO_VERTEX, into vertices. */
static void places_to_vertices(const struct vertex_ids *ids, uint32_t *places, uint64_t count) {
  for (uint64_t i = 0; (ids->repeated || ids->held.first) && i < count; i++)
    if (places[i] != NO_VERTEX)
      places[i] = ids->repeated && bitset_has(ids->repeated, places[i])
                      ? SEVERAL_VERTICES
                      : (uint32_t)ids->held.first + places[i];
}

/* Ids that lie close together have a slot each, in their order. */
static inline bool are_close(const struct vertex_ids *ids) {
  return (uint64_t)ids->slab_lasts[ids->team->size - 1] - (uint64_t)ids->first <
         4 * ids->held.count;
}

static inline uint64_t home_of(int64_t number, uint64_t slot_mask) {
  return mix_u64((uint64_t)number) & slot_mask;
}

static spate_status index_numbers(struct vertex_ids *ids) {
  const int64_t *numbers = ids->table.numbers;
  const bool is_direct = are_close(ids);
  uint64_t held = ids->held.count;
  uint64_t mask = is_direct ? 4 * held : (1ULL << bit_width(2 * held + 1023)) - 1;
  uint32_t *slots;
  TRY(HOST_ARRAY(ids->pool, slots, mask + 1));
  for (uint64_t i = 0; i < held; i++) {
    if (i % MOST_PER_ROUND == 0)
      TRY(interrupt_poll());
    if (!is_direct)
      __builtin_prefetch(&slots[home_of(numbers[min_u64(i + LOOK_AHEAD, held - 1)], mask)]);
    uint64_t at =
        is_direct ? (uint64_t)numbers[i] - (uint64_t)ids->first : home_of(numbers[i], mask);
    while (slots[at] && !(ids->is_unordered && numbers[slots[at] - 1] == numbers[i]))
      at = (at + 1) & mask;
    if (slots[at])
      TRY(note_repeat(ids, slots[at] - 1));
    else
      slots[at] = (uint32_t)i + 1;
  }
  ids->number_slots = slots;
  ids->slot_mask = mask;
  return SPATE_OK;
}

/* All numbers try one slot, and then those that met another number try the next. No loop has a
 * branch or waits for its last turn, so their cache misses overlap. */
static void probe_group(const struct vertex_ids *ids, const int64_t *numbers, uint32_t count,
                        uint32_t *places) {
  const int64_t *held = ids->table.numbers;
  const uint32_t *slots = ids->number_slots;
  const uint64_t mask = ids->slot_mask;
  if (are_close(ids)) { /* the last slot is empty */
    for (uint32_t i = 0; i < count; i++)
      places[i] = slots[min_u64((uint64_t)numbers[i] - (uint64_t)ids->first, mask)] - 1;
    return;
  }
  uint64_t at[GROUP] = {0};
  uint32_t pending[GROUP] = {0};
  uint32_t entries[GROUP];
  for (uint32_t i = 0; i < count; i++) {
    pending[i] = i;
    at[i] = home_of(numbers[i], mask);
    __builtin_prefetch(&slots[at[i]]);
  }
  for (uint32_t left = count; left > 0; count = left) {
    for (uint32_t k = 0; k < count; k++) {
      entries[k] = slots[at[k]];
      __builtin_prefetch(&held[entries[k] - (entries[k] > 0)]);
    }
    left = 0;
    for (uint32_t k = 0; k < count; k++) {
      uint32_t i = pending[k];
      bool is_taken = entries[k] > 0;
      places[i] = entries[k] - 1;
      pending[left] = i;
      at[left] = (at[k] + 1) & mask;
      left += is_taken & (held[entries[k] - is_taken] != numbers[i]);
    }
  }
}

static uint32_t bisect(const struct vertex_ids *ids, int64_t number) {
  uint64_t place = first_at_least(ids->table.numbers, 0, ids->held.count, number);
  return place < ids->held.count && ids->table.numbers[place] == number ? (uint32_t)place
                                                                        : NO_VERTEX;
}

static spate_status find_held_numbers(struct vertex_ids *ids, const int64_t *numbers,
                                      uint64_t count, uint32_t *vertices) {
  /* A few searches would not repay the index. */
  bool are_many = count >= min_u64(ids->held.count / 16, IDS_PER_THREAD);
  if (!ids->number_slots && ids->held.count > 0 && (ids->is_unordered || are_many))
    TRY(index_numbers(ids));
  for (uint64_t i = 0; !ids->number_slots && i < count; i++)
    vertices[i] = bisect(ids, numbers[i]);
  if (ids->number_slots)
#pragma omp parallel for if (count > IDS_PER_THREAD)
    for (uint64_t done = 0; done < count; done += GROUP)
      probe_group(ids, numbers + done, (uint32_t)min_u64(GROUP, count - done), vertices + done);
  places_to_vertices(ids, vertices, count);
  return SPATE_OK;
}

static spate_status find_held_names(struct vertex_ids *ids, const struct text *texts,
                                    uint64_t count, uint32_t *vertices) {
  const struct string_table *names = &ids->table.names;
  TRY(string_index_update(&ids->index, names, ids->pool));
  bool seeks_repeats = ids->index.has_repeats && !ids->repeated;
  for (uint64_t i = 0; seeks_repeats && i < names->count; i++) {
    uint32_t first = string_index_find(&ids->index, names, string_table_get(names, i));
    if (first != i)
      TRY(note_repeat(ids, first));
  }
  string_index_find_all(&ids->index, names, texts, count, vertices);
  places_to_vertices(ids, vertices, count);
  return SPATE_OK;
}

/* Names if the graph's ids are, and else numbers. */
struct finding {
  struct vertex_ids *ids;
  const int64_t *numbers;
  const struct text *names;
  uint64_t count;
  uint32_t *vertices;
};

static spate_status find_held(const struct finding *job) {
  return job->ids->form == IDS_NAMED
             ? find_held_names(job->ids, job->names, job->count, job->vertices)
             : find_held_numbers(job->ids, job->numbers, job->count, job->vertices);
}

static spate_status find_at_owners(struct lookup *lookup, void *user) {
  const struct finding *job = user;
  int64_t *heard;
  uint32_t *found;
  TRY(lookup_ask(lookup, job->numbers, sizeof *heard, (void *)&heard));
  TRY(HOST_ARRAY(lookup->pool, found, lookup->heard));
  TRY(find_held_numbers(job->ids, heard, lookup->heard, found));
  return lookup_answer(lookup, found, sizeof *found, job->vertices);
}

static spate_status ask_owners(struct finding *job) {
  SCOPED_POOL(scratch);
  const struct vertex_ids *ids = job->ids;
  uint32_t *owners;
  TRY(HOST_ARRAY(&scratch, owners, job->count));
  /* The ranks before the one that holds the first number have empty slabs. */
  uint64_t lowest = (uint64_t)team_owner(ids->team, ids->count, 0);
  uint64_t highest = (uint64_t)ids->team->size - 1;
  for (uint64_t i = 0; i < job->count; i++)
    owners[i] = (uint32_t)first_at_least(ids->slab_lasts, lowest, highest, job->numbers[i]);
  struct lookup lookup = {ids->team, job->count, owners, sizeof(int64_t) + sizeof(uint32_t)};
  return look_up_remotely(&lookup, find_at_owners, job);
}

/* Matches a round of the asker's ids from `*done` on, which it moves past them on all ranks. */
static spate_status match_round(const struct finding *job, int asker, uint64_t *done) {
  SCOPED_POOL(scratch);
  struct team *team = job->ids->team;
  struct string_table shown = {0}; /* the bytes of numbers are an array of them */
  bool asks = team->rank == asker;
  for (uint64_t i = *done; asks && i < job->count && shown.count < MOST_PER_ROUND &&
                           string_table_bytes(&shown) + 16 * shown.count < team->round_bytes;
       i++)
    TRY(string_table_add(&shown, &scratch,
                         job->ids->form == IDS_NAMED
                             ? job->names[i]
                             : (struct text){(const char *)&job->numbers[i], sizeof(int64_t)}));
  TRY(string_table_broadcast(&shown, &scratch, team, asker));
  struct text *names;
  uint32_t *found;
  uint64_t *matches; /* the upper half counts the vertices that have the id, so that sums do too */
  TRY(HOST_ARRAY(&scratch, names, shown.count));
  string_table_list(&shown, names);
  TRY(HOST_ARRAY(&scratch, found, shown.count));
  TRY(HOST_ARRAY(&scratch, matches, shown.count));
  TRY(find_held(&(struct finding){job->ids, (void *)shown.bytes, names, shown.count, found}));
  for (uint64_t i = 0; i < shown.count; i++)
    matches[i] = found[i] == NO_VERTEX ? 0 : 1ULL << 32 | found[i];
  TRY(team_reduce(team, matches, shown.count, MPI_UINT64_T, MPI_SUM));
  for (uint64_t i = 0; asks && i < shown.count; i++) {
    uint32_t only = matches[i] ? (uint32_t)matches[i] : NO_VERTEX;
    job->vertices[*done + i] = matches[i] >> 32 > 1 ? SEVERAL_VERTICES : only;
  }
  *done += shown.count;
  return SPATE_OK;
}

static spate_status ask_all_ranks(const struct finding *job) {
  SCOPED_POOL(scratch);
  struct team *team = job->ids->team;
  uint64_t *counts;
  TRY(HOST_ARRAY(&scratch, counts, (uint64_t)team->size));
  counts[team->rank] = job->count;
  TRY(team_gather(team, counts, sizeof *counts));
  for (int asker = 0; asker < team->size; asker++)
    for (uint64_t done = 0; done < counts[asker];)
      TRY(match_round(job, asker, &done));
  return SPATE_OK;
}

static spate_status find(struct finding job) {
  if (!ids_are_spread(job.ids))
    return find_held(&job);
  return job.ids->form == IDS_NAMED || job.ids->is_unordered ? ask_all_ranks(&job)
                                                             : ask_owners(&job);
}

spate_status vertex_ids_find_numbers(struct vertex_ids *ids, uint64_t vertex_count,
                                     const int64_t *numbers, uint64_t count, uint32_t *vertices) {
  if (ids->form != IDS_CONSECUTIVE)
    return find((struct finding){ids, numbers, NULL, count, vertices});
  for (uint64_t i = 0; i < count; i++) {
    uint64_t vertex = (uint64_t)numbers[i] - (uint64_t)ids->first;
    vertices[i] = vertex < vertex_count ? (uint32_t)vertex : NO_VERTEX;
  }
  return SPATE_OK;
}

static spate_status refuse_several(const spate_graph *graph, struct finding job) {
  char digits[TSV_INTEGER_BYTES];
  bool may_repeat = job.ids->repeated || ids_are_spread(job.ids);
  for (uint64_t i = 0; may_repeat && i < job.count; i++)
    if (job.vertices[i] == SEVERAL_VERTICES) {
      struct text id = job.names ? job.names[i] : integer_text(digits, job.numbers[i]);
      return FAIL(SPATE_ERROR_INPUT, "%s has several vertices named '%.*s'", graph->edges.name,
                  QUOTED(id));
    }
  return SPATE_OK;
}

spate_status graph_find_numbers(spate_graph *graph, const int64_t *numbers, uint64_t count,
                                uint32_t *vertices) {
  TRY(vertex_ids_find_numbers(&graph->ids, graph->edges.vertex_count, numbers, count, vertices));
  return refuse_several(graph, (struct finding){&graph->ids, numbers, NULL, count, vertices});
}

spate_status graph_find_texts(spate_graph *graph, const struct text *texts, uint64_t count,
                              uint32_t *vertices) {
  const struct finding job = {&graph->ids, NULL, texts, count, vertices};
  if (graph->ids.form == IDS_NAMED) {
    TRY(find(job));
    return refuse_several(graph, job);
  }
  SCOPED_POOL(scratch);
  int64_t *numbers;
  bool *are_numbers;
  TRY(HOST_ARRAY(&scratch, numbers, count));
  TRY(HOST_ARRAY(&scratch, are_numbers, count));
  for (uint64_t i = 0; i < count; i++) {
    are_numbers[i] = parse_whole(texts[i], &numbers[i]);
    /* In a file that is a name, but arrays may hold it. */
    if (!are_numbers[i] && text_is(texts[i], "-9223372036854775808")) {
      are_numbers[i] = true;
      numbers[i] = INT64_MIN;
    }
  }
  TRY(vertex_ids_find_numbers(&graph->ids, graph->edges.vertex_count, numbers, count, vertices));
  for (uint64_t i = 0; i < count; i++)
    vertices[i] = are_numbers[i] ? vertices[i] : NO_VERTEX;
  return refuse_several(graph, job);
}

spate_status graph_look_up(spate_graph *graph, const struct string_table *texts,
                           uint32_t *vertices) {
  SCOPED_POOL(scratch);
  struct text *listed;
  TRY(HOST_ARRAY(&scratch, listed, texts->count));
  string_table_list(texts, listed);
  spate_status status = graph_find_texts(graph, listed, texts->count, vertices);
  return ids_are_spread(&graph->ids) ? team_agree(graph->ids.team, status) : status;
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
