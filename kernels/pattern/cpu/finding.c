/* The twins of the operations that find nodes. */
#include "kernels/device/cpu/items.h"
#include "kernels/pattern/product.h"

static inline void list_gathered(const struct product *product, struct finder *finder) {
  uint32_t count = min_u32(finder->gathered->count, GATHERED_NODES);
  uint64_t place = atomic_add_u64(&product->tally->nodes, count);
  for (uint32_t i = 0; i < count; i++)
    list_node(product, &finder->tally, place + i, finder->gathered->nodes[i]);
  finder->gathered->count = 0;
}

/* A frontier's rows lie anywhere, so they are asked for some nodes ahead. */
static inline void push_item(const struct push_nodes_args *args, struct finder *finder, uint64_t i,
                             uint64_t end) {
  enum { AHEAD = 6 };
  const struct rows *rows = pushed_rows(&args->product, args->against);
  if (i + AHEAD < end) {
    uint64_t arc = push_nodes_row(args, finder, i + AHEAD).begin;
    __builtin_prefetch(rows->ids + arc);
    if (args->product.classes || rows->kinds)
      __builtin_prefetch((args->product.classes ? rows->kind_numbers : rows->kinds) + arc);
  }
  push_nodes_arcs(args, finder, i, push_nodes_row(args, finder, i), 0, 1);
}

static inline void pull_item(const struct pull_nodes_args *args, struct finder *finder,
                             uint64_t i) {
  struct arc_range rest = pull_nodes_row(args, finder, i);
  if (rest.length)
    pull_nodes_arcs(args, finder, i, rest, 0, 1);
}

#define DEFINE_FINDING(name, item)                                                                 \
  static void name##_task(const struct name##_args *given, uint64_t first, uint64_t end) {         \
    const struct name##_args own = *given; /* no store can alias a local copy */                   \
    const struct name##_args *args = &own;                                                         \
    struct gathered_nodes gathered;                                                                \
    struct finder *finder = &(struct finder){&gathered};                                           \
    gathered.count = 0;                                                                            \
    for (uint64_t i = first; i < end; i++) {                                                       \
      item;                                                                                        \
      if (gathered.count >= GATHERED_NODES / 2 || i + 1 == end)                                    \
        list_gathered(&args->product, finder);                                                     \
    }                                                                                              \
    publish_tally(args->product.tally, &finder->tally);                                            \
  }                                                                                                \
  DEFINE_TASKS(name)

DEFINE_FINDING(admit_nodes, admit_nodes_row(args, finder, i))
DEFINE_FINDING(push_nodes, push_item(args, finder, i, end))
DEFINE_FINDING(pull_nodes, pull_item(args, finder, i))
