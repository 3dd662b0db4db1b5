#include "src/import/dealer.h"

#include "base/clock.h"
#include "io/input_observer.h"

/* A chunk's names should fit the cache. A name takes NAME_BYTES beside its text. */
enum { MOST_CHUNK_BYTES = 1 << 22, CHUNKS_PER_ROUND = 4, NAME_BYTES = 32, CALLS_PER_TIMEOUT = 8 };

/* What rank 0 tells its peers. Without a chunk it only says that it is alive. */
struct call {
  bool has_chunk;
  bool is_last;
  bool has_names;
  bool has_kinds;
  bool has_weights;
  bool has_wide_weights; /* once a chunk has, all later ones have */
  bool is_wide[PAIR_LISTS];
  uint64_t counts[PAIR_LISTS];
};

static struct id_pairs *pairs_of(struct edge_list *list, int which) {
  return which == LONE_PAIRS ? &list->lone : &list->edges;
}

static int holder_of(const struct dealer *dealer, uint64_t chunk) {
  return (int)(chunk % (uint64_t)dealer->team->size);
}

struct dealer dealer_for(struct team *team, struct edge_list *parsed) {
  return (struct dealer){team, parsed, .kept.pool = parsed->pool,
                         .directory = {team, parsed->pool}};
}

/* Turns the pairs' places in `names` into stored indices. */
static spate_status number_names(struct dealer *dealer, const struct string_table *names,
                                 const struct id_pairs *pairs, struct share run) {
  SCOPED_POOL(scratch);
  uint32_t *vertices;
  TRY(HOST_ARRAY(&scratch, vertices, names->count));
  TRY(name_directory_number(&dealer->directory, names, vertices));
  for (int end = 0; end < 2; end++)
    for (uint64_t i = run.first; i < run.first + run.count; i++)
      pairs->low[end][i] = vertices[pairs->low[end][i]];
  return SPATE_OK;
}

static spate_status rename_earlier_chunks(struct dealer *dealer, int which) {
  struct id_pairs *pairs = pairs_of(&dealer->kept, which);
  struct share run = {0};
  for (uint64_t chunk = 0; chunk < dealer->chunks; chunk++) {
    SCOPED_POOL(scratch);
    struct edge_list named = {&scratch};
    run = (struct share){run.first + run.count, 0};
    if (holder_of(dealer, chunk) == dealer->team->rank)
      run.count = dealer->chunk_ends[chunk / (uint64_t)dealer->team->size][which] - run.first;
    TRY(edge_list_name_pairs(&named, pairs, run));
    TRY(number_names(dealer, &named.names, pairs, run));
  }
  id_pairs_narrow(pairs, dealer->kept.pool);
  return SPATE_OK;
}

/* The numbers so far become names, in the order of edge_list_use_names: all lone vertices first.
 * Those of the chunk in hand are the first of its names. */
static spate_status turn_to_names(struct dealer *dealer) {
  const struct id_pairs *lone = &dealer->parsed->lone;
  struct string_table of_lone = dealer->parsed->names;
  of_lone.count = 0;
  for (uint64_t i = 0; i < lone->count; i++)
    of_lone.count = max_u64(of_lone.count, lone->low[0][i] + 1ULL);
  dealer->kept.has_names = true;
  TRY(rename_earlier_chunks(dealer, LONE_PAIRS));
  TRY(number_names(dealer, &of_lone, lone, (struct share){0}));
  return rename_earlier_chunks(dealer, EDGE_PAIRS);
}

/* Rank 0's 32-bit values go to the chunk's holder, into `to` from `first` on. */
static spate_status pass(const struct dealer *dealer, const void *values, uint64_t count, void *to,
                         uint64_t first) {
  SCOPED_POOL(scratch);
  uint64_t *counts;
  void *arrived;
  TRY(HOST_ARRAY(&scratch, counts, (uint64_t)dealer->team->size));
  if (dealer->team->rank == 0)
    counts[holder_of(dealer, dealer->chunks)] = count;
  TRY(team_route(dealer->team, values, sizeof(uint32_t), counts, &scratch, &arrived, &count));
  if (count > 0)
    memcpy((uint32_t *)to + first, arrived, count * sizeof(uint32_t));
  return SPATE_OK;
}

static spate_status make_room(struct dealer *dealer, const struct call *call) {
  struct edge_list *kept = &dealer->kept;
  uint64_t own_chunks = dealer->chunks / (uint64_t)dealer->team->size;
  TRY(HOST_RESIZE(kept->pool, dealer->chunk_ends, own_chunks + 1));
  if (call->counts[EDGE_PAIRS] > 0) {
    kept->has_kinds = call->has_kinds;
    kept->has_weights = call->has_weights;
    TRY(edge_list_reserve(kept, call->counts[EDGE_PAIRS]));
    if (call->has_wide_weights)
      TRY(weights_widen(&kept->weights, kept->pool, kept->edges.count, kept->edges.capacity));
  }
  for (int which = 0; which < PAIR_LISTS; which++) {
    struct id_pairs *pairs = pairs_of(kept, which);
    if (call->counts[which] > 0)
      TRY(id_pairs_reserve(pairs, kept->pool, call->counts[which], call->is_wide[which]));
    dealer->chunk_ends[own_chunks][which] = pairs->count + call->counts[which];
  }
  return SPATE_OK;
}

static spate_status pass_chunk(struct dealer *dealer, const struct call *call) {
  struct edge_list *parsed = dealer->parsed;
  struct edge_list *kept = &dealer->kept;
  bool holds = holder_of(dealer, dealer->chunks) == dealer->team->rank;
  uint64_t edges = call->counts[EDGE_PAIRS];
  if (holds)
    TRY(make_room(dealer, call));
  if (edges > 0 && call->has_kinds)
    TRY(pass(dealer, parsed->relations_of, edges, kept->relations_of, kept->edges.count));
  if (edges > 0 && call->has_weights)
    TRY(pass(dealer, parsed->weights.upper, edges, kept->weights.upper, kept->edges.count));
  if (edges > 0 && call->has_wide_weights)
    TRY(pass(dealer, parsed->weights.lower, edges, kept->weights.lower, kept->edges.count));
  for (int which = 0; which < PAIR_LISTS; which++) {
    const struct id_pairs *from = pairs_of(parsed, which);
    struct id_pairs *to = pairs_of(kept, which);
    uint64_t count = call->counts[which];
    for (int end = 0; end < 2 && count > 0; end++) {
      TRY(pass(dealer, from->low[end], count, to->low[end], to->count));
      if (call->is_wide[which])
        TRY(pass(dealer, from->high[end], count, to->high[end], to->count));
    }
    to->count += holds ? count : 0;
  }
  dealer->chunks++;
  return SPATE_OK;
}

/* Rank 0 gives the call, and the others get it. */
static spate_status take_call(struct dealer *dealer, struct call *call) {
  struct edge_list *parsed = dealer->parsed;
  TRY(team_broadcast(dealer->team, call, sizeof *call, 0));
  if (call->has_chunk) {
    if (call->has_names && !dealer->kept.has_names)
      TRY(turn_to_names(dealer));
    if (call->has_names)
      TRY(number_names(dealer, &parsed->names, &parsed->edges,
                       (struct share){0, parsed->edges.count}));
    if (call->counts[LONE_PAIRS] + call->counts[EDGE_PAIRS] > 0)
      TRY(pass_chunk(dealer, call));
    edge_list_restart(parsed);
  }
  dealer->last_heard = clock_seconds();
  return SPATE_OK;
}

static spate_status call_peers(struct dealer *dealer, bool has_chunk, bool is_last) {
  const struct edge_list *list = dealer->parsed;
  struct call call = {has_chunk,
                      is_last,
                      list->has_names,
                      list->has_kinds,
                      list->has_weights,
                      list->weights.lower != NULL,
                      {list->lone.high[0] != NULL, list->edges.high[0] != NULL},
                      {list->has_names ? 0 : list->lone.count, list->edges.count}};
  return take_call(dealer, &call);
}

static spate_status observe_reading(void *user) {
  struct dealer *dealer = user;
  const struct edge_list *list = dealer->parsed;
  const struct team *team = dealer->team;
  uint64_t bytes = 2 * sizeof(uint32_t) * (list->edges.count + list->lone.count) +
                   NAME_BYTES * list->names.count + string_table_bytes(&list->names);
  bool is_full = bytes >= min_u64(team->round_bytes / CHUNKS_PER_ROUND, MOST_CHUNK_BYTES);
  if (is_full || clock_seconds() - dealer->last_heard > team->timeout_seconds / CALLS_PER_TIMEOUT)
    return call_peers(dealer, is_full, false);
  return SPATE_OK;
}

spate_status dealer_run(struct dealer *dealer, spate_status (*read)(void *user), void *user) {
  if (dealer->team->size == 1)
    return read(user);
  if (dealer->team->rank > 0) {
    for (struct call call = {0}; !call.is_last;)
      TRY(take_call(dealer, &call));
    return SPATE_OK;
  }
  dealer->last_heard = clock_seconds();
  input_observe(observe_reading, dealer);
  spate_status status = read(user);
  if (status == SPATE_OK)
    status = input_tell_observer();
  input_observe(NULL, NULL);
  return status == SPATE_OK ? call_peers(dealer, true, true) : status;
}

spate_status dealer_hand_over(struct dealer *dealer) {
  struct edge_list *list = dealer->parsed;
  struct edge_list *kept = &dealer->kept;
  pool_free(list->pool, list->name_index.slots);
  list->name_index = (struct string_index){0};
  if (dealer->team->size == 1)
    return SPATE_OK;
  pool_free(list->pool, dealer->chunk_ends);
  string_table_free(&list->names, list->pool);
  list->has_names = kept->has_names;
  for (uint64_t i = 0; i < list->lone.count; i++)
    TRY(edge_list_add_vertex(kept, id_at(&list->lone, 0, i)));
  id_pairs_free(&list->lone, list->pool);
  list->lone = kept->lone;
  uint64_t dealt = kept->edges.count;
  TRY(team_sum(dealer->team, &dealt));
  if (dealt == 0)
    return SPATE_OK;
  id_pairs_free(&list->edges, list->pool);
  pool_free(list->pool, list->relations_of);
  pool_free(list->pool, list->weights.upper);
  pool_free(list->pool, list->weights.lower);
  list->edges = kept->edges;
  list->relations_of = kept->relations_of;
  list->weights = kept->weights;
  return string_table_broadcast(&list->relations, list->pool, dealer->team, 0);
}

spate_status dealer_name_vertices(struct dealer *dealer, spate_graph *graph) {
  const struct string_table *names = &dealer->parsed->names;
  id_pairs_free(&dealer->parsed->lone, dealer->parsed->pool);
  if (dealer->team->size > 1)
    return name_directory_settle(&dealer->directory, graph);
  return vertex_ids_adopt_names(&graph->ids, dealer->team, &graph->pool, names, names->count);
}
