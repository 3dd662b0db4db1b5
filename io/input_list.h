/* The files that a graph, a collection or a result was made from, which its outputs must spare.
 *
 *   TRACK_INPUTS(&graph->inputs);
 *
 * Until that block ends, each file that this thread opens for reading joins the list, and each
 * output is checked against it. All is local, and it is rank 0's list that counts. */
#pragma once

#include "base/pool.h"
#include "io/input_identity.h"

#define OUTPUT_IS_INPUT "%s is an input, and would be lost; give the output another name"

/* Starts as all zeros, but for the pool. */
struct input_list {
  struct pool *pool;
  struct input_record *records;
  uint64_t count;
  uint64_t capacity;
};

struct input_tracking {
  struct input_list *list;
  bool updates;
};

struct input_tracking inputs_begin(const struct input_list *list, bool updates);
void inputs_end(const struct input_tracking *before);

#define TRACK_INPUTS_AS(list, updates)                                                             \
  __attribute__((cleanup(inputs_end), unused)) struct input_tracking tracked_before_ =             \
      inputs_begin(list, updates)
#define TRACK_INPUTS(list) TRACK_INPUTS_AS(list, false)

/* For an output that may take the place of an updatable input. */
#define TRACK_INPUTS_TO_UPDATE(list) TRACK_INPUTS_AS(list, true)

/* The rest act on the list that is being tracked, and do nothing without one. */

spate_status inputs_add(const char *path, struct file_identity identity);

/* Says that all of the file just read is held, so that it may be replaced by a later version. */
void inputs_make_updatable(const char *path);

/* Adds another's inputs. They stay updatable only if all that it holds is taken over. */
spate_status inputs_inherit(const struct input_list *from, bool takes_all);

/* For outputs. `place` is a path without links, and `found` what lies there now. Refuses an input,
 * unless this is an update and the file is still as it was read. */
spate_status inputs_check_output(const char *name, const char *place, struct file_identity found,
                                 bool *is_update);

/* For outputs. What was written is no input, or else is the version that the next update needs. */
void inputs_note_output(const char *place, struct file_identity written);
