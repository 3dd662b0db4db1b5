/* An arc that crosses between ranks is a *tie* between two trees, and ties are taken in batches. In
 * a round, each rank contracts its ties into groups, every root of a group links to the first of
 * them in a random order, and pointer jumping flattens the trees. A root that is still tied
 * survives a round with odds of a half at most, so a batch takes a logarithmic number of rounds on
 * any graph. Once few ties are left, all ranks take them all and finish in one round.
 *
 * A rank names an id at most once in any request, so no vertex hears from a rank twice. */
#include "src/algorithms/components/merge.h"

#include "partition/ranks/device_arrays.h"

/* Past this mean degree, it pays to look for a giant component in a sample of the arcs first. */
enum { SAMPLING_DEGREE = 4 * SAMPLED_ARCS };

/* Batches are larger than they must be while an array has no more than this share of a round. */
enum { ROUND_BYTES_PER_END = 8, MOST_ENDS_PER_VERTEX = 2 };

static uint64_t runs_in(uint64_t arcs) {
  return divide_up(arcs, ARCS_PER_RUN);
}

spate_status merger_equip(const struct union_find *union_find, struct pool *pool,
                          struct merger *merger) {
  spate_searcher *searcher = union_find->searcher;
  struct device *device = searcher->device;
  struct layout layout = union_find->shard.layout;
  uint64_t words = layout.words;
  uint64_t slice = 32ULL * layout.slice_words;
  *merger = (struct merger){
      .union_find = union_find,
      .device = device,
      .team = searcher->team,
      .layout = layout,
      .router = router_for(searcher->context, pool, 32 * words),
      .by_id = searcher->sharded.numbering.by_id,
      .parents = union_find->links,
      .capacity = max_u64(slice, min_u64(MOST_ENDS_PER_VERTEX * slice,
                                         searcher->team->round_bytes / ROUND_BYTES_PER_END))};
  TRY(DEVICE_ZEROS(device, pool, merger->climbing, slice));
  TRY(DEVICE_ZEROS(device, pool, merger->crossings_before, runs_in(union_find->shard.arcs) + 1));
  TRY(DEVICE_ARRAY(device, pool, merger->giant, words));
  TRY(DEVICE_ARRAY(device, pool, merger->set.bits, words));
  TRY(DEVICE_ZEROS(device, pool, merger->set.before, words / SET_BLOCK_WORDS + 1));
  TRY(DEVICE_ARRAY(device, pool, merger->ties.ends, merger->capacity));
  TRY(DEVICE_ARRAY(device, pool, merger->ties.partners, merger->capacity));
  return DEVICE_ARRAY(device, pool, merger->spare, merger->capacity);
}

static void clear_set(const struct merger *merger) {
  device_fill(merger->device, merger->set.bits, 0, merger->layout.words * sizeof(uint32_t));
}

static spate_status number_set(const struct merger *merger, uint64_t *members) {
  uint64_t blocks = merger->layout.words / SET_BLOCK_WORDS;
  FOR_EACH(merger->device, count_members, blocks, .set = merger->set);
  return device_scan(merger->device, merger->set.before, blocks, members);
}

spate_status merger_list_distinct(struct merger *merger, const bit_id *ids, const bool *chosen,
                                  uint64_t count, uint64_t *distinct) {
  clear_set(merger);
  FOR_EACH(merger->device, add_members, count, .set = merger->set, .ids = ids, .chosen = chosen);
  TRY(number_set(merger, distinct));
  FOR_EACH(merger->device, list_members, merger->layout.words, .set = merger->set,
           .members = merger->spare);
  return SPATE_OK;
}

static spate_status fetch_parents(struct merger *merger, bit_id *ids, uint64_t count) {
  return spread_look_up(&merger->router, &merger->by_id, merger->parents, ids, count, ids);
}

/* Until the parent of every climbing vertex is a root. */
static spate_status jump_to_roots(struct merger *merger) {
  for (uint64_t owned = merger->layout.owned;;) {
    uint64_t asked;
    TRY(merger_list_distinct(merger, merger->parents, merger->climbing, owned, &asked));
    uint64_t most_asked = asked;
    TRY(team_max(merger->team, &most_asked));
    if (most_asked == 0)
      return SPATE_OK;
    TRY(fetch_parents(merger, merger->spare, asked));
    FOR_EACH(merger->device, take_answers, owned, .set = merger->set, .ids = merger->parents,
             .chosen = merger->climbing, .answers = merger->spare);
  }
}

/* Leaves each end once, and only if it is tied to another. All of a group have one partner. */
static spate_status contract_ties(struct merger *merger, uint64_t *ends) {
  struct device *device = merger->device;
  uint32_t *links = merger->spare;
  uint64_t count = *ends;
  clear_set(merger);
  FOR_EACH(device, add_open_ties, count, .ties = merger->ties, .set = merger->set);
  TRY(number_set(merger, ends));
  FOR_EACH(device, count_from, *ends, .first = 0, .numbers = links);
  FOR_EACH(device, unite_ties, count, .ties = merger->ties, .set = merger->set, .links = links);
  FOR_EACH(device, flatten_forest, *ends, .links = links);
  FOR_EACH(device, list_members, merger->layout.words, .set = merger->set,
           .members = merger->ties.ends);
  merger->spare = merger->ties.partners;
  merger->ties.partners = links;
  return SPATE_OK;
}

static spate_status receive_links(void *user, const struct message *message) {
  const struct merger *merger = user;
  FOR_EACH(merger->device, hook_roots, message->count, .layout = merger->layout,
           .message = *message, .parents = merger->parents, .climbing = merger->climbing,
           .round = merger->rounds);
  return SPATE_OK;
}

static struct message choose_leaders(struct merger *merger, uint64_t ends) {
  struct device *device = merger->device;
  bit_id *leaders = merger->spare;
  merger->rounds++;
  device_copy(device, leaders, merger->ties.ends, ends * sizeof *leaders);
  FOR_EACH(device, elect_leaders, ends, .ties = merger->ties, .leaders = leaders,
           .round = merger->rounds);
  FOR_EACH(device, follow_leaders, ends, .partners = merger->ties.partners, .leaders = leaders);
  return (struct message){ends, plain_words(merger->ties.ends), {plain_words(leaders)}};
}

static spate_status gather_slots(const struct merger *merger, uint32_t *slots, uint64_t slot) {
  struct exchange *exchange = merger->union_find->searcher->exchange;
  TRY(team_agree(merger->team, SPATE_OK));
  TRY(exchange_gather(exchange, slots, slot * sizeof *slots));
  return exchange_wait(exchange);
}

/* The last round: every rank contracts all ranks' ties, so its groups are whole trees. */
static spate_status join_all_ties(struct merger *merger, uint64_t ends, uint64_t slot) {
  struct device *device = merger->device;
  struct ties own = merger->ties;
  struct ties all = {merger->spare, own.ends};
  uint64_t first = merger->layout.rank * slot;
  device_copy(device, all.ends + first, own.ends, slot * sizeof *own.ends);
  FOR_EACH(device, place_partners, slot, .partners = own.partners, .ends = ends, .first = first,
           .slots = all.partners);
  TRY(gather_slots(merger, all.ends, slot));
  TRY(gather_slots(merger, all.partners, slot));
  merger->ties = all;
  merger->spare = own.partners;
  ends = merger->layout.ranks * slot;
  TRY(contract_ties(merger, &ends));
  struct message links = choose_leaders(merger, ends);
  return receive_links(merger, &links);
}

/* Every parent is a root before and after. */
static spate_status join_batch(struct merger *merger, uint64_t ends) {
  uint64_t rounds_before = merger->rounds;
  uint64_t few = min_u64(merger->capacity, merger->router.round_keys) / merger->layout.ranks;
  uint64_t asked;
  uint64_t slot;
  TRY(merger_list_distinct(merger, merger->ties.ends, NULL, ends, &asked));
  TRY(fetch_parents(merger, merger->spare, asked));
  FOR_EACH(merger->device, take_answers, ends, .set = merger->set, .ids = merger->ties.ends,
           .chosen = NULL, .answers = merger->spare);
  for (;;) {
    TRY(contract_ties(merger, &ends));
    slot = round_up(ends, 2); /* whole multiples of 8 bytes */
    TRY(team_max(merger->team, &slot));
    if (slot <= few)
      break;
    TRY(spread_send(&merger->router, &merger->by_id, choose_leaders(merger, ends), receive_links,
                    merger));
    TRY(jump_to_roots(merger));
    TRY(fetch_parents(merger, merger->ties.ends, ends));
  }
  if (slot)
    TRY(join_all_ties(merger, ends, slot));
  if (merger->rounds == rounds_before)
    return SPATE_OK;
  device_fill(merger->device, merger->climbing, true, merger->layout.owned * sizeof(bool));
  return jump_to_roots(merger);
}

static spate_status join_crossings(struct merger *merger, const struct crossings *crossings) {
  uint64_t runs = runs_in(crossings->shard.arcs);
  uint64_t ties;
  FOR_EACH(merger->device, count_crossings, runs, .crossings = *crossings);
  TRY(device_scan(merger->device, crossings->before, runs, &ties));
  uint64_t batches = divide_up(ties, merger->capacity / 2);
  TRY(team_max(merger->team, &batches));
  for (uint64_t batch = 0; batch < batches; batch++) {
    uint64_t first = share_start(ties, batch, batches);
    uint64_t count = share_start(ties, batch + 1, batches) - first;
    FOR_EACH(merger->device, list_crossings, runs, .crossings = *crossings, .ties = merger->ties,
             .first = first, .count = count);
    TRY(join_batch(merger, 2 * count));
  }
  return SPATE_OK;
}

/* If a tree has most of some rank's arcs, all ranks learn its vertices. */
static spate_status share_giant(struct merger *merger, struct crossings *crossings) {
  const struct layout *layout = &merger->layout;
  bit_id root;
  TRY(union_find_find_giant(merger->union_find, &root));
  TRY(team_reduce(merger->team, &root, 1, MPI_UINT32_T, MPI_MIN));
  if (root == NO_VERTEX)
    return SPATE_OK;
  FOR_EACH(merger->device, mark_giant, layout->slice_words, .layout = *layout,
           .parents = merger->parents, .root = root, .giant = merger->giant);
  crossings->giant = merger->giant;
  return gather_slots(merger, merger->giant, layout->slice_words);
}

/* If few arcs stay on the rank, reading them all to find those costs more than it saves. */
static spate_status has_few_own_arcs(const struct union_find *union_find, bool *few) {
  struct device *device = union_find->searcher->device;
  uint32_t own = 0;
  FOR_EACH(device, sample_owners, FOREST_SAMPLES, .shard = union_find->shard,
           .owners = union_find->samples);
  TRY(device_wait(device));
  for (int i = 0; i < FOREST_SAMPLES; i++)
    own += union_find->samples[i] == union_find->shard.layout.rank;
  *few = own < FOREST_SAMPLES / 3;
  return SPATE_OK;
}

spate_status merger_join_forests(struct merger *merger) {
  const struct union_find *union_find = merger->union_find;
  const spate_searcher *searcher = union_find->searcher;
  uint64_t arcs = searcher->mask.allowed_arcs;
  struct crossings crossings = {.shard = union_find->shard,
                                .by_id = merger->by_id,
                                .filter = searcher->query.filter,
                                .undirected = searcher->sharded.undirected,
                                .sampled = arcs > (uint64_t)SAMPLING_DEGREE *
                                                      searcher->sharded.numbering.facts.vertices,
                                .before = merger->crossings_before};
  if (crossings.sampled && union_find->shard.arcs)
    TRY(has_few_own_arcs(union_find, &crossings.with_own));
  if (crossings.with_own)
    FOR_EACH(merger->device, count_from, merger->layout.owned, .first = 0,
             .numbers = merger->parents);
  else
    TRY(union_find_grow(union_find));
  FOR_EACH(merger->device, links_to_ids, merger->layout.owned, .layout = merger->layout,
           .links = merger->parents);
  if (crossings.sampled) {
    TRY(join_crossings(merger, &crossings));
    TRY(share_giant(merger, &crossings));
    crossings.sampled = false;
  }
  return arcs ? join_crossings(merger, &crossings) : SPATE_OK;
}
