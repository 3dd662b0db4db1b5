#include "src/import/scatter.h"

#include "base/clock.h"
#include "io/input_observer.h"

/* A chunk's names should fit the cache. A name takes NAME_BYTES beside its text. */
enum { MOST_CHUNK_BYTES = 1 << 22, CHUNKS_PER_ROUND = 4, NAME_BYTES = 32, HEADERS_PER_TIMEOUT = 8 };

/* What rank 0 tells its peers. Without a chunk it only says that it is alive. */
struct chunk_header {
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

static int holder_of(const struct scatter *scatter, uint64_t chunk) {
  return (int)(chunk % (uint64_t)scatter->team->size);
}

struct scatter scatter_for(struct team *team, struct edge_list *parsed) {
  return (struct scatter){team, parsed, .kept.pool = parsed->pool,
                          .directory = {team, parsed->pool}};
}

/* Turns the pairs' places in `names` into stored indices. */
static spate_status number_names(struct scatter *scatter, const struct string_table *names,
                                 const struct id_pairs *pairs, struct share run) {
  SCOPED_POOL(scratch);
  uint32_t *vertices;
  TRY(HOST_ARRAY(&scratch, vertices, names->count));
  TRY(name_directory_number(&scatter->directory, names, vertices));
#pragma omp parallel for if (run.count > TEXTS_PER_THREAD)
  for (uint64_t i = run.first; i < run.first + run.count; i++)
    for (int end = 0; end < 2; end++)
      pairs->low[end][i] = vertices[pairs->low[end][i]];
  return SPATE_OK;
}

static spate_status rename_earlier_chunks(struct scatter *scatter, int which) {
  struct id_pairs *pairs = pairs_of(&scatter->kept, which);
  struct share run = {0};
  for (uint64_t chunk = 0; chunk < scatter->chunks; chunk++) {
    SCOPED_POOL(scratch);
    struct edge_list named = {&scratch};
    run = (struct share){run.first + run.count, 0};
    if (holder_of(scatter, chunk) == scatter->team->rank)
      run.count = scatter->chunk_ends[chunk / (uint64_t)scatter->team->size][which] - run.first;
    TRY(edge_list_name_pairs(&named, pairs, run));
    TRY(number_names(scatter, &named.names, pairs, run));
  }
  id_pairs_narrow(pairs, scatter->kept.pool);
  return SPATE_OK;
}

/* The numbers so far become names, in the order of edge_list_use_names: all lone vertices first.
 * Those of the chunk in hand are the first of its names. */
static spate_status switch_to_names(struct scatter *scatter) {
  const struct id_pairs *lone = &scatter->parsed->lone;
  struct string_table of_lone = scatter->parsed->names;
  of_lone.count = 0;
  for (uint64_t i = 0; i < lone->count; i++)
    of_lone.count = max_u64(of_lone.count, lone->low[0][i] + 1ULL);
  scatter->kept.has_names = true;
  TRY(rename_earlier_chunks(scatter, LONE_PAIRS));
  TRY(number_names(scatter, &of_lone, lone, (struct share){0}));
  return rename_earlier_chunks(scatter, EDGE_PAIRS);
}

spate_status scatter_use_names(struct scatter *scatter) {
  scatter->parsed->has_names = true;
  return scatter->kept.has_names ? SPATE_OK : switch_to_names(scatter);
}

static spate_status unite_relations(struct scatter *scatter, struct share run, uint64_t known) {
  SCOPED_POOL(scratch);
  struct edge_list *list = scatter->parsed;
  uint64_t most = list->relations.count;
  TRY(team_max(scatter->team, &most));
  if (most == known)
    return SPATE_OK;
  struct string_table news = {0};
  for (uint64_t i = known; i < list->relations.count; i++)
    TRY(string_table_add(&news, &scratch, string_table_get(&list->relations, i)));
  string_index_restart(&list->relation_index, &list->relations);
  list->relations.count = known;
  TRY(string_table_unite(&news, scatter->team, list->pool, &list->relations,
                         &list->relation_index));
  for (uint64_t i = run.first; i < run.first + run.count; i++)
    if (list->relations_of[i] >= known)
      list->relations_of[i] =
          string_index_find(&list->relation_index, &list->relations,
                            string_table_get(&news, list->relations_of[i] - known));
  return SPATE_OK;
}

spate_status scatter_number_block(struct scatter *scatter, uint64_t edges, uint64_t relations) {
  struct edge_list *list = scatter->parsed;
  struct share run = {edges, list->edges.count - edges};
  TRY(number_names(scatter, &list->names, &list->edges, run));
  string_index_restart(&list->name_index, &list->names);
  return unite_relations(scatter, run, relations);
}

/* Rank 0's 32-bit values go to the chunk's holder, into `to` from `first` on. */
static spate_status pass(const struct scatter *scatter, const void *values, uint64_t count,
                         void *to, uint64_t first) {
  SCOPED_POOL(scratch);
  uint64_t *counts;
  void *arrived;
  TRY(HOST_ARRAY(&scratch, counts, (uint64_t)scatter->team->size));
  if (scatter->team->rank == 0)
    counts[holder_of(scatter, scatter->chunks)] = count;
  TRY(team_route(scatter->team, values, sizeof(uint32_t), counts, &scratch, &arrived, &count));
  if (count > 0)
    memcpy((uint32_t *)to + first, arrived, count * sizeof(uint32_t));
  return SPATE_OK;
}

static spate_status make_room(struct scatter *scatter, const struct chunk_header *header) {
  struct edge_list *kept = &scatter->kept;
  uint64_t own_chunks = scatter->chunks / (uint64_t)scatter->team->size;
  TRY(HOST_RESIZE(kept->pool, scatter->chunk_ends, own_chunks + 1));
  if (header->counts[EDGE_PAIRS] > 0) {
    kept->has_kinds = header->has_kinds;
    kept->has_weights = header->has_weights;
    TRY(edge_list_reserve(kept, header->counts[EDGE_PAIRS]));
    if (header->has_wide_weights)
      TRY(weights_widen(&kept->weights, kept->pool, kept->edges.count, kept->edges.capacity));
  }
  for (int which = 0; which < PAIR_LISTS; which++) {
    struct id_pairs *pairs = pairs_of(kept, which);
    if (header->counts[which] > 0)
      TRY(id_pairs_reserve(pairs, kept->pool, header->counts[which], header->is_wide[which]));
    scatter->chunk_ends[own_chunks][which] = pairs->count + header->counts[which];
  }
  return SPATE_OK;
}

static spate_status pass_chunk(struct scatter *scatter, const struct chunk_header *header) {
  struct edge_list *parsed = scatter->parsed;
  struct edge_list *kept = &scatter->kept;
  bool holds = holder_of(scatter, scatter->chunks) == scatter->team->rank;
  uint64_t edges = header->counts[EDGE_PAIRS];
  if (holds)
    TRY(make_room(scatter, header));
  if (edges > 0 && header->has_kinds)
    TRY(pass(scatter, parsed->relations_of, edges, kept->relations_of, kept->edges.count));
  if (edges > 0 && header->has_weights)
    TRY(pass(scatter, parsed->weights.upper, edges, kept->weights.upper, kept->edges.count));
  if (edges > 0 && header->has_wide_weights)
    TRY(pass(scatter, parsed->weights.lower, edges, kept->weights.lower, kept->edges.count));
  for (int which = 0; which < PAIR_LISTS; which++) {
    const struct id_pairs *from = pairs_of(parsed, which);
    struct id_pairs *to = pairs_of(kept, which);
    uint64_t count = header->counts[which];
    for (int end = 0; end < 2 && count > 0; end++) {
      TRY(pass(scatter, from->low[end], count, to->low[end], to->count));
      if (header->is_wide[which])
        TRY(pass(scatter, from->high[end], count, to->high[end], to->count));
    }
    to->count += holds ? count : 0;
  }
  scatter->chunks++;
  return SPATE_OK;
}

/* Rank 0 gives the header, and the others get it. */
static spate_status share_header(struct scatter *scatter, struct chunk_header *header) {
  struct edge_list *parsed = scatter->parsed;
  TRY(team_broadcast(scatter->team, header, sizeof *header, 0));
  if (header->has_chunk) {
    if (header->has_names && !scatter->kept.has_names)
      TRY(switch_to_names(scatter));
    if (header->has_names)
      TRY(number_names(scatter, &parsed->names, &parsed->edges,
                       (struct share){0, parsed->edges.count}));
    if (header->counts[LONE_PAIRS] + header->counts[EDGE_PAIRS] > 0)
      TRY(pass_chunk(scatter, header));
    edge_list_restart(parsed);
  }
  scatter->last_heard = clock_seconds();
  return SPATE_OK;
}

static spate_status announce(struct scatter *scatter, bool has_chunk, bool is_last) {
  const struct edge_list *list = scatter->parsed;
  struct chunk_header header = {has_chunk,
                                is_last,
                                list->has_names,
                                list->has_kinds,
                                list->has_weights,
                                list->weights.lower != NULL,
                                {list->lone.high[0] != NULL, list->edges.high[0] != NULL},
                                {list->has_names ? 0 : list->lone.count, list->edges.count}};
  return share_header(scatter, &header);
}

static spate_status observe_reading(void *user) {
  struct scatter *scatter = user;
  const struct edge_list *list = scatter->parsed;
  const struct team *team = scatter->team;
  uint64_t bytes = 2 * sizeof(uint32_t) * (list->edges.count + list->lone.count) +
                   NAME_BYTES * list->names.count + string_table_bytes(&list->names);
  bool is_full = bytes >= min_u64(team->round_bytes / CHUNKS_PER_ROUND, MOST_CHUNK_BYTES);
  if (is_full ||
      clock_seconds() - scatter->last_heard > team->timeout_seconds / HEADERS_PER_TIMEOUT)
    return announce(scatter, is_full, false);
  return SPATE_OK;
}

spate_status scatter_run(struct scatter *scatter, spate_status (*read)(void *user), void *user) {
  if (scatter->team->size == 1)
    return read(user);
  if (scatter->team->rank > 0) {
    for (struct chunk_header header = {0}; !header.is_last;)
      TRY(share_header(scatter, &header));
    return SPATE_OK;
  }
  scatter->last_heard = clock_seconds();
  input_observe(observe_reading, scatter);
  spate_status status = read(user);
  if (status == SPATE_OK)
    status = input_tell_observer();
  input_observe(NULL, NULL);
  return status == SPATE_OK ? announce(scatter, true, true) : status;
}

spate_status scatter_hand_over(struct scatter *scatter) {
  struct edge_list *list = scatter->parsed;
  struct edge_list *kept = &scatter->kept;
  string_index_free(&list->name_index, list->pool);
  string_index_free(&list->relation_index, list->pool);
  if (scatter->team->size == 1)
    return SPATE_OK;
  pool_free(list->pool, scatter->chunk_ends);
  string_table_free(&list->names, list->pool);
  list->has_names = kept->has_names;
  for (uint64_t i = 0; i < list->lone.count; i++)
    TRY(edge_list_add_vertex(kept, id_at(&list->lone, 0, i)));
  id_pairs_free(&list->lone, list->pool);
  list->lone = kept->lone;
  uint64_t scattered = kept->edges.count;
  TRY(team_sum(scatter->team, &scattered));
  if (scattered == 0)
    return SPATE_OK;
  id_pairs_free(&list->edges, list->pool);
  pool_free(list->pool, list->relations_of);
  pool_free(list->pool, list->weights.upper);
  pool_free(list->pool, list->weights.lower);
  list->edges = kept->edges;
  list->relations_of = kept->relations_of;
  list->weights = kept->weights;
  return string_table_broadcast(&list->relations, list->pool, scatter->team, 0);
}

spate_status scatter_name_vertices(struct scatter *scatter, spate_graph *graph) {
  const struct string_table *names = &scatter->parsed->names;
  id_pairs_free(&scatter->parsed->lone, scatter->parsed->pool);
  if (scatter->team->size > 1)
    return name_directory_finish(&scatter->directory, graph);
  return vertex_ids_adopt_names(&graph->ids, scatter->team, &graph->pool, names, names->count);
}
