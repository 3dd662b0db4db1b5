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

struct auditor {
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
  struct audit *audit;
};

/* On the host. */
struct arc_list {
  struct pool *pool;
  struct wave_arc *arcs;
  uint64_t count;
  uint64_t capacity;
};

static spate_status refuse(const struct auditor *auditor, stored_index vertex, const char *fault) {
  return FAIL(SPATE_ERROR_VALIDATION, "the strong components of %s are wrong: stored index %u %s",
              auditor->searcher->graph->edges.name, vertex, fault);
}

static spate_status equip(struct auditor *auditor, struct pool *pool, uint64_t entries) {
  struct device *device = auditor->device;
  for (size_t end = 0; end < COUNT_OF(auditor->ends); end++) {
    TRY(DEVICE_ARRAY(device, pool, auditor->ends[end].labels, entries));
    TRY(DEVICE_ARRAY(device, pool, auditor->ends[end].waits, entries));
  }
  TRY(DEVICE_ARRAY(device, pool, auditor->kept, entries));
  TRY(DEVICE_ARRAY(device, pool, auditor->waits, auditor->slabs.count));
  return DEVICE_ZEROS(device, pool, auditor->audit, 1);
}

spate_status dry_strong_validation(struct dry_run *run) {
  SCOPED_POOL(pool);
  TRY(dry_read_edges(run, &pool, 2, 2));
  return equip(
      &(struct auditor){.device = run->searcher.device, .slabs.count = run->footprint.slab}, &pool,
      run->footprint.entry_keys);
}

static spate_status check_names(struct auditor *auditor, struct pool *pool) {
  const struct spread *slabs = &auditor->slabs;
  stored_index *found = (stored_index *)auditor->waits;
  uint32_t *avoided;
  struct audit audit;
  TRY(vertex_set_bits(auditor->searcher, &auditor->searcher->query.avoided, pool, &avoided));
  TRY(spread_look_up(&auditor->reader.router, slabs, auditor->labels, auditor->labels, slabs->count,
                     found));
  FOR_EACH(auditor->device, check_names, slabs->count, .labels = auditor->labels,
           .labels_of_labels = found, .first = slabs->first, .avoided = avoided,
           .audit = auditor->audit);
  TRY(device_download(auditor->device, &audit, auditor->audit, sizeof audit));
  return audit.misnamed ? refuse(auditor, NO_VERTEX - audit.misnamed,
                                 "is not labelled by its component's lowest, or by none if avoided")
                        : SPATE_OK;
}

static spate_status receive_vertices(void *user, const struct message *message) {
  const struct auditor *auditor = user;
  FOR_EACH(auditor->device, change_waits, message->count, .claim = auditor->claim,
           .vertices = message->keys, .first = auditor->slabs.first, .waits = auditor->waits);
  return SPATE_OK;
}

static spate_status append_kept(const struct auditor *auditor, struct arc_list *list) {
  struct audit audit;
  TRY(device_download(auditor->device, &audit, auditor->audit, sizeof audit));
  device_fill(auditor->device, auditor->audit, 0, sizeof audit);
  if (audit.kept == 0)
    return SPATE_OK;
  if (list->count + audit.kept > list->capacity) {
    list->capacity = list->count + list->count / 2 + audit.kept;
    TRY(HOST_RESIZE(list->pool, list->arcs, list->capacity));
  }
  struct wave_arc *end = list->arcs + list->count;
  list->count += audit.kept;
  return device_download(auditor->device, end, auditor->kept, audit.kept * sizeof *end);
}

/* `list` is optional. */
static spate_status sweep(struct auditor *auditor, struct arc_list *list) {
  struct router *router = &auditor->reader.router;
  struct edge_ends *ends = auditor->ends;
  bool turns = auditor->claim == MEMBERS_REACH_LABELS;
  for (uint64_t round = 0; round < auditor->reader.rounds; round++) {
    struct edge_batch batch;
    TRY(edge_reader_read(&auditor->reader, round, &batch));
    ends[turns].vertices = batch.sources;
    ends[!turns].vertices = batch.targets;
    for (int end = 0; end < 2; end++) {
      struct message asked = {batch.count,
                              plain_words(ends[end].vertices),
                              {plain_words(ends[end].labels), plain_words(ends[end].waits)}};
      TRY(spread_fetch(router, &auditor->slabs, asked,
                       TABLES(plain_words(auditor->labels), words_of(auditor->waits, 2, 0))));
    }
    FOR_EACH(auditor->device, pick_arcs, batch.count, .claim = auditor->claim, .from = ends[0],
             .to = ends[1], .kinds = batch.kinds,
             .allow_mask = auditor->searcher->query.filter.allow_mask,
             .kept = list ? auditor->kept : NULL, .audit = auditor->audit);
    TRY(spread_send(router, &auditor->slabs,
                    (struct message){batch.count, plain_words(ends[1].vertices)}, receive_vertices,
                    auditor));
    if (list)
      TRY(append_kept(auditor, list));
    edge_reader_report(&auditor->reader, round, "validating");
  }
  return SPATE_OK;
}

static spate_status check_claim(struct auditor *auditor) {
  SCOPED_POOL(scratch);
  const struct spread *slabs = &auditor->slabs;
  struct arc_list list = {&scratch};
  FOR_EACH(auditor->device, start_waiting, slabs->count, .claim = auditor->claim,
           .labels = auditor->labels, .first = slabs->first, .waits = auditor->waits);
  bool is_dense = auditor->reader.total_entries > DENSE_ENTRIES * slabs->total;
  for (int i = 0; is_dense && auditor->claim != NO_CYCLE_OF_COMPONENTS && i < EARLY_SWEEPS; i++)
    TRY(sweep(auditor, NULL));
  TRY(sweep(auditor, &list));

  uint64_t *waits;
  stored_index missed;
  TRY(HOST_ARRAY(&scratch, waits, slabs->count));
  TRY(device_download(auditor->device, waits, auditor->waits, slabs->count * sizeof *waits));
  TRY(wave_run(auditor->searcher->team,
               &(struct wave_plan){slabs->total, waits, list.arcs, list.count}, &missed));
  return missed == NO_VERTEX ? SPATE_OK : refuse(auditor, missed, FAULTS[auditor->claim]);
}

spate_status strong_components_validate(spate_searcher *searcher,
                                        const struct components *claimed) {
  SCOPED_POOL(scratch);
  struct auditor auditor = {searcher, searcher->device,
                            .slabs = spread_evenly(searcher->team, searcher->info.vertices),
                            .labels = claimed->labels};
  TRY(edge_reader_open(&auditor.reader, &scratch, searcher->context, &searcher->graph->edges, 0));
  TRY(equip(&auditor, &scratch, auditor.reader.loaded.count));
  TRY(check_names(&auditor, &scratch));
  for (auditor.claim = 0; auditor.claim < CLAIMS; auditor.claim++)
    TRY(check_claim(&auditor));
  pool_release(&scratch);
  return components_recount(searcher, claimed);
}
