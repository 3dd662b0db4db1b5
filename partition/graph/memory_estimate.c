#include "partition/graph/memory_estimate.h"

#include <inttypes.h>

/* Bytes per vertex: on every rank while numbering and once resident, and on its owner. */
enum { NUMBERING_BYTES = 48, REPLICATED_BYTES = 25, OWNED_BYTES = 32 };

enum { MOST_RANKS = 1 << 16 };

struct graph_size {
  uint64_t vertices;
  uint64_t arcs;
  bool has_kinds;
  bool undirected;
};

static uint64_t bytes_per_rank(struct graph_size size, uint64_t ranks) {
  uint64_t copies = ranks == 1 && size.undirected ? 1 : 2;
  /* One byte more leaves room to sort in a bearable number of passes. */
  uint64_t arc_bytes = copies * (size.has_kinds ? 8 : 4) + 1;
  uint64_t shared = OWNED_BYTES * size.vertices + arc_bytes * size.arcs;
  return max_u64(NUMBERING_BYTES * size.vertices,
                 REPLICATED_BYTES * size.vertices + divide_up(shared, ranks));
}

spate_status check_graph_fits(spate_context *context, const struct edge_source *source,
                              enum arc_form form, bool undirected) {
  struct graph_size size = {source->vertex_count,
                            source->local_count * (form == ROW_IS_EITHER ? 2 : 1),
                            source->has_kinds, undirected};
  TRY(team_sum(&context->team, &size.arcs));
  uint64_t room;
  TRY(device_room(&context->device, &room));
  uint64_t ranks = (uint64_t)context->team.size;
  uint64_t needed = bytes_per_rank(size, ranks);
  if (needed <= room)
    return SPATE_OK;
  while (ranks <= MOST_RANKS && bytes_per_rank(size, ranks) > room)
    ranks++;
  error_set("%s does not fit: %" PRIu64 " bytes needed per rank, %" PRIu64 " free on %s",
            source->name, needed, room, context->device.name);
  if (ranks > MOST_RANKS)
    return FAIL(SPATE_ERROR_MEMORY, "%s; no rank count would do, as each needs %d bytes per vertex",
                spate_error_message(), NUMBERING_BYTES);
  return FAIL(SPATE_ERROR_MEMORY, "%s; %" PRIu64 " ranks with that much each would do",
              spate_error_message(), ranks);
}
