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

struct tarjan {
  struct team *team;
  struct rows rows;
  struct filter filter;
  uint32_t *lowest;
  struct frame *path;
  bit_id *unfinished;
  uint32_t depth, unfinished_count, met;
};

static spate_status visit(struct tarjan *tarjan, bit_id id) {
  tarjan->lowest[id] = ++tarjan->met;
  tarjan->path[tarjan->depth++] = (struct frame){id, tarjan->met, 0};
  tarjan->unfinished[tarjan->unfinished_count++] = id;
  if (tarjan->met % PROGRESS_VERTICES)
    return SPATE_OK;
  team_progress(tarjan->team, "strong components: %u vertices", tarjan->met);
  return interrupt_poll();
}

/* The next neighbour that has not been met, or NO_VERTEX. Its arc is read again on the way back. */
static bit_id next_unmet(const struct tarjan *tarjan, struct frame *frame) {
  struct arc_range row = rows_at(&tarjan->rows, frame->id);
  uint32_t lowest = tarjan->lowest[frame->id];
  uint32_t i = frame->arcs_done;
  for (; i < row.length; i++) {
    if (!arc_allowed(&tarjan->rows, row.begin + i, tarjan->filter.allow_mask))
      continue;
    uint32_t theirs = tarjan->lowest[tarjan->rows.ids[row.begin + i]];
    if (theirs == 0)
      break;
    lowest = min_u32(lowest, theirs);
  }
  tarjan->lowest[frame->id] = lowest;
  frame->arcs_done = i;
  return i < row.length ? tarjan->rows.ids[row.begin + i] : NO_VERTEX;
}

static spate_status search_from(struct tarjan *tarjan, bit_id start, bit_id *roots) {
  TRY(visit(tarjan, start));
  while (tarjan->depth) {
    struct frame *frame = &tarjan->path[tarjan->depth - 1];
    bit_id next = next_unmet(tarjan, frame);
    if (next != NO_VERTEX) {
      TRY(visit(tarjan, next));
      continue;
    }
    tarjan->depth--;
    while (tarjan->lowest[frame->id] == frame->order) {
      bit_id member = tarjan->unfinished[--tarjan->unfinished_count];
      tarjan->lowest[member] = FINISHED;
      roots[member] = frame->id;
    }
  }
  return SPATE_OK;
}

spate_status search_depth_first(struct team *team, struct device *host,
                                const struct host_graph *graph, uint32_t *roots) {
  SCOPED_POOL(scratch);
  struct tarjan tarjan = {team, graph->rows, graph->filter};
  TRY(DEVICE_ARRAY(host, &scratch, tarjan.lowest, graph->vertices));
  TRY(DEVICE_ARRAY(host, &scratch, tarjan.path, graph->vertices));
  TRY(DEVICE_ARRAY(host, &scratch, tarjan.unfinished, graph->vertices));
  for (bit_id id = 0; id < graph->vertices; id++) {
    tarjan.lowest[id] = is_avoided(&graph->filter, id) ? FINISHED : 0;
    roots[id] = id;
  }
  for (bit_id id = 0; id < graph->vertices; id++)
    if (tarjan.lowest[id] == 0)
      TRY(search_from(&tarjan, id, roots));
  return SPATE_OK;
}
