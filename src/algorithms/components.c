/* Weak components. Each rank joins the ends of its own arcs in a forest over all ids; ranks then
 * trade their lowest roots until all forests are the same, which takes a few rounds at any depth.
 */
#include "partition/ranks/device_arrays.h"
#include "src/traverse/searcher.h"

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
  const struct search *search;
  uint64_t ids;
  struct component_books books;
  uint32_t *avoided; /* by stored index */
  struct counters *counters;
};

static void flatten(const struct labeller *work) {
  FOR_EACH(work->device, flatten_forest, work->ids, work->books.forest);
}

/* The root that most of a sample has. */
static spate_status guess_giant(const struct labeller *work, uint32_t *giant) {
  uint32_t roots[SAMPLES];
  FOR_EACH(work->device, sample_roots, SAMPLES, work->books.forest, work->search->shard.layout,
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
  TRY(team_agree(searcher_team(work->searcher), SPATE_OK));
  return exchange_minimum(work->searcher->exchange, links, work->ids);
}

static spate_status agree_on_forest(const struct labeller *work) {
  struct team *team = searcher_team(work->searcher);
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
  const struct shard_view *shard = &work->search->shard;
  bool has_arcs = searcher->mask.allowed_arcs > 0;
  FOR_EACH(work->device, plant_forest, work->ids, work->books.forest, *shard, has_arcs);
  if (!has_arcs)
    return SPATE_OK;
  if (searcher_team(searcher)->size > 1)
    TRY(share_lowest(work, work->books.forest.links));
  flatten(work);
  uint32_t skipped = NO_VERTEX;
  if (searcher->sharded.undirected)
    TRY(guess_giant(work, &skipped));
  FOR_EACH(work->device, link_arcs, divide_up(shard->arcs, ARCS_PER_RUN), work->books.forest,
           *shard, work->search->allow_mask, skipped);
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
  FOR_EACH(device, label_components, numbering->vertices, work->books, numbering->id_of,
           work->avoided, work->searcher->answer.labels, counters->components, &counters->largest);
  return SPATE_OK;
}

static spate_status find_components(spate_searcher *searcher, const spate_query *query) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  struct question *question = &searcher->question;
  const struct numbering *numbering = &searcher->sharded.numbering;
  TRY(question_ask(searcher, query));
  if (question->sources.count || question->stops.count || question->max_depth != UINT32_MAX ||
      question->query.validates)
    return FAIL(SPATE_ERROR_INPUT, "of a query, components take only kinds and avoided vertices");
  TRY(mask_prepare_rows(searcher));
  struct labeller work = {
      .searcher = searcher,
      .device = device,
      .search = &searcher->parts->search,
      .ids = numbering_ids(numbering),
      .books = {.forest.avoided = question->avoided_ids, .stored_of = numbering->stored_of}};
  TRY(DEVICE_ARRAY(device, &scratch, work.books.forest.links, work.ids));
  TRY(DEVICE_ARRAY(device, &scratch, work.books.names, work.ids));
  TRY(DEVICE_ARRAY(device, &scratch, work.books.sizes, work.ids));
  TRY(DEVICE_ZEROS(device, &scratch, work.counters, 1));
  TRY(DEVICE_ARRAY(device, &question->pool, searcher->answer.labels, numbering->vertices));
  TRY(vertex_set_bits(searcher, &question->avoided, &scratch, &work.avoided));

  device->memory->set_mark(device, searcher->marks[0]);
  TRY(grow_forest(&work));
  TRY(name_components(&work));
  device->memory->set_mark(device, searcher->marks[1]);
  spate_components_result *result = &searcher->answer.components;
  uint32_t largest;
  TRY(device_read_sum(device, work.counters->components, &result->components));
  TRY(device_download(device, &largest, &work.counters->largest, sizeof largest));
  result->components += numbering->vertices - numbering->facts.vertices;
  result->largest = max_u64(largest, result->components > 0);
  result->seconds = device->memory->seconds_between(device, searcher->marks[0], searcher->marks[1]);
  return SPATE_OK;
}

spate_status spate_components(spate_searcher *searcher, const spate_query *query,
                              const spate_components_result **result) {
  ENTER_CONTEXT(searcher->context);
  *result = &searcher->answer.components;
  return finish_answer(searcher, find_components(searcher, query), COMPONENTS_ANSWER);
}
