/* Weak components. A lone rank joins its vertices in a union-find (forest.c), and then measures and
 * names the trees (labels.c). Several ranks start from such a forest each, or from a giant that
 * they grow together (giant.c), and join what is left between them (merge.c). */
#include "src/algorithms/components/components.h"

#include "base/clock.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/components/merge.h"
#include "src/searcher/route.h"

/* The large arrays last for one query only, which leaves their room to validation and writing. */
static spate_status equip(spate_searcher *searcher, struct pool *pool, void *workspace) {
  struct component_totals **totals = workspace;
  return DEVICE_ARRAY(searcher->device, pool, *totals, 1);
}

static const struct workspace_type totals_workspace = {sizeof(struct component_totals *), equip};

struct weak_labeller {
  struct union_find union_find;
  struct merger merger; /* on several ranks */
  stored_index *names;  /* on one rank, unless ids are in stored order */
};

static spate_status equip_labeller(spate_searcher *searcher, struct pool *pool,
                                   struct weak_labeller *work) {
  const struct numbering *numbering = &searcher->sharded.numbering;
  TRY(union_find_equip(searcher, pool, &work->union_find));
  if (numbering->layout.ranks > 1)
    return merger_equip(&work->union_find, pool, &work->merger);
  return numbering->skewed ? DEVICE_ARRAY(searcher->device, pool, work->names,
                                          work->union_find.shard.layout.owned)
                           : SPATE_OK;
}

spate_status dry_components(struct dry_run *run) {
  SCOPED_POOL(pool);
  TRY(dry_take(run, &pool, components_label_room(&run->searcher) * sizeof(stored_index)));
  TRY(dry_route(run, &pool, false));
  TRY(dry_components_validation(run));
  TRY(equip_labeller(&run->searcher, &pool, &(struct weak_labeller){0}));
  return dry_take(run, &pool,
                  routing_bytes(&run->footprint, merger_round_keys(&run->searcher), 2, 1));
}

static spate_status find_labels(spate_searcher *searcher, struct pool *pool,
                                struct labelling labelling) {
  struct weak_labeller work = {0};
  TRY(equip_labeller(searcher, pool, &work));
  TRY(team_agree(searcher->team, SPATE_OK));
  searcher_mark(searcher, 0);
  if (searcher->team->size > 1) {
    TRY(merger_label(&work.merger, labelling));
  } else {
    TRY(union_find_grow(&work.union_find));
    label_alone(&work.union_find, work.names, labelling);
  }
  components_of(searcher)->rounds = work.merger.rounds;
  return SPATE_OK;
}

const struct component_method WEAK_COMPONENTS = {find_labels, components_validate};

static spate_status label_kept(spate_searcher *searcher, const struct component_method *method,
                               struct labelling labelling) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  TRY(method->label(searcher, &scratch, labelling));
  const struct vertex_set *avoided = &searcher->query.avoided;
  struct share own = team_share(searcher->team, searcher->info.vertices);
  FOR_EACH(device, unlabel_vertices, avoided->count, .avoided = avoided->on_device,
           .first = own.first, .count = own.count, .labels = labelling.labels);
  searcher_mark(searcher, 1);
  return device_wait(device);
}

static spate_status add_up(spate_searcher *searcher, const struct component_totals *totals) {
  const struct numbering *numbering = &searcher->sharded.numbering;
  spate_components_result *result = &components_of(searcher)->totals;
  uint32_t largest;
  TRY(device_read_sum(searcher->device, totals->roots, &result->components));
  TRY(device_download(searcher->device, &largest, &totals->largest, sizeof largest));
  TRY(team_sum(searcher->team, &result->components));
  result->components += numbering->vertices - numbering->facts.vertices;
  result->components -= searcher->query.avoided.count;
  result->largest = result->components ? max_u32(largest, 1) : 0;
  result->seconds = searcher_seconds(searcher);
  return team_max(searcher->team, &result->largest);
}

static spate_status find_components(spate_searcher *searcher, const char *call,
                                    const struct component_method *method,
                                    const spate_query *given) {
  const struct query *query = &searcher->query;
  struct component_totals **totals;
  TRY(query_take(searcher, call, given));
  TRY(RESULT_START(searcher, struct components));
  struct components *found = components_of(searcher);
  if (query->sources.count || query->stops.count || query->max_depth != UINT32_MAX)
    return FAIL(SPATE_ERROR_INPUT, "of a query, components take only kinds and avoided vertices");
  TRY(searcher_workspace(searcher, &totals_workspace, (void *)&totals));
  device_fill(searcher->device, *totals, 0, sizeof **totals);
  TRY(DEVICE_ARRAY(searcher->device, &searcher->result.pool, found->labels,
                   components_label_room(searcher)));
  TRY(label_kept(searcher, method, (struct labelling){found->labels, *totals}));
  TRY(add_up(searcher, *totals));
  if (query->given.validates) {
    double start = clock_seconds();
    TRY(method->validate(searcher, found));
    found->totals.validation_seconds = clock_seconds() - start;
  }
  return SPATE_OK;
}

static void tabulate_labels(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                            struct table *table) {
  (void)table;
  const struct components *found = components_of(searcher);
  columns[0] = (struct column){"component", COLUMN_VERTICES, found->labels, searcher->device};
  if (found->orders)
    columns[1] = (struct column){"order", COLUMN_HOPS, found->orders, searcher->device};
}

static const struct result_type labels_result = {tabulate_labels};

spate_status components_find(spate_searcher *searcher, const char *call,
                             const struct component_method *method, const spate_query *query,
                             const spate_components_result **result) {
  ENTER_CONTEXT(searcher->context);
  return result_finish(searcher, find_components(searcher, call, method, query), &labels_result,
                       result);
}

spate_status components_expect(spate_searcher *searcher, const char *what) {
  team_expect_same(searcher->team, "query", hash_of_text(what));
  if (searcher->result.type == &labels_result)
    return SPATE_OK;
  return FAIL(SPATE_ERROR_INPUT, "the searcher's latest result has no components, and so no %s",
              what);
}

spate_status components_extend(spate_searcher *searcher, const char *what,
                               spate_status (*add)(spate_searcher *searcher)) {
  ENTER_CONTEXT(searcher->context);
  spate_status status = team_agree(searcher->team, components_expect(searcher, what));
  if (status == SPATE_OK) {
    spate_components_result *totals = &components_of(searcher)->totals;
    double start = clock_seconds() - totals->validation_seconds;
    status = add(searcher);
    totals->seconds += clock_seconds() - totals->validation_seconds - start;
  }
  searcher_note_peak(searcher);
  return team_finish(searcher->team, status);
}

spate_status spate_components(spate_searcher *searcher, const spate_query *query,
                              const spate_components_result **result) {
  return components_find(searcher, "components", &WEAK_COMPONENTS, query, result);
}

spate_status spate_components_read(spate_searcher *searcher, spate_vertex first, uint64_t count,
                                   spate_vertex *labels) {
  return spate_searcher_read(searcher, "component", first, count, labels);
}
