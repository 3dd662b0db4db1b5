#include "partition/graph/ghosts.h"

#include "partition/ranks/device_arrays.h"

uint64_t ghost_plan_bytes(const struct layout *layout, uint64_t ghosts) {
  return layout->ranks == 1 ? 0
                            : 2 * sizeof(struct row_index) * layout->words +
                                  sizeof(uint32_t) * (layout->slice_words + ghosts);
}

static spate_status number_ghosts(struct device *device, const struct shard_view *shard,
                                  struct pool *pool, struct ghosts *ghosts) {
  struct numbered_set from = {shard->layout};
  bit_id *ids;
  uint64_t count;
  uint32_t words = shard->layout.words;
  TRY(DEVICE_ZEROS(device, pool, from.words, words));
  FOR_EACH(device, mark_ghosts, words, .set = from, .with_rows = shard->by_source.index);
  TRY(count_indexed_rows(device, from.words, words, &count));
  TRY(DEVICE_ARRAY(device, pool, ids, count));
  FOR_EACH(device, list_numbered, words, .set = from, .count = (uint32_t)count, .ids = ids);
  *ghosts = (struct ghosts){shard->layout, (uint32_t)count, ids, from.words};
  return SPATE_OK;
}

static spate_status tell_owners(spate_context *context, struct pool *pool, struct ghosts *ghosts) {
  SCOPED_POOL(scratch);
  const struct layout *layout = &ghosts->layout;
  struct row_index *to;
  uint32_t *border;
  struct share *slices;
  TRY(DEVICE_ARRAY(&context->device, pool, to, layout->words));
  TRY(DEVICE_ARRAY(&context->device, pool, border, layout->slice_words));
  TRY(HOST_ARRAY(&scratch, slices, layout->ranks));
  for (uint64_t rank = 0; rank < layout->ranks; rank++)
    slices[rank] = (struct share){rank * layout->slice_words, layout->slice_words};
  TRY(all_to_all(context, (const uint32_t *)ghosts->from, slices, (uint32_t *)to, slices,
                 sizeof *to / sizeof(uint32_t), layout->words));
  ghosts->to = to;
  ghosts->border = border;
  FOR_EACH(&context->device, mark_border, layout->slice_words, .ghosts = *ghosts, .border = border);
  return SPATE_OK;
}

static spate_status count_bands(struct device *device, const struct layout *layout,
                                const struct row_index *index, struct pool *pool,
                                uint32_t **counts) {
  uint64_t bands = (uint64_t)layout->ranks * BANDS;
  TRY(DEVICE_ARRAY(device, pool, *counts, bands));
  FOR_EACH(device, count_bands, bands, .index = index, .band_words = layout->slice_words / BANDS,
           .counts = *counts);
  return device_bring_to_host(device, pool, (void *)counts, bands * sizeof **counts);
}

spate_status ghosts_plan(spate_context *context, const struct shard_view *shard, struct pool *pool,
                         struct ghost_plan *plan) {
  struct device *device = &context->device;
  *plan = (struct ghost_plan){{shard->layout}};
  if (shard->layout.ranks == 1)
    return SPATE_OK;
  TRY(number_ghosts(device, shard, pool, &plan->ghosts));
  TRY(tell_owners(context, pool, &plan->ghosts));
  TRY(count_bands(device, &shard->layout, plan->ghosts.from, pool, &plan->taken));
  TRY(count_bands(device, &shard->layout, plan->ghosts.to, pool, &plan->sent));
  for (uint32_t i = 0; i < shard->layout.ranks * BANDS; i++)
    plan->widest[i % BANDS] = max_u32(plan->widest[i % BANDS], plan->sent[i]);
  return team_reduce(&context->team, plan->widest, BANDS, MPI_UINT32_T, MPI_MAX);
}
