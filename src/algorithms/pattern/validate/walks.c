/* The input's edges as tagged rows, and a search that extends walks by an edge at a time. */
#include "src/algorithms/pattern/validate/walks.h"

#include <omp.h>

#include "base/atomic.h"

enum { ROWS_PER_PIECE = 64, WIDE_LEVEL = 16 * ROWS_PER_PIECE, FINDS_AT_ONCE = 256 };

/* The first sweep only counts. */
static void take_arc(const struct walk_graph *graph, stored_index from, stored_index to,
                     uint32_t tag) {
  if (!graph->prospects.leaves_of_tag[tag])
    return;
  uint64_t arc = atomic_add_u64(&graph->recount.ends[from], 1);
  if (graph->tags) {
    graph->recount.heads[arc] = to;
    graph->tags[arc] = (uint8_t)tag;
  }
}

static void take_kind(const struct walk_graph *graph, const struct input_entry *entry,
                      uint32_t kind) {
  const struct pattern *pattern = &graph->pattern;
  uint32_t place = UNNAMED;
  if (!query_allows_kind(&graph->recount.searcher->query, kind))
    return;
  for (uint32_t i = 0; i < pattern->kind_count; i++)
    place = pattern->kinds[i] == kind ? i : place;
  take_arc(graph, entry->source, entry->target, 2 * place);
  take_arc(graph, entry->target, entry->source, 2 * place + 1);
}

static void take_entry(struct recount *recount, const struct input_entry *entry, void *graph) {
  if (recount->searcher->graph->edges.numbers_kinds)
    take_kind(graph, entry, entry->kinds);
  else
    for (uint32_t kinds = entry->kinds; kinds; kinds &= kinds - 1)
      take_kind(graph, entry, lowest_bit(kinds));
}

static spate_status read_pattern(struct walk_graph *graph) {
  const spate_searcher *searcher = graph->recount.searcher;
  const spate_query *query = &searcher->query.given;
  enum edge_symmetry symmetry = searcher->graph->edges.symmetry;
  if (symmetry == EDGES_DIRECTED && searcher->direction == SPATE_DIRECTION_UNDIRECTED)
    symmetry = EDGES_MIRRORED;
  TRY(pattern_parse(searcher->graph, query->pattern, &graph->pattern));
  find_prospects(&graph->pattern,
                 (searcher->direction == SPATE_DIRECTION_REVERSE) != query->inverts_pattern,
                 symmetry, &graph->prospects);
  return SPATE_OK;
}

static spate_status equip_searches(struct walk_graph *graph) {
  const struct recount *recount = &graph->recount;
  TRY(HOST_ARRAY(recount->pool, graph->searches, recount->threads));
  for (struct walks *walks = graph->searches; walks < graph->searches + recount->threads; walks++) {
    TRY(HOST_ARRAY(recount->pool, walks->ends, recount->vertices));
    TRY(HOST_ARRAY(recount->pool, walks->touched, recount->vertices));
    TRY(HOST_ARRAY(recount->pool, walks->frontier, recount->vertices));
    TRY(HOST_ARRAY(recount->pool, walks->frontier_prospects, recount->vertices));
    TRY(HOST_ARRAY(recount->pool, walks->found, recount->vertices));
  }
  return SPATE_OK;
}

spate_status walk_graph_open(spate_searcher *searcher, struct pool *pool, uint64_t searches,
                             struct walk_graph **made) {
  /* A search's arrays, and the depths and parents that are claimed. */
  const uint64_t per_vertex = sizeof(struct walk_end) + sizeof(uint64_t) + 5 * sizeof(stored_index);
  SCOPED_POOL(scratch);
  struct edge_reader reader;
  TRY(HOST_ARRAY(pool, *made, 1));
  struct walk_graph *graph = *made;
  struct recount *recount = &graph->recount;
  *recount = (struct recount){searcher, NULL, "the matches", pool};
  recount->vertices = searcher->team->rank == 0 ? searcher->graph->edges.vertex_count : 0;
  TRY(read_pattern(graph));
  TRY(query_reader_open(&reader, &scratch, searcher, 0));
  TRY(HOST_ARRAY(pool, recount->firsts, recount->vertices));
  TRY(HOST_ARRAY(pool, recount->ends, recount->vertices));
  TRY(recount_sweep(recount, &reader, take_entry, graph));
  uint64_t arcs = recount_start_rows(recount);
  if (searcher->team->rank == 0)
    TRY(recount_choose_threads(recount, &reader, searches,
                               arcs * (sizeof *recount->heads + sizeof *graph->tags),
                               recount->vertices * per_vertex));
  TRY(HOST_ARRAY(pool, recount->heads, arcs));
  TRY(HOST_ARRAY(pool, graph->tags, arcs));
  TRY(recount_sweep(recount, &reader, take_entry, graph));
  return equip_searches(graph);
}

bool walk_graph_can_start(const struct walk_graph *graph, stored_index vertex) {
  for (uint64_t arc = graph->recount.firsts[vertex]; arc < graph->recount.ends[vertex]; arc++)
    if (graph->prospects.at_start & graph->prospects.leaves_of_tag[graph->tags[arc]])
      return true;
  return false;
}

bool walk_goes_on(const struct walk_graph *graph, const struct walks *walks, stored_index vertex) {
  const struct query *query = &graph->recount.searcher->query;
  return !vertex_set_has(&query->stops, vertex) ||
         (query->given.leaves_stops && vertex_set_has(&walks->sources, vertex));
}

/* Says whether this is the first walk of the level to bring the vertex new prospects. */
static bool arrive(const struct walks *walks, stored_index from, stored_index to,
                   uint64_t prospects) {
  struct walk_end *end = &walks->ends[to];
  uint64_t fresh = prospects & ~end->seen;
  if (fresh & MATCHES && walks->claimed_parents && from <= walks->claimed_parents[to])
    atomic_or_u32(&end->verdict, from == walks->claimed_parents[to] ? PARENT_FITS : LOWER_FITS);
  return fresh & ~atomic_read_u64(&end->fresh) && !atomic_or_u64(&end->fresh, fresh);
}

static void hand_in(struct walks *walks, const stored_index *finds, uint64_t *count) {
  memcpy(walks->found + atomic_add_u64(&walks->found_count, *count), finds, *count * sizeof *finds);
  *count = 0;
}

static void extend_walks(const struct walk_graph *graph, struct walks *walks, uint64_t first,
                         uint64_t end) {
  const struct recount *rows = &graph->recount;
  stored_index finds[FINDS_AT_ONCE];
  uint64_t count = 0;
  for (uint64_t i = first; i < end; i++) {
    stored_index from = walks->frontier[i];
    uint64_t before = walks->frontier_prospects[i];
    if (before == MATCHES || !walk_goes_on(graph, walks, from))
      continue;
    for (uint64_t arc = rows->firsts[from]; arc < rows->ends[from]; arc++) {
      uint64_t after = prospects_after(&graph->prospects, before, graph->tags[arc]);
      if (after && arrive(walks, from, rows->heads[arc], after))
        finds[count++] = rows->heads[arc];
      if (count == FINDS_AT_ONCE)
        hand_in(walks, finds, &count);
    }
  }
  hand_in(walks, finds, &count);
}

/* Makes the found vertices the frontier, and gives its size. */
static uint64_t close_level(struct walks *walks, uint32_t depth) {
  uint64_t count = walks->found_count;
  for (uint64_t i = 0; i < count; i++) {
    stored_index vertex = walks->frontier[i] = walks->found[i];
    struct walk_end *end = &walks->ends[vertex];
    if (!end->seen)
      walks->touched[walks->touched_count++] = vertex;
    if (end->fresh & MATCHES) {
      walks->totals.max_depth = end->depth = depth;
      walks->totals.depth_sum += depth;
      walks->totals.reached++;
    }
    walks->frontier_prospects[i] = end->fresh;
    end->seen |= end->fresh;
    end->fresh = 0;
  }
  walks->found_count = 0;
  return count;
}

const struct walks *find_walks(const struct walk_graph *graph, struct vertex_set sources,
                               uint32_t max_depth, const stored_index *claimed_parents) {
  struct walks *walks = &graph->searches[omp_get_thread_num()];
  while (walks->touched_count > 0)
    walks->ends[walks->touched[--walks->touched_count]] = (struct walk_end){0};
  walks->sources = sources;
  walks->claimed_parents = claimed_parents;
  walks->totals = (spate_bfs_result){0};
  for (const stored_index *source = sources.items; source < sources.items + sources.count; source++)
    if (!vertex_set_has(&graph->recount.searcher->query.avoided, *source) &&
        arrive(walks, *source, *source, graph->prospects.at_start))
      walks->found[walks->found_count++] = *source;
  uint64_t count;
  for (uint32_t depth = 0;
       (count = close_level(walks, depth)) > 0 && depth < max_depth && !interrupt_is_raised();
       depth++) {
    if (count < WIDE_LEVEL || graph->recount.threads > 1) {
      extend_walks(graph, walks, 0, count);
      continue;
    }
#pragma omp parallel for schedule(dynamic)
    for (uint64_t first = 0; first < count; first += ROWS_PER_PIECE)
      extend_walks(graph, walks, first, min_u64(first + ROWS_PER_PIECE, count));
  }
  return walks;
}
