/* Labels are the strong components if each label's vertices reach it and are reached from it
 * without leaving them, and no cycle runs through several labels. A sweep of the input picks the
 * arcs that bear on each of these claims, and a wave then proves it. */
#include "partition/graph/edge_reader.h"
#include "src/algorithms/strong/strong.h"
#include "src/algorithms/strong/wave.h"

/* With more entries than this per vertex, some sweeps that keep nothing go first. They reach most
 * of a giant component, whose arcs the host is then spared. */
enum { DENSE_ENTRIES = 8, EARLY_SWEEPS = 2 };

static const char *const FAULTS[CLAIMS] = {
    [LABELS_REACH_MEMBERS] = "is not reached from its label within their component",
    [MEMBERS_REACH_LABELS] = "does not reach its label within their component",
    [NO_CYCLE_OF_COMPONENTS] = "names a component that is on a cycle of several, or after one",
};

struct checker {
  spate_searcher *searcher;
  struct device *device;
  struct edge_reader reader;
  struct spread slabs;
  const stored_index *labels;
  enum claim claim;
  /* On the device. */
  uint64_t *waits;
  struct edge_ends ends[2];
  struct wave_arc *kept;
  struct check_counts *counts;
};

/* On the host. */
struct kept_arcs {
  struct pool *pool;
  struct wave_arc *arcs;
  uint64_t count;
  uint64_t capacity;
};

static spate_status refuse(const struct checker *checker, stored_index vertex, const char *fault) {
  return FAIL(SPATE_ERROR_VALIDATION, "the strong components of %s are wrong: stored index %u %s",
              checker->searcher->graph->edges.name, vertex, fault);
}

static spate_status equip(struct checker *checker, struct pool *pool, uint64_t entries) {
  struct device *device = checker->device;
  for (size_t end = 0; end < COUNT_OF(checker->ends); end++) {
    TRY(DEVICE_ARRAY(device, pool, checker->ends[end].labels, entries));
    TRY(DEVICE_ARRAY(device, pool, checker->ends[end].waits, entries));
  }
  TRY(DEVICE_ARRAY(device, pool, checker->kept, entries));
  TRY(DEVICE_ARRAY(device, pool, checker->waits, checker->slabs.count));
  return DEVICE_ZEROS(device, pool, checker->counts, 1);
}

spate_status dry_strong_validation(struct dry_run *run) {
  SCOPED_POOL(pool);
  TRY(dry_read_edges(run, &pool, 2, 2));
  return equip(
      &(struct checker){.device = run->searcher.device, .slabs.count = run->footprint.slab}, &pool,
      run->footprint.entry_keys);
}

static spate_status check_names(struct checker *checker, struct pool *pool) {
  const struct spread *slabs = &checker->slabs;
  stored_index *found = (stored_index *)checker->waits;
  uint32_t *avoided;
  struct check_counts counts;
  TRY(vertex_set_bits(checker->searcher, &checker->searcher->query.avoided, pool, &avoided));
  TRY(spread_look_up(&checker->reader.router, slabs, checker->labels, checker->labels, slabs->count,
                     found));
  FOR_EACH(checker->device, check_names, slabs->count, .labels = checker->labels,
           .labels_of_labels = found, .first = slabs->first, .avoided = avoided,
           .counts = checker->counts);
  TRY(device_download(checker->device, &counts, checker->counts, sizeof counts));
  return counts.misnamed
             ? refuse(checker, NO_VERTEX - counts.misnamed,
                      "is not labelled by its component's lowest, or by none if avoided")
             : SPATE_OK;
}

static spate_status receive_vertices(void *user, const struct message *message) {
  const struct checker *checker = user;
  FOR_EACH(checker->device, change_waits, message->count, .claim = checker->claim,
           .vertices = message->keys, .first = checker->slabs.first, .waits = checker->waits);
  return SPATE_OK;
}

static spate_status append_kept(const struct checker *checker, struct kept_arcs *list) {
  struct check_counts counts;
  TRY(device_download(checker->device, &counts, checker->counts, sizeof counts));
  device_fill(checker->device, checker->counts, 0, sizeof counts);
  if (counts.kept == 0)
    return SPATE_OK;
  if (list->count + counts.kept > list->capacity) {
    list->capacity = list->count + list->count / 2 + counts.kept;
    TRY(HOST_RESIZE(list->pool, list->arcs, list->capacity));
  }
  struct wave_arc *end = list->arcs + list->count;
  list->count += counts.kept;
  return device_download(checker->device, end, checker->kept, counts.kept * sizeof *end);
}

/* `list` is optional. */
static spate_status sweep(struct checker *checker, struct kept_arcs *list) {
  struct router *router = &checker->reader.router;
  struct edge_ends *ends = checker->ends;
  bool is_reversed = checker->claim == MEMBERS_REACH_LABELS;
  for (uint64_t round = 0; round < checker->reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&checker->reader, round, &batch));
    ends[is_reversed].vertices = batch.sources;
    ends[!is_reversed].vertices = batch.targets;
    for (int end = 0; end < 2; end++) {
      struct message asked = {batch.count,
                              plain_words(ends[end].vertices),
                              {plain_words(ends[end].labels), plain_words(ends[end].waits)}};
      TRY(spread_fetch(router, &checker->slabs, asked,
                       TABLES(plain_words(checker->labels), words_of(checker->waits, 2, 0))));
    }
    FOR_EACH(checker->device, pick_arcs, batch.count, .claim = checker->claim, .from = ends[0],
             .to = ends[1], .kept = list ? checker->kept : NULL, .counts = checker->counts);
    TRY(spread_send(router, &checker->slabs,
                    (struct message){batch.count, plain_words(ends[1].vertices)}, receive_vertices,
                    checker));
    if (list)
      TRY(append_kept(checker, list));
    edge_reader_report(&checker->reader, round, "validating");
  }
  return SPATE_OK;
}

static spate_status check_claim(struct checker *checker) {
  SCOPED_POOL(scratch);
  const struct spread *slabs = &checker->slabs;
  struct kept_arcs list = {&scratch};
  FOR_EACH(checker->device, start_waiting, slabs->count, .claim = checker->claim,
           .labels = checker->labels, .first = slabs->first, .waits = checker->waits);
  bool is_dense = checker->reader.total_entries > DENSE_ENTRIES * slabs->total;
  for (int i = 0; is_dense && checker->claim != NO_CYCLE_OF_COMPONENTS && i < EARLY_SWEEPS; i++)
    TRY(sweep(checker, NULL));
  TRY(sweep(checker, &list));

  uint64_t *waits;
  stored_index missed;
  TRY(HOST_ARRAY(&scratch, waits, slabs->count));
  TRY(device_download(checker->device, waits, checker->waits, slabs->count * sizeof *waits));
  TRY(wave_run(checker->searcher->team,
               &(struct wave_plan){slabs->total, waits, list.arcs, list.count}, &missed));
  return missed == NO_VERTEX ? SPATE_OK : refuse(checker, missed, FAULTS[checker->claim]);
}

spate_status strong_components_validate(spate_searcher *searcher,
                                        const struct components *claimed) {
  SCOPED_POOL(scratch);
  struct checker checker = {searcher, searcher->device,
                            .slabs = spread_evenly(searcher->team, searcher->info.vertices),
                            .labels = claimed->labels};
  TRY(query_reader_open(&checker.reader, &scratch, searcher, 0));
  TRY(equip(&checker, &scratch, checker.reader.loaded.count));
  TRY(check_names(&checker, &scratch));
  for (checker.claim = 0; checker.claim < CLAIMS; checker.claim++)
    TRY(check_claim(&checker));
  pool_release(&scratch);
  return components_recount(searcher, claimed);
}
