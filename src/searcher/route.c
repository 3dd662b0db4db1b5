#include "src/searcher/route.h"

/* Fills some rows of every slab. */
struct route_round {
  struct planned_round plan;
  struct share rows;
  uint32_t *places;
};

struct route {
  struct share own; /* rows whose vertices are all this rank's, or isolated */
  uint64_t round_count;
  struct route_round *rounds;
  uint32_t *outgoing;
  uint32_t *incoming;
};

/* One owner may have the records of all pieces, and all_to_all counts words in 31 bits. */
static uint64_t piece_for(uint64_t round_bytes, uint64_t ranks) {
  uint64_t record_bytes = sizeof(uint32_t) * ROUTE_WIDTH;
  return round_up(min_u64(round_bytes / (2 * record_bytes), (1U << 29) / ranks), 128);
}

/* Ids that are in runs rise with the stored indices. Where they are dealt, no rows are apart. */
static spate_status find_own_rows(spate_searcher *searcher, struct share *own) {
  const struct numbering *numbering = &searcher->sharded.numbering;
  const struct spread *slab = &numbering->by_stored;
  uint32_t owned = searcher->sharded.shards->layout.owned;
  stored_index ends[2];
  if (numbering->by_id.hands > 1 || owned == 0)
    return SPATE_OK;
  device_copy(searcher->device, &ends[0], numbering->stored_of, sizeof *ends);
  TRY(device_download(searcher->device, &ends[1], numbering->stored_of + owned - 1, sizeof *ends));
  uint64_t first = max_u64(ends[0], slab->first);
  uint64_t end = min_u64(ends[1] + 1ULL, slab->first + slab->count);
  if (first < end)
    *own = (struct share){first - slab->first, end - first};
  return SPATE_OK;
}

/* Cuts the rows on either side of the own into rounds. */
static spate_status lay_out_rounds(spate_searcher *searcher, struct pool *pool,
                                   struct route *route) {
  uint64_t rows = searcher->sharded.numbering.by_stored.count;
  uint64_t piece = piece_for(searcher->team->round_bytes, (uint64_t)searcher->team->size);
  uint64_t own_end = route->own.first + route->own.count;
  const struct share sides[] = {{0, route->own.first}, {own_end, rows - own_end}};
  uint64_t longest[] = {sides[0].count, sides[1].count};
  uint32_t *places;
  TRY(team_reduce(searcher->team, longest, COUNT_OF(longest), MPI_UINT64_T, MPI_MAX));
  TRY(HOST_ARRAY(pool, route->rounds, (longest[0] + longest[1]) / piece + 2));
  TRY(DEVICE_ARRAY(searcher->device, pool, places, rows - route->own.count));
  for (int side = 0; side < 2; side++)
    for (uint64_t done = 0; done < longest[side]; done += piece) {
      uint64_t first = min_u64(done, sides[side].count);
      uint64_t count = min_u64(piece, sides[side].count - first);
      route->rounds[route->round_count++] =
          (struct route_round){.rows = {sides[side].first + first, count}, .places = places};
      places += count;
    }
  return SPATE_OK;
}

static spate_status plan_route(spate_searcher *searcher, struct pool *pool, void *workspace) {
  SCOPED_POOL(scratch);
  struct route *route = workspace;
  const struct numbering *numbering = &searcher->sharded.numbering;
  struct router router = router_for(searcher->context, &scratch, 0);
  uint64_t most_sent = 0;
  uint64_t most_taken = 1;
  TRY(find_own_rows(searcher, &route->own));
  TRY(lay_out_rounds(searcher, pool, route));
  for (uint64_t i = 0; i < route->round_count; i++) {
    struct route_round *round = &route->rounds[i];
    TRY(spread_plan(&router, &numbering->by_id, numbering->id_of + round->rows.first,
                    round->rows.count, round->places, pool, &round->plan));
    most_sent = max_u64(most_sent, round->plan.answer_count);
    most_taken = max_u64(most_taken, round->plan.reply_count);
  }
  pool_release(&scratch);
  TRY(DEVICE_ARRAY(searcher->device, pool, route->outgoing,
                   (most_sent + most_taken) * ROUTE_WIDTH));
  route->incoming = route->outgoing + most_sent * ROUTE_WIDTH;
  return SPATE_OK;
}

static const struct workspace_type route_workspace = {sizeof(struct route), plan_route};

/* How much of its `stored_of` each rank shows the others at a time. */
static uint64_t shown_at_once(uint64_t round_bytes, uint64_t arcs, const struct layout *layout) {
  uint64_t words = 4 * router_round_keys(round_bytes, arcs, layout->ranks);
  return min_u64(round_up(divide_up(words, layout->ranks), 32), 32ULL * layout->slice_words);
}

/* To see an id go by takes a small part of the time to ask for it. */
static bool are_ghosts_few(uint64_t rows, const struct layout *layout) {
  return rows < 2ULL * layout->words;
}

static spate_status gather_names(spate_searcher *searcher, const struct ghost_names *names) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  const struct layout *layout = &searcher->sharded.shards->layout;
  uint64_t most = shown_at_once(searcher->team->round_bytes, searcher->sharded.arcs, layout);
  stored_index *gathered;
  TRY(DEVICE_ARRAY(device, &scratch, gathered, most * layout->ranks));
  for (uint64_t first = 0; first < names->by_id.count; first += most) {
    uint64_t each = min_u64(most, names->by_id.count - first);
    device_copy(device, gathered + layout->rank * each, names->stored_of + first,
                each * sizeof *gathered);
    TRY(team_agree(searcher->team, SPATE_OK));
    TRY(exchange_gather(searcher->exchange, gathered, each * sizeof *gathered));
    FOR_EACH(device, name_ghosts, each * layout->ranks, .names = *names, .layout = *layout,
             .gathered = gathered, .first = (local_index)first, .each = (uint32_t)each);
    TRY(exchange_wait(searcher->exchange));
  }
  return SPATE_OK;
}

static spate_status learn_names(spate_searcher *searcher, struct pool *pool, void *workspace) {
  SCOPED_POOL(scratch);
  struct ghost_names *names = workspace;
  const struct numbering *numbering = &searcher->sharded.numbering;
  const struct shard_view *shard = searcher->sharded.shards;
  *names = (struct ghost_names){numbering->by_id, numbering->stored_of, shard->by_source.index};
  TRY(DEVICE_ARRAY(searcher->device, pool, names->of_row, shard->source_rows + 1ULL));
  uint64_t most_rows = shard->source_rows;
  TRY(team_max(searcher->team, &most_rows));
  if (!are_ghosts_few(most_rows, &shard->layout))
    return gather_names(searcher, names);
  struct router router =
      router_for(searcher->context, &scratch, (uint64_t)HURRIED * numbering->vertices);
  FOR_EACH(searcher->device, list_ghosts, shard->layout.words, .names = *names);
  return spread_look_up(&router, &numbering->by_id, numbering->stored_of, names->of_row,
                        shard->source_rows, names->of_row);
}

static const struct workspace_type names_workspace = {sizeof(struct ghost_names), learn_names};

spate_status route_ghosts(spate_searcher *searcher, struct ghost_names *names) {
  const struct numbering *numbering = &searcher->sharded.numbering;
  const struct ghost_names *known = &(struct ghost_names){numbering->by_id, numbering->stored_of};
  if (searcher->team->size > 1)
    TRY(searcher_workspace(searcher, &names_workspace, (void *)&known));
  *names = *known;
  return SPATE_OK;
}

static void fill_rows(spate_searcher *searcher, struct move_columns_args move, struct share rows) {
  move.first_label = (stored_index)(searcher->sharded.numbering.by_stored.first + rows.first);
  for (uint32_t k = 0; k < move.width; k++)
    move.columns[k].to.first = word_at(move.columns[k].to, rows.first);
  TWIN(searcher->device, move_columns)(searcher->device, &move, rows.count);
}

static spate_status run_route(spate_searcher *searcher, const struct route *route,
                              struct move_columns_args direct) {
  const struct numbering *numbering = &searcher->sharded.numbering;
  struct move_columns_args pack = direct;
  struct move_columns_args unpack = direct;
  for (uint32_t k = 0; k < direct.width; k++) {
    pack.columns[k].to = words_of(route->outgoing, direct.width, k);
    unpack.columns[k].from = words_of(route->incoming, direct.width, k);
    unpack.columns[k].are_parents = false;
  }
  for (uint64_t i = 0; i < route->round_count; i++) {
    const struct planned_round *plan = &route->rounds[i].plan;
    pack.keys = plan->indices;
    unpack.keys = route->rounds[i].places;
    TWIN(searcher->device, move_columns)(searcher->device, &pack, plan->answer_count);
    TRY(exchange_all_to_all(searcher->exchange,
                            &(struct parcels){route->outgoing, plan->answers, route->incoming,
                                              plan->replies, direct.width * sizeof(uint32_t)}));
    fill_rows(searcher, unpack, route->rounds[i].rows);
  }
  direct.keys = numbering->id_of + route->own.first;
  direct.first_key = (uint32_t)numbering->by_id.first;
  for (uint32_t k = 0; k < direct.width && !numbering->facts.vertices; k++)
    direct.columns[k].from = plain_words(numbering->stored_of); /* which has a first item */
  fill_rows(searcher, direct, route->own);
  return SPATE_OK;
}

spate_status route_to_slabs(spate_searcher *searcher,
                            const struct route_column columns[MOST_VALUES]) {
  const struct numbering *numbering = &searcher->sharded.numbering;
  const struct route *route = &(struct route){.own = {0, numbering->vertices}};
  struct move_columns_args direct = {0};
  for (int k = 0; k < MOST_VALUES; k++)
    if (columns[k].are_parents)
      TRY(route_ghosts(searcher, &direct.names));
  if (searcher->team->size > 1 || numbering->by_id.hands > 1)
    TRY(searcher_workspace(searcher, &route_workspace, (void *)&route));
  for (int k = 0; k < MOST_VALUES && columns[k].to.first;) {
    for (direct.width = 0; direct.width < ROUTE_WIDTH && columns[k].to.first; k++)
      direct.columns[direct.width++] = columns[k];
    TRY(run_route(searcher, route, direct));
  }
  return exchange_wait(searcher->exchange);
}

spate_status dry_route(struct dry_run *run, struct pool *pool, bool has_parents) {
  const struct footprint *footprint = &run->footprint;
  const struct layout *layout = &footprint->layout;
  uint64_t round_bytes = run->context.team.round_bytes;
  if (layout->ranks == 1)
    return SPATE_OK;
  if (has_parents) {
    SCOPED_POOL(learning);
    uint64_t keys = router_round_keys(round_bytes, HURRIED * run->shape->vertices, layout->ranks);
    uint64_t shown = shown_at_once(round_bytes, run->shape->arcs, layout) * layout->ranks;
    TRY(dry_take(run, pool, footprint->source_rows * sizeof(stored_index)));
    TRY(dry_take(run, &learning, max_u64(router_bytes(keys, 0, 1), shown * sizeof(stored_index))));
  }
  uint64_t rows = footprint->routed_rows;
  uint64_t moved = min_u64(rows, 32ULL * layout->slice_words);
  uint64_t piece = min_u64(piece_for(round_bytes, layout->ranks), rows);
  uint64_t records = 2 * min_u64(moved, piece + piece / 8);
  uint64_t planning = piece + piece / 8; /* a router's keys and cells */
  return dry_take(run, pool,
                  (rows + moved + max_u64(records * ROUTE_WIDTH, planning)) * sizeof(uint32_t));
}
