/* A rank's device holds the sketches that its host does, whole, and one panel at a time. */
#include "src/algorithms/sketch/dereplicate/clustering.h"

#include <inttypes.h>

#include "base/hooks.h"
#include "partition/ranks/nccl.h"

enum {
  GPU_BATCH = 2048,
  CPU_BATCH = 512,
  GPU_QUERIES = 1 << 17,
  CPU_QUERIES = 1 << 12, /* between two reports of progress */
  GPU_PANEL_SCORES = 1 << 28,
  CPU_PANEL_SCORES = 1 << 26,
  LEAST_MEMBERS = 64,
};

static uint64_t most_links(const struct clustering *clustering) {
  return clustering->batch * divide_up(clustering->batch, 64);
}

/* On the device, beside the sketches. */
static uint64_t work_bytes(const struct clustering *clustering) {
  uint64_t members = clustering->most_members;
  uint64_t bucket = members * (sizeof(uint32_t) + (clustering->exchange ? sizeof(uint16_t) : 0)) +
                    (slots_for(clustering->most_members) + 1) * sizeof(uint16_t);
  return clustering->panel.buckets * bucket + members * sizeof *clustering->members +
         clustering->most_queries * (sizeof *clustering->queries + sizeof *clustering->nearest) +
         most_links(clustering) * sizeof *clustering->links;
}

static void limit_members(struct clustering *clustering, uint32_t most) {
  clustering->most_members = min_u32(clustering->most_members, most);
  clustering->batch = min_u32(clustering->batch, clustering->most_members);
}

/* The panel shrinks to fit. */
static spate_status choose_sizes(struct clustering *clustering, uint64_t resident_bytes) {
  struct device *device = &clustering->context->device;
  uint32_t most =
      min_u32(hooks.panel_members,
              (device->is_gpu ? GPU_PANEL_SCORES : CPU_PANEL_SCORES) / clustering->panel.buckets);
  uint64_t room;
  clustering->batch = min_u32(hooks.panel_batch, device->is_gpu ? GPU_BATCH : CPU_BATCH);
  clustering->most_members = TWIN(device, panel_members)(device);
  clustering->most_queries =
      min_u32(hooks.panel_queries, device->is_gpu ? GPU_QUERIES : CPU_QUERIES);
  clustering->most_queries = min_u32(clustering->most_queries, max_u32(clustering->genomes, 1));
  limit_members(clustering, min_u32(most, clustering->genomes + !clustering->genomes));
  clustering->batch = min_u32(clustering->batch, clustering->most_queries);
  TRY(device_room(device, &room));
  while (clustering->most_members > LEAST_MEMBERS &&
         resident_bytes + 2 * work_bytes(clustering) > room)
    limit_members(clustering, clustering->most_members / 2);
  if (resident_bytes + work_bytes(clustering) > room)
    return FAIL(SPATE_ERROR_MEMORY,
                "the sketches do not fit: a rank needs %" PRIu64 " bytes, and %" PRIu64
                " are free; with more ranks, each holds fewer",
                resident_bytes + work_bytes(clustering), room);
  uint32_t least[] = {clustering->batch, clustering->most_members, clustering->most_queries};
  TRY(team_reduce(&clustering->context->team, least, COUNT_OF(least), MPI_UINT32_T, MPI_MIN));
  clustering->batch = least[0];
  clustering->most_members = least[1];
  clustering->most_queries = least[2];
  return SPATE_OK;
}

static spate_status allocate_work(struct clustering *clustering) {
  struct device *device = &clustering->context->device;
  struct pool *pool = &clustering->pool;
  struct panel *panel = &clustering->panel;
  uint64_t scores = (uint64_t)clustering->most_members * panel->buckets;
  TRY(DEVICE_ARRAY(device, pool, panel->entries, scores));
  TRY(DEVICE_ARRAY(device, pool, panel->starts,
                   (slots_for(clustering->most_members) + 1ULL) * panel->buckets));
  TRY(DEVICE_ARRAY(device, pool, clustering->gathered, clustering->exchange ? scores / 4 : 0));
  TRY(DEVICE_ARRAY(device, pool, clustering->members, clustering->most_members));
  TRY(DEVICE_ARRAY(device, pool, clustering->queries, clustering->most_queries));
  TRY(DEVICE_ARRAY(device, pool, clustering->nearest, clustering->most_queries));
  TRY(DEVICE_ARRAY(device, pool, clustering->links, most_links(clustering)));
  TRY(STAGING_ARRAY(device, pool, clustering->staged_members, clustering->most_members));
  TRY(STAGING_ARRAY(device, pool, clustering->staged_queries, clustering->most_queries));
  TRY(STAGING_ARRAY(device, pool, clustering->staged_nearest, clustering->most_queries));
  return STAGING_ARRAY(device, pool, clustering->staged_links, most_links(clustering));
}

/* The CPU reads the scores where they lie. */
static spate_status load_rows(struct clustering *clustering, const struct sketch_table *table,
                              uint64_t resident_scores) {
  struct device *device = &clustering->context->device;
  uint64_t buckets = clustering->panel.buckets;
  uint16_t *resident;
  TRY(DEVICE_ARRAY(device, &clustering->pool, resident, resident_scores));
  for (const struct sketch_run *run = table->runs; run < table->runs + table->run_count; run++) {
    if (run->owner != clustering->context->team.rank)
      continue;
    const uint16_t *scores = device->is_gpu ? resident : run->scores;
    if (device->is_gpu) {
      device_copy(device, resident, run->scores, run->count * buckets * sizeof *resident);
      resident += run->count * buckets;
    }
    for (uint64_t i = 0; i < run->count; i++)
      clustering->rows[run->first + i].scores = scores + i * buckets;
  }
  return device_wait(device);
}

spate_status clustering_open(spate_context *context, const struct sketch_table *table,
                             const uint32_t *shares, struct clustering *clustering) {
  *clustering =
      (struct clustering){.context = context, .genomes = (uint32_t)table->all.names.count};
  clustering->panel.buckets = table->made.scheme.buckets;
  uint64_t resident_scores = 0;
  for (uint64_t i = 0; context->device.is_gpu && i < table->run_count; i++)
    if (table->runs[i].owner == context->team.rank)
      resident_scores += table->runs[i].count * clustering->panel.buckets;
  if (context->team.size > 1) {
    TRY(context_exchange(context, &clustering->exchange));
    TRY(nccl_connect(clustering->exchange, COLLECTIVE_SUM_U64));
  }
  TRY(choose_sizes(clustering, resident_scores * sizeof(uint16_t)));
  TRY(allocate_work(clustering));
  TRY(HOST_ARRAY(&clustering->pool, clustering->rows, clustering->genomes));
  for (uint32_t genome = 0; genome < clustering->genomes; genome++)
    clustering->rows[genome].share = shares ? shares[genome] : COMPLETE;
  return load_rows(clustering, table, resident_scores);
}

spate_status clustering_sum(struct clustering *clustering, uint64_t *values, uint64_t count) {
  if (!clustering->exchange)
    return SPATE_OK;
  TRY(team_agree(&clustering->context->team, SPATE_OK));
  TRY(exchange_sum(clustering->exchange, values, count));
  return exchange_wait(clustering->exchange);
}

spate_status clustering_set_panel(struct clustering *clustering, const uint32_t *genomes,
                                  uint32_t count) {
  struct device *device = &clustering->context->device;
  struct panel *panel = &clustering->panel;
  uint64_t buckets = panel->buckets;
  panel->members = clustering->members;
  panel->member_count = count;
  panel->slots = slots_for(count);
  TRY(device_wait(device)); /* for the last panel's staged members */
  for (uint32_t i = 0; i < count; i++)
    clustering->staged_members[i] = clustering->rows[genomes[i]];
  device_copy(device, clustering->members, clustering->staged_members,
              count * sizeof *clustering->members);
  if (clustering->exchange) {
    FOR_EACH(device, panel_copy, count * buckets / PIECE_SCORES, .members = clustering->members,
             .buckets = panel->buckets, .buffer = clustering->gathered);
    TRY(clustering_sum(clustering, clustering->gathered, count * buckets / 4));
    for (uint32_t i = 0; i < count; i++)
      clustering->staged_members[i].scores = (const uint16_t *)clustering->gathered + i * buckets;
    device_copy(device, clustering->members, clustering->staged_members,
                count * sizeof *clustering->members);
  }
  FOR_EACH(device, panel_index, buckets, .panel = *panel);
  return SPATE_OK;
}

spate_status clustering_sweep(struct clustering *clustering, const struct thresholds *least,
                              uint32_t count, uint32_t link_words) {
  struct device *device = &clustering->context->device;
  device_copy(device, clustering->queries, clustering->staged_queries,
              count * sizeof *clustering->queries);
  FOR_EACH(device, panel_sweep, count, .panel = clustering->panel, .least = *least,
           .queries = clustering->queries, .nearest = clustering->nearest,
           .links = link_words ? clustering->links : NULL, .link_words = link_words);
  return device_download(device, clustering->staged_nearest, clustering->nearest,
                         count * sizeof *clustering->nearest);
}
