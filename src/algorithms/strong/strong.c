/* Strong components, by floods. Every vertex learns the first vertex, in a scrambled order, that
 * reaches it and the first that it reaches. Where the two are one, that is the root of its
 * component. The other vertices fall into parts by their two labels, and all parts are flooded
 * again at once, as in Alabandi, Sands, Biros and Burtscher's ECL-SCC. As the order has nothing to
 * do with the graph's shape, parts shrink as they do in a quicksort.
 *
 * Only vertices whose label fell pass it on. Now and then all vertices jump to the label of their
 * label's vertex (pointer jumping), which takes a label down a chain in a logarithmic number of
 * rounds.
 *
 * A lone rank on the CPU does better with a depth-first search (depth_first.c), and so do several
 * ranks once little is left of a deep graph (remainder.c). */
#include "src/algorithms/strong/strong.h"

#include <inttypes.h>

#include "src/algorithms/components/labels.h"
#include "src/algorithms/strong/depth_first.h"
#include "src/algorithms/strong/remainder.h"

enum { SAMPLINGS = 3 };

/* Several ranks go on for this many rounds before they ask whether one could finish alone. */
enum { ROUNDS_BEFORE_REMAINDER = 8 };

/* A jump that queues less than this many times what was queued is followed by ever more rounds
 * without one, up to a limit. */
enum { GAINFUL_JUMP = 2, MOST_ROUNDS_PER_JUMP = 32 };

struct flood_run {
  spate_searcher *searcher;
  struct settle_args settling;
  struct label_exchange exchange; /* on several ranks */
  bit_id *roots;
  uint64_t rounds;
  bool finished;
};

/* Over all ranks. */
struct backlog {
  uint64_t queued;
  uint64_t any_open;
};

/* `spare` is memory of the caller's, which serves as each way's second queue. */
static spate_status equip(struct flood_run *run, uint32_t *const spare[WAYS], struct pool *pool) {
  spate_searcher *searcher = run->searcher;
  struct device *device = searcher->device;
  struct shard_view shard = query_shard(searcher, 0);
  struct settle_args *settling = &run->settling;
  struct flood *flood = &settling->flood;
  *flood = (struct flood){shard.layout,
                          {shard.by_source, shard.by_destination},
                          searcher->query.filter,
                          searcher->sharded.numbering.skewed};
  for (uint32_t way = 0; way < WAYS; way++) {
    TRY(DEVICE_ARRAY(device, pool, flood->tags[way], shard.layout.owned));
    TRY(DEVICE_ARRAY(device, pool, flood->queues[0][way], shard.layout.owned));
    TRY(DEVICE_ARRAY(device, pool, settling->pieces[way], most_flood_pieces(shard.arcs)));
    flood->queues[1][way] = spare[way];
  }
  TRY(DEVICE_ZEROS(device, pool, flood->counts, 1));
  return shard.layout.ranks > 1 ? label_exchange_equip(searcher, flood, pool, &run->exchange)
                                : SPATE_OK;
}

spate_status dry_strong(struct dry_run *run) {
  SCOPED_POOL(pool);
  const struct layout *layout = &run->searcher.sharded.numbering.layout;
  uint64_t roots_and_names = (layout->ranks > 1 ? 1ULL : 2) * layout->owned;
  TRY(dry_take(run, &pool, components_label_room(&run->searcher) * sizeof(stored_index)));
  TRY(dry_strong_validation(run));
  TRY(equip(&(struct flood_run){&run->searcher}, (uint32_t *[WAYS]){0}, &pool));
  return dry_take(run, &pool,
                  roots_and_names * sizeof(bit_id) +
                      routing_bytes(&run->footprint, id_round_keys(&run->searcher), 2, 1));
}

static spate_status read_backlog(const struct flood_run *run, struct backlog *backlog) {
  struct flood_counts counts;
  TRY(device_download(run->searcher->device, &counts, run->settling.flood.counts, sizeof counts));
  *backlog =
      (struct backlog){(uint64_t)counts.iterations[0].queued[FORWARDS] +
                           counts.iterations[0].queued[BACKWARDS] + counts.iterations[0].pieces,
                       counts.any_open};
  return team_reduce(run->searcher->team, backlog, 2, MPI_UINT64_T, MPI_SUM);
}

static spate_status jump(struct flood_run *run) {
  const struct flood *flood = &run->settling.flood;
  for (uint32_t way = 0; way < WAYS; way++) {
    if (flood->layout.ranks > 1)
      TRY(label_exchange_jump(&run->exchange, way));
    FOR_EACH(run->searcher->device, jump, flood->layout.owned, .flood = *flood, .way = way);
  }
  return SPATE_OK;
}

static spate_status run_round(struct flood_run *run, bool is_first, struct backlog *backlog) {
  spate_searcher *searcher = run->searcher;
  run->rounds++;
  run->settling.pulls = is_first;
  TWIN(searcher->device, settle)(searcher->device, &run->settling, 1);
  if (searcher->team->size > 1)
    TRY(label_exchange_deliver(&run->exchange, is_first));
  team_progress(searcher->team, "strong components: round %" PRIu64, run->rounds);
  return read_backlog(run, backlog);
}

/* The remainder only shrinks between floods. */
static spate_status try_remainder(struct flood_run *run, bool is_first) {
  bool is_due =
      run->rounds == ROUNDS_BEFORE_REMAINDER || (run->rounds > ROUNDS_BEFORE_REMAINDER && is_first);
  if (run->searcher->team->size == 1 || !is_due)
    return SPATE_OK;
  return finish_remainder(&run->exchange, run->roots, &run->finished);
}

static spate_status run_flood(struct flood_run *run, struct backlog *backlog) {
  const struct flood *flood = &run->settling.flood;
  for (uint32_t i = 1; i <= SAMPLINGS; i++)
    FOR_EACH(run->searcher->device, sample_labels, flood->layout.owned, .flood = *flood,
             .lists = i == SAMPLINGS);
  for (uint64_t round = 0, next_jump = 0, pause = 1;; round++) {
    TRY(try_remainder(run, round == 0));
    if (run->finished)
      return SPATE_OK;
    TRY(run_round(run, round == 0, backlog));
    uint64_t queued = backlog->queued;
    if (queued == 0)
      return SPATE_OK;
    if (round < next_jump)
      continue;
    TRY(jump(run));
    TRY(read_backlog(run, backlog));
    pause = backlog->queued >= GAINFUL_JUMP * queued ? 1 : min_u64(2 * pause, MOST_ROUNDS_PER_JUMP);
    next_jump = round + pause;
  }
}

static spate_status run_floods(struct flood_run *run) {
  struct device *device = run->searcher->device;
  const struct flood *flood = &run->settling.flood;
  uint64_t owned = flood->layout.owned;
  FOR_EACH(device, open_tags, owned, .flood = *flood);
  for (;;) {
    struct backlog backlog;
    TRY(run_flood(run, &backlog));
    if (run->finished)
      return SPATE_OK;
    if (!backlog.any_open)
      break;
    device_fill(device, &flood->counts->any_open, 0, sizeof flood->counts->any_open);
    FOR_EACH(device, split_parts, owned, .flood = *flood);
  }
  FOR_EACH(device, read_roots, owned, .flood = *flood, .roots = run->roots);
  return SPATE_OK;
}

/* Starts the clock. `spare` has a word per own vertex. */
static spate_status find_roots(const struct union_find *union_find, uint32_t *spare,
                               struct pool *pool) {
  spate_searcher *searcher = union_find->searcher;
  if (searcher->team->size == 1 && !searcher->device->is_gpu) {
    struct host_graph graph = {union_find->shard.layout.owned, union_find->shard.by_destination,
                               searcher->query.filter};
    searcher_mark(searcher, 0);
    return search_depth_first(searcher->team, searcher->device, &graph, union_find->links);
  }
  struct flood_run run = {searcher, .roots = union_find->links};
  TRY(equip(&run, (uint32_t *[]){run.roots, spare}, pool));
  TRY(team_agree(searcher->team, SPATE_OK));
  searcher_mark(searcher, 0);
  TRY(run_floods(&run));
  components_of(searcher)->rounds = run.rounds;
  return SPATE_OK;
}

static spate_status find_labels(spate_searcher *searcher, struct pool *pool,
                                struct labelling labelling) {
  if (searcher->mask.allowed_arcs == 0)
    return WEAK_COMPONENTS.label(searcher, pool, labelling);
  struct union_find union_find = {searcher, query_shard(searcher, 0)};
  stored_index *names;
  TRY(DEVICE_ARRAY(searcher->device, pool, union_find.links, union_find.shard.layout.owned));
  if (searcher->team->size == 1) {
    TRY(DEVICE_ARRAY(searcher->device, pool, names, union_find.shard.layout.owned));
    TRY(find_roots(&union_find, names, pool));
    label_alone(&union_find, names, labelling);
    return SPATE_OK;
  }
  SCOPED_POOL(flooding);
  struct trees trees;
  TRY(find_roots(&union_find, labelling.labels, &flooding));
  pool_release(&flooding);
  TRY(trees_equip(searcher, pool, union_find.links, &trees));
  return label_trees(&trees, labelling);
}

spate_status spate_strong_components(spate_searcher *searcher, const spate_query *query,
                                     const spate_components_result **result) {
  static const struct component_method strong = {find_labels, strong_components_validate};
  return components_find(searcher, "strong components",
                         searcher->sharded.undirected ? &WEAK_COMPONENTS : &strong, query, result);
}
