#include "src/ids/id_sizes.h"

#include "src/graph/graph.h"

/* Both hash tables are at most half full, and a power of two. */
static uint64_t index_slots(uint64_t slab) {
  return 1ULL << bit_width(2 * slab + 1023);
}

struct id_sizes sizes_of_names(uint64_t slab, uint64_t name_bytes) {
  return (struct id_sizes){slab * (sizeof(uint64_t) + name_bytes),
                           index_slots(slab) * sizeof(uint64_t), name_bytes, name_bytes};
}

/* Long names may all lie in one slab. */
static spate_status measure_names(const struct vertex_ids *ids, uint32_t ranks,
                                  struct id_sizes *sizes) {
  SCOPED_POOL(scratch);
  struct share held = ids->held;
  uint64_t *bytes;
  TRY(HOST_ARRAY(&scratch, bytes, ranks));
  for (uint32_t rank = 0; rank < ranks; rank++) {
    uint64_t first = max_u64(share_start(ids->count, rank, ranks), held.first);
    uint64_t end = min_u64(share_start(ids->count, rank + 1, ranks), held.first + held.count);
    if (first < end)
      bytes[rank] =
          ids->table.names.offsets[end - held.first] - ids->table.names.offsets[first - held.first];
  }
  TRY(team_reduce(ids->team, bytes, ranks, MPI_UINT64_T, MPI_SUM));
  uint64_t most = 0;
  uint64_t total = 0;
  for (uint32_t rank = 0; rank < ranks; rank++) {
    most = max_u64(most, bytes[rank]);
    total += bytes[rank];
  }
  *sizes = sizes_of_names(divide_up(ids->count, ranks), 0);
  sizes->slab_bytes += most;
  sizes->longest_name = ids->longest_name;
  sizes->mean_name = divide_up(total, max_u64(ids->count, 1));
  return SPATE_OK;
}

spate_status measure_ids(const spate_graph *graph, uint32_t ranks, uint64_t looked_up,
                         struct id_sizes *sizes) {
  const struct vertex_ids *ids = &graph->ids;
  uint64_t slab = divide_up(ids->count, ranks);
  *sizes = (struct id_sizes){0};
  if (ids->form == IDS_NAMED)
    return measure_names(ids, ranks, sizes);
  if (ids->form == IDS_CONSECUTIVE)
    return SPATE_OK;
  sizes->slab_bytes = slab * sizeof(int64_t);
  if (ids->is_unordered || looked_up > 1) /* ids that lie close together have up to 4 slots each */
    sizes->index_bytes = max_u64(index_slots(slab), 4 * slab) * sizeof(uint32_t);
  return SPATE_OK;
}

uint64_t vertex_ids_bytes(const struct vertex_ids *ids) {
  const struct string_table *names = &ids->table.names;
  if (ids->form != IDS_NAMED)
    return ids->held.count * sizeof(int64_t);
  return max_u64(names->byte_capacity, string_table_bytes(names)) +
         max_u64(names->offset_capacity, names->count) * sizeof *names->offsets;
}
