/* One level of a pattern's search, on any ranks.
 *
 * Along the arcs, every rank needs the whole frontier, and finds its own nodes. It gathers that as
 * lists for a push, and as bitsets for a pull. Against the arcs, a rank has the rows of its own
 * frontier, and sends what it finds to the owners. */
#include "src/algorithms/pattern/search.h"

#include "partition/ranks/device_arrays.h"

uint64_t most_offers(const struct pattern_search *search, const struct node_tally *tally) {
  uint64_t offers = 0;
  for (int against = 0; against < 2; against++) {
    uint64_t moves = 0;
    for (uint64_t left = tally->states; left; left &= left - 1) {
      struct move_run run = search->automaton.runs[lowest_state(left)][against];
      moves = max_u64(moves, run.end - run.first);
    }
    offers += moves * tally->arcs[against];
  }
  return offers;
}

/* A lone rank does too, if it was asked for an exchange. */
static bool gathers(const struct pattern_search *search) {
  return search->product.shard.layout.ranks > 1 || has_exchange(search->searcher);
}

/* Follow it with exchange_wait. */
static spate_status gather_slots(struct pattern_search *search, uint64_t slot_bytes) {
  search->exchanged_bytes += slot_bytes * search->product.shard.layout.ranks;
  return exchange_gather(search->searcher->exchange, search->slots.memory, slot_bytes);
}

spate_status visit_level(struct pattern_search *search, const struct product_level *level,
                         bool against, node_visitor visit, void *user) {
  spate_searcher *searcher = search->searcher;
  const struct layout *layout = &search->product.shard.layout;
  const struct node *own = nodes_of(search) + level->own.first;
  if (against || !gathers(search)) {
    visit(search, own, level->own.count, against, user);
    return SPATE_OK;
  }
  uint64_t round = max_u64(searcher->team->round_bytes / layout->ranks / sizeof *own, 1);
  struct node *slots = NULL;
  TRY(team_agree(searcher->team,
                 RESERVE(search, slots, slots, min_u64(round, level->most) * layout->ranks)));
  for (uint64_t done = 0; done < level->most; done += round) {
    uint64_t width = min_u64(round, level->most - done);
    uint64_t count = min_u64(width, level->own.count - min_u64(done, level->own.count));
    struct node *slot = slots + layout->rank * width;
    if (count)
      device_copy(searcher->device, slot, own + done, count * sizeof *own);
    if (count < width)
      device_fill(searcher->device, slot + count, 0xff, (width - count) * sizeof *own);
    TRY(gather_slots(search, width * sizeof *own));
    visit(search, slots, width * layout->ranks, against, user);
  }
  return exchange_wait(searcher->exchange);
}

/* For rows that have this many arcs in all. */
static spate_status reserve_pieces(struct pattern_search *search, uint64_t arcs, bool by_source) {
  const struct graph_facts *facts = &search->searcher->sharded.numbering.facts;
  search->product.queue.pieces = NULL;
  if (!search->searcher->device->is_gpu ||
      min_u64(arcs, by_source ? facts->longest_out : facts->longest_in) <= PIECE_ARCS)
    return SPATE_OK;
  return RESERVE(search, pieces, search->product.queue.pieces,
                 most_pieces(arcs, PIECE_ARCS, PIECE_ARCS));
}

static void push_nodes(const struct pattern_search *search, const struct node *nodes,
                       uint64_t count, bool against, void *user) {
  (void)user;
  FOR_EACH(search->searcher->device, push_nodes, count, .product = search->product,
           .frontier = nodes, .against = against);
}

static spate_status admit_nodes(void *user, const struct message *nodes) {
  const struct pattern_search *search = user;
  FOR_EACH(search->searcher->device, admit_nodes, nodes->count, .product = search->product,
           .message = *nodes);
  return SPATE_OK;
}

static spate_status push(struct pattern_search *search, const struct product_level *level,
                         bool against) {
  enum { NODE_WORDS = sizeof(struct node) / sizeof(uint32_t) };
  spate_searcher *searcher = search->searcher;
  struct product *product = &search->product;
  const struct layout *layout = &product->shard.layout;
  uint64_t layers = (uint64_t)search->searches * search->automaton.states;
  uint64_t arcs = min_u64(level->all.arcs[against], layers * product->shard.arcs);
  TRY(reserve_pieces(search, arcs, !against));
  if (!against || layout->ranks == 1)
    return visit_level(search, level, against, push_nodes, NULL);
  uint64_t sent =
      most_offers(search, &(struct node_tally){.arcs[true] = arcs, .states = level->all.states});
  TRY(RESERVE(search, outbox, product->outbox,
              product->lowered ? sent : min_u64(sent, layers * layout->words * 32)));
  TRY(visit_level(search, level, against, push_nodes, NULL));
  TRY(device_read_u64(searcher->device, &product->tally->sent, &sent));
  product->queue.pieces = NULL;
  struct message nodes = {
      sent,
      words_of(product->outbox, NODE_WORDS, 0),
      {words_of(product->outbox, NODE_WORDS, 1), words_of(product->outbox, NODE_WORDS, 3)}};
  return spread_send(&search->router, &searcher->sharded.numbering.by_id, nodes, admit_nodes,
                     search);
}

/* The moves of some states that go one way. */
static struct pull_nodes_args plan_pull(const struct pattern_search *search, uint64_t states,
                                        bool against) {
  struct pull_nodes_args pull = {.against = against};
  for (; states; states &= states - 1) {
    struct move_run run = search->automaton.runs[lowest_state(states)][against];
    pull.frontier.states |= run.classes ? states & -states : 0;
    pull.classes |= run.classes;
    for (uint32_t k = run.first; k < run.end; k++)
      pull.next_states |= 1ULL << search->automaton.moves[k].to;
  }
  return pull;
}

static spate_status pull(struct pattern_search *search, const struct product_level *level,
                         struct pull_nodes_args args) {
  spate_searcher *searcher = search->searcher;
  const struct layout *layout = &search->product.shard.layout;
  uint64_t words = args.frontier.slot_words =
      (uint64_t)__builtin_popcountll(args.frontier.states) * layout->slice_words;
  TRY(reserve_pieces(search, search->product.shard.arcs, args.against));
  TRY(team_agree(searcher->team,
                 RESERVE(search, slots, args.frontier.slots, words * layout->ranks)));
  args.product = search->product;
  device_fill(searcher->device, args.frontier.slots + layout->rank * words, 0,
              words * sizeof(uint32_t));
  FOR_EACH(searcher->device, mark_frontier, level->own.count, .product = search->product,
           .nodes = nodes_of(search) + level->own.first, .frontier = args.frontier);
  if (gathers(search))
    TRY(gather_slots(search, words * sizeof(uint32_t)));
  TWIN(searcher->device, pull_nodes)(searcher->device, &args, layout->owned);
  return gathers(search) ? exchange_wait(searcher->exchange) : SPATE_OK;
}

/* Ranks must judge alike, so all take rank 0's. */
static spate_status take_samples(struct pattern_search *search) {
  spate_searcher *searcher = search->searcher;
  if (search->has_samples)
    return SPATE_OK;
  FOR_EACH(searcher->device, sample_classes, SAMPLED_ARCS, .product = search->product,
           .samples = search->samples);
  TRY(device_wait(searcher->device));
  search->has_samples = true;
  return team_broadcast(searcher->team, search->samples, SAMPLED_ARCS * sizeof(uint32_t), 0);
}

static double sampled_share(const struct pattern_search *search, uint32_t classes) {
  uint32_t count = 0;
  for (int i = 0; i < SAMPLED_ARCS; i++)
    count += (search->samples[i] & classes) != 0;
  return (count + 0.5) / SAMPLED_ARCS;
}

/* A pull reads each row until it has met the frontier by the rarest of the moves. Prices are those
 * of kernels/bfs/policy.h, with every vertex taken to be open. */
static spate_status weigh_pull(struct pattern_search *search, uint64_t frontier_arcs,
                               const struct pull_nodes_args *pull, bool *pulls) {
  const struct graph_facts *facts = &search->searcher->sharded.numbering.facts;
  double arcs = facts->capped_arcs[ROW_CAPS - 1];
  double rarest = 1;
  TRY(take_samples(search));
  for (uint64_t to = pull->next_states; to; to &= to - 1) {
    uint32_t classes = 0;
    for (uint64_t from = pull->frontier.states; from; from &= from - 1)
      classes |= classes_into(&search->automaton, lowest_state(from), pull->against, to & -to);
    rarest = fmin(rarest, sampled_share(search, classes));
  }
  double pushed = (double)frontier_arcs * (pull->against ? 1 : arcs / (double)facts->edges);
  double read = fmin(fmax(arcs / (pushed * rarest), 1), 1 << (ROW_CAPS - 2));
  *pulls = (double)facts->vertices + facts->capped_arcs[bit_width((uint64_t)read)] <
           pushed * (1 + (PUSHED_EDGE_COST - 1) * sampled_share(search, pull->classes));
  return SPATE_OK;
}

static spate_status expand_one_way(struct pattern_search *search, struct product_level *level,
                                   bool against) {
  const spate_query *given = &search->searcher->query.given;
  const struct product *product = &search->product;
  uint64_t vertices = search->searcher->sharded.numbering.facts.vertices;
  bool pulls = search->searches == 1 && !product->lowered &&
               (!against || product->shard.layout.ranks == 1) &&
               given->strategy != SPATE_STRATEGY_QUEUE;
  bool weighs = !sets_strategy(&search->searcher->query);
  if (given->strategy == SPATE_STRATEGY_AUTO)
    pulls &= weighs ? level->all.arcs[against] > vertices
                    : 100 * level->all.nodes >= given->dense_threshold_pct * vertices;
  if (pulls) {
    struct pull_nodes_args args = plan_pull(search, level->all.states, against);
    if (weighs)
      TRY(weigh_pull(search, level->all.arcs[against], &args, &pulls));
    level->shown.pulled |= pulls;
    if (pulls)
      return pull(search, level, args);
  }
  level->shown.pushed |= !product->lowered;
  return push(search, level, against);
}

spate_status expand_level(struct pattern_search *search, struct product_level *level) {
  uint64_t bytes_before = search->exchanged_bytes;
  for (int against = 0; against < 2; against++)
    if (level->all.arcs[against])
      TRY(expand_one_way(search, level, against));
  level->shown.exchanged_bytes += search->exchanged_bytes - bytes_before;
  return SPATE_OK;
}
