/* The CPU's graph operations: the item loops, and the table. */
#include "kernels/traverse/graph.h"
#include "kernels/device/tables.h"

enum { ITEMS_PER_TASK = 1024 };

#define DEFINE_OPERATION(name)                                                                     \
  static void name(struct device *device, const struct name##_args *args, uint64_t count) {        \
    (void)device;                                                                                  \
    _Pragma(                                                                                       \
        "omp parallel for schedule(dynamic) if (count > ITEMS_PER_TASK)") for (uint64_t first = 0; \
                                                                               first < count;      \
                                                                               first +=            \
                                                                               ITEMS_PER_TASK) {   \
      const struct name##_args own = *args; /* no store can alias a local copy */                  \
      uint64_t end = min_u64(first + ITEMS_PER_TASK, count);                                       \
      for (uint64_t i = first; i < end; i++)                                                       \
        name##_at(&own, i);                                                                        \
    }                                                                                              \
  }

ITEM_OPERATIONS(DEFINE_OPERATION)

#define LIST_OPERATION(name) name,

const struct graph_operations cpu_graph_operations = {ITEM_OPERATIONS(LIST_OPERATION) &
                                                      cpu_program_operations};
