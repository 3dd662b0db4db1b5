/* The doctor's small case of every algorithm.
 *
 * Validation talks through the same MPI as the search, so a fault there may fool both. A case is
 * therefore run twice: by the job, and by rank 0 alone on its CPU, with no communication. Every
 * rank must have the answer of that second run. */
#pragma once

#include "partition/ranks/context.h"
#include "spate.h"

enum { MOST_ANSWER_VALUES = 1 << 13, CASE_ROOTS = 4 };

/* Whatever a case finds that does not depend on ranks or back end. */
struct answer {
  uint64_t count;
  double values[MOST_ANSWER_VALUES];
};

static inline void answer_add(struct answer *answer, double value) {
  if (answer->count < MOST_ANSWER_VALUES)
    answer->values[answer->count] = value;
  answer->count++;
}

/* One run of a case: what its check is given, and the answer that the check adds to. */
struct case_run {
  spate_context *context;
  const char *folder; /* in which files may be kept meanwhile */
  struct answer *answer;

  spate_graph *graph;
  spate_searcher *searcher;
  uint64_t vertices;
  spate_vertex roots[CASE_ROOTS];
  spate_query query; /* from the first root */

  spate_sketch_options sketching;
  spate_sketches *sketches;
};

typedef spate_status case_check(struct case_run *run);

struct doctor_case {
  const char *name; /* its command's, as a rule */
  /* Collective, and fails on all ranks or none. Makes the inputs, and runs the check on them. */
  spate_status (*with_inputs)(struct case_run *run, case_check *check);
  case_check *check;
};

/* Each ends with a case that has no name. */
extern const struct doctor_case GRAPH_CASES[];
extern const struct doctor_case GENOME_CASES[];

/* Collective, in an entered context. The whole case may take as long as the context's time-out. */
spate_status doctor_check_case(spate_context *context, const struct doctor_case *which,
                               const char *folder);
