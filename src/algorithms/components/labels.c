#include "src/algorithms/components/labels.h"

void label_alone(const struct union_find *union_find, stored_index *names,
                 struct labelling labelling) {
  struct device *device = union_find->searcher->device;
  const struct numbering *numbering = &union_find->searcher->sharded.numbering;
  uint32_t owned = union_find->shard.layout.owned;
  uint32_t *sizes = labelling.labels;
  device_fill(device, sizes, 0, owned * sizeof *sizes);
  if (names)
    device_fill(device, names, 0xff, owned * sizeof *names);
  FOR_EACH(device, measure_trees, measure_items(owned), .roots = union_find->links,
           .vertices = owned, .stored_of = numbering->stored_of, .sizes = sizes, .names = names,
           .totals = labelling.totals);
  FOR_EACH(device, label_vertices, numbering->vertices, .id_of = numbering->id_of,
           .roots = union_find->links, .names = names ? names : numbering->stored_of,
           .labels = labelling.labels);
}

/* What the owners of roots collect. */
struct collection {
  const struct merger *merger;
  uint32_t *values; /* per own vertex */
  struct component_totals *totals;
};

static spate_status receive_sizes(void *user, const struct message *message) {
  const struct collection *sizes = user;
  FOR_EACH(sizes->merger->device, add_sizes, message->count, .layout = sizes->merger->layout,
           .message = *message, .sizes = sizes->values, .totals = sizes->totals);
  return SPATE_OK;
}

static spate_status receive_names(void *user, const struct message *message) {
  const struct collection *names = user;
  FOR_EACH(names->merger->device, lower_names, message->count, .layout = names->merger->layout,
           .message = *message, .names = names->values);
  return SPATE_OK;
}

spate_status label_merged(struct merger *merger, struct labelling labelling) {
  struct device *device = merger->device;
  struct router *router = &merger->router;
  const struct numbering *numbering = &merger->union_find->searcher->sharded.numbering;
  uint32_t owned = merger->layout.owned;
  uint32_t *trees = merger->parents; /* from here on, numbers of the roots */
  uint32_t *sizes = merger->ties.partners;
  stored_index *names = merger->ties.ends;
  uint64_t count;
  TRY(merger_list_distinct(merger, merger->parents, NULL, owned, &count));
  FOR_EACH(device, take_answers, owned, .set = merger->set, .ids = trees);
  device_fill(device, sizes, 0, count * sizeof *sizes);
  device_fill(device, names, 0xff, count * sizeof *names);
  FOR_EACH(device, measure_trees, measure_items(owned), .roots = trees, .vertices = owned,
           .stored_of = numbering->stored_of, .sizes = sizes, .names = names);

  struct collection collection = {merger, labelling.labels, labelling.totals};
  struct message parts = {count, plain_words(merger->spare), {plain_words(sizes)}};
  device_fill(device, collection.values, 0, owned * sizeof *sizes);
  TRY(spread_send(router, &merger->by_id, parts, receive_sizes, &collection));
  parts.values[0] = plain_words(names);
  device_fill(device, collection.values, 0xff, owned * sizeof *names);
  TRY(spread_send(router, &merger->by_id, parts, receive_names, &collection));
  TRY(spread_fetch(router, &merger->by_id, parts, TABLES(plain_words(collection.values))));
  FOR_EACH(device, name_roots, owned, .roots = trees, .names = names);

  /* The isolated hear from nobody. */
  const struct spread *slabs = &numbering->by_stored;
  FOR_EACH(device, count_from, slabs->count, .first = (uint32_t)slabs->first,
           .numbers = labelling.labels);
  struct message labelled = {owned, plain_words(numbering->stored_of), {plain_words(trees)}};
  return spread_store(router, slabs, labelled, TABLES(plain_words(labelling.labels)));
}
