/* The graph part of a back end's table. */
#ifndef KERNELS_TRAVERSE_GRAPH_H
#define KERNELS_TRAVERSE_GRAPH_H

#include "kernels/build/generate.h"
#include "kernels/build/relabel.h"
#include "kernels/build/rows.h"
#include "kernels/device/device.h"
#include "kernels/traverse/components.h"
#include "kernels/traverse/mask_tables.h"
#include "kernels/traverse/plan.h"
#include "kernels/traverse/results.h"
#include "kernels/traverse/validate.h"

/* Operations that are the same loop on both back ends: NAME runs NAME_at, from the headers above,
 * for each item below a count, in any order and at once. */
#define ITEM_OPERATIONS(X)                                                                         \
  X(generate_edges)                                                                                \
  X(count_degrees)                                                                                 \
  X(make_keys)                                                                                     \
  X(count_owners)                                                                                  \
  X(group_keys)                                                                                    \
  X(mark_distinct)                                                                                 \
  X(write_arcs)                                                                                    \
  X(write_offsets)                                                                                 \
  X(survey_degrees)                                                                                \
  X(make_order_keys)                                                                               \
  X(weigh_positions)                                                                               \
  X(assign_ids)                                                                                    \
  X(summarise_words)                                                                               \
  X(list_arcs)                                                                                     \
  X(find_rows)                                                                                     \
  X(pack_rows)                                                                                     \
  X(narrow_offsets)                                                                                \
  X(count_allowed)                                                                                 \
  X(make_heads)                                                                                    \
  X(scatter_arcs)                                                                                  \
  X(complete_table)                                                                                \
  X(reset_search)                                                                                  \
  X(seed_sources)                                                                                  \
  X(mark_unreached)                                                                                \
  X(recall_found)                                                                                  \
  X(absorb_bits)                                                                                   \
  X(absorb_ids)                                                                                    \
  X(mark_vertices)                                                                                 \
  X(export_visits)                                                                                 \
  X(export_isolated_sources)                                                                       \
  X(lower_parents)                                                                                 \
  X(trace_path)                                                                                    \
  X(match_path)                                                                                    \
  X(split_visits)                                                                                  \
  X(check_labels)                                                                                  \
  X(mark_tails)                                                                                    \
  X(count_traversed)                                                                               \
  X(check_edges)                                                                                   \
  X(check_vertices)                                                                                \
  X(plant_forest)                                                                                  \
  X(flatten_forest)                                                                                \
  X(sample_roots)                                                                                  \
  X(link_arcs)                                                                                     \
  X(link_agreed)                                                                                   \
  X(measure_components)                                                                            \
  X(settle_giant)                                                                                  \
  X(label_components)

#define DECLARE_OPERATION(name)                                                                    \
  void (*(name))(struct device * device, const struct name##_args *args, uint64_t count);

struct graph_operations {
  ITEM_OPERATIONS(DECLARE_OPERATION)
  const struct program_operations *programs;
};

struct program_operations {
  spate_status (*make_plan)(struct device *device, const struct plan_shape *shape,
                            struct plan *plan);
  /* The plan is for the stage's program. */
  void (*run_stage)(struct device *device, const struct plan *plan, enum stage stage,
                    const struct search *search, const struct level *level);
  /* NULL on the CPU, where the host's loop costs nothing extra. */
  void (*run_resident)(struct device *device, const struct plan *plan,
                       const struct resident_search *search);
};

C_LINKAGE const struct program_operations cpu_program_operations, cuda_program_operations;

/* FOR_EACH(device, NAME, count, .field = value, ...) */
#define FOR_EACH(device, name, count, ...)                                                         \
  (device)->graph->name(device, &(struct name##_args){__VA_ARGS__}, count)

#endif
