#include "src/searcher/workspaces.h"

#include "base/clock.h"
#include "src/searcher/searcher.h"

/* Measuring the room takes longer than a small query. */
static const double MEASURE_LASTS_SECONDS = 0.1;

struct workspace {
  struct pool pool; /* holds the workspace itself */
  const struct workspace_type *type;
  uint32_t mask;
  void *contents;
  uint64_t bytes;      /* on the device, once equipped */
  uint64_t most_bytes; /* on any rank, with all that it has gained since */
  uint64_t last_query;
};

static void drop(spate_searcher *searcher, struct workspace *workspace) {
  struct workspaces *kept = &searcher->workspaces;
  uint32_t place = 0;
  while (kept->items[place] != workspace)
    place++;
  kept->items[place] = kept->items[--kept->count];
  searcher->info.resident_bytes -= workspace->bytes;
  pool_release(&workspace->pool);
}

void searcher_free_workspaces(spate_searcher *searcher) {
  while (searcher->workspaces.count)
    drop(searcher, searcher->workspaces.items[searcher->workspaces.count - 1]);
}

void searcher_drop_mask(spate_searcher *searcher, uint32_t mask) {
  struct workspaces *kept = &searcher->workspaces;
  for (uint32_t i = kept->count; i-- > 0;)
    if (kept->items[i]->type->per_mask && kept->items[i]->mask == mask)
      drop(searcher, kept->items[i]);
}

static struct workspace *find(const spate_searcher *searcher, const struct workspace_type *type) {
  for (uint32_t i = 0; i < searcher->workspaces.count; i++) {
    struct workspace *each = searcher->workspaces.items[i];
    if (each->type == type && (!type->per_mask || each->mask == query_kinds(searcher)))
      return each;
  }
  return NULL;
}

/* Gives the least room of any rank. A call that failed may have reached a workspace on only some
 * ranks, so they agree on its last use too. */
static spate_status agree_on_usage(spate_searcher *searcher, bool measures, uint64_t *room) {
  struct workspaces *kept = &searcher->workspaces;
  struct device *device = searcher->device;
  if (measures || rough_seconds() - kept->measured_at > MEASURE_LASTS_SECONDS) {
    TRY(device_room(device, room));
    kept->measured_at = rough_seconds();
  }
  enum { ROOM, SPILL_ROOM, SPILLED, ITEMS };
  uint64_t most[ITEMS + 2 * MOST_WORKSPACES];
  most[ROOM] = ~(device->capacity - min_u64(device->capacity, device->bytes_in_use));
  most[SPILL_ROOM] = ~spill_room(device);
  most[SPILLED] = own_spilled_percent(searcher);
  for (uint32_t i = 0; i < kept->count; i++) {
    most[ITEMS + 2 * i] = kept->items[i]->last_query;
    most[ITEMS + 2 * i + 1] = pool_bytes(&kept->items[i]->pool);
  }
  TRY(team_reduce(searcher->team, most, ITEMS + 2ULL * kept->count, MPI_UINT64_T, MPI_MAX));
  *room = ~most[ROOM];
  searcher->spilled_percent = most[SPILLED];
  kept->spill_room = most[SPILLED] ? ~most[SPILL_ROOM] : 0;
  for (uint32_t i = 0; i < kept->count; i++) {
    kept->items[i]->last_query = most[ITEMS + 2 * i];
    kept->items[i]->most_bytes = most[ITEMS + 2 * i + 1];
  }
  return SPATE_OK;
}

/* The least recently used go first. Those that stay take no more than is free, which is for other
 * searchers and for the caller. The latest weights give way only to a need without a margin. */
static struct workspace *next_to_go(const spate_searcher *searcher, uint64_t room,
                                    uint64_t loaded_bytes) {
  const struct workspaces *kept = &searcher->workspaces;
  struct workspace *weights = NULL;
  for (uint32_t i = 0; i < kept->count; i++) {
    struct workspace *each = kept->items[i];
    if (each->type->is_weights && (!weights || each->last_query > weights->last_query))
      weights = each;
  }
  struct workspace *oldest = NULL;
  uint64_t idle_bytes = 0;
  for (uint32_t i = 0; i < kept->count; i++) {
    struct workspace *each = kept->items[i];
    if (each == weights || each->last_query == searcher->queries)
      continue;
    idle_bytes += each->most_bytes;
    oldest = oldest && oldest->last_query <= each->last_query ? oldest : each;
  }
  if (oldest) {
    bool is_roomy = room >= loaded_bytes + max_u64(kept->query_bytes, idle_bytes);
    return is_roomy && kept->count < MOST_WORKSPACES ? NULL : oldest;
  }
  bool is_idle = weights && weights->last_query != searcher->queries;
  return is_idle && room + kept->spill_room < loaded_bytes + kept->query_bytes / 2 ? weights : NULL;
}

static spate_status make_room(spate_searcher *searcher, uint64_t room, uint64_t loaded_bytes) {
  for (struct workspace *next; (next = next_to_go(searcher, room, loaded_bytes));) {
    drop(searcher, next);
    TRY(agree_on_usage(searcher, true, &room));
  }
  return SPATE_OK;
}

static spate_status add(spate_searcher *searcher, const struct workspace_type *type,
                        struct workspace **added) {
  struct pool pool = {0};
  struct workspace *workspace;
  TRY(HOST_ARRAY(&pool, workspace, 1));
  *workspace = (struct workspace){pool, type, query_kinds(searcher)};
  *added = searcher->workspaces.items[searcher->workspaces.count++] = workspace;
  uint64_t bytes_before = device_held_bytes(searcher->device);
  TRY(pool_allocate(&workspace->pool, (void *)&workspace->contents, 1, type->size, "a workspace"));
  TRY(type->equip(searcher, &workspace->pool, workspace->contents));
  workspace->bytes = device_held_bytes(searcher->device) - bytes_before;
  searcher->info.resident_bytes += workspace->bytes;
  searcher_note_peak(searcher);
  return SPATE_OK;
}

spate_status searcher_workspace(spate_searcher *searcher, const struct workspace_type *type,
                                void *pointer) {
  struct workspaces *kept = &searcher->workspaces;
  struct workspace *workspace = find(searcher, type);
  bool call_differs = kept->call_differs;
  uint64_t room;
  kept->call_differs = false;
  if (!workspace) {
    TRY(agree_on_usage(searcher, true, &room));
    TRY(make_room(searcher, room, type->is_weights ? kept->weights_bytes : 0));
    spate_status status = team_agree(searcher->team, add(searcher, type, &workspace));
    if (status != SPATE_OK && workspace)
      drop(searcher, workspace);
    if (status != SPATE_OK || !workspace)
      return status;
  } else if (call_differs) { /* others may have taken the room since this one last worked */
    TRY(agree_on_usage(searcher, false, &room));
    bool was_idle = workspace->last_query + 1 < searcher->queries;
    workspace->last_query = searcher->queries;
    if (was_idle)
      TRY(make_room(searcher, room, 0));
  }
  workspace->last_query = searcher->queries;
  memcpy(pointer, &workspace->contents, sizeof workspace->contents);
  return SPATE_OK;
}

void *searcher_latest_workspace(const spate_searcher *searcher, const struct workspace_type *type) {
  const struct workspace *workspace = find(searcher, type);
  return workspace && workspace->last_query == searcher->queries ? workspace->contents : NULL;
}

spate_status searcher_align_groups(spate_searcher *searcher, const struct workspace_type *type) {
  if (searcher->copy == searcher)
    return SPATE_OK;
  struct workspace *workspace = find(searcher->copy, type);
  uint64_t is_lacking = !workspace;
  TRY(team_max(searcher->team, &is_lacking));
  if (is_lacking && workspace)
    drop(searcher->copy, workspace);
  return SPATE_OK;
}

void searcher_note_call(spate_searcher *searcher, const char *call) {
  uint64_t hash = hash_of_text(call) + query_kinds(searcher);
  searcher->workspaces.call_differs = hash != searcher->workspaces.latest_call;
  searcher->workspaces.latest_call = hash;
}
