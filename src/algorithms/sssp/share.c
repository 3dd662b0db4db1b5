/* The host's side of kernels/sssp/share.h. */
#include "src/algorithms/sssp/sssp.h"

spate_status read_counters(struct sssp *sssp) {
  struct device *device = sssp->device;
  device_copy(device, sssp->counters, sssp->search.counters, sizeof *sssp->counters);
  TRY(exchange_wait(sssp->searcher->exchange));
  for (; sssp->timed; sssp->timed--) {
    void **marks = sssp->marks[sssp->timed - 1];
    sssp->exchange_seconds += device->memory->seconds_between(device, marks[0], marks[1]);
  }
  return SPATE_OK;
}

static spate_status start_exchange(struct sssp *sssp, uint64_t bytes) {
  if (sssp->timed == TIMED_EXCHANGES)
    TRY(read_counters(sssp));
  sssp->exchanged_bytes += bytes;
  sssp->device->memory->set_mark(sssp->device, sssp->marks[sssp->timed][0]);
  return SPATE_OK;
}

static void end_exchange(struct sssp *sssp) {
  sssp->device->memory->set_mark(sssp->device, sssp->marks[sssp->timed++][1]);
}

static spate_status share_piece(struct sssp *sssp, const struct sharing *sharing, uint64_t done,
                                uint32_t updates) {
  const struct layout *layout = &sssp->search.graph.layout;
  uint32_t slot_places = HEAD_UPDATES + updates;
  struct words slots = words_of(sssp->slots, sssp->search.single ? 2 : 3, 0);
  uint64_t slot_words = (uint64_t)slot_places * slots.stride;
  uint64_t places = (uint64_t)layout->ranks * slot_places;
  FOR_EACH(sssp->device, pack_updates, updates, .search = sssp->search,
           .list = sssp->lists[sharing->list], .rule = sharing->rule, .done = done,
           .labels = sharing->labels,
           .slot = {slots.first + layout->rank * slot_words, slots.stride});
  if (has_exchange(sssp->searcher)) {
    TRY(start_exchange(sssp, layout->ranks * slot_words * sizeof *slots.first));
    TRY(exchange_gather(sssp->searcher->exchange, slots.first, slot_words * sizeof *slots.first));
    end_exchange(sssp);
  }
  FOR_EACH(sssp->device, open_slots, places, .search = sssp->search, .slots = slots,
           .slot_places = slot_places, .heads = sssp->heads,
           .listed = sssp->lists[sharing->list].count, .sent = done + updates);
  sharing->receive(sssp, slots, places, sharing->user);
  return read_counters(sssp);
}

/* The first piece goes before the lists' lengths are known, so it is sized by the last ones, with
 * some to spare: on a GPU more, as a second piece costs a wait, but little in a small graph. An
 * even count of updates makes a slot a multiple of 8 bytes. */
spate_status share_list(struct sssp *sssp, struct sharing sharing, struct standing *standing) {
  struct team *team = sssp->searcher->team;
  sharing.rule.anyway = interrupt_is_raised() ? NEEDS_VOTE : 0;
  uint64_t guess = sssp->device->is_gpu
                       ? 2ULL * sssp->longest_list + min_u32(sssp->slot_capacity / 16, 4096)
                       : sssp->longest_list * 5ULL / 4 + 16;
  uint32_t piece = (uint32_t)min_u64(round_up(guess, 2), sssp->slot_capacity);
  TRY(share_piece(sssp, &sharing, 0, piece));
  *standing = (struct standing){.own_updates = sssp->heads[team->rank].count, .front = NO_KEY};
  sssp->longest_list = 0;
  for (const struct slot_head *each = sssp->heads; each < sssp->heads + team->size; each++) {
    sssp->longest_list = max_u32(sssp->longest_list, each->count);
    standing->needs |= each->needs;
    standing->updates += each->count;
    standing->front = min_u64(standing->front, each->front);
  }
  for (uint32_t done = piece; done < sssp->longest_list; done += piece) {
    piece = (uint32_t)min_u64(round_up(sssp->longest_list - done, 2), sssp->slot_capacity);
    TRY(share_piece(sssp, &sharing, done, piece));
  }
  return standing->needs & NEEDS_VOTE ? team_agree(team, SPATE_OK) : SPATE_OK;
}

uint32_t end_of_bands(const struct sssp *sssp, uint32_t first) {
  const uint32_t *widest = sssp->searcher->weights.plan.widest;
  uint64_t room = sssp->parcel_bytes / (sssp->search.single ? sizeof(float) : sizeof(double));
  uint32_t end = first;
  for (uint64_t keys = 0; end < BANDS && (keys += round_up(widest[end], 32)) <= room;)
    end++;
  return end;
}

/* Gives each rank a parcel of one stride, and gives that. */
static uint32_t lay_parcels(const uint32_t *counts, uint32_t ranks, uint32_t first, uint32_t end,
                            struct share *parcels) {
  uint64_t stride = 0;
  for (uint32_t rank = 0; rank < ranks; rank++) {
    parcels[rank].count = 0;
    for (uint32_t band = first; band < end; band++)
      parcels[rank].count += counts[rank * BANDS + band];
    stride = max_u64(stride, round_up(parcels[rank].count, 32));
  }
  for (uint32_t rank = 0; rank < ranks; rank++)
    parcels[rank].first = rank * stride;
  return (uint32_t)stride;
}

spate_status share_bands(struct sssp *sssp, uint32_t first, uint32_t end) {
  const struct ghost_plan *plan = &sssp->searcher->weights.plan;
  const struct layout *layout = &plan->ghosts.layout;
  if (layout->ranks == 1)
    return SPATE_OK;
  uint32_t band_words = layout->slice_words / BANDS;
  uint64_t key_bytes = sssp->search.single ? sizeof(float) : sizeof(double);
  struct share *taken = sssp->parcels + layout->ranks;
  struct band_parcels out = {sssp->slots,
                             lay_parcels(plan->sent, layout->ranks, first, end, sssp->parcels),
                             first * band_words, end * band_words};
  struct band_parcels in = out;
  in.keys = (char *)out.keys + key_bytes * layout->ranks * out.stride;
  in.stride = lay_parcels(plan->taken, layout->ranks, first, end, taken);
  uint64_t run = sssp->device->is_gpu ? GPU_BAND_RUN : CPU_BAND_RUN;
  uint64_t bytes = 0;
  for (uint32_t rank = 0; rank < layout->ranks; rank++)
    bytes += taken[rank].count * key_bytes;
  FOR_EACH(sssp->device, pack_bands, out.stride ? (end - first) * band_words * 32ULL / run : 0,
           .search = sssp->search, .parcels = out);
  TRY(start_exchange(sssp, bytes));
  TRY(exchange_all_to_all(sssp->searcher->exchange,
                          &(struct parcels){out.keys, sssp->parcels, in.keys, taken, key_bytes}));
  end_exchange(sssp);
  FOR_EACH(sssp->device, take_bands, (uint64_t)layout->ranks * in.stride / run,
           .search = sssp->search, .parcels = in);
  return SPATE_OK;
}
