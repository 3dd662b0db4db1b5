/* The search as a loop on the host: each level expands into this rank's slot, and one all-gather
 * completes the frontier. Its one wait per level is for the headers' summary.
 *
 * There is no vote in the loop. A rank that fails says so in its header, and all leave together. */
#include "base/clock.h"
#include "src/traverse/traversal.h"

struct loop {
  struct traversal *traversal;
  const struct policy *policy;
  const struct layout *layout;
  spate_status failure; /* this rank's first */
  struct choice choice;
  uint32_t depth; /* of the vertices being found */
  uint32_t slot_words;
  uint32_t largest_share; /* of the frontier, on any one rank */
  struct level_entry entry;
};

typedef void (*part_work)(struct loop *loop, struct part *part, const struct level *level);

static struct level level_for(const struct loop *loop, const struct part *part) {
  struct traversal *traversal = loop->traversal;
  uint32_t rank = part->search.shard.layout.rank;
  uint32_t *contents = slot_contents(traversal->slots, loop->slot_words, rank);
  /* A one-hop step skips only the avoided, which the second set holds. */
  bool hops = loop->policy->one_hop && loop->depth > 0;
  return (struct level){.choice = loop->choice,
                        .depth = loop->depth,
                        .frontier = part->frontiers[0],
                        .reached = part->visited[0],
                        .visited = part->visited[hops],
                        .claimed = part->visited[hops || loop->choice.pulls],
                        .queue = part->queues[0],
                        .queue_len = traversal->course.progress.frontier.found,
                        .header = slot_header(traversal->slots, loop->slot_words, rank),
                        .found_bits = contents,
                        .found_ids = contents,
                        .found_capacity = loop->slot_words};
}

static void run_stages(struct loop *loop, const struct part *part, const struct level *level,
                       uint32_t stages) {
  struct device *device = loop->traversal->device;
  for (; stages && loop->failure == SPATE_OK; stages &= stages - 1) {
    enum stage stage = (enum stage)lowest_bit(stages);
    const struct plan *plan;
    loop->failure = part_plan(loop->traversal, part, program_of(stage), &plan);
    if (loop->failure == SPATE_OK)
      programs_of(device)->run_stage(device, plan, stage, &part->search, level);
  }
}

static void reset(const struct loop *loop, const struct part *part) {
  struct traversal *traversal = loop->traversal;
  FOR_EACH(traversal->device, reset_search, loop->layout->words / WORDS_PER_ITEM, part->search,
           traversal->goal.sources, part->visited[0],
           loop->policy->one_hop ? part->visited[1] : NULL, part->queues[0],
           &traversal->summary->tally);
}

static void seed(struct loop *loop, struct part *part, const struct level *level) {
  struct source_list sources = loop->traversal->goal.sources;
  reset(loop, part);
  run_stages(loop, part, level, STAGE_BIT(STAGE_INIT) | STAGE_BIT(STAGE_CLEAR));
  FOR_EACH(loop->traversal->device, seed_sources, sources.count, part->search, *level, sources);
  run_stages(loop, part, level, STAGE_BIT(STAGE_POPCOUNT));
}

static void expand(struct loop *loop, struct part *part, const struct level *level) {
  run_stages(loop, part, level, level->choice.stages);
}

static void recall(struct loop *loop, struct part *part, const struct level *level) {
  run_stages(loop, part, level, STAGE_BIT(STAGE_INIT));
  FOR_EACH(loop->traversal->device, recall_found, loop->layout->slice_words, part->search, *level);
  run_stages(loop, part, level, STAGE_BIT(STAGE_POPCOUNT));
}

static void absorb(const struct loop *loop, const struct part *part) {
  struct traversal *traversal = loop->traversal;
  struct gathered gathered = {part->search.shard.layout, traversal->slots, loop->slot_words,
                              part->visited[0], traversal->summary};
  if (loop->choice.lists_ids)
    FOR_EACH(traversal->device, absorb_ids, (uint64_t)loop->layout->ranks * loop->slot_words,
             gathered, part->queues[0], part->search.queue_capacity);
  else
    FOR_EACH(traversal->device, absorb_bits, loop->layout->words / WORDS_PER_ITEM, gathered,
             part->frontiers[0]);
}

static void mark(const struct loop *loop, const struct part *part, int which) {
  struct device *device = loop->traversal->device;
  if (loop->traversal->profiles)
    device->memory->set_mark(device, part->marks[which]);
}

static double slowest_part_seconds(const struct traversal *traversal, bool absorbed) {
  struct device *device = traversal->device;
  double slowest = 0;
  for (uint32_t index = 0; traversal->profiles && index < traversal->sharded->count; index++) {
    void *const *marks = traversal->parts[index].marks;
    double seconds = device->memory->seconds_between(device, marks[0], marks[1]);
    if (absorbed)
      seconds += device->memory->seconds_between(device, marks[2], marks[3]);
    slowest = seconds > slowest ? seconds : slowest;
  }
  return slowest;
}

/* Fills this rank's slots, gathers all, and takes them in. */
static spate_status work_and_exchange(struct loop *loop, part_work work) {
  static const struct header failed = {.failed = 1};
  struct traversal *traversal = loop->traversal;
  struct part *parts_end = traversal->parts + traversal->sharded->count;
  for (struct part *part = traversal->parts; part < parts_end; part++) {
    struct level level = level_for(loop, part);
    mark(loop, part, 0);
    work(loop, part, &level);
    mark(loop, part, 1);
    if (loop->failure != SPATE_OK)
      device_copy(traversal->device, level.header, &failed, sizeof failed);
  }
  TRY(exchange_gather(traversal->searcher->exchange, traversal->slots,
                      slot_bytes(loop->slot_words)));
  for (struct part *part = traversal->parts; part < parts_end; part++) {
    mark(loop, part, 2);
    absorb(loop, part);
    mark(loop, part, 3);
  }
  TRY(exchange_wait(traversal->searcher->exchange));
  if (traversal->summary->failed)
    return team_agree(traversal->searcher->team, loop->failure);
  if (loop->layout->ranks > 1 ||
      traversal->searcher->context->info.exchange != SPATE_EXCHANGE_NONE) {
    loop->entry.exchanged_bytes += loop->layout->ranks * slot_bytes(loop->slot_words);
    traversal->course.exchanges++;
  }
  loop->entry.compute_seconds += slowest_part_seconds(traversal, true);
  return SPATE_OK;
}

/* The edges bound the finds of all ranks together. A slot allows for twice an even share of that,
 * or for growth of the fullest slot, as frontiers of meshes gather on a few ranks. */
static uint32_t listed_slot_words(const struct loop *loop, uint64_t edges) {
  uint64_t likely = max_u64(2 * edges / loop->layout->ranks, 4ULL * loop->largest_share);
  return (uint32_t)min_u64(round_up(min_u64(edges, likely) + 1, 32), loop->layout->slice_words);
}

static spate_status run_level(struct loop *loop, struct choice choice, part_work work) {
  struct traversal *traversal = loop->traversal;
  struct progress *progress = &traversal->course.progress;
  double start = clock_seconds();
  loop->entry = (struct level_entry){.frontier = progress->frontier.found, .stages = choice.stages};
  loop->choice = choice;
  loop->slot_words = choice.lists_ids ? listed_slot_words(loop, progress->frontier.edges)
                                      : loop->layout->slice_words;
  TRY(work_and_exchange(loop, work));
  if (choice.lists_ids && traversal->summary->largest_share > loop->slot_words) {
    loop->choice.lists_ids = false;
    loop->slot_words = loop->layout->slice_words;
    loop->entry.stages |= STAGE_BIT(STAGE_POPCOUNT);
    TRY(work_and_exchange(loop, recall));
  }
  loop->largest_share = traversal->summary->largest_share;
  progress_add(progress, loop->depth++, &traversal->summary->tally, loop->choice.lists_ids);
  loop->entry.seconds = clock_seconds() - start;
  traversal->course.totals.exchanged_bytes += loop->entry.exchanged_bytes;
  return SPATE_OK;
}

static void keep_entry(struct loop *loop, struct level_entry entry) {
  if (loop->failure == SPATE_OK)
    loop->failure = add_level(loop->traversal, entry);
}

/* Work that needs no exchange. Its time counts with the seeding's. */
static spate_status work_apart(struct loop *loop,
                               void (*work)(const struct loop *, const struct part *)) {
  struct traversal *traversal = loop->traversal;
  for (struct part *part = traversal->parts; part < traversal->parts + traversal->sharded->count;
       part++) {
    mark(loop, part, 0);
    work(loop, part);
    mark(loop, part, 1);
  }
  searcher_mark(traversal->searcher, 1);
  TRY(exchange_wait(traversal->searcher->exchange));
  traversal->course.seeding.compute_seconds += slowest_part_seconds(traversal, false);
  return SPATE_OK;
}

/* Every rank knows a lone source, so that takes no exchange. */
static spate_status start_search(struct loop *loop) {
  struct traversal *traversal = loop->traversal;
  if (traversal->goal.sources.count > 1) {
    TRY(run_level(loop, (struct choice){0}, seed));
    traversal->course.seeding = loop->entry;
    return SPATE_OK;
  }
  TRY(work_apart(loop, reset));
  progress_add(&traversal->course.progress, loop->depth++, &traversal->summary->tally, true);
  return SPATE_OK;
}

static void mark_unreached(const struct loop *loop, const struct part *part) {
  if (!loop->policy->only_counts)
    FOR_EACH(loop->traversal->device, mark_unreached, loop->layout->slice_words, part->search,
             part->visited[loop->policy->one_hop]);
}

spate_status run_level_loop(struct traversal *traversal, const struct policy *policy) {
  struct course *course = &traversal->course;
  struct progress *progress = &course->progress;
  struct loop loop = {traversal, policy, &traversal->sharded->numbering.layout};
  /* Past this, the lists would be larger than the bitset. */
  uint64_t most_listed_edges = min_u64(policy->most_listed_edges, loop.layout->words / 2);
  *progress = (struct progress){0};
  TRY(team_agree(traversal->searcher->team, SPATE_OK));
  searcher_mark(traversal->searcher, 0);
  TRY(start_search(&loop));
  while (!search_is_over(policy, progress)) {
    TRY(run_level(&loop, choose_level(policy, progress, most_listed_edges), expand));
    keep_entry(&loop, loop.entry);
  }
  if (progress->reached && progress->depth + 1 == loop.depth)
    keep_entry(&loop, (struct level_entry){.frontier = progress->frontier.found});

  course->final_visited = policy->one_hop;
  TRY(work_apart(&loop, mark_unreached));
  course->totals.seconds = searcher_seconds(traversal->searcher);
  return loop.failure;
}
