/* A shortest walk that matches a pattern. Going back from the target, each step comes from the
 * lowest vertex of the level before, so the walk does not depend on which parents were found. */
#include "base/clock.h"
#include "kernels/bfs/level.h"
#include "kernels/pattern/matches.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/pattern/pattern.h"
#include "src/searcher/path.h"

/* Entry i is of the step into vertex i. */
struct walk {
  const struct pattern_search *search;
  struct path path;
  uint8_t *against;
  uint32_t *classes; /* that the step may take */
};

static bool takes_kind(void *user, uint32_t step, uint32_t kind) {
  const struct walk *walk = user;
  const uint32_t *classes = walk->search->classes_of_kinds;
  return walk->classes[step] & (classes ? classes[kind] : bit_of(kind));
}

static void offer_steps(const struct pattern_search *search, const struct node *nodes,
                        uint64_t count, bool against, void *user) {
  struct find_step_args *args = user;
  args->nodes = nodes;
  args->against = against;
  TWIN(search->searcher->device, find_step)(search->searcher->device, args, count);
}

static spate_status trace(struct pattern_search *search, const struct walk *walk) {
  spate_searcher *searcher = search->searcher;
  struct device *device = searcher->device;
  stored_index *vertices = walk->path.vertices;
  struct find_step_args args = {
      search->product, .is_reversed = searcher->direction == SPATE_DIRECTION_REVERSE,
      .to_states = search->automaton.accepting, .lowest = &search->product.tally->nodes};
  FOR_EACH(device, name_nodes, search->levels[walk->path.length].own.first,
           .layout = search->product.shard.layout, .nodes = nodes_of(search),
           .stored_of = searcher->sharded.numbering.stored_of);
  for (uint32_t step = walk->path.length; step > 0; step--) {
    const struct product_level *level = &search->levels[step - 1];
    uint64_t key;
    TRY(find_id(searcher, vertices[step], &args.to));
    device_fill(device, args.lowest, 0xff, sizeof key);
    for (int against = 0; against < 2; against++)
      if (level->all.arcs[against])
        TRY(visit_level(search, level, against, offer_steps, &args));
    TRY(device_read_u64(device, args.lowest, &key));
    TRY(team_reduce(searcher->team, &key, 1, MPI_UINT64_T, MPI_MIN));
    uint32_t state = key % MOST_STATES;
    vertices[step - 1] = (stored_index)(key >> 32);
    walk->against[step] = (key >> STATE_BITS & 1) != args.is_reversed;
    walk->classes[step] =
        classes_into(&search->automaton, state, walk->against[step], args.to_states);
    args.to_states = 1ULL << state;
  }
  return SPATE_OK;
}

spate_status pattern_walk(spate_searcher *searcher, stored_index target, bit_id id) {
  SCOPED_POOL(scratch);
  const struct vertex_set *sources = &searcher->query.sources;
  double start = clock_seconds();
  struct pattern_search *search;
  uint32_t length = NO_DEPTH;
  TRY(pattern_prepare(searcher, &search));
  if (takes_empty_walk(search) && vertex_set_has(sources, target))
    length = 0;
  else if (id != NO_VERTEX)
    TRY(pattern_run(
        search, &(struct batch){sources->items, sources->count, false, &(uint64_t){id}, 1, &length},
        &(bool){0}));
  path_of(searcher)->seconds = clock_seconds() - start;
  if (length == NO_DEPTH)
    return SPATE_OK;
  struct walk walk = {search, {.length = length}};
  TRY(HOST_ARRAY(&scratch, walk.path.vertices, length + 1ULL));
  TRY(HOST_ARRAY(&scratch, walk.against, length + 1ULL));
  TRY(HOST_ARRAY(&scratch, walk.classes, length + 1ULL));
  walk.path.vertices[length] = target;
  if (length)
    TRY(trace(search, &walk));
  return describe_walk(searcher,
                       (struct path){walk.path.vertices, length, walk.against, takes_kind, &walk});
}
