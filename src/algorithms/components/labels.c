#include "src/algorithms/components/labels.h"

#include "src/searcher/route.h"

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

static bool are_slabs_runs(const struct numbering *numbering) {
  return numbering->layout.word_step == 1 && numbering->facts.vertices == numbering->vertices;
}

spate_status label_by_index(const struct trees *trees, const stored_index *names,
                            stored_index *labels) {
  bool stays = are_slabs_runs(&trees->searcher->sharded.numbering);
  FOR_EACH(trees->device, name_trees, trees->layout.owned, .trees = trees->roots, .names = names,
           .labels = stays ? labels : trees->roots);
  return stays ? SPATE_OK
               : route_to_slabs(trees->searcher, ROUTED({plain_words(trees->roots),
                                                         plain_words(labels), .are_labels = true}));
}

void measure_own(const struct trees *trees, struct measure_trees_args *measured, uint64_t count) {
  struct device *device = trees->device;
  measured->roots = trees->roots;
  measured->vertices = trees->layout.owned;
  measured->stored_of = trees->searcher->sharded.numbering.stored_of;
  device_fill(device, measured->sizes, 0, count * sizeof(uint32_t));
  device_fill(device, measured->names, 0xff, count * sizeof(stored_index));
  TWIN(device, measure_trees)(device, measured, measure_items(measured->vertices));
}

struct collection {
  const struct trees *trees;
  struct measure_trees_args measured;
};

static spate_status receive_parts(void *user, const struct message *message) {
  const struct collection *collection = user;
  FOR_EACH(collection->trees->device, add_parts, message->count,
           .layout = collection->trees->layout, .message = *message,
           .measured = collection->measured);
  return SPATE_OK;
}

spate_status label_trees(struct trees *trees, struct labelling labelling) {
  struct device *device = trees->device;
  uint32_t owned = trees->layout.owned;
  struct tree_indices indices = {trees->set, trees->roots, trees->giant_root};
  uint32_t end;
  trees_clear_set(trees);
  FOR_EACH(device, add_foreign_roots, owned, .indices = indices);
  TRY(trees_list_set(trees, owned, labelling.labels, &end));
  FOR_EACH(device, index_trees, owned, .indices = indices);
  uint32_t *sizes = trees->scratch;
  stored_index *names = sizes + end;
  /* A tree that spans ranks is the likeliest to be large. */
  struct collection collection = {
      trees, {.sizes = sizes, .names = names, .totals = labelling.totals, .lowest_root = owned}};
  measure_own(trees, &collection.measured, end);
  struct message parts = {end - owned,
                          plain_words(labelling.labels),
                          {plain_words(sizes + owned), plain_words(names + owned)}};
  TRY(spread_send(&trees->router, trees->by_id, parts, receive_parts, &collection));
  TRY(spread_look_up(&trees->router, trees->by_id, names, labelling.labels, parts.count,
                     names + owned));
  return label_by_index(trees, names, labelling.labels);
}
