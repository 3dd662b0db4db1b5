/* One search by weight: its reset, its distances and its tree. */
#include "src/algorithms/sssp/sssp.h"

struct some_vertices touched_vertices(const struct sssp *sssp, bool own, uint64_t *count) {
  local_index end = own ? sssp->search.graph.layout.owned : known_vertices(&sssp->search);
  *count = sssp->is_listed ? sssp->touched_count : end;
  return (struct some_vertices){plain_words(sssp->is_listed ? sssp->touched : NULL), .end = end};
}

/* A search that ended well leaves the bitsets clear, and a small one a list of what to forget. */
void sssp_forget(struct sssp *sssp) {
  struct weighted_search *search = &sssp->search;
  uint64_t count;
  struct some_vertices vertices = touched_vertices(sssp, false, &count);
  FOR_EACH(sssp->device, forget_distances, count, .search = *search, .vertices = vertices);
  if (!sssp->is_listed) {
    device_fill(sssp->device, sssp->lists->listed, 0,
                search->graph.layout.slice_words * sizeof(uint32_t));
    device_fill(sssp->device, sssp->tree.orphans, 0, bitset_words(count) * sizeof(uint32_t));
  }
  if (search->target == known_vertices(search))
    FOR_EACH(sssp->device, forget_distances, 1, .search = *search,
             .vertices = {.first = search->target});
  device_fill(sssp->device, search->counters, 0, sizeof *search->counters);
  search->ceiling = NO_KEY;
  sssp->is_listed = sssp->exported = false;
  sssp->longest_list = sssp->timed = 0;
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
  if (!sssp->skips_tree)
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
  local_index own = local_if_own(&search->graph.layout, target);
  search->target = own == NO_VERTEX && target != NO_VERTEX ? known_vertices(search) : own;
  search->touched = may_be_small ? sssp->touched : NULL;
  search->unshared = search->ghosts.border ? sssp->lists[0] : (struct own_list){0};
  TRY(team_agree(sssp->searcher->team, SPATE_OK));
  spate_status status = search_and_grow(sssp, sources->count);
  sssp->is_listed &= status == SPATE_OK;
  return status;
}

spate_status sssp_target_distance(const struct sssp *sssp, double *distance) {
  const struct weighted_search *search = &sssp->search;
  uint64_t width = search->single ? sizeof(float) : sizeof(double);
  distance_key key = 0;
  TRY(device_download(sssp->device, &key, (char *)search->distances + search->target * width,
                      width));
  *distance = key_value(key, search->single);
  return SPATE_OK;
}
