#include "src/algorithms/bfs/engine/plan_key.h"

#include "spate/search.h"

static const struct {
  const char *name;
  unsigned fields;
} kinds[] = {
#define LIST_KIND(kind, function, name, fields) [kind] = {#name, fields},
    PLAN_KINDS(LIST_KIND)
#undef LIST_KIND
        /* These run only inside the resident kernel, and so have no plan. */
        [PROGRAM_BURST] = {"Burst", 0},
    [PROGRAM_WINDOWS] = {"Windows", 0},
};

const char *spate_program_name(unsigned program) {
  return program < COUNT_OF(kinds) ? kinds[program].name : NULL;
}

static uint32_t if_kept(enum program kind, unsigned field, uint32_t value) {
  return kinds[kind].fields & field ? value : 0;
}

/* The table's size and use do not depend on the edges. */
static uint64_t kept_edges(enum program kind, const struct plan_subject *subject) {
  return kind == PROGRAM_FOUR_RUSSIANS_DENSE ? 0 : subject->edge_count;
}

/* FNV-1a's constants, over whole values. */
static uint64_t absorb(uint64_t hash, const uint64_t *values, size_t count) {
  for (size_t i = 0; i < count; i++)
    hash = (hash ^ values[i]) * 0x100000001b3ULL;
  return hash;
}

uint64_t plan_shape_hash(enum program kind, const struct plan_subject *subject) {
  const uint64_t values[] = {0x4154524156455253ULL,
                             subject->node_count,
                             kept_edges(kind, subject),
                             subject->words,
                             if_kept(kind, KEYS_ON_QUEUE, subject->queue_capacity),
                             kind,
                             subject->hub_capacity,
                             subject->hub_degree};
  return absorb(0xcbf29ce484222325ULL, values,
                COUNT_OF(values) - (kinds[kind].fields & KEYS_ON_HUBS ? 0 : 2));
}

struct plan_key plan_key_for(enum program kind, const struct plan_subject *subject) {
  const uint64_t layout[] = {subject->slice_words, subject->wide_offsets, subject->has_kinds,
                             subject->sharing_parts};
  return (struct plan_key){
      .layout_hash = absorb(plan_shape_hash(kind, subject), layout, COUNT_OF(layout)),
      .node_count = subject->node_count,
      .edge_count = kept_edges(kind, subject),
      .words = subject->words,
      .queue_capacity = if_kept(kind, KEYS_ON_QUEUE, subject->queue_capacity),
      .allow_mask = if_kept(kind, KEYS_ON_MASK, subject->allow_mask),
      .dense_threshold_pct = if_kept(kind, KEYS_ON_THRESHOLD, subject->dense_threshold_pct),
      .device_features = subject->device_features,
      .kind = kind,
  };
}

bool plan_keys_equal(const struct plan_key *a, const struct plan_key *b) {
  return a->layout_hash == b->layout_hash && a->node_count == b->node_count &&
         a->edge_count == b->edge_count && a->words == b->words &&
         a->queue_capacity == b->queue_capacity && a->allow_mask == b->allow_mask &&
         a->dense_threshold_pct == b->dense_threshold_pct &&
         a->device_features == b->device_features && a->kind == b->kind;
}
