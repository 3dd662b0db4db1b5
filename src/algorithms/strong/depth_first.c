/* Tarjan's search, with a stack of its own. A vertex's one number is 0 until it is met, then the
 * earliest unfinished vertex that it is known to reach, and in the end one of the three below.
 *
 * It runs against the arcs, so a component is finished after all that reach it. That tells which
 * ones an entry reaches. A pass back over those tells which reach an exit. */
#include "src/algorithms/strong/depth_first.h"

#define FINISHED UINT32_MAX
#define ENTERED (FINISHED - 1)
#define LEFT_OPEN (FINISHED - 2) /* only at a root */

/* Vertices between two looks at the clock. */
enum { PROGRESS_VERTICES = 1 << 14 };

struct frame {
  local_index local;
  uint32_t order; /* in which it was met, from 1 */
  uint32_t arcs_done;
};

struct tarjan {
  struct team *team;
  struct host_graph graph;
  uint32_t *lowest;
  struct frame *path;
  local_index *unfinished; /* and from its end down, the entries as they were finished */
  local_index *latest_entry;
  uint32_t depth, unfinished_count, met;
};

static spate_status visit(struct tarjan *tarjan, local_index local) {
  tarjan->lowest[local] = ++tarjan->met;
  tarjan->path[tarjan->depth++] = (struct frame){local, tarjan->met, 0};
  tarjan->unfinished[tarjan->unfinished_count++] = local;
  if (tarjan->met % PROGRESS_VERTICES)
    return SPATE_OK;
  team_progress(tarjan->team, "strong components: %u vertices", tarjan->met);
  return interrupt_poll();
}

/* `owned` or more for another rank's. Runs need no division. */
static local_index local_of(const struct layout *layout, bit_id id) {
  return layout->word_step == 1 ? own_local(layout, id) : local_if_own(layout, id);
}

/* The next neighbour that has not been met, or NO_VERTEX. Its arc is read again on the way back. */
SPECIALISED local_index next_unmet(const struct tarjan *tarjan, struct frame *frame,
                                   bool has_border) {
  const struct host_graph *graph = &tarjan->graph;
  struct arc_range row = rows_at(&graph->rows, frame->local);
  uint32_t lowest = tarjan->lowest[frame->local];
  uint32_t i = frame->arcs_done;
  local_index other = NO_VERTEX;
  bool is_entered = false;
  for (; i < row.length; i++) {
    if (!arc_allowed(&graph->rows, row.begin + i, graph->filter.allow_mask))
      continue;
    other = graph->rows.ids[row.begin + i];
    other = has_border ? local_of(&graph->layout, other) : other;
    if (has_border && other >= graph->layout.owned)
      continue;
    uint32_t theirs = tarjan->lowest[other];
    if (theirs == 0)
      break;
    lowest = min_u32(lowest, theirs);
    is_entered |= theirs == ENTERED;
  }
  if (has_border && is_entered)
    bitset_add(graph->border.entries, frame->local);
  tarjan->lowest[frame->local] = lowest;
  frame->arcs_done = i;
  return i < row.length ? other : NO_VERTEX;
}

SPECIALISED void finish(struct tarjan *tarjan, local_index root, bool has_border,
                        local_index *links) {
  const uint32_t *entries = tarjan->graph.border.entries;
  bool is_entered = false;
  for (uint32_t i = tarjan->unfinished_count; has_border && !is_entered;) {
    is_entered = bitset_has(entries, tarjan->unfinished[--i]);
    if (tarjan->unfinished[i] == root)
      break;
  }
  for (local_index member = NO_VERTEX; member != root;) {
    member = tarjan->unfinished[--tarjan->unfinished_count];
    tarjan->lowest[member] = is_entered ? ENTERED : FINISHED;
    links[member] = root;
    if (is_entered && bitset_has(entries, member))
      *--tarjan->latest_entry = member;
  }
}

SPECIALISED spate_status search_all(struct tarjan *tarjan, bool has_border, local_index *links) {
  for (local_index first = 0; first < tarjan->graph.layout.owned; first++) {
    if (tarjan->lowest[first] == 0)
      TRY(visit(tarjan, first));
    while (tarjan->depth) {
      struct frame *frame = &tarjan->path[tarjan->depth - 1];
      local_index next = next_unmet(tarjan, frame, has_border);
      if (next != NO_VERTEX) {
        TRY(visit(tarjan, next));
        continue;
      }
      tarjan->depth--;
      if (tarjan->lowest[frame->local] == frame->order)
        finish(tarjan, frame->local, has_border, links);
    }
  }
  return SPATE_OK;
}

static void leave_open(const struct tarjan *tarjan, const local_index *links, local_index local) {
  if (local < tarjan->graph.layout.owned && tarjan->lowest[local] == ENTERED)
    tarjan->lowest[links[local]] = LEFT_OPEN;
}

static void close_inner(const struct tarjan *tarjan, const local_index *links) {
  const struct host_graph *graph = &tarjan->graph;
  uint32_t owned = graph->layout.owned;
  for (uint32_t index = 0; index < bitset_words(owned); index++)
    for (uint32_t bits = graph->border.exits[index]; bits; bits &= bits - 1)
      leave_open(tarjan, links, index << 5 | lowest_bit(bits));
  for (const local_index *entry = tarjan->latest_entry; entry < tarjan->unfinished + owned;
       entry++) {
    if (tarjan->lowest[links[*entry]] != LEFT_OPEN)
      continue;
    struct arc_range row = rows_at(&graph->rows, *entry);
    for (uint32_t i = 0; i < row.length; i++)
      if (arc_allowed(&graph->rows, row.begin + i, graph->filter.allow_mask))
        leave_open(tarjan, links, local_of(&graph->layout, graph->rows.ids[row.begin + i]));
  }
  for (uint32_t index = 0; index < bitset_words(owned); index++) {
    uint32_t open = 0;
    for (local_index local = index << 5; local < min_u64((index + 1ULL) << 5, owned); local++)
      open |= tarjan->lowest[links[local]] == LEFT_OPEN ? bit_of(local) : 0;
    graph->border.closed[own_word(&graph->layout, index)] = ~open;
  }
}

spate_status search_depth_first(struct team *team, const struct host_graph *graph,
                                uint32_t *scratch, local_index *stack, local_index *links) {
  uint32_t vertices = graph->layout.owned;
  struct tarjan tarjan = {team, *graph, scratch, (struct frame *)(scratch + vertices)};
  tarjan.unfinished = stack;
  tarjan.latest_entry = stack + vertices;
  memset(scratch, 0, vertices * sizeof *scratch);
  for (local_index local = 0; graph->filter.avoided && local < vertices; local++) {
    tarjan.lowest[local] = is_avoided(&graph->filter, own_id(&graph->layout, local)) ? FINISHED : 0;
    if (!graph->border.closed)
      links[local] = local;
  }
  if (!graph->border.closed)
    return search_all(&tarjan, false, links);
  TRY(search_all(&tarjan, true, links));
  close_inner(&tarjan, links);
  return SPATE_OK;
}
