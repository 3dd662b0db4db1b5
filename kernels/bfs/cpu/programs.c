/* The CPU's plans and their dispatch. */
#include "kernels/bfs/cpu/programs.h"

#include "kernels/bfs/plan.h"

enum { ARCS_PER_THREAD = 1 << 14 };

static spate_status make_plan(struct device *device, const struct plan_shape *shape,
                              struct plan *plan) {
  uint64_t useful_threads = (shape->arcs + shape->words) / ARCS_PER_THREAD + 1;
  *plan = (struct plan){.program = shape->program,
                        .blocks = 1,
                        .threads = (uint32_t)min_u64(device->processors, useful_threads)};
  return SPATE_OK;
}

static void run_stage(struct device *device, const struct plan *plan, enum stage stage,
                      const struct search *search, const struct level *level) {
#define LIST_STAGE(stage, program, function) cpu_##function,
  static void (*const stages[])(const struct search *, const struct level *,
                                int) = {STAGES(LIST_STAGE)};
  (void)device;
  stages[stage](search, level, (int)plan->threads);
}

#define PROGRAM_BIT(stage, program, function) | 1U << (program)

const struct program_operations cpu_program_operations = {.make_plan = make_plan,
                                                          .run_stage = run_stage,
                                                          .superstep_programs =
                                                              0 STAGES(PROGRAM_BIT),
                                                          .run_superstep = cpu_run_superstep,
                                                          .run_relay = cpu_run_relay};
