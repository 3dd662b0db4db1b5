/* Weak components. Each rank joins the ends of its own arcs in a forest over all ids; ranks then
 * trade their lowest roots until all forests are the same, which takes a few rounds at any depth.
 */
#include "kernels/traverse/components.h"
#include "kernels/traverse/frontier.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/components.h"
#include "src/results/table.h"

enum { SAMPLES = 64 };

/* One block of device memory, allocated before the clock starts. */
struct counters {
  uint32_t samples[SAMPLES];
  uint64_t changed;
  uint32_t largest;
  uint64_t components[SUM_SLOTS];
  uint32_t giant_sizes[SUM_SLOTS];
  uint32_t giant_names[SUM_SLOTS];
};

struct labeller {
  spate_searcher *searcher;
  struct device *device;
  struct shard_view shard;
  uint64_t ids;
  struct component_books books;
  uint32_t *avoided; /* by stored index */
  struct counters *counters;
  const bit_id *id_of;
};

static void flatten(const struct labeller *work) {
  FOR_EACH(work->device, flatten_forest, work->ids, work->books.forest);
}

/* The root that most of a sample has. */
static spate_status guess_giant(const struct labeller *work, uint32_t *giant) {
  uint32_t roots[SAMPLES];
  FOR_EACH(work->device, sample_roots, SAMPLES, work->books.forest, work->shard.layout,
           work->counters->samples);
  TRY(exchange_wait(work->searcher->exchange));
  TRY(device_download(work->device, roots, work->counters->samples, sizeof roots));
  uint32_t most = 0;
  for (int i = 0; i < SAMPLES; i++) {
    uint32_t votes = 0;
    for (int k = i; k < SAMPLES; k++)
      votes += roots[k] == roots[i];
    if (votes > most)
      *giant = roots[i];
    most = max_u32(most, votes);
  }
  return SPATE_OK;
}

static spate_status share_lowest(const struct labeller *work, uint32_t *links) {
  TRY(team_agree(work->searcher->team, SPATE_OK));
  return exchange_minimum(work->searcher->exchange, links, work->ids);
}

static spate_status agree_on_forest(const struct labeller *work) {
  struct team *team = work->searcher->team;
  uint32_t *lowest = work->books.names; /* not needed yet */
  for (uint64_t changed = team->size > 1; changed;) {
    device_copy(work->device, lowest, work->books.forest.links, work->ids * sizeof *lowest);
    device_fill(work->device, &work->counters->changed, 0, sizeof changed);
    TRY(share_lowest(work, lowest));
    FOR_EACH(work->device, link_agreed, work->ids, work->books.forest, lowest,
             &work->counters->changed);
    flatten(work);
    TRY(exchange_wait(work->searcher->exchange));
    TRY(device_read_u64(work->device, &work->counters->changed, &changed));
    TRY(team_max(team, &changed));
  }
  return SPATE_OK;
}

static spate_status grow_forest(const struct labeller *work) {
  const spate_searcher *searcher = work->searcher;
  const struct shard_view *shard = &work->shard;
  bool has_arcs = searcher->mask.allowed_arcs > 0;
  FOR_EACH(work->device, plant_forest, work->ids, work->books.forest, *shard,
           searcher->query.allow_mask, has_arcs);
  if (!has_arcs)
    return SPATE_OK;
  if (searcher->team->size > 1)
    TRY(share_lowest(work, work->books.forest.links));
  flatten(work);
  uint32_t skipped = NO_VERTEX;
  if (searcher->sharded.undirected)
    TRY(guess_giant(work, &skipped));
  FOR_EACH(work->device, link_arcs, divide_up(shard->arcs, ARCS_PER_RUN), work->books.forest,
           *shard, searcher->query.allow_mask, skipped);
  flatten(work);
  return agree_on_forest(work);
}

static spate_status name_components(const struct labeller *work) {
  struct device *device = work->device;
  struct counters *counters = work->counters;
  const struct numbering *numbering = &work->searcher->sharded.numbering;
  struct measure_components_args measured = {work->books, 0, counters->giant_names,
                                             counters->giant_sizes};
  TRY(guess_giant(work, &measured.giant_root));
  device_fill(device, work->books.names, 0xff, work->ids * sizeof(uint32_t));
  device_fill(device, work->books.sizes, 0, work->ids * sizeof(uint32_t));
  device_fill(device, counters->giant_names, 0xff, sizeof counters->giant_names);
  TWIN(device, measure_components)(device, &measured, work->ids / IDS_PER_RUN);
  FOR_EACH(device, settle_giant, SUM_SLOTS, measured);
  FOR_EACH(device, label_components, numbering->vertices, work->books, work->id_of, work->avoided,
           components_of(work->searcher)->labels, counters->components, &counters->largest);
  return SPATE_OK;
}

static spate_status gather_map(spate_searcher *searcher, const struct spread *spread,
                               struct pool *pool, const uint32_t **map) {
  uint32_t *whole;
  if (searcher->team->size == 1)
    return SPATE_OK;
  struct router router = router_for(searcher->context, pool, spread->total);
  TRY(DEVICE_ARRAY(searcher->device, pool, whole, spread->total));
  FOR_EACH(searcher->device, count_from, spread->total, 0, whole);
  TRY(spread_look_up(&router, spread, *map, whole, spread->total, whole));
  *map = whole;
  return SPATE_OK;
}

static spate_status find_components(spate_searcher *searcher, const spate_query *given) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  const struct query *query = &searcher->query;
  const struct numbering *numbering = &searcher->sharded.numbering;
  TRY(query_take(searcher, "components", given));
  if (query->sources.count || query->stops.count || query->max_depth != UINT32_MAX ||
      query->given.validates)
    return FAIL(SPATE_ERROR_INPUT, "of a query, components take only kinds and avoided vertices");
  struct labeller work = {
      .searcher = searcher,
      .device = device,
      .shard = query_shard(searcher, 0),
      .ids = numbering_ids(numbering),
      .books = {.forest.avoided = query->avoided_ids, .stored_of = numbering->stored_of}};
  TRY(DEVICE_ARRAY(device, &scratch, work.books.forest.links, work.ids));
  TRY(DEVICE_ARRAY(device, &scratch, work.books.names, work.ids));
  TRY(DEVICE_ARRAY(device, &scratch, work.books.sizes, work.ids));
  TRY(DEVICE_ZEROS(device, &scratch, work.counters, 1));
  TRY(DEVICE_ARRAY(device, &searcher->result.pool, components_of(searcher)->labels,
                   numbering->vertices));
  work.id_of = numbering->id_of;
  TRY(gather_map(searcher, &numbering->by_stored, &scratch, &work.id_of));
  TRY(gather_map(searcher, &numbering->by_id, &scratch, &work.books.stored_of));
  if (query->avoided.count)
    TRY(DEVICE_ZEROS(device, &scratch, work.avoided, bitset_words(numbering->vertices)));
  FOR_EACH(device, mark_vertices, query->avoided.count, query->avoided.on_device, 0, NO_VERTEX,
           work.avoided);

  device->memory->set_mark(device, searcher->marks[0]);
  TRY(grow_forest(&work));
  TRY(name_components(&work));
  device->memory->set_mark(device, searcher->marks[1]);
  spate_components_result *result = &components_of(searcher)->totals;
  uint32_t largest;
  TRY(device_read_sum(device, work.counters->components, &result->components));
  TRY(device_download(device, &largest, &work.counters->largest, sizeof largest));
  result->components += numbering->vertices - numbering->facts.vertices;
  result->largest = max_u64(largest, result->components > 0);
  result->seconds = device->memory->seconds_between(device, searcher->marks[0], searcher->marks[1]);
  return SPATE_OK;
}

static spate_status tabulate_labels(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                                    struct table *table) {
  (void)table;
  uint64_t first = searcher->sharded.numbering.by_stored.first;
  columns[0] = (struct column){"component", COLUMN_VERTICES,
                               components_of(searcher)->labels + first, searcher->device};
  return SPATE_OK;
}

spate_status spate_components(spate_searcher *searcher, const spate_query *query,
                              const spate_components_result **result) {
  ENTER_CONTEXT(searcher->context);
  *result = &components_of(searcher)->totals;
  return result_finish(searcher, find_components(searcher, query), tabulate_labels);
}

spate_status spate_components_read(spate_searcher *searcher, spate_vertex first, uint64_t count,
                                   spate_vertex *labels) {
  ENTER_CONTEXT(searcher->context);
  SCOPED_POOL(scratch);
  if (searcher->result.tabulate != tabulate_labels)
    return FAIL(SPATE_ERROR_INPUT, "the searcher's latest result is not that of spate_components");
  TRY(check_range(searcher, first, count));
  uint32_t *narrow;
  TRY(HOST_ARRAY(&scratch, narrow, count));
  TRY(device_download(searcher->device, narrow, components_of(searcher)->labels + first,
                      count * sizeof *narrow));
  for (uint64_t i = 0; i < count; i++)
    labels[i] = narrow[i] == NO_VERTEX ? -1 : (spate_vertex)narrow[i];
  return SPATE_OK;
}
