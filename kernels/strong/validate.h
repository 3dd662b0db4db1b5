/* What the validation of strong components asks of the input's own edges and indices. Nothing here
 * touches a shard or shares code with the algorithm. */
#pragma once

#include "base/bitset.h"
#include "kernels/device/spread.h"
#include "kernels/shard/edges.h"

/* Each is proved if a wave passes every vertex. A vertex waits for some signals, and then sends one
 * along each of its arcs. */
enum claim {
  /* Along the edges within components, each vertex but a label waits for one signal. */
  LABELS_REACH_MEMBERS,
  MEMBERS_REACH_LABELS,
  /* Along the edges between components, each label waits for all. */
  NO_CYCLE_OF_COMPONENTS,
  CLAIMS,
};

struct wave_arc {
  stored_index from;
  stored_index to;
};

struct check_counts {
  stored_index misnamed; /* counted down from NO_VERTEX, so that zero is none */
  uint32_t kept;
};

/* Per own vertex. */
struct check_names_args {
  const stored_index *labels;
  const stored_index *labels_of_labels;
  uint64_t first;
  const uint32_t *avoided; /* optional */
  struct check_counts *counts;
};

OPERATION(check_names, i) {
  stored_index vertex = (stored_index)(args->first + i);
  stored_index label = args->labels[i];
  bool is_right = optional_has(args->avoided, i)
                      ? label == NO_VERTEX
                      : label <= vertex && args->labels_of_labels[i] == label;
  if (!is_right)
    atomic_raise_u32(&args->counts->misnamed, NO_VERTEX - vertex);
}

/* Per own vertex. */
struct start_waiting_args {
  enum claim claim;
  const stored_index *labels;
  uint64_t first;
  uint64_t *waits;
};

OPERATION(start_waiting, i) {
  args->waits[i] = args->claim != NO_CYCLE_OF_COMPONENTS && args->labels[i] < args->first + i;
}

/* One end of each entry of a batch. */
struct edge_ends {
  stored_index *vertices;
  stored_index *labels;
  uint32_t *waits;
};

/* Per entry: keeps its arc for the wave, unless its signal is known already to be vain or sure.
 * `to.vertices` become those whose waits must change. */
struct pick_arcs_args {
  enum claim claim;
  struct edge_ends from, to;
  struct wave_arc *kept; /* optional */
  struct check_counts *counts;
};

OPERATION(pick_arcs, i) {
  struct wave_arc arc = {args->from.labels[i], args->to.labels[i]};
  bool exists = arc.from != NO_VERTEX && arc.to != NO_VERTEX;
  bool keeps = exists && arc.from != arc.to;
  bool changes = keeps;
  if (args->claim != NO_CYCLE_OF_COMPONENTS) {
    bool matters = exists && arc.from == arc.to && args->to.waits[i];
    keeps = matters && args->from.waits[i];
    changes = matters && !keeps;
    arc.from = args->from.vertices[i];
    arc.to = args->to.vertices[i];
  }
  args->to.vertices[i] = changes ? arc.to : NO_VERTEX;
  if (keeps && args->kept)
    args->kept[atomic_add_u32(&args->counts->kept, 1)] = arc;
}

/* Per arriving vertex. */
struct change_waits_args {
  enum claim claim;
  struct words vertices;
  uint64_t first;
  uint64_t *waits;
};

OPERATION(change_waits, i) {
  stored_index vertex = *word_at(args->vertices, i);
  if (vertex == NO_VERTEX)
    return;
  if (args->claim == NO_CYCLE_OF_COMPONENTS)
    atomic_add_u64(&args->waits[vertex - args->first], 1);
  else
    args->waits[vertex - args->first] = 0;
}
