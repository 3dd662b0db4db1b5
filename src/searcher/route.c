#include "src/searcher/route.h"

/* Fills some rows of every slab. */
struct route_round {
  struct planned_round plan;
  struct share rows;
  uint32_t *places;
};

struct route {
  struct share own; /* rows whose vertices are all this rank's, or isolated */
  struct exchange *exchange;
  uint64_t round_count;
  struct route_round *rounds;
  uint32_t *outgoing;
  uint32_t *incoming;
};

/* A GPU pays for each round. A processor pays more for fresh memory and for leaving its cache. */
static uint64_t round_bytes_of(const spate_searcher *searcher) {
  uint64_t slab = searcher->info.vertices / (uint64_t)searcher->team->size;
  uint64_t wanted = searcher->device->is_gpu ? UINT64_MAX : max_u64(2 * slab, 2 << 20);
  return min_u64(searcher->team->round_bytes, wanted);
}

/* One owner may have the records of all pieces, and their places are kept in 32 bits. */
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
  uint64_t piece = piece_for(round_bytes_of(searcher), (uint64_t)searcher->team->size);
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
  TRY(all_to_all_exchange(searcher->context, numbering->vertices / (uint64_t)searcher->team->size,
                          &route->exchange));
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

static spate_status gather_names(spate_searcher *searcher, const struct ghost_names *names) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  const struct layout *layout = &searcher->sharded.shards->layout;
  uint64_t slice = 32ULL * layout->slice_words;
  uint64_t most = shown_at_once(round_bytes_of(searcher), searcher->sharded.arcs, layout);
  stored_index *gathered;
  TRY(DEVICE_ARRAY(device, &scratch, gathered, most * layout->ranks));
  for (uint64_t first = 0; first < slice; first += most) {
    uint64_t each = min_u64(most, slice - first);
    for (uint64_t shard = 0; shard < searcher->sharded.count; shard++)
      device_copy(device, gathered + (layout->rank + shard) * each,
                  names->stored_of + shard * slice + first, each * sizeof *gathered);
    TRY(team_agree(searcher->team, SPATE_OK));
    if (searcher->team->size > 1)
      TRY(exchange_gather(searcher->exchange, gathered, each * sizeof *gathered));
    FOR_EACH(device, name_ghosts, each * layout->ranks / (device->is_gpu ? 1 : 32), .names = *names,
             .layout = *layout, .gathered = gathered, .first = (local_index)first,
             .each = (uint32_t)each);
    TRY(exchange_wait(searcher->exchange));
  }
  return SPATE_OK;
}

/* In place. */
static spate_status ask_names(spate_searcher *searcher, struct words ids, uint64_t count) {
  SCOPED_POOL(scratch);
  const struct numbering *numbering = &searcher->sharded.numbering;
  struct router router =
      router_for(searcher->context, &scratch, (uint64_t)HURRIED * numbering->vertices);
  return spread_fetch(&router, &numbering->by_id, (struct message){count, ids, {ids}},
                      TABLES(plain_words(numbering->stored_of)));
}

/* A rank keeps no more, so that they do not decide whether a huge graph fits. */
static uint64_t most_names(uint64_t round_bytes) {
  return 8 * round_bytes / sizeof(stored_index);
}

/* An entry for each id needs no index. It may take half as much room again. */
static bool names_all_ids(uint64_t rows, uint64_t ids, uint64_t round_bytes) {
  return 3 * rows >= 2 * ids && ids <= most_names(round_bytes);
}

/* The names that a rank has without asking. */
static struct ghost_names own_names(const struct numbering *numbering) {
  const struct spread *ids = &numbering->by_id;
  struct ghost_names names = {.of_run = numbering->stored_of, .by_id = *ids};
  names.stored_of = numbering->stored_of;
  names.run_first = ids->hands > 1 ? 0 : (bit_id)ids->first;
  names.run_count = ids->hands > 1 ? 0 : (uint32_t)ids->count;
  return names;
}

static spate_status count_run_rows(spate_searcher *searcher, struct ghost_names *names) {
  struct row_index ends[2];
  const struct row_index *first = names->index + names->run_first / 32;
  device_copy(searcher->device, &ends[0], first, sizeof *ends);
  TRY(device_download(searcher->device, &ends[1], first + names->run_count / 32 - 1, sizeof *ends));
  names->run_rows = ends[1].before + count_bits(ends[1].present) - ends[0].before;
  return SPATE_OK;
}

static spate_status name_all_ids(spate_searcher *searcher, struct pool *pool,
                                 struct ghost_names *names) {
  const struct numbering *numbering = &searcher->sharded.numbering;
  *names = (struct ghost_names){.by_id = numbering->by_id, .stored_of = numbering->stored_of};
  TRY(DEVICE_ARRAY(searcher->device, pool, names->of_row, numbering_ids(numbering)));
  TRY(gather_names(searcher, names));
  names->of_run = names->of_row;
  names->run_count = (uint32_t)numbering_ids(numbering);
  return SPATE_OK;
}

/* Leaves them all zeros if they are too many. */
static spate_status learn_names(spate_searcher *searcher, struct pool *pool, void *workspace) {
  enum { ASKING_COST = 16 }; /* of one id, against seeing one go by in a gather */
  struct ghost_names *names = workspace;
  const struct numbering *numbering = &searcher->sharded.numbering;
  const struct shard_view *shard = searcher->sharded.shards;
  if (searcher->team->size == 1)
    return name_all_ids(searcher, pool, names);
  *names = own_names(numbering);
  names->index = shard->by_source.index;
  if (names->run_count)
    TRY(count_run_rows(searcher, names));
  uint64_t ghosts = shard->source_rows - names->run_rows;
  uint64_t most[] = {shard->source_rows, ghosts};
  TRY(team_reduce(searcher->team, most, COUNT_OF(most), MPI_UINT64_T, MPI_MAX));
  uint64_t round_bytes = searcher->team->round_bytes;
  if (names_all_ids(most[0], numbering_ids(numbering), round_bytes))
    return name_all_ids(searcher, pool, names);
  if (most[1] > most_names(round_bytes)) {
    *names = (struct ghost_names){0};
    return SPATE_OK;
  }
  TRY(DEVICE_ARRAY(searcher->device, pool, names->of_row, ghosts));
  if (ASKING_COST * most[1] > numbering_ids(numbering))
    return gather_names(searcher, names);
  FOR_EACH(searcher->device, list_ghosts, shard->layout.words, .names = *names);
  return ask_names(searcher, plain_words(names->of_row), ghosts);
}

static const struct workspace_type names_workspace = {sizeof(struct ghost_names), learn_names};

/* Its ids are its local indices, so that it needs no plan. */
static bool is_one_run(const spate_searcher *searcher) {
  return searcher->team->size == 1 && searcher->sharded.numbering.by_id.hands <= 1;
}

static spate_status find_names(spate_searcher *searcher, struct ghost_names *names) {
  struct ghost_names own = own_names(&searcher->sharded.numbering);
  const struct ghost_names *known = &own;
  if (!is_one_run(searcher))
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
    TRY(exchange_all_to_all(route->exchange,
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
      TRY(find_names(searcher, &direct.names));
  if (!is_one_run(searcher))
    TRY(searcher_workspace(searcher, &route_workspace, (void *)&route));
  bool has_names = direct.names.stored_of != NULL;
  for (int k = 0; k < MOST_VALUES && columns[k].to.first;) {
    for (direct.width = 0; direct.width < ROUTE_WIDTH && columns[k].to.first; k++) {
      direct.columns[direct.width] = columns[k];
      direct.columns[direct.width++].are_parents &= has_names;
    }
    TRY(run_route(searcher, route, direct));
  }
  if (route->round_count)
    TRY(exchange_wait(route->exchange));
  for (int k = 0; k < MOST_VALUES && !has_names; k++)
    if (columns[k].are_parents)
      TRY(ask_names(searcher, columns[k].to, numbering->by_stored.count));
  return SPATE_OK;
}

static spate_status dry_names(struct dry_run *run, struct pool *pool) {
  SCOPED_POOL(learning);
  const struct layout *layout = &run->footprint.layout;
  uint64_t round_bytes = run->context.team.round_bytes;
  uint64_t rows = run->footprint.source_rows;
  uint64_t ids = 32ULL * layout->words;
  uint64_t margin = rows / 20; /* as the rows are sampled */
  uint64_t run_rows = run->shape->skewed ? 0 : ids / layout->ranks;
  uint64_t names = min_u64(rows, most_names(round_bytes));
  if (names_all_ids(rows + margin, ids, round_bytes))
    names = ids;
  else if (rows > names + margin + run_rows)
    names = 0;
  uint64_t keys = router_round_keys(round_bytes, HURRIED * run->shape->vertices, layout->ranks);
  uint64_t shown = shown_at_once(round_bytes, run->shape->arcs, layout) * layout->ranks;
  TRY(dry_take(run, pool, names * sizeof(stored_index)));
  return dry_take(run, &learning, max_u64(router_bytes(keys, 0, 1), shown * sizeof(stored_index)));
}

spate_status dry_route(struct dry_run *run, struct pool *pool, bool has_parents) {
  const struct footprint *footprint = &run->footprint;
  const struct layout *layout = &footprint->layout;
  uint64_t round_bytes = run->context.team.round_bytes;
  if (layout->ranks == 1)
    return SPATE_OK;
  uint64_t rows = footprint->routed_rows;
  uint64_t moved = min_u64(rows, 32ULL * layout->slice_words);
  uint64_t piece = min_u64(piece_for(round_bytes, layout->ranks), rows);
  uint64_t records = 2 * min_u64(moved, piece + piece / 8);
  uint64_t planning = piece + piece / 8; /* a router's keys and cells */
  TRY(dry_take(run, pool,
               (rows + moved + max_u64(records * ROUTE_WIDTH, planning)) * sizeof(uint32_t)));
  return has_parents ? dry_names(run, pool) : SPATE_OK;
}
