/* The index is far larger than the caches, so every loop over it asks for its memory ahead. */
#include "kernels/sketch/panel.h"

#include "base/vectorised.h"

enum {
  STRIP_BUCKETS = 8, /* are indexed together */
  GROUP_QUERIES = 8, /* that count every member read each only once */
  AHEAD = 16,
  BUCKETS_PER_ENTRY = 12, /* can be counted in the time that one entry of a list takes */
};

uint32_t cpu_panel_members(const struct device *device) {
  (void)device;
  return MOST_MEMBERS;
}

static const uint16_t *strip_of(const struct panel *panel, uint32_t member, uint32_t first) {
  __builtin_prefetch(panel->members[min_u32(member + AHEAD, panel->member_count - 1)].scores +
                     first);
  return panel->members[member].scores + first;
}

/* A counting sort, whose cursors fall from each slot's end to its start. */
static void index_strip(struct panel panel, uint32_t first) {
  uint32_t mask = panel.slots - 1;
  memset(starts_of(&panel, first), 0, STRIP_BUCKETS * (panel.slots + 1) * sizeof *panel.starts);
  for (uint32_t member = 0; member < panel.member_count; member++) {
    const uint16_t *scores = strip_of(&panel, member, first);
    for (uint32_t i = 0; i < STRIP_BUCKETS; i++)
      if (scores[i])
        starts_of(&panel, first + i)[scores[i] & mask]++;
  }
  for (uint32_t i = 0; i < STRIP_BUCKETS; i++) {
    uint16_t *starts = starts_of(&panel, first + i);
    for (uint32_t slot = 0, sum = 0; slot <= panel.slots; slot++)
      starts[slot] = (uint16_t)(sum += starts[slot]);
  }
  for (uint32_t member = 0; member < panel.member_count; member++) {
    const uint16_t *scores = strip_of(&panel, member, first);
    for (uint32_t i = 0; i < STRIP_BUCKETS; i++)
      if (scores[i])
        entries_of(&panel, first + i)[--starts_of(&panel, first + i)[scores[i] & mask]] =
            (uint32_t)scores[i] << 16 | member;
  }
}

void cpu_panel_index(struct device *device, const struct panel_index_args *args, uint64_t count) {
  (void)device;
#pragma omp parallel for schedule(dynamic, 4)
  for (uint32_t first = 0; first < (uint32_t)count; first += STRIP_BUCKETS)
    index_strip(args->panel, first);
}

struct list {
  const uint32_t *entries;
  uint16_t length;
  uint16_t score;
};

/* The lists that are not empty, of a stretch of buckets. Gives their number. */
static uint32_t find_lists(struct panel panel, const uint16_t *scores, uint32_t first,
                           struct list *lists, uint64_t *entries) {
  uint32_t count = 0;
  uint64_t total = 0;
  for (uint32_t bucket = first; bucket < min_u32(first + STRETCH_BUCKETS, panel.buckets);
       bucket++) {
    uint32_t ahead = min_u32(bucket + 2 * AHEAD, panel.buckets - 1);
    __builtin_prefetch(slot_of(&panel, ahead, scores[ahead]));
    const uint16_t *slot = slot_of(&panel, bucket, scores[bucket]);
    uint16_t length = scores[bucket] ? (uint16_t)(slot[1] - slot[0]) : 0;
    lists[count] = (struct list){entries_of(&panel, bucket) + slot[0], length, scores[bucket]};
    count += length > 0;
    total += length;
  }
  *entries = total;
  return count;
}

/* Gives up, with false, once counting every rival proves quicker. */
static bool add_matches(const struct panel *panel, const struct panel_row *query,
                        uint16_t *matches) {
  struct list lists[STRETCH_BUCKETS];
  memset(matches, 0, panel->member_count * sizeof *matches);
  for (uint32_t first = 0; first < panel->buckets; first += STRETCH_BUCKETS) {
    uint64_t entries;
    uint32_t count = find_lists(*panel, query->scores, first, lists, &entries);
    if (entries * BUCKETS_PER_ENTRY > (uint64_t)query->rivals * STRETCH_BUCKETS)
      return false;
    for (uint32_t i = 0; i < count; i++) {
      __builtin_prefetch(lists[min_u32(i + AHEAD, count - 1)].entries);
      struct list list = lists[i];
      for (uint32_t j = 0; j < list.length; j++) {
        uint16_t *found = &matches[(uint16_t)list.entries[j]];
        *found = (uint16_t)(*found + (list.entries[j] >> 16 == list.score));
      }
    }
  }
  return true;
}

VECTORISED static void meet(const struct panel_sweep_args *sweep, uint64_t item, uint32_t member,
                            uint32_t most_equal, struct nearest_member *nearest) {
  const struct panel_row *query = &sweep->queries[item];
  const struct panel_row *other = &sweep->panel.members[member];
  uint32_t completeness = completeness_of(query, other);
  float floor = wkid_floor(&sweep->least, completeness);
  uint64_t counts = 0;
  nearest->counted++;
  for (uint32_t done = 0, buckets = sweep->panel.buckets; done < buckets;) {
    uint32_t stretch = min_u32(STRETCH_BUCKETS, buckets - done);
    counts += count_scores(query->scores + done, other->scores + done, stretch);
    done += stretch;
    if (is_hopeless(floor, lower_of(counts), higher_of(counts),
                    min_u32(most_equal, equal_of(counts) + buckets - done)))
      return;
  }
  judge_pair(sweep, query, member, counts, completeness, nearest);
}

VECTORISED static void meet_matching(const struct panel_sweep_args *sweep, uint64_t item,
                                     const uint16_t *matches, struct nearest_member *nearest) {
  enum { RUN = 64 };
  uint32_t rivals = sweep->queries[item].rivals;
  for (uint32_t first = 0; first < rivals; first += RUN) {
    uint32_t end = min_u32(first + RUN, rivals);
    uint16_t most = 0;
    for (uint32_t member = first; member < end; member++)
      most = matches[member] > most ? matches[member] : most;
    for (uint32_t member = first; most >= sweep->least.matches && member < end; member++)
      if (matches[member] >= sweep->least.matches)
        meet(sweep, item, member, matches[member], nearest);
  }
}

static void sweep_group(const struct panel_sweep_args *sweep, uint64_t first, uint32_t count) {
  uint16_t matches[MOST_MEMBERS];
  struct nearest_member nearest[GROUP_QUERIES] = {{0}};
  uint32_t unmet[GROUP_QUERIES] = {0};
  uint32_t most_unmet = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (add_matches(&sweep->panel, &sweep->queries[first + i], matches))
      meet_matching(sweep, first + i, matches, &nearest[i]);
    else
      unmet[i] = sweep->queries[first + i].rivals;
    most_unmet = max_u32(most_unmet, unmet[i]);
  }
  for (uint32_t member = 0; member < most_unmet; member++)
    for (uint32_t i = 0; i < count; i++)
      if (member < unmet[i])
        meet(sweep, first + i, member, UINT32_MAX, &nearest[i]);
  memcpy(sweep->nearest + first, nearest, count * sizeof *nearest);
}

void cpu_panel_sweep(struct device *device, const struct panel_sweep_args *args, uint64_t count) {
  (void)device;
#pragma omp parallel for schedule(dynamic)
  for (uint64_t first = 0; first < count; first += GROUP_QUERIES)
    sweep_group(args, first, (uint32_t)min_u64(GROUP_QUERIES, count - first));
}
