/* One search by weight: its reset, its distances and its tree. */
#include "src/algorithms/sssp/sssp.h"

spate_status read_counters(struct sssp *sssp) {
  return device_download(sssp->device, sssp->counters, sssp->search.counters,
                         sizeof *sssp->counters);
}

struct some_ids touched_ids(const struct sssp *sssp, bool own, uint64_t *count) {
  const struct layout *layout = &sssp->search.graph.layout;
  *count = sssp->is_listed ? sssp->touched_count : own ? layout->owned : layout->words * 32ULL;
  return (struct some_ids){plain_words(sssp->is_listed ? sssp->touched : NULL), own};
}

/* A search that ended well leaves the bitsets clear, and a small one a list of what to forget. */
void sssp_forget(struct sssp *sssp) {
  struct weighted_search *search = &sssp->search;
  uint64_t count;
  struct some_ids ids = touched_ids(sssp, false, &count);
  FOR_EACH(sssp->device, forget_distances, count, .search = *search, .ids = ids);
  if (!sssp->is_listed) {
    uint64_t bytes = search->graph.layout.words * sizeof(uint32_t);
    device_fill(sssp->device, sssp->lists->listed, 0, bytes);
    device_fill(sssp->device, sssp->tree.orphans, 0, bytes);
  }
  device_fill(sssp->device, search->counters, 0, sizeof *search->counters);
  search->ceiling = NO_KEY;
  sssp->is_listed = sssp->exported = false;
  sssp->exchanged_bytes = 0;
  sssp->exchange_seconds = 0;
}

static spate_status search_and_grow(struct sssp *sssp, uint32_t source_count) {
  searcher_mark(sssp->searcher, 0);
  sssp_forget(sssp);
  FOR_EACH(sssp->device, start_at_sources, source_count, .search = sssp->search,
           .sources = sssp->sources);
  TRY(sssp_find_distances(sssp));
  sssp->touched_count = sssp->counters->touched;
  sssp->is_listed = sssp->search.touched && sssp->touched_count <= sssp->search.touched_capacity;
  TRY(sssp_grow_tree(sssp, source_count));
  searcher_mark(sssp->searcher, 1);
  return device_wait(sssp->device);
}

spate_status sssp_run(struct sssp *sssp, const struct vertex_set *sources, bit_id target) {
  struct weighted_search *search = &sssp->search;
  sssp->sources =
      (struct weighted_sources){sources->ids, sources->on_device, .only_vertex = sources->items[0]};
  if (!sources->ids)
    TRY(find_id(sssp->searcher, sources->items[0], &sssp->sources.only_id));
  bool may_be_small = target != NO_VERTEX || search->limit + 1 < unreached_key(search->single);
  search->target = target;
  search->touched = may_be_small ? sssp->touched : NULL;
  search->unshared = has_exchange(sssp->searcher) ? sssp->lists[0] : (struct own_list){0};
  spate_status status = search_and_grow(sssp, sources->count);
  sssp->is_listed &= status == SPATE_OK;
  return status;
}
