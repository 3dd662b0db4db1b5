/* The graph part of a back end's table. */
#ifndef KERNELS_GRAPH_H
#define KERNELS_GRAPH_H

#include "kernels/build.h"
#include "kernels/device.h"
#include "kernels/generate.h"

/* Operations that are the same loop on both back ends: NAME runs NAME_at, from the headers above,
 * for each item below a count, in any order and at once. */
#define ITEM_OPERATIONS(X)                                                                         \
  X(generate_edges)                                                                                \
  X(count_degrees)                                                                                 \
  X(make_keys)                                                                                     \
  X(mark_distinct)                                                                                 \
  X(write_arcs)                                                                                    \
  X(write_offsets)

#define DECLARE_OPERATION(name)                                                                    \
  void (*(name))(struct device * device, const struct name##_args *args, uint64_t count);

struct graph_operations {
  ITEM_OPERATIONS(DECLARE_OPERATION)
};

/* FOR_EACH(device, NAME, count, .field = value, ...) */
#define FOR_EACH(device, name, count, ...)                                                         \
  (device)->graph->name(device, &(struct name##_args){__VA_ARGS__}, count)

#endif
