/* The doctor's small case of every algorithm.
 *
 * Validation talks through the same MPI as the search, so a fault there may fool both. A case is
 * therefore run twice: by the job, and by rank 0 alone on its CPU, with no communication. Every
 * rank must have the answer of that second run. */
#pragma once

#include "partition/ranks/context.h"

enum { MOST_ANSWER_VALUES = 1 << 13 };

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

/* Collective, and fails on all ranks or none. It may keep files in `folder` while it runs. */
typedef spate_status case_function(spate_context *context, const char *folder,
                                   struct answer *answer);

struct doctor_case {
  const char *name; /* its command's, as a rule */
  case_function *run;
};

/* Each ends with a case that has no name. */
extern const struct doctor_case GRAPH_CASES[];
extern const struct doctor_case GENOME_CASES[];

/* Collective. The whole case may take as long as the context's time-out. */
spate_status doctor_check_case(spate_context *context, const struct doctor_case *which,
                               const char *folder);
