/* Tarjan's search, with a stack of its own. A vertex's one number is 0 until it is met, then the
 * earliest unfinished vertex that it is known to reach, and in the end FINISHED. */
#include "src/algorithms/strong/depth_first.h"

#define FINISHED UINT32_MAX

/* Vertices between two looks at the clock. */
enum { PROGRESS_VERTICES = 1 << 14 };

struct frame {
  bit_id id;
  uint32_t order; /* in which it was met, from 1 */
  uint32_t arcs_done;
};

struct descent {
  struct team *team;
  struct rows rows;
  struct filter filter;
  uint32_t *lowest;
  struct frame *path;
  bit_id *unfinished;
  uint32_t depth, unfinished_count, met;
};

static spate_status descend(struct descent *descent, bit_id id) {
  descent->lowest[id] = ++descent->met;
  descent->path[descent->depth++] = (struct frame){id, descent->met, 0};
  descent->unfinished[descent->unfinished_count++] = id;
  if (descent->met % PROGRESS_VERTICES)
    return SPATE_OK;
  team_progress(descent->team, "strong components: %u vertices", descent->met);
  return interrupt_poll();
}

/* The next neighbour that has not been met, or NO_VERTEX. Its arc is read again on the way back. */
static bit_id next_unmet(const struct descent *descent, struct frame *frame) {
  struct arc_range row = rows_at(&descent->rows, frame->id);
  uint32_t lowest = descent->lowest[frame->id];
  uint32_t i = frame->arcs_done;
  for (; i < row.length; i++) {
    bit_id id = allowed_id(&descent->rows, row.begin + i, descent->filter.allow_mask);
    if (id == NO_VERTEX)
      continue;
    uint32_t theirs = descent->lowest[id];
    if (theirs == 0)
      break;
    lowest = min_u32(lowest, theirs);
  }
  descent->lowest[frame->id] = lowest;
  frame->arcs_done = i;
  return i < row.length ? descent->rows.ids[row.begin + i] : NO_VERTEX;
}

static spate_status search_from(struct descent *descent, bit_id start, bit_id *roots) {
  TRY(descend(descent, start));
  while (descent->depth) {
    struct frame *frame = &descent->path[descent->depth - 1];
    bit_id next = next_unmet(descent, frame);
    if (next != NO_VERTEX) {
      TRY(descend(descent, next));
      continue;
    }
    descent->depth--;
    while (descent->lowest[frame->id] == frame->order) {
      bit_id member = descent->unfinished[--descent->unfinished_count];
      descent->lowest[member] = FINISHED;
      roots[member] = frame->id;
    }
  }
  return SPATE_OK;
}

spate_status search_depth_first(struct team *team, struct device *host,
                                const struct host_graph *graph, uint32_t *roots) {
  SCOPED_POOL(scratch);
  struct descent descent = {team, graph->rows, graph->filter};
  TRY(DEVICE_ARRAY(host, &scratch, descent.lowest, graph->vertices));
  TRY(DEVICE_ARRAY(host, &scratch, descent.path, graph->vertices));
  TRY(DEVICE_ARRAY(host, &scratch, descent.unfinished, graph->vertices));
  for (bit_id id = 0; id < graph->vertices; id++) {
    descent.lowest[id] = is_avoided(&graph->filter, id) ? FINISHED : 0;
    roots[id] = id;
  }
  for (bit_id id = 0; id < graph->vertices; id++)
    if (descent.lowest[id] == 0)
      TRY(search_from(&descent, id, roots));
  return SPATE_OK;
}
