/* How a graph gets its ids, and how they lie in our files. */
#include <inttypes.h>

#include "io/hdf5/dataset.h"
#include "src/graph/graph.h"

enum { NUMBERS_PER_WRITE = 1 << 16, IDS_PER_THREAD = 1 << 16 };

/* Without this attribute, numbers that do not ascend are a sign of damage. */
static const char UNORDERED_NAME[] = "unordered_ids";

static struct vertex_ids with_slab(struct team *team, struct pool *pool, uint64_t count) {
  return (struct vertex_ids){
      .team = team, .pool = pool, .count = count, .held = team_share(team, count)};
}

spate_status vertex_ids_adopt_numbers(struct vertex_ids *ids, struct team *team, struct pool *pool,
                                      int64_t *slab, uint64_t count) {
  *ids = with_slab(team, pool, count);
  uint64_t held = ids->held.count;
  int64_t *lasts;
  TRY(HOST_ARRAY(pool, lasts, (uint64_t)team->size));
  int64_t least = INT64_MAX;
  int64_t greatest = INT64_MIN;
  uint64_t falls = 0;
#pragma omp parallel for if (held > IDS_PER_THREAD) reduction(+ : falls) reduction(min : least) reduction(max : greatest)
  for (uint64_t i = 0; i < held; i++) {
    falls += i > 0 && slab[i] <= slab[i - 1];
    least = slab[i] < least ? slab[i] : least;
    greatest = slab[i] > greatest ? slab[i] : greatest;
  }
  ids->first = least;
  lasts[team->rank] = greatest;
  TRY(team_reduce(team, &ids->first, 1, MPI_INT64_T, MPI_MIN));
  TRY(team_gather(team, lasts, sizeof *lasts));
  for (int rank = 1; rank < team->size; rank++)
    lasts[rank] = lasts[rank] > lasts[rank - 1] ? lasts[rank] : lasts[rank - 1];
  falls += held > 0 && ids->held.first > 0 && least <= lasts[team->rank - 1];
  TRY(team_sum(team, &falls));
  ids->is_unordered = falls > 0;
  uint64_t span = (uint64_t)lasts[team->size - 1] - (uint64_t)ids->first;
  if (ids->is_unordered || (count > 0 && span != count - 1)) {
    ids->form = IDS_WITH_GAPS;
    ids->table.numbers = slab;
    ids->slab_lasts = lasts;
    return SPATE_OK;
  }
  *ids = (struct vertex_ids){.first = count ? ids->first : 0};
  pool_free(pool, lasts);
  pool_free(pool, slab);
  return SPATE_OK;
}

spate_status vertex_ids_adopt_names(struct vertex_ids *ids, struct team *team, struct pool *pool,
                                    const struct string_table *slab, uint64_t count) {
  *ids = with_slab(team, pool, count);
  ids->form = IDS_NAMED;
  ids->table.names = *slab;
  if (count == 0)
    return SPATE_OK;
  for (uint64_t i = 0; i < slab->count; i++)
    ids->longest_name = max_u64(ids->longest_name, string_table_get(slab, i).length);
  TRY(team_max(team, &ids->longest_name));
  int owner = team_owner(team, count, 0);
  if (team->rank == owner && slab->count > 0)
    text_append(ids->first_name, sizeof ids->first_name, "%.*s", QUOTED(string_table_get(slab, 0)));
  return team_broadcast(team, ids->first_name, sizeof ids->first_name, owner);
}

spate_status graph_name_vertices(spate_graph *graph, const struct string_table *names) {
  struct team *team = &graph->context->team;
  struct share own = team_share(team, names->count);
  struct string_table slab = {0};
  for (uint64_t i = own.first; i < own.first + own.count; i++)
    TRY(string_table_add(&slab, &graph->pool, string_table_get(names, i)));
  return vertex_ids_adopt_names(&graph->ids, team, &graph->pool, &slab, names->count);
}

spate_status graph_number_vertices(spate_graph *graph, const int64_t *numbers, uint64_t count) {
  struct team *team = &graph->context->team;
  if (count != graph->edges.vertex_count)
    return FAIL(SPATE_ERROR_INPUT, "there are %" PRIu64 " vertex numbers for %" PRIu32 " vertices",
                count, graph->edges.vertex_count);
  team_expect_same(team, "vertex numbers", XXH3_64bits(numbers, count * sizeof *numbers));
  struct share own = team_share(team, count);
  int64_t *slab;
  TRY(HOST_ARRAY(&graph->pool, slab, own.count));
  memcpy(slab, numbers + own.first, own.count * sizeof *slab);
  return vertex_ids_adopt_numbers(&graph->ids, team, &graph->pool, slab, count);
}

static spate_status write_consecutive(struct hdf5_file *file, int64_t first, uint64_t count) {
  SCOPED_POOL(scratch);
  struct share own = team_share(file->team, count);
  struct hdf5_dataset dataset;
  int64_t *numbers;
  TRY(hdf5_create_dataset(file, "vertex_ids", HDF5_I64, count, 0, &dataset));
  TRY(HOST_ARRAY(&scratch, numbers, min_u64(own.count, NUMBERS_PER_WRITE)));
  for (uint64_t done = 0; done < own.count; done += NUMBERS_PER_WRITE) {
    uint64_t piece = min_u64(own.count - done, NUMBERS_PER_WRITE);
    for (uint64_t i = 0; i < piece; i++)
      numbers[i] = first + (int64_t)(own.first + done + i);
    TRY(hdf5_write(&dataset, own.first + done, piece, HDF5_I64, numbers));
  }
  return SPATE_OK;
}

spate_status graph_write_ids(const spate_graph *graph, struct hdf5_file *file) {
  const struct vertex_ids *ids = &graph->ids;
  if (ids->form == IDS_CONSECUTIVE)
    return ids->first ? write_consecutive(file, ids->first, graph->edges.vertex_count) : SPATE_OK;
  if (ids->form == IDS_NAMED)
    return hdf5_write_strings(file, "vertex_names", &ids->table.names, 0, ids->held.count);
  if (ids->is_unordered)
    TRY(hdf5_set_number(file, "/", UNORDERED_NAME, HDF5_U8, &(uint8_t){1}));
  return hdf5_write_array(file, "vertex_ids", HDF5_I64, ids->table.numbers, ids->held.count);
}

spate_status graph_read_names(spate_graph *graph, const char *dataset) {
  struct hdf5_file *file = &graph->file;
  uint64_t count;
  TRY(hdf5_count_strings(file, dataset, &count));
  if (count != graph->edges.vertex_count)
    return FILE_FAIL(file, "%s has %" PRIu64 " names for %" PRIu32 " vertices", dataset, count,
                     graph->edges.vertex_count);
  struct string_table slab = {0};
  TRY(hdf5_read_some_strings(file, dataset, team_share(file->team, count), &graph->pool, &slab));
  return vertex_ids_adopt_names(&graph->ids, file->team, &graph->pool, &slab, count);
}

static spate_status read_numbers(spate_graph *graph) {
  struct hdf5_file *file = &graph->file;
  uint64_t count = graph->edges.vertex_count;
  struct hdf5_dataset dataset;
  TRY(hdf5_open_dataset(file, "vertex_ids", &dataset));
  if (dataset.rows != count || dataset.columns != 1)
    return FILE_FAIL(file, "vertex_ids has %" PRIu64 " values, not a list of %" PRIu64,
                     dataset.rows * dataset.columns, count);
  struct share own = team_share(file->team, count);
  int64_t *slab;
  int64_t before = 0;
  TRY(hdf5_read_new(&dataset, own, HDF5_I64, &graph->pool, (void *)&slab));
  if (own.first > 0)
    TRY(hdf5_read(&dataset, own.first - 1, 1, HDF5_I64, &before));
  bool must_ascend = !hdf5_has_attribute(file, "/", UNORDERED_NAME);
  for (uint64_t i = 0; must_ascend && i < own.count; before = slab[i++])
    if (own.first + i > 0 && slab[i] <= before)
      return FILE_FAIL(file, "vertex_ids must ascend, as entry %" PRIu64 " does not",
                       own.first + i);
  return vertex_ids_adopt_numbers(&graph->ids, file->team, &graph->pool, slab, count);
}

spate_status graph_read_ids(spate_graph *graph) {
  const struct hdf5_file *file = &graph->file;
  if (hdf5_has_group(file, "vertex_names") || hdf5_has_dataset(file, "vertex_names"))
    return graph_read_names(graph, "vertex_names");
  return hdf5_has_dataset(file, "vertex_ids") ? read_numbers(graph) : SPATE_OK;
}
