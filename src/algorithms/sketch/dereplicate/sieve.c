/* A rank's device holds the sketches that its host does, whole, and one panel at a time. */
#include "src/algorithms/sketch/dereplicate/sieve.h"

#include <inttypes.h>

#include "base/tuning.h"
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

static uint64_t most_links(const struct sieve *sieve) {
  return sieve->batch * divide_up(sieve->batch, 64);
}

/* On the device, beside the sketches. */
static uint64_t work_bytes(const struct sieve *sieve) {
  uint64_t members = sieve->most_members;
  uint64_t bucket = members * (sizeof(uint32_t) + (sieve->exchange ? sizeof(uint16_t) : 0)) +
                    (slots_for(sieve->most_members) + 1) * sizeof(uint16_t);
  return sieve->panel.buckets * bucket + members * sizeof *sieve->members +
         sieve->most_queries * (sizeof *sieve->queries + sizeof *sieve->nearest) +
         most_links(sieve) * sizeof *sieve->links;
}

static void limit_members(struct sieve *sieve, uint32_t most) {
  sieve->most_members = min_u32(sieve->most_members, most);
  sieve->batch = min_u32(sieve->batch, sieve->most_members);
}

/* The panel shrinks to fit. */
static spate_status choose_sizes(struct sieve *sieve, uint64_t resident_bytes) {
  struct device *device = &sieve->context->device;
  uint32_t most = (device->is_gpu ? GPU_PANEL_SCORES : CPU_PANEL_SCORES) / sieve->panel.buckets;
  uint64_t room;
  sieve->batch = device->is_gpu ? GPU_BATCH : CPU_BATCH;
  sieve->most_members = TWIN(device, panel_members)(device);
  sieve->most_queries = device->is_gpu ? GPU_QUERIES : CPU_QUERIES;
  TRY(tuning_read_u32("SPATE_PANEL_BATCH", 1, CPU_QUERIES, &sieve->batch));
  TRY(tuning_read_u32("SPATE_PANEL_MEMBERS", 1, MOST_MEMBERS, &most));
  TRY(tuning_read_u32("SPATE_PANEL_QUERIES", 1, GPU_QUERIES, &sieve->most_queries));
  sieve->most_queries = min_u32(sieve->most_queries, max_u32(sieve->genomes, 1));
  limit_members(sieve, min_u32(most, sieve->genomes + !sieve->genomes));
  sieve->batch = min_u32(sieve->batch, sieve->most_queries);
  TRY(device_room(device, &room));
  while (sieve->most_members > LEAST_MEMBERS && resident_bytes + 2 * work_bytes(sieve) > room)
    limit_members(sieve, sieve->most_members / 2);
  if (resident_bytes + work_bytes(sieve) > room)
    return FAIL(SPATE_ERROR_MEMORY,
                "the sketches do not fit: a rank needs %" PRIu64 " bytes, and %" PRIu64
                " are free; with more ranks, each holds fewer",
                resident_bytes + work_bytes(sieve), room);
  uint32_t least[] = {sieve->batch, sieve->most_members, sieve->most_queries};
  TRY(team_reduce(&sieve->context->team, least, COUNT_OF(least), MPI_UINT32_T, MPI_MIN));
  sieve->batch = least[0];
  sieve->most_members = least[1];
  sieve->most_queries = least[2];
  return SPATE_OK;
}

static spate_status allocate_work(struct sieve *sieve) {
  struct device *device = &sieve->context->device;
  struct pool *pool = &sieve->pool;
  struct panel *panel = &sieve->panel;
  uint64_t scores = (uint64_t)sieve->most_members * panel->buckets;
  TRY(DEVICE_ARRAY(device, pool, panel->entries, scores));
  TRY(DEVICE_ARRAY(device, pool, panel->starts,
                   (slots_for(sieve->most_members) + 1ULL) * panel->buckets));
  TRY(DEVICE_ARRAY(device, pool, sieve->gathered, sieve->exchange ? scores / 4 : 0));
  TRY(DEVICE_ARRAY(device, pool, sieve->members, sieve->most_members));
  TRY(DEVICE_ARRAY(device, pool, sieve->queries, sieve->most_queries));
  TRY(DEVICE_ARRAY(device, pool, sieve->nearest, sieve->most_queries));
  TRY(DEVICE_ARRAY(device, pool, sieve->links, most_links(sieve)));
  TRY(STAGING_ARRAY(device, pool, sieve->staged_members, sieve->most_members));
  TRY(STAGING_ARRAY(device, pool, sieve->staged_queries, sieve->most_queries));
  TRY(STAGING_ARRAY(device, pool, sieve->staged_nearest, sieve->most_queries));
  return STAGING_ARRAY(device, pool, sieve->staged_links, most_links(sieve));
}

/* The CPU reads the scores where they lie. */
static spate_status load_rows(struct sieve *sieve, const struct sketch_table *table,
                              uint64_t resident_scores) {
  struct device *device = &sieve->context->device;
  uint64_t buckets = sieve->panel.buckets;
  uint16_t *resident;
  TRY(DEVICE_ARRAY(device, &sieve->pool, resident, resident_scores));
  for (const struct sketch_run *run = table->runs; run < table->runs + table->run_count; run++) {
    if (run->owner != sieve->context->team.rank)
      continue;
    const uint16_t *scores = device->is_gpu ? resident : run->scores;
    if (device->is_gpu) {
      device_copy(device, resident, run->scores, run->count * buckets * sizeof *resident);
      resident += run->count * buckets;
    }
    for (uint64_t i = 0; i < run->count; i++)
      sieve->rows[run->first + i].scores = scores + i * buckets;
  }
  return device_wait(device);
}

spate_status sieve_open(spate_context *context, const struct sketch_table *table,
                        const uint32_t *shares, struct sieve *sieve) {
  *sieve = (struct sieve){.context = context, .genomes = (uint32_t)table->all.names.count};
  sieve->panel.buckets = table->made.scheme.buckets;
  uint64_t resident_scores = 0;
  for (uint64_t i = 0; context->device.is_gpu && i < table->run_count; i++)
    if (table->runs[i].owner == context->team.rank)
      resident_scores += table->runs[i].count * sieve->panel.buckets;
  if (context->team.size > 1) {
    TRY(context_exchange(context, &sieve->exchange));
    TRY(nccl_connect(sieve->exchange, COLLECTIVE_SUM_U64));
  }
  TRY(choose_sizes(sieve, resident_scores * sizeof(uint16_t)));
  TRY(allocate_work(sieve));
  TRY(HOST_ARRAY(&sieve->pool, sieve->rows, sieve->genomes));
  for (uint32_t genome = 0; genome < sieve->genomes; genome++)
    sieve->rows[genome].share = shares ? shares[genome] : COMPLETE;
  return load_rows(sieve, table, resident_scores);
}

spate_status sieve_sum(struct sieve *sieve, uint64_t *values, uint64_t count) {
  if (!sieve->exchange)
    return SPATE_OK;
  TRY(team_agree(&sieve->context->team, SPATE_OK));
  TRY(exchange_sum(sieve->exchange, values, count));
  return exchange_wait(sieve->exchange);
}

spate_status sieve_set_panel(struct sieve *sieve, const uint32_t *genomes, uint32_t count) {
  struct device *device = &sieve->context->device;
  struct panel *panel = &sieve->panel;
  uint64_t buckets = panel->buckets;
  panel->members = sieve->members;
  panel->member_count = count;
  panel->slots = slots_for(count);
  TRY(device_wait(device)); /* for the last panel's staged members */
  for (uint32_t i = 0; i < count; i++)
    sieve->staged_members[i] = sieve->rows[genomes[i]];
  device_copy(device, sieve->members, sieve->staged_members, count * sizeof *sieve->members);
  if (sieve->exchange) {
    FOR_EACH(device, panel_copy, count * buckets / PIECE_SCORES, sieve->members, panel->buckets,
             sieve->gathered);
    TRY(sieve_sum(sieve, sieve->gathered, count * buckets / 4));
    for (uint32_t i = 0; i < count; i++)
      sieve->staged_members[i].scores = (const uint16_t *)sieve->gathered + i * buckets;
    device_copy(device, sieve->members, sieve->staged_members, count * sizeof *sieve->members);
  }
  FOR_EACH(device, panel_index, buckets, *panel);
  return SPATE_OK;
}

spate_status sieve_sweep(struct sieve *sieve, const struct thresholds *least, uint32_t count,
                         uint32_t link_words) {
  struct device *device = &sieve->context->device;
  device_copy(device, sieve->queries, sieve->staged_queries, count * sizeof *sieve->queries);
  FOR_EACH(device, panel_sweep, count, sieve->panel, *least, sieve->queries, sieve->nearest,
           link_words ? sieve->links : NULL, link_words);
  return device_download(device, sieve->staged_nearest, sieve->nearest,
                         count * sizeof *sieve->nearest);
}
