/* Runs kernels/components/validate.h over the input's edges. Every sweep or two halves the
 * vertices that still pass for lowest, so the input is read a logarithmic number of times. */
#include <inttypes.h>

#include "kernels/components/validate.h"
#include "partition/graph/edge_reader.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/components/components.h"

struct checker {
  spate_searcher *searcher;
  struct device *device;
  struct spread slabs;
  struct edge_reader reader;
  stored_index *lowest; /* per own vertex, like the next */
  uint32_t *spare;
  struct recount *recount;
};

static spate_status allocate(struct checker *checker, struct pool *pool) {
  TRY(DEVICE_ARRAY(checker->device, pool, checker->lowest, checker->slabs.count));
  TRY(DEVICE_ARRAY(checker->device, pool, checker->spare, checker->slabs.count));
  return DEVICE_ZEROS(checker->device, pool, checker->recount, 1);
}

spate_status dry_components_validation(struct dry_run *run) {
  SCOPED_POOL(pool);
  TRY(dry_read_edges(run, &pool, 2, 1));
  return allocate(
      &(struct checker){.device = run->searcher.device, .slabs.count = run->footprint.slab}, &pool);
}

static spate_status equip(spate_searcher *searcher, struct pool *pool, struct checker *checker) {
  struct device *device = searcher->device;
  *checker =
      (struct checker){searcher, device, spread_evenly(searcher->team, searcher->info.vertices)};
  uint32_t *avoided;
  TRY(query_reader_open(&checker->reader, pool, searcher, 0));
  TRY(vertex_set_bits(searcher, &searcher->query.avoided, pool, &avoided));
  TRY(allocate(checker, pool));
  FOR_EACH(device, hold_selves, checker->slabs.count, .lowest = checker->lowest,
           .first = checker->slabs.first, .avoided = avoided);
  return SPATE_OK;
}

/* Whether any rank has changed anything since the last call. */
static spate_status take_changed(const struct checker *checker, uint32_t *changed) {
  TRY(device_download(checker->device, changed, &checker->recount->changed, sizeof *changed));
  device_fill(checker->device, &checker->recount->changed, 0, sizeof *changed);
  return team_reduce(checker->searcher->team, changed, 1, MPI_UINT32_T, MPI_MAX);
}

static spate_status receive_ends(void *user, const struct message *message) {
  const struct checker *checker = user;
  FOR_EACH(checker->device, hand_down, message->count, .message = *message,
           .first = checker->slabs.first, .lowest = checker->lowest);
  return SPATE_OK;
}

static spate_status look_up(struct checker *checker, const stored_index *vertices, uint64_t count,
                            stored_index *held) {
  return spread_look_up(&checker->reader.router, &checker->slabs, checker->lowest, vertices, count,
                        held);
}

static spate_status sweep_edges(struct checker *checker, uint32_t *changed) {
  for (uint64_t round = 0; round < checker->reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&checker->reader, round, &batch));
    TRY(look_up(checker, batch.sources, batch.count, batch.sources));
    TRY(look_up(checker, batch.targets, batch.count, batch.targets));
    FOR_EACH(checker->device, order_ends, batch.count, .batch = batch, .recount = checker->recount);
    struct message pairs = {batch.count, plain_words(batch.sources), {plain_words(batch.targets)}};
    TRY(spread_send(&checker->reader.router, &checker->slabs, pairs, receive_ends, checker));
    edge_reader_report(&checker->reader, round, "validating");
  }
  return take_changed(checker, changed);
}

static spate_status find_lowest(struct checker *checker) {
  const struct spread *slabs = &checker->slabs;
  for (;;) {
    uint32_t changed;
    TRY(sweep_edges(checker, &changed));
    if (!changed)
      return SPATE_OK;
    while (changed) {
      TRY(look_up(checker, checker->lowest, slabs->count, checker->spare));
      FOR_EACH(checker->device, adopt_lower, slabs->count, .lower = checker->spare,
               .lowest = checker->lowest, .recount = checker->recount);
      TRY(take_changed(checker, &changed));
    }
  }
}

static spate_status check_labels(const struct checker *checker, const stored_index *labels) {
  struct device *device = checker->device;
  uint32_t mislabelled;
  FOR_EACH(device, compare_labels, checker->slabs.count, .labels = labels,
           .lowest = checker->lowest, .first = checker->slabs.first, .recount = checker->recount);
  TRY(device_download(device, &mislabelled, &checker->recount->mislabelled, sizeof mislabelled));
  if (!mislabelled)
    return SPATE_OK;
  return FAIL(SPATE_ERROR_VALIDATION,
              "the components of %s are wrong: the label of stored index %u is not what the "
              "input's edges give",
              checker->searcher->graph->edges.name, NO_VERTEX - mislabelled);
}

static spate_status receive_labels(void *user, const struct message *message) {
  const struct checker *checker = user;
  FOR_EACH(checker->device, count_labels, divide_up(message->count, ENTRIES_PER_RUN),
           .message = *message, .first = checker->slabs.first, .sizes = checker->spare,
           .recount = checker->recount);
  return SPATE_OK;
}

static spate_status check_totals(struct checker *checker, const spate_components_result *totals) {
  struct device *device = checker->device;
  struct team *team = checker->searcher->team;
  uint64_t components;
  uint32_t largest;
  device_fill(device, checker->spare, 0, checker->slabs.count * sizeof *checker->spare);
  struct message labels = {checker->slabs.count, plain_words(checker->lowest)};
  TRY(spread_send(&checker->reader.router, &checker->slabs, labels, receive_labels, checker));
  TRY(device_read_sum(device, checker->recount->components, &components));
  TRY(device_download(device, &largest, &checker->recount->largest, sizeof largest));
  TRY(team_sum(team, &components));
  TRY(team_reduce(team, &largest, 1, MPI_UINT32_T, MPI_MAX));
  if (components == totals->components && largest == totals->largest)
    return SPATE_OK;
  return FAIL(SPATE_ERROR_VALIDATION,
              "the components of %s are miscounted: there are %" PRIu64 " and the largest has %u "
              "vertices, not %" PRIu64 " and %" PRIu64,
              checker->searcher->graph->edges.name, components, largest, totals->components,
              totals->largest);
}

spate_status components_validate(spate_searcher *searcher, const struct components *claimed) {
  SCOPED_POOL(scratch);
  struct checker checker;
  TRY(equip(searcher, &scratch, &checker));
  TRY(find_lowest(&checker));
  TRY(check_labels(&checker, claimed->labels));
  return check_totals(&checker, &claimed->totals);
}

spate_status components_recount(spate_searcher *searcher, const struct components *claimed) {
  SCOPED_POOL(scratch);
  struct checker checker;
  TRY(equip(searcher, &scratch, &checker));
  device_copy(checker.device, checker.lowest, claimed->labels,
              checker.slabs.count * sizeof *checker.lowest);
  TRY(check_labels(&checker, claimed->labels)); /* which counts them */
  return check_totals(&checker, &claimed->totals);
}
