/* Plans, and the search that runs in one kernel. */
#pragma once

#include "kernels/bfs/frontier.h"
#include "kernels/bfs/policy.h"

/* All that a plan may depend on. It knows nothing of a graph's contents. */
struct plan_shape {
  enum program program;
  uint32_t words;
  uint32_t slice_words;
  uint64_t arcs;
  uint32_t
      sharing_parts; /* 0 for a search with no exchange; else how many share the device at once */
};

struct plan {
  enum program program;
  const void *kernel;
  uint32_t blocks;
  uint32_t threads;
  uint32_t shared_bytes;
};

/* One per frontier. */
struct level_record {
  uint32_t vertices;
  uint32_t stages;      /* that expanded it */
  uint32_t nanoseconds; /* when that began, by a clock that wraps round */
  uint32_t slot_bytes;  /* that each rank then sent */
};

/* What the resident kernel keeps in device memory from one launch to the next. */
struct resident_state {
  struct header headers[3];
  struct progress progress;
  uint32_t step;
  uint32_t current_visited;
  uint32_t end_nanoseconds;
};

enum { WINDOW_UNIT = 1024 }; /* ids, as for a slice */

/* A search with nothing to exchange. The kernel returns when it is over or the records are full. */
struct resident_search {
  struct search search;
  struct policy policy;
  struct source_list sources;
  bool resumes;

  uint32_t *visited[2];
  uint32_t *frontiers[2];
  bit_id *queues[2];
  struct resident_state *state;
  struct level_record *records;
  uint32_t first_record; /* the depth that records[0] is for */
  uint32_t record_capacity;

  bit_id *offers; /* for a push by windows */
  uint32_t window_ids;
  uint32_t windows; /* 0 if such a push cannot pay */

  /* Deep graphs run bursts of levels, with their queues in shared memory. */
  uint32_t burst_levels;
  uint32_t narrow_frontier; /* the largest for a narrow burst */
  uint32_t burst_from_depth;
  bit_id long_rows_end; /* no id from here on has more than `hub_degree` arcs */
};

struct shared_search;
struct launch_order;
struct relay_launch;

struct program_operations {
  spate_status (*make_plan)(struct device *device, const struct plan_shape *shape,
                            struct plan *plan);
  /* The plan is for the stage's program. */
  void (*run_stage)(struct device *device, const struct plan *plan, enum stage stage,
                    const struct search *search, const struct level *level);
  /* NULL on the CPU, where the host's loop costs nothing extra. */
  void (*run_resident)(struct device *device, const struct plan *plan,
                       const struct resident_search *search);
  /* superstep.h. `plans` is indexed by program, and has those whose bits `superstep_programs` sets.
   */
  uint32_t superstep_programs;
  void (*run_superstep)(struct device *device, const struct plan *plans,
                        const struct shared_search *shared, const struct launch_order *order);
  void (*run_relay)(struct device *device, uint32_t blocks, const struct relay_launch *launch);
};

C_LINKAGE const struct program_operations cpu_program_operations, cuda_program_operations;

static inline const struct program_operations *programs_of(const struct device *device) {
  return &TWIN(device, program_operations);
}
